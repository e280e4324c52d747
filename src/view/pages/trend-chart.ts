import { formatMean } from "../../report/html/checks.ts";
import { formatName, renderOmittedCount } from "../../report/html/components.ts";
import { type Child, type Html, html } from "../../report/html/markup.ts";
import { formatPercent, type Point, renderLegend, SHAPES } from "../../report/html/plot.ts";
import { formatScore, formatTime } from "../../report/text.ts";
import type { RequestContext } from "../request-context.ts";
import { getRunLink } from "./runs.ts";

const MAX_CHARTS = 40;
const MAX_RUNS_IN_NARROW_CHART = 20;

interface Timeline {
  /** Oldest first. */
  readonly runs: readonly { readonly key: string; readonly createdAt: string }[];
  /** Keys of the promoted runs, including those not stored on this machine. */
  readonly promotedKeys: readonly string[];
}

export interface Series {
  readonly label: string;
  /** One per entry of `Timeline.runs`. */
  readonly points: readonly (Point | undefined)[];
}

export function renderTrendCharts(allSeries: readonly Series[], timeline: Timeline, request: RequestContext): Child {
  const { messages, pageMessages } = request;
  const baselineKey = request.browser.resolveKey("baseline");
  const links = timeline.runs.map(({ key }) => getRunLink(request, key, baselineKey));
  const charts = allSeries.slice(0, MAX_CHARTS).map((series) => renderTrendChart(series, timeline, links, request));
  return [
    renderLegend(
      [SHAPES.filled, pageMessages.score],
      [html`<line class="range" x1="9" x2="9" y1="1" y2="11"/>`, pageMessages.sampleRange],
      [html`<line class="bar" x2="18" y1="6" y2="6"/>`, pageMessages.threshold],
      [html`<text class="star" x="9" y="11">★</text>`, messages.promotion],
    ),
    html`<div class="pair charts ${links.length > MAX_RUNS_IN_NARROW_CHART && "wide"}">${charts}</div>`,
    renderOmittedCount(allSeries.length - charts.length, pageMessages),
  ];
}

function renderTrendChart(
  { label, points }: Series,
  { runs, promotedKeys }: Timeline,
  links: readonly string[],
  { messages }: RequestContext,
): Html {
  const scoredPoints = points.flatMap((point, runIndex) =>
    point?.score == null ? [] : { ...point, score: point.score, runIndex },
  );
  const lastPoint = scoredPoints.at(-1);
  const minScore = Math.min(
    0.9,
    lastPoint?.threshold ?? 0,
    ...scoredPoints.map(({ score, sample_min: min }) => min ?? score),
  );
  const axisMin = Math.floor(minScore * 10 + 1e-9) / 10;
  const getX = (runIndex: number): string => formatPercent((runIndex + 0.5) / runs.length);
  const getY = (score: number): string => formatPercent((1 - score) / (1 - axisMin));
  const grid = [axisMin, 1].map(
    (score) =>
      html`<line class="track" x2="100%" y1="${getY(score)}" y2="${getY(score)}"/><text x="-8" y="${getY(score)}" dy="4">${score}</text>`,
  );
  const promotions = promotedKeys.flatMap((key) => {
    const nextIndex = runs.findIndex((run) => run.key >= key);
    // A promoted run that is not in `runs` is plotted halfway between the adjacent runs.
    const runIndex = runs[nextIndex]?.key === key ? nextIndex : nextIndex - 0.5;
    return runIndex < 0
      ? []
      : html`<line class="promotion" x1="${getX(runIndex)}" x2="${getX(runIndex)}" y2="100%"/><text class="star" x="${getX(runIndex)}" y="-6">★<title>${messages.promotion}: ${key}</title></text>`;
  });
  const renderedPoints = scoredPoints.map(
    ({ runIndex, score, sample_min: min = score, sample_max: max = score }, index) => {
      const previous = scoredPoints[index - 1];
      return html`${previous && html`<line class="move" x1="${getX(previous.runIndex)}" y1="${getY(previous.score)}" x2="${getX(runIndex)}" y2="${getY(score)}"/>`}
${min < max && html`<line class="range" x1="${getX(runIndex)}" x2="${getX(runIndex)}" y1="${getY(min)}" y2="${getY(max)}"/>`}
<a href="${links[runIndex]}" tabindex="-1"><title>${formatTime(runs[runIndex]?.createdAt ?? "")}: ${formatScore(score)}</title><circle class="dot" cx="${getX(runIndex)}" cy="${getY(score)}" r="2.5"/></a>`;
    },
  );
  const axisLabels = [runs[0], runs.at(-1)].map((run) => html`<span>${formatTime(run?.createdAt ?? "")}</span>`);
  return html`<figure class="card"><div><p class="row spread"><b>${formatName(label)}</b><span><small>${messages.latest}</small> ${formatMean(lastPoint?.score ?? null)}</span></p>
<svg class="trend right" role="group" aria-label="${formatName(label)}">${grid}
${lastPoint && html`<line class="bar" x2="100%" y1="${getY(lastPoint.threshold)}" y2="${getY(lastPoint.threshold)}"/>`}${promotions}${renderedPoints}</svg>
<small class="ends">${axisLabels}</small></div></figure>`;
}
