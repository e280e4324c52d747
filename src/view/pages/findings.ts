import { detectFindings } from "../../app/commands/findings.ts";
import type { FindingView, GroupView } from "../../report/findings/finding.ts";
import { buildFindingsView } from "../../report/findings/view.ts";
import {
  formatName,
  renderBadge,
  renderCommands,
  renderOmittedCount,
  renderStepBlock,
  SEVERITY_STYLES,
} from "../../report/html/components.ts";
import type { Page } from "../../report/html/document.ts";
import { type Child, type Html, html } from "../../report/html/markup.ts";
import type { RequestContext } from "../request-context.ts";
import { createPage, renderFilterForm, renderTextField } from "./layout.ts";

/** Findings are not localized; their text is always English. */
export function buildFindingsPage(request: RequestContext): Page {
  const { project, params, messages, pageMessages } = request;
  const view = buildFindingsView(detectFindings(project, { case: params.case, check: params.check }), project.command);
  const renderNotes = (lines: readonly string[]): Child => lines.map((line) => html`<p class="soft">${line}</p>`);
  return createPage(
    messages.tabs.findings,
    html`<div lang="en"><p><b>${view.headline}</b></p>${renderNotes(view.coverage)}</div>`,
    renderFilterForm(request, [
      renderTextField(request, "case", pageMessages.case),
      renderTextField(request, "check", pageMessages.check),
    ]),
    html`<div class="stack" lang="en">${view.findings.map((finding) => renderFindingCard(finding, request))}
${view.groups.map((group) => html`<article class="card"><p><b>${formatName(group.subject)}</b> ${group.counts} <small>${group.revision}</small></p>${renderContexts(group, request)}</article>`)}
${renderNotes(view.remarks)}</div>`,
    renderOmittedCount(view.omittedCount, pageMessages),
    renderCommands(view.nextSteps, pageMessages),
  );
}

function renderFindingCard(finding: FindingView, request: RequestContext): Html {
  const { caseId, subject, title, counts, sharedConditions, caveat, nextSteps } = finding;
  return html`<article class="card"><div><p class="row">${renderBadge({ ...SEVERITY_STYLES.unjudged, label: title })}
<a href="${request.caseLink(caseId)}"><b>${formatName(subject)}</b></a><span>${counts}</span></p>
<p class="soft">The same in each run: ${sharedConditions}. ${caveat}</p></div>${finding.contexts.length > 1 && renderContexts(finding, request)}${nextSteps.map(renderStepBlock)}</article>`;
}

function renderContexts({ contexts, omittedContextCount }: GroupView, { pageMessages }: RequestContext): Html {
  return html`<div><ul>${contexts.map(({ label, counts }) => html`<li>${label}: <b>${counts}</b></li>`)}</ul>${renderOmittedCount(omittedContextCount, pageMessages)}</div>`;
}
