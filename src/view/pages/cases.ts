import { getCaseStatus } from "../../app/history/case-history.ts";
import { findRun } from "../../app/project/resolve-run.ts";
import type { CaseResult } from "../../core/run/run.ts";
import { DISPLAY_LIMITS, renderCaseName } from "../../report/html/cases.ts";
import {
  formatName,
  getStatusBadge,
  renderBadge,
  renderOmittedCount,
  renderTable,
  SEVERITY_STYLES,
} from "../../report/html/components.ts";
import type { Page } from "../../report/html/document.ts";
import { type Html, html } from "../../report/html/markup.ts";
import { formatScore } from "../../report/text.ts";
import type { RequestContext } from "../request-context.ts";
import {
  createPage,
  renderCommandCard,
  renderFilterForm,
  renderHiddenFields,
  renderSelectField,
  renderTextField,
  requireRunKey,
} from "./layout.ts";
import { getRunLink } from "./runs.ts";

/** In display order. */
const CASE_STATUSES = ["error", "fail", "suspended", "pass"] as const;

/** Lists the cases of the run in the `run` parameter; by default the latest run, or else the baseline. */
export function buildCasesPage(request: RequestContext): Page {
  const { project, browser, params, messages, pageMessages, caseLink } = request;
  const reference = params.run ?? browser.resolveDefaultKey();
  if (reference === undefined)
    return createPage(messages.tabs.cases, renderCommandCard(messages.noRuns, project.command("run")));
  const key = requireRunKey(request, reference);
  const searchText = params.q?.toLowerCase() ?? "";
  const nameMatches = findRun(project, key).run.results.filter((result) =>
    result.case_id.toLowerCase().includes(searchText),
  );
  const matches = CASE_STATUSES.filter((status) => (params.status ?? status) === status).flatMap((status) =>
    nameMatches.filter((result) => getCaseStatus(result) === status),
  );
  const tableRows = matches
    .slice(0, DISPLAY_LIMITS.lines)
    .map(
      (result) =>
        html`<tr><th scope="row">${renderCaseName(result.case_id, { caseLink, messages: pageMessages })}</th><td>${renderScoreBadges(result, request)}</td></tr>`,
    );
  const choices = CASE_STATUSES.map(
    (status) => [status, status === "suspended" ? messages.suspended : pageMessages.status[status]] as const,
  );
  return createPage(
    messages.tabs.cases,
    html`<p class="soft">${messages.inRun} <a href="${getRunLink(request, key)}"><code>${key}</code></a></p>`,
    renderFilterForm(request, [
      renderHiddenFields({ run: params.run }),
      renderTextField(request, "q", pageMessages.case),
      renderSelectField(request, "status", messages.status, choices),
    ]),
    tableRows.length > 0
      ? renderTable([pageMessages.case, pageMessages.checks], tableRows)
      : html`<p>${messages.noMatch}</p>`,
    renderOmittedCount(matches.length - tableRows.length, pageMessages),
  );
}

export function renderScoreBadges(
  { suspended, verdicts }: CaseResult,
  { messages, pageMessages }: RequestContext,
): Html {
  const badges = verdicts.map(({ assertion, status, score }) => {
    const badge = getStatusBadge(status, pageMessages);
    return [
      renderBadge({ ...badge, label: `${formatName(assertion)} ${formatScore(score)}` }),
      html`<span class="unseen">${badge.label}</span>`,
    ];
  });
  return html`<span class="row">${suspended ? renderBadge({ ...SEVERITY_STYLES.note, label: messages.suspended }) : badges}</span>`;
}
