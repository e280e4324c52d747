import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { hasMeanUsageRegressed } from "../run/budget.ts";
import type { Verdict } from "../run/run.ts";
import { hasDenominatorChanged } from "./denominator.ts";
import { computeNoiseFloor, type NoiseFloor } from "./noise-floor.ts";
import type { Pair, Position } from "./pairing.ts";

export const OUTCOMES = ["regressed", "improved", "unchanged", "new", "missing", "errored"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** One check on one case, or one aggregate, compared with the baseline. */
export interface Row extends Position {
  readonly check: string;
  readonly outcome: Outcome;
  readonly before: Verdict | undefined;
  readonly after: Verdict | undefined;
  /** Null unless both sides have a score. */
  readonly delta: number | null;
  /** `delta` exceeds the tolerance, but is within the noise floor or not significant under the false-alarm rate. */
  readonly withinNoise: boolean;
  /** A large drop that the joint test did not find significant. */
  readonly unconfirmed: boolean;
  readonly floor: NoiseFloor | undefined;
  readonly denominatorMoved: boolean;
  readonly canary: boolean;
  readonly calibration: boolean;
  /** The case is present and suspended in the run. */
  readonly suspended: boolean;
  /** For an aggregate whose scores are over the cases that both runs counted: their number. */
  readonly commonCases?: number;
  /** For a row that fails the gate while the two runs' rules differ: under whose rules it does. */
  readonly decidedBy?: "baseline" | "run" | "both";
  readonly suspectedBreak?: SuspectedBreak;
}

/** A row under a false-alarm rate that looks broken on every sample so far. */
export interface SuspectedBreak {
  /** `pending` if the extra samples so far neither clear the row nor reach the cap. */
  readonly status: "confirmed" | "pending";
  /** The extra samples taken, errored ones included. */
  readonly extraCount: number;
  readonly errorCount: number;
  /** The scored samples, declared and extra, all of which look broken. */
  readonly scoredCount: number;
  /** How many more scores would confirm it. */
  readonly missingCount: number;
}

/** Computes the outcome of `pair`, whose left side is the baseline. The first matching rule applies. */
export function judgePair(pair: Pair): Row {
  const { left: before, right: after } = pair;
  const caseResult = pair.rightCase ?? pair.leftCase;
  const row: { -readonly [Key in keyof Row]: Row[Key] } = {
    scope: pair.scope,
    caseId: pair.caseId,
    checkId: pair.checkId,
    occurrence: pair.occurrence,
    check: ((after ?? before) as Verdict).assertion,
    outcome: before === undefined ? "new" : after === undefined ? "missing" : "errored",
    before,
    after,
    delta: null,
    withinNoise: false,
    unconfirmed: false,
    floor: undefined,
    denominatorMoved: false,
    canary: caseResult?.canary === true,
    calibration: caseResult?.calibration !== undefined,
    suspended: pair.rightCase?.suspended === true,
  };
  if (pair.commonCases !== undefined) row.commonCases = pair.commonCases;
  if (before?.score == null || after?.score == null) return row;

  const delta = roundTo6Decimals(after.score - before.score);
  row.delta = delta;
  if (hasMeanUsageRegressed(before, after)) {
    row.outcome = "regressed";
    return row;
  }
  const isDenominatorChanged = pair.scope === "run" && hasDenominatorChanged(before, after);
  // A score that passes only because its threshold was lowered has not improved. A canary moves in either direction.
  if (before.status !== after.status && (after.status === "fail" || delta > 0 || (row.canary && delta < 0))) {
    row.outcome = after.status === "fail" || delta < 0 ? "regressed" : "improved";
    // A changed denominator discounts a change from fail to pass, but never one from pass to fail.
    row.denominatorMoved = after.status === "pass" && isDenominatorChanged;
    return row;
  }

  const floor = computeNoiseFloor(pair.scope, before, after);
  row.floor = floor;
  row.denominatorMoved = isDenominatorChanged;
  row.outcome = delta < 0 ? "regressed" : "improved";
  if (row.denominatorMoved) return row;
  if (Math.abs(delta) <= roundTo6Decimals(after.tolerance)) row.outcome = "unchanged";
  else if (
    floor !== undefined &&
    floor.min <= roundTo6Decimals(after.score) &&
    roundTo6Decimals(after.score) <= floor.max
  ) {
    row.outcome = "unchanged";
    row.withinNoise = true;
  }
  return row;
}

/** Whether `row` gates. Calibration rows measure the judge, and `denominatorMoved` rows cover different cases. */
export function isCounted(row: Row): boolean {
  return !row.calibration && !row.denominatorMoved;
}

/** The baseline has this verdict, the run does not, and the case is not suspended. */
export function isLost(row: Row): boolean {
  return row.outcome === "missing" && !row.suspended;
}

/** The verdict fails in the run, and the baseline has no score to compare it with. */
export function isUnapprovedFailure(row: Row): boolean {
  return row.after?.status === "fail" && row.delta === null && !row.calibration;
}

export function isMovedCanary(row: Row): boolean {
  return row.canary && (row.outcome === "regressed" || row.outcome === "improved");
}

/** An aggregate that had a value in the baseline and has none in the run. */
export function isLostAggregate({ scope, before, after }: Row): boolean {
  return scope === "run" && before?.score != null && after?.status === "error";
}

/** A case row that has a score under the run's rule, and none under the baseline's. */
export function isUnjudgedUnderApprovedRule({ scope, decidedBy, after }: Row): boolean {
  return scope === "case" && decidedBy === "baseline" && after?.status === "error";
}
