import { isChange } from "../../core/compare/artifacts.ts";
import { type BySide, type Diff, type DiffRow, mapSides, SIDES, type Side } from "../../core/compare/diff.ts";
import { formatShortLabels } from "../../core/compare/diff-labels.ts";
import { keyOf } from "../../core/run/key.ts";
import { DIFF_MESSAGES, type DiffMessages } from "../messages/diff.ts";
import type { Locale } from "../messages/locale.ts";
import { formatRowName, formatScore, formatTruncatedList } from "../text.ts";
import { describeSystems, type SystemsText } from "./diff-systems.ts";

/** The unescaped content of a diff in display order, shared by all output formats. */
export interface DiffSummary {
  readonly diff: Diff;
  readonly messages: DiffMessages;
  readonly keys: BySide<string>;
  /** The short label of each run. */
  readonly labels: BySide<string>;
  readonly systems: SystemsText;
  readonly headline: string;
  /** Remarks on disjoint intervals, then caveats about the scores. */
  readonly remarks: readonly string[];
  /** The rows that differ, largest difference first. `describeDiffRow` formats one. */
  readonly rows: readonly DiffRow[];
}

export function summarizeDiff(diff: Diff, locale: Locale): DiffSummary {
  const messages = DIFF_MESSAGES[locale];
  const labels = formatShortLabels(diff);
  const { counts, unlikeCases: differingCaseIds } = diff;
  const remarks = [
    ...SIDES.map(
      (side) => counts.exceeds[side] > 0 && messages.disjointIntervalCount(counts.exceeds[side], labels[side]),
    ),
    differingCaseIds.length > 0 &&
      messages.caseDataDiffers(differingCaseIds.length, formatTruncatedList(differingCaseIds)),
    diff.judgeConfig.some(isChange) && messages.judgeSettingsDiffer,
  ];
  return {
    diff,
    messages,
    keys: mapSides((side) => keyOf(diff[side])),
    labels,
    systems: describeSystems(diff, labels, messages),
    headline: formatDiffHeadline(diff, locale),
    remarks: remarks.filter((remark) => remark !== false),
    rows: diff.rows.filter(({ outcome }) => outcome !== "same").sort(compareByMagnitude),
  };
}

/** Formats the outcome counts, which sum to the total. Contains no case id or file path. */
export function formatDiffHeadline(diff: Diff, locale: Locale): string {
  const messages = DIFF_MESSAGES[locale];
  const labels = formatShortLabels(diff);
  const { total, differing, favours, only, errored, withinTolerance } = diff.counts;
  const parts = [
    ...SIDES.map((side) => favours.left + favours.right > 0 && messages.favouringCount(favours[side], labels[side])),
    ...SIDES.map((side) => only[side] && `${only[side]} ${messages.onlyIn(labels[side])}`),
    errored && messages.erroredCount(errored),
    withinTolerance && messages.withinTolerance(withinTolerance),
  ].filter(Boolean);
  return `${[messages.differingCount(differing, total), parts.join(", ")].filter(Boolean).join(": ")}.`;
}

/**
 * Sorts aggregates first, then status changes, then by absolute delta; rows without two scores last. Symmetric in the
 * two runs.
 */
function compareByMagnitude(a: DiffRow, b: DiffRow): number {
  const getMagnitude = ({ scope, flipped, delta, outcome }: DiffRow): number =>
    delta === null
      ? -Number(outcome !== "errored")
      : 1 + Math.abs(delta) + (flipped ? 2 : 0) + (scope === "run" ? 4 : 0);
  return getMagnitude(b) - getMagnitude(a);
}

/** A row's display text. Each side is `0.65 (0.60–0.70)`, `0.10 fail`, `error`, or `–` if that run lacks the check. */
interface DiffRowText extends BySide<string> {
  /** `case · check`. */
  readonly subject: string;
  /** The label of the run that it favours, or empty. */
  readonly favours: string;
  readonly remark: string;
}

export function describeDiffRow(row: DiffRow, { labels, messages }: DiffSummary): DiffRowText {
  const formatSideScore = (side: Side): string => {
    const [verdict, interval] = [row[side], row.intervals[side]];
    if (verdict?.status === "error") return messages.status.error;
    const score = formatScore(verdict?.score);
    if (interval) return `${score} (${formatScore(interval.min)}–${formatScore(interval.max)})`;
    return verdict && row.flipped ? `${score} ${messages.status[verdict.status]}` : score;
  };
  const onlySide = SIDES.find((side) => row.outcome === `only_${side}`);
  const overlapRemark =
    row.overlap === null ? "" : row.overlap ? messages.intervalsOverlap : messages.intervalsDisjoint;
  return {
    subject: formatRowName(row.caseId, row.check),
    ...mapSides(formatSideScore),
    favours: row.favours === "neither" ? "" : labels[row.favours],
    remark: onlySide ? messages.onlyIn(labels[onlySide]) : overlapRemark,
  };
}
