import { diffStored } from "../../app/commands/diff.ts";
import { buildReport, buildSingleRunReport, type Report } from "../../app/commands/report.ts";
import { planComparison } from "../../app/history/comparison-plan.ts";
import { keyOf } from "../../core/run/key.ts";
import { renderSection } from "../../report/html/components.ts";
import { buildDiffPage } from "../../report/html/diff-page.ts";
import type { Page } from "../../report/html/document.ts";
import { type Child, html } from "../../report/html/markup.ts";
import { summarizeDiff } from "../../report/summary/diff.ts";
import type { RequestContext } from "../request-context.ts";
import { renderHiddenFields, renderWarnings, requireRunKey } from "./layout.ts";
import { renderPromoteForm } from "./runs.ts";

const MAX_RUN_OPTIONS = 200;

/** Builds a verdict page for a comparison with the baseline, and a neutral diff page for any other pair of runs. */
export async function buildComparePage(request: RequestContext, selectedRuns: readonly string[]): Promise<Page> {
  const { project, browser, params, locale, caseLink } = request;
  const selectedKeys = selectedRuns.filter(Boolean).map((reference) => requireRunKey(request, reference));
  const againstKey = params.against && requireRunKey(request, params.against);
  const plan = planComparison({ selectedKeys, againstKey }, browser.resolveKey("baseline"));
  if (plan.kind === "diff")
    return buildDiffPage(summarizeDiff(diffStored(project, plan.keys), locale), locale, caseLink);
  // The reference is passed on unresolved, because `latest` cannot pass if it is stale.
  const run = selectedRuns.find((reference) => reference && browser.resolveKey(reference) === plan.run);
  return appendActions(await buildReport(project, { run: run ?? plan.run, locale, caseLink }), request);
}

/** Builds the single-run page of the baseline. For any other `run` parameter, builds its comparison page. */
export function buildBaselinePage(request: RequestContext): Page | Promise<Page> {
  const { project, browser, params, locale, caseLink } = request;
  const run = requireRunKey(request, params.run ?? "baseline");
  if (run !== browser.resolveKey("baseline")) return buildComparePage(request, [run]);
  return appendActions(buildSingleRunReport(project, { run, locale, caseLink }, "isBaseline"), request);
}

function appendActions(report: Report, request: RequestContext): Page {
  const { page, run, notes } = report;
  const { browser, messages, locale } = request;
  const key = keyOf(run);
  const otherKeys = browser
    .listKeys()
    .filter((otherKey) => otherKey !== key)
    .slice(-MAX_RUN_OPTIONS)
    .reverse();
  const diffForm =
    otherKeys.length > 0 &&
    html`<form class="row" action="/compare">${renderHiddenFields({ run: key, locale })}
<label>${messages.diffWith} <select name="against">${otherKeys.map((otherKey) => html`<option>${otherKey}</option>`)}</select></label><button>${messages.diff}</button></form>`;
  return {
    ...page,
    body: html`${renderWarnings(notes, request)}${page.body}${renderPromotionSection(report, request)}${diffForm}`,
  };
}

function renderPromotionSection({ run, baselineKey }: Report, request: RequestContext): Child {
  const { allowPromote, browser, messages } = request;
  if (!allowPromote) return false;
  const promotability = browser.assessPromotability(run, baselineKey);
  if (promotability.status === "is_baseline") return false;
  const button = html`<button class="primary" name="run" value="${keyOf(run)}">${messages.promoteRun}</button>
<small>${baselineKey && messages.replacesBaseline(baselineKey)}</small>`;
  const content =
    promotability.status === "blocked"
      ? html`<p>${messages.notPromotable}: ${promotability.reason}.</p>`
      : renderPromoteForm(request, baselineKey, button);
  return renderSection(messages.promote, html`<div class="card">${content}</div>`);
}
