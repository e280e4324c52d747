import type { Position } from "../../core/compare/pairing.ts";
import { type CheckMean, computeCheckMeans, createCheckNamer } from "../../core/history/check-means.ts";
import type { Run } from "../../core/run/run.ts";
import {
  type Badge,
  formatName,
  renderBadge,
  renderCollapsible,
  renderNumberCell,
  renderOmittedCount,
  renderSection,
  renderTable,
  type Tone,
} from "./components.ts";
import { type Child, type Html, html } from "./markup.ts";
import { renderScoreLegend, renderScorePlot, SCALE_COLUMN } from "./plot.ts";
import type { RenderContext } from "./render-context.ts";

const MAX_CHECKS = { open: 8, all: 100 };
const TONES_BY_SEVERITY: readonly Tone[] = ["bad", "warn", "left", "right", "good", "note"];

/** A badge on a check. `rowCount` is the number of rows that it applies to; absent for a badge on the check itself. */
interface CheckFlag extends Pick<Position, "checkId"> {
  readonly badge: Badge;
  readonly rowCount?: number;
}

interface CheckRow {
  readonly left: CheckMean | undefined;
  readonly right: CheckMean | undefined;
  readonly flags: readonly CheckFlag[];
}

export function createCheckFlags(badge: Badge, rows: readonly Pick<Position, "checkId">[]): CheckFlag[] {
  return [...Map.groupBy(rows, (row) => row.checkId)].map(([checkId, { length }]) => ({
    checkId,
    badge,
    rowCount: length,
  }));
}

/** Renders each check's mean score in both runs, sorted by its most severe flag. */
export function renderChecksSection(
  runs: { left?: Run; right: Run },
  flags: readonly CheckFlag[],
  context: RenderContext,
): Child {
  const { messages } = context;
  const [leftMeans, rightMeans] = [runs.left && computeCheckMeans(runs.left), computeCheckMeans(runs.right)];
  const flagsById = Map.groupBy(flags, (flag) => flag.checkId);
  const checkRows = [...new Set([...rightMeans.keys(), ...(leftMeans?.keys() ?? [])])]
    .map((id): CheckRow => ({ left: leftMeans?.get(id), right: rightMeans.get(id), flags: flagsById.get(id) ?? [] }))
    .sort((a, b) => getSeverityRank(a) - getSeverityRank(b));
  if (checkRows.length === 0) return false;
  const getCheckName = createCheckNamer(checkRows.map(({ left, right }) => (right ?? left) as CheckMean));
  const renderRows = (rows: readonly CheckRow[]): Html =>
    renderTable(
      [messages.check, SCALE_COLUMN, messages.meanScore, messages.passing, messages.cases],
      rows.map((checkRow) =>
        renderCheckRow(checkRow, getCheckName((checkRow.right ?? checkRow.left) as CheckMean), context),
      ),
    );
  return renderSection(
    messages.checks,
    renderRows(checkRows.slice(0, MAX_CHECKS.open)),
    renderScoreLegend(context.sides, messages),
    renderCollapsible(messages.otherChecks, checkRows.length - MAX_CHECKS.open, [
      renderRows(checkRows.slice(MAX_CHECKS.open, MAX_CHECKS.all)),
      renderOmittedCount(checkRows.length - MAX_CHECKS.all, messages),
    ]),
  );
}

function getSeverityRank({ flags }: CheckRow): number {
  return Math.min(TONES_BY_SEVERITY.length, ...flags.map(({ badge }) => TONES_BY_SEVERITY.indexOf(badge.tone)));
}

function renderCheckRow(checkRow: CheckRow, label: string, { messages, sides, neutral }: RenderContext): Html {
  const { left, right, flags } = checkRow;
  const formatSides = (format: (mean: CheckMean) => string): string =>
    (sides.left ? [left, right] : [right]).map((mean) => (mean ? format(mean) : "–")).join(neutral ? " | " : " → ");
  const tone = (!neutral && TONES_BY_SEVERITY[getSeverityRank(checkRow)]) || "note";
  const isAggregate = (right ?? left)?.aggregate;
  const badges = flags.map(({ badge, rowCount }) =>
    renderBadge(isAggregate || !rowCount ? badge : { ...badge, label: `${badge.label} ×${rowCount}` }),
  );
  return html`<tr><th scope="row">${formatName(label)}${isAggregate && html` <small>${messages.wholeRun}</small>`}</th>
<td class="scale">${renderScorePlot(left, right, tone, messages)}</td>
${renderNumberCell(
  messages.meanScore,
  formatSides(({ score }) => formatMean(score)),
)}
${renderNumberCell(
  messages.passing,
  formatSides(({ passing, verdicts }) => `${passing}/${verdicts}`),
)}
<td>${badges.length > 0 && html`<span class="row">${badges}</span>`}</td></tr>`;
}

/** Three decimals; further digits of a mean are not significant. */
export function formatMean(score: number | null): string {
  return score?.toFixed(3) ?? "–";
}
