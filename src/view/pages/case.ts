import { type CaseHistory, getCaseStatus, readCaseHistory } from "../../app/history/case-history.ts";
import { listPromotedKeys } from "../../app/history/promotions.ts";
import { computeCheckMeans } from "../../core/history/check-means.ts";
import type { CaseResult } from "../../core/run/run.ts";
import { renderCaseAnswers } from "../../report/html/answers.ts";
import { renderEntry } from "../../report/html/cases.ts";
import { formatName, getStatusBadge, renderBadge, renderSection } from "../../report/html/components.ts";
import type { Page } from "../../report/html/document.ts";
import { type Html, html } from "../../report/html/markup.ts";
import type { Entry, RenderContext } from "../../report/html/render-context.ts";
import { formatScore, formatTime } from "../../report/text.ts";
import type { RequestContext } from "../request-context.ts";
import { renderScoreBadges } from "./cases.ts";
import { createNotFoundError, createPage, renderPagination, renderWarnings } from "./layout.ts";
import { getBaselineBadge, getRunLink } from "./runs.ts";
import { renderTrendCharts } from "./trend-chart.ts";
import { buildSeries } from "./trends.ts";

const RUNS_PER_PAGE = 20;

/** A case's history: a trend chart per check, then each run's scores and answer next to the baseline's. */
export async function buildCasePage(request: RequestContext, caseId: string): Promise<Page> {
  const { project, browser, params, messages, caseLink } = request;
  const history = readCaseHistory(project, browser, { caseId, before: params.before, size: RUNS_PER_PAGE });
  const { results, approved: baseline, older, unreadable } = history;
  const isDeclared = project.suite?.cases.some(({ id }) => id === caseId);
  if (results.length === 0 && !baseline && !older && !params.before && !isDeclared)
    throw createNotFoundError("case", caseId);

  const oldestFirst = results.toReversed();
  const series = buildSeries(
    oldestFirst.map(({ result }) => [
      ...computeCheckMeans({ results: [{ ...result, calibration: undefined }], aggregate: [] }).values(),
    ]),
  );
  const promotedKeys = await listPromotedKeys(project.store, browser.getBaseline().result);
  return createPage(
    formatName(caseId),
    html`<p><a href="${caseLink(caseId, "suspend")}">${messages.suspend}</a></p>`,
    renderWarnings(unreadable, request),
    series.length > 0 && renderTrendCharts(series, { runs: oldestFirst.map(({ run }) => run), promotedKeys }, request),
    renderSection(
      messages.history,
      results.length > 0
        ? results.map((runResult, index) => renderRunCard(runResult, index === 0, history, request))
        : html`<p>${messages.notInTheseRuns}</p>`,
    ),
    renderPagination(request, older, (pageParams) => caseLink(caseId, "case", pageParams)),
  );
}

function renderRunCard(
  { run, result }: CaseHistory["results"][number],
  isFirst: boolean,
  { approved: baseline }: CaseHistory,
  request: RequestContext,
): Html {
  const { pageMessages: messages } = request;
  const isBaseline = run.key === baseline?.key;
  const baselineResult = isBaseline ? undefined : baseline?.result;
  const entries = result.verdicts.map((right): Entry => {
    const left = baselineResult?.verdicts.find(({ assertion_id: id }) => id === right.assertion_id);
    const scores = (left ? [left, right] : [right]).map(({ score }) => formatScore(score)).join(" → ");
    return {
      badge: getStatusBadge(right.status, messages),
      check: right.assertion,
      left,
      right,
      scores,
      reasons: [[right.reason]],
    };
  });
  const getAnswers = (caseResult: CaseResult | undefined): RenderContext["answers"]["right"] =>
    new Map([[result.case_id, caseResult?.responses ?? []]]);
  const context: RenderContext = {
    messages,
    sides: { left: messages.baseline, right: messages.thisRun },
    answers: { left: getAnswers(baselineResult), right: getAnswers(result) },
  };
  const firstProblemEntry = entries.find(({ right }) => right?.status !== "pass") ?? entries[0];
  return html`<details class="card" ${(isFirst || getCaseStatus(result) !== "pass") && "open"}>
<summary><span class="figure">${formatTime(run.createdAt)}</span> ${isBaseline && renderBadge(getBaselineBadge(request))} ${renderScoreBadges(result, request)}</summary>
${result.suspended_reason && html`<p>${formatName(result.suspended_reason)}</p>`}
${entries.map((entry) => renderEntry(entry, messages))}${firstProblemEntry && renderCaseAnswers(result.case_id, firstProblemEntry, context)}
<p><a href="${getRunLink(request, run.key)}"><code>${run.key}</code></a></p></details>`;
}
