import { getRunMetadata, type Run } from "../run/run.ts";
import { assessBreak, countRatedVerdicts } from "../statistics/false-alarms/broken-cases.ts";
import { applyDeclaredRate, type JointVerdict } from "../statistics/false-alarms/joint-test.ts";
import { getFalseAlarmRate } from "../statistics/false-alarms/outputs.ts";
import { alignScales, applyApprovedRules, hasSameRule } from "./approved-rules.ts";
import { alignAggregates } from "./common-cases.ts";
import type { Pair } from "./pairing.ts";
import { isCounted, isMovedCanary, isUnapprovedFailure, judgePair, type Row } from "./row.ts";

export interface JudgedRows {
  /** One for each pair, in order. */
  readonly rows: readonly Row[];
  readonly falseAlarms: JointVerdict | undefined;
}

/**
 * Judges `pairs` under the run's rules and, where the baseline's differ, under those too, and keeps the more severe
 * result of each row. `isRescored` says that the pairs' scores are not the stored ones.
 */
export function judgeRows(pairs: readonly Pair[], baseline: Run, run: Run, isRescored = false): JudgedRows {
  const { aggregates, confirmations } = getRunMetadata(run);
  const judge = (view: readonly Pair[], isRestated: boolean): JudgedRows =>
    applyDeclaredRate(alignAggregates(view, aggregates, isRestated).map(judgePair));
  const current = judge(alignScales(pairs, baseline, run), isRescored);
  const approvedPairs = applyApprovedRules(pairs, baseline, run);
  const approved = approvedPairs && judge(approvedPairs, true);
  const { rows, falseAlarms } = approved ? mergeJudgements(current, approved) : current;
  if ((current.falseAlarms ?? approved?.falseAlarms) === undefined) return { rows, falseAlarms };

  const rowCount = countRatedVerdicts(baseline);
  const withBreaks = rows.map((row, index): Row => {
    const candidate = selectBreakCandidate(current.rows[index] as Row, approved?.rows[index]);
    const suspectedBreak = getSeverity(row) === 0 && assessBreak(candidate, confirmations, rowCount);
    if (!suspectedBreak) return row;
    const isConfirmed = suspectedBreak.status === "confirmed";
    return {
      ...row,
      suspectedBreak,
      outcome: !isConfirmed ? row.outcome : (candidate.delta as number) < 0 ? "regressed" : "improved",
      unconfirmed: !isConfirmed,
      withinNoise: false,
    };
  });
  return { rows: withBreaks, falseAlarms };
}

/** The rows of `pairs` on which a break is assessed, without the cost of the permutation tests. */
export function listBreakCandidates(pairs: readonly Pair[], baseline: Run, run: Run): Row[] {
  const approvedPairs = applyApprovedRules(pairs, baseline, run);
  return alignScales(pairs, baseline, run).map((pair, index) =>
    selectBreakCandidate(judgePair(pair), approvedPairs && judgePair(approvedPairs[index] as Pair)),
  );
}

/** An approved rate still confirms breaks after the suite drops it. */
function selectBreakCandidate(current: Row, approved: Row | undefined): Row {
  return approved && getFalseAlarmRate(current.after) === undefined ? approved : current;
}

function mergeJudgements(current: JudgedRows, approved: JudgedRows): JudgedRows {
  const rows = current.rows.map((row, index): Row => {
    const approvedRow = approved.rows[index] as Row;
    const [severity, approvedSeverity] = [getSeverity(row), getSeverity(approvedRow)];
    if (approvedSeverity > severity) return { ...approvedRow, decidedBy: "baseline" };
    const { before, after } = row;
    if (severity === 0 || before?.score == null || after?.score == null || hasSameRule(before, after)) return row;
    return { ...row, decidedBy: severity > approvedSeverity ? "run" : "both" };
  });
  const rankJoint = (verdict: JointVerdict | undefined): number =>
    verdict?.worse ? 2 : Number(verdict?.checks.some(({ needs }) => needs) ?? false);
  const isApprovedWorse = rankJoint(approved.falseAlarms) > rankJoint(current.falseAlarms);
  const falseAlarms = isApprovedWorse
    ? { ...(approved.falseAlarms as JointVerdict), decidedBy: "baseline" as const }
    : current.falseAlarms;
  return { rows, falseAlarms };
}

/** 2 if `row` gives exit 1, 1 if it gives exit 2, and otherwise 0. */
function getSeverity(row: Row): number {
  if (isMovedCanary(row) || (row.outcome === "regressed" && isCounted(row))) return 2;
  return Number(isUnapprovedFailure(row) || row.after?.status === "error");
}
