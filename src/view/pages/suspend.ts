import { formatName } from "../../report/html/components.ts";
import type { Page } from "../../report/html/document.ts";
import { html } from "../../report/html/markup.ts";
import type { RequestContext } from "../request-context.ts";
import {
  createNotFoundError,
  createPage,
  renderCommandCard,
  renderFilterForm,
  renderHiddenFields,
  renderTextField,
} from "./layout.ts";

/** Shows the `suspended` field to paste into a case. The viewer never edits a suite. */
export function buildSuspendPage(request: RequestContext, caseId: string): Page {
  const { params, messages, caseLink } = request;
  if (caseId === "") throw createNotFoundError("case", caseId);
  const reason = params.reason?.trim();
  const literal = JSON.stringify(reason);
  return createPage(
    messages.suspend,
    html`<p><a href="${caseLink(caseId)}">${formatName(caseId)}</a></p><p class="soft">${messages.suspendInstructions}</p>`,
    renderFilterForm(
      request,
      [renderHiddenFields({ id: params.id }), renderTextField(request, "reason", messages.reason)],
      messages.showSnippet,
    ),
    reason && [
      renderCommandCard("TypeScript", `suspended: ${literal},`),
      renderCommandCard("JSON", `"suspended": ${literal},`),
      renderCommandCard("YAML", `suspended: ${literal}`),
    ],
  );
}
