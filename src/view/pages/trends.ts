import { listPromotedKeys } from "../../app/history/promotions.ts";
import { type CheckMean, createCheckNamer } from "../../core/history/check-means.ts";
import type { Page } from "../../report/html/document.ts";
import { html } from "../../report/html/markup.ts";
import type { RequestContext } from "../request-context.ts";
import { createPage, renderFilterForm, renderPagination, renderTextField, renderWarnings } from "./layout.ts";
import { parseRunFilter, renderRunFilterFields } from "./runs.ts";
import { renderTrendCharts, type Series } from "./trend-chart.ts";

const RUNS_PER_TREND = 50;

export async function buildTrendsPage(request: RequestContext): Promise<Page> {
  const { browser, project, params, messages, pageMessages, buildUrl } = request;
  const slice = browser.listRuns(parseRunFilter(request), RUNS_PER_TREND);
  const runs = slice.runs.toReversed();
  const searchText = params.check?.toLowerCase() ?? "";
  const series = buildSeries(runs.map(({ means }) => means)).filter(({ label }) =>
    label.toLowerCase().includes(searchText),
  );
  const promotedKeys = await listPromotedKeys(project.store, slice.baseline.result);
  return createPage(
    messages.tabs.trends,
    html`<p class="soft">${messages.trendsDescription(runs.length)}</p>`,
    renderWarnings(slice.unreadable, request),
    renderFilterForm(request, [renderRunFilterFields(request), renderTextField(request, "check", pageMessages.check)]),
    series.length > 0
      ? renderTrendCharts(series, { runs, promotedKeys }, request)
      : slice.total > 0 && html`<p>${messages.noMatch}</p>`,
    renderPagination(request, slice.older, (pageParams) => buildUrl("/trends", pageParams)),
  );
}

/** A series for each check that any run has, in the newest run's order. */
export function buildSeries(meansByRun: readonly (readonly CheckMean[])[]): Series[] {
  const meanMaps = meansByRun.map((means) => new Map(means.map((mean) => [mean.id, mean])));
  const checks = [...new Map(meanMaps.toReversed().flatMap((means) => [...means])).values()];
  const getCheckName = createCheckNamer(checks);
  return checks.map((check) => ({ label: getCheckName(check), points: meanMaps.map((means) => means.get(check.id)) }));
}
