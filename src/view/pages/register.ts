import { listDecisions } from "../../app/commands/register.ts";
import type { GateCode } from "../../core/compare/exit-code.ts";
import { DISPOSITIONS, type RegisterEntry } from "../../core/history/register.ts";
import { DISPLAY_LIMITS } from "../../report/html/cases.ts";
import { renderOmittedCount, VERDICT_STYLES } from "../../report/html/components.ts";
import type { Page } from "../../report/html/document.ts";
import { type Html, html } from "../../report/html/markup.ts";
import { LOG_MESSAGES } from "../../report/messages/log.ts";
import { formatTime } from "../../report/text.ts";
import type { RequestContext } from "../request-context.ts";
import {
  createPage,
  renderCommandCard,
  renderFilterForm,
  renderSelectField,
  renderTextField,
  renderWarnings,
} from "./layout.ts";
import { getRunLink, renderVerdictBadges } from "./runs.ts";

export function buildRegisterPage(request: RequestContext): Page {
  const { project, params, messages, pageMessages, locale } = request;
  const { entries, torn: isTruncated } = listDecisions(project);
  const { dispositions, truncatedRegister } = LOG_MESSAGES[locale];
  const searchText = params.q?.toLowerCase() ?? "";
  const matches = entries.filter(
    ({ disposition, note, run, baseline }) =>
      (params.disposition ?? disposition) === disposition &&
      [note, run.key, baseline.key].some((field) => field?.toLowerCase().includes(searchText)),
  );
  const cards = matches
    .slice(-DISPLAY_LIMITS.lines)
    .reverse()
    .map((entry) => renderDecisionCard(entry, request));
  const choices = DISPOSITIONS.map((disposition) => [disposition, dispositions[disposition]] as const);
  const content = [
    renderFilterForm(request, [
      renderTextField(request, "q", messages.search),
      renderSelectField(request, "disposition", messages.decision, choices),
    ]),
    cards.length > 0 ? html`<div class="card">${cards}</div>` : html`<p>${messages.noMatch}</p>`,
    renderOmittedCount(matches.length - cards.length, pageMessages),
  ];
  const exampleCommand = project.command("register", "--run", "latest", "--disposition", "accepted");
  return createPage(
    messages.tabs.register,
    renderWarnings(isTruncated ? [truncatedRegister] : [], request),
    entries.length > 0 ? content : renderCommandCard(messages.noDecisions, exampleCommand),
  );
}

function renderDecisionCard(entry: RegisterEntry, request: RequestContext): Html {
  const { disposition, exit_code: code, outcome, note, run, baseline } = entry;
  const logMessages = LOG_MESSAGES[request.locale];
  const renderKeyLink = (key: string): Html =>
    request.browser.resolveKey(key)
      ? html`<a href="${getRunLink(request, key)}"><code>${key}</code></a>`
      : html`<code>${key}</code>`;
  return html`<article><div class="row spread"><p class="row"><b>${logMessages.dispositions[disposition]}</b><span class="soft">${formatTime(entry.recorded_at)} UTC</span></p>
${code in VERDICT_STYLES && renderVerdictBadges(request, code as GateCode, outcome)}</div>
${note && html`<p class="text">${note}</p>`}<p class="soft">${renderKeyLink(run.key)} ${logMessages.against} ${renderKeyLink(baseline.key)}</p></article>`;
}
