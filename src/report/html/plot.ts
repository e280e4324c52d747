import type { Verdict } from "../../core/run/run.ts";
import type { PageMessages } from "../messages/page.ts";
import { formatScore } from "../text.ts";
import type { Column, Tone } from "./components.ts";
import { type Child, type Html, html } from "./markup.ts";

/** The plotted fields of a verdict or of a check's mean. */
export type Point = Pick<Verdict, "score" | "threshold" | "sample_min" | "sample_max">;

/** The labels of a page's two runs. A single-run page has only `right`. */
export interface Sides {
  readonly left?: string;
  readonly right: string;
}

/** Formats `fraction` as an SVG percentage coordinate, so that the plot can scale without distorting its circles. */
export function formatPercent(fraction: number): string {
  return `${Math.round(fraction * 1000) / 10}%`;
}

/**
 * Plots two scores on an axis from 0 to 1: `left` hollow with its sample range above, `right` filled with its range
 * below.
 */
export function renderScorePlot(
  left: Point | undefined,
  right: Point | undefined,
  tone: Tone,
  messages: PageMessages,
): Child {
  const [leftScore, rightScore] = [left?.score, right?.score];
  const threshold = (right ?? left)?.threshold;
  if (threshold === undefined || (leftScore ?? rightScore) == null) return false;
  const hasBothScores = leftScore != null && rightScore != null;
  const label = [left, right].flatMap((point) => (point?.score == null ? [] : describePoint(point, messages)));
  return html`<svg class="plot ${tone}" role="img" aria-label="${label.join("; ")}; ${messages.threshold} ${formatScore(threshold)}">
<line class="track" x2="100%" y1="14" y2="14"/>
<line class="bar" x1="${formatPercent(threshold)}" x2="${formatPercent(threshold)}" y2="28"/>
${hasBothScores && html`<line class="move" x1="${formatPercent(leftScore)}" x2="${formatPercent(rightScore)}" y1="14" y2="14"/>`}
<g class="from">${renderPoint(left, 5.5, 4)}</g>${renderPoint(right, leftScore === rightScore ? 2 : 4.5, 24)}</svg>`;
}

function describePoint({ score, sample_min: min, sample_max: max }: Point, messages: PageMessages): string {
  return formatScore(score) + (min === max ? "" : ` (${messages.sampleRange} ${formatScore(min)}–${formatScore(max)})`);
}

function renderPoint(point: Point | undefined, radius: number, rangeY: number): Child {
  if (point?.score == null) return false;
  const { score, sample_min: min = score, sample_max: max = score } = point;
  return [
    min < max &&
      html`<line class="range" x1="${formatPercent(min)}" x2="${formatPercent(max)}" y1="${rangeY}" y2="${rangeY}"/>`,
    html`<circle class="dot" cx="${formatPercent(score)}" cy="14" r="${radius}"/>`,
  ];
}

/** The table column of the score plots. */
export const SCALE_COLUMN: Column = [html`<span class="ends"><span>0</span><span>1</span></span>`, "scale"];

export function renderLegend(...entries: readonly (readonly [shape: Html, label: string | undefined])[]): Html {
  const renderedEntries = entries.map(
    ([shape, label]) => label && html`<span><svg aria-hidden="true">${shape}</svg>${label}</span>`,
  );
  return html`<p class="legend row note">${renderedEntries}</p>`;
}

export const SHAPES = {
  hollow: html`<circle class="dot hollow" cx="9" cy="6" r="4"/>`,
  filled: html`<circle class="dot" cx="9" cy="6" r="4"/>`,
  range: html`<line class="range" x1="4" x2="14" y1="6" y2="6"/>`,
  threshold: html`<line class="bar" x1="9" x2="9" y2="13"/>`,
};

export function renderScoreLegend(sides: Sides, messages: PageMessages): Html {
  return renderLegend(
    [SHAPES.hollow, sides.left],
    [SHAPES.filled, sides.right],
    [SHAPES.range, messages.sampleRange],
    [SHAPES.threshold, messages.threshold],
  );
}
