import type { Comparison } from "../../core/compare/compare.ts";
import { omitsErroredSamples } from "../../core/compare/errored-samples.ts";
import {
  isCounted,
  isLost,
  isLostAggregate,
  isMovedCanary,
  isUnapprovedFailure,
  type Row,
} from "../../core/compare/row.ts";
import type { StoredComparison } from "../../core/compare/staleness.ts";
import { createImprovementFilter } from "../../core/history/row-tally.ts";
import type { CalibrationFailure } from "../../core/run/assessment.ts";
import { getBudgetRatio, hasMeanUsageRegressed } from "../../core/run/budget.ts";
import type { CompareMessages } from "../messages/compare.ts";
import { formatRowName, formatScore } from "../text.ts";

/** Most severe first. */
const ITEM_KINDS = [
  "regressed",
  "canary",
  "errored",
  "scale",
  "failing",
  "missing",
  "suspended",
  "edited",
  "incomplete",
  "suspect",
  "unconfirmed",
  "incomparable",
  "improved",
] as const;
export type ItemKind = (typeof ITEM_KINDS)[number];

/** `worse` and `unjudged` items affect the exit code; the others are informational. */
export type Severity = "worse" | "unjudged" | "note" | "better";

export const SEVERITY: Readonly<Record<ItemKind, Severity>> = {
  regressed: "worse",
  canary: "worse",
  errored: "unjudged",
  scale: "unjudged",
  failing: "unjudged",
  missing: "unjudged",
  suspended: "unjudged",
  edited: "unjudged",
  incomplete: "unjudged",
  suspect: "unjudged",
  unconfirmed: "note",
  incomparable: "note",
  improved: "better",
};

/** One report entry: a row, or all rows of a case that errored for the same reason or are missing. */
export interface Item {
  readonly kind: ItemKind;
  readonly rows: readonly [Row, ...Row[]];
}

/** Lists the reportable rows, most severe first. Excludes unchanged rows and new passing rows. */
export function listItems(comparison: Comparison): Item[] {
  const editedIds = new Set(comparison.lostEvidence.editedCases);
  const isImprovement = createImprovementFilter(comparison);
  const rowsByKind = Map.groupBy(comparison.rows, (row) => classifyRow(row, comparison, editedIds, isImprovement));
  return ITEM_KINDS.flatMap((kind) => {
    const kindRows = rowsByKind.get(kind) ?? [];
    const getGroupKey = (row: Row): unknown =>
      row.scope === "case" ? `${row.caseId}\n${kind === "errored" && row.after?.reason}` : row;
    const groups = ["errored", "missing", "suspended", "edited"].includes(kind)
      ? [...Map.groupBy(kindRows, getGroupKey).values()]
      : kindRows.sort(compareBySeverity).map((row) => [row]);
    return groups.map((group) => ({ kind, rows: group as [Row, ...Row[]] }));
  });
}

/** Returns the items that affect the exit code. */
export function filterProblems(items: readonly Item[]): Item[] {
  return items.filter(({ kind }) => SEVERITY[kind] === "worse" || SEVERITY[kind] === "unjudged");
}

/** Returns the kind of `row`, or `undefined` if it is not reported. */
function classifyRow(
  row: Row,
  { assessment, unjudgedCauses }: Comparison,
  editedIds: ReadonlySet<string>,
  isImprovement: (row: Row) => boolean,
): ItemKind | undefined {
  if (row.after?.status === "error") return row.scope === "case" || isLostAggregate(row) ? "errored" : "incomparable";
  if (isLost(row)) return "missing";
  if (row.suspended) return "suspended";
  if (row.calibration && findCalibrationFailure(row, assessment.calibrationFailures)) return "scale";
  if (isMovedCanary(row)) return "canary";
  if (isUnapprovedFailure(row)) return "failing";
  if (row.outcome === "regressed" && isCounted(row)) return "regressed";
  if (editedIds.size > 0 && row.scope === "case" && editedIds.has(row.caseId)) return "edited";
  if (omitsErroredSamples(row.after) && unjudgedCauses.includes("errored_samples")) return "incomplete";
  if (row.calibration) return undefined;
  if (row.suspectedBreak && unjudgedCauses.includes("unconfirmed_break")) return "suspect";
  if (row.unconfirmed) return "unconfirmed";
  if (!isCounted(row)) return "incomparable";
  if (row.outcome !== "improved") return undefined;
  return isImprovement(row) ? "improved" : "incomparable";
}

function findCalibrationFailure(
  row: Row,
  calibrationFailures: readonly CalibrationFailure[],
): CalibrationFailure | undefined {
  return calibrationFailures.find(({ caseId, assertion_id: id }) => caseId === row.caseId && id === row.checkId);
}

function hasFlipped({ before, after, delta }: Row): boolean {
  return delta !== null && before?.status !== after?.status && (delta > 0 || after?.status === "fail");
}

function compareBySeverity(a: Row, b: Row): number {
  return Number(hasFlipped(b)) - Number(hasFlipped(a)) || Math.abs(b.delta ?? 0) - Math.abs(a.delta ?? 0);
}

/** An item's display text. It contains user input and is not escaped. */
export interface ItemText {
  /** `case · check`. */
  readonly subject: string;
  /** `0.91 → 0.78`, or empty where there is no score to show. */
  readonly scores: string;
  /** The item's kind, status change, calibration band and flake status, where they apply. */
  readonly remark: string;
  readonly reason: string;
}

export function describeItem(
  { kind, rows }: Item,
  { run, assessment, knownFlakes }: Comparison & Pick<StoredComparison, "knownFlakes">,
  messages: CompareMessages,
): ItemText {
  const [row] = rows;
  const { before, after } = row;
  const band = kind === "scale" ? findCalibrationFailure(row, assessment.calibrationFailures) : undefined;
  const statusChange =
    after?.status === "fail"
      ? messages.nowFails(formatScore(after.threshold))
      : (kind === "improved" || kind === "canary" || row.denominatorMoved) && messages.nowPasses;
  const remarks = [
    kind !== "regressed" && kind !== "improved" && messages.kinds[kind],
    band
      ? messages.outsideBand(formatScore(band.low), formatScore(band.high))
      : rows.length === 1 && hasFlipped(row) && statusChange,
    before &&
      after?.samples &&
      hasMeanUsageRegressed(before, after) &&
      messages.meanUsage(Number(getBudgetRatio(after)?.toPrecision(3))),
    row.decidedBy && messages.decidedBy[row.decidedBy],
    row.suspectedBreak?.status === "confirmed" && messages.confirmedBreak(row.suspectedBreak.scoredCount),
    row.commonCases && messages.commonCases(row.commonCases),
    knownFlakes?.has(row) && messages.knownFlake,
  ];
  const reason =
    kind === "suspended" ? run.results.find(({ case_id: id }) => id === row.caseId)?.suspended_reason : after?.reason;
  const scores = [before?.score, after?.score].filter((score) => score != null).map(formatScore);
  return {
    subject: formatRowName(row.caseId, rows.length > 1 ? messages.checkCount(rows.length) : row.check),
    scores: after?.score == null || rows.length > 1 ? "" : scores.join(" → "),
    remark: remarks.filter(Boolean).join(", "),
    reason:
      kind === "incomparable" && row.denominatorMoved
        ? messages.denominatorChanged
        : kind === "improved" || kind === "edited"
          ? ""
          : (reason ?? ""),
  };
}
