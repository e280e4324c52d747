import { roundTo6Decimals } from "../../../python-compat/rounding.ts";
import type { Row } from "../../compare/row.ts";
import { getScores, type Verdict } from "../../run/run.ts";
import { getStatus } from "../../run/sampling.ts";
import { computeMean, computeMeanChange, type MeanChange } from "../estimates.ts";
import { collectObservations, isTestable, type Observations, type RowSeries } from "./observations.ts";
import { getFalseAlarmRate, getTestLevel } from "./outputs.ts";
import {
  computePValue,
  getPermutationCount,
  type PermutationStatistics,
  runPermutationTest,
} from "./permutation-test.ts";
import { computeRequiredSampleSize, type RequiredSampleSize } from "./sample-size.ts";

/**
 * A non-significant drop is listed as `unconfirmed` from this size, or from half of it if the samples do not overlap.
 */
const LARGE_DROP = 0.2;

export interface CheckChange extends MeanChange {
  readonly check: string;
  readonly checkId: string;
  /** The check's mean drop exceeds its tolerance and is statistically significant. */
  readonly fell: boolean;
  /** Set when the check has too few cases or samples for the test ever to reject. */
  readonly needs: RequiredSampleSize | undefined;
}

/** The result of the joint test over the checks that declare a false-alarm rate. */
export interface JointVerdict {
  /** The smallest rate declared. */
  readonly rate: number;
  readonly worse: boolean;
  /** The depth test rejected: individual cases dropped significantly, though it may not identify which. */
  readonly deep: boolean;
  readonly checks: readonly CheckChange[];
  /** Set if this is the result under the baseline's rules, which is more severe than that under the run's. */
  readonly decidedBy?: "baseline";
}

interface JointTestResult {
  readonly rows: readonly Row[];
  readonly falseAlarms: JointVerdict | undefined;
}

/** Applies one joint test to the rows whose check declares a false-alarm rate. Other rows are returned unchanged. */
export function applyDeclaredRate(rows: readonly Row[]): JointTestResult {
  const declaring = rows.filter((row) => getFalseAlarmRate(row.after) !== undefined && isTestable(row));
  if (declaring.length === 0) return { rows, falseAlarms: undefined };
  const rate = declaring.reduce((smallest, row) => Math.min(smallest, getFalseAlarmRate(row.after) as number), 1);
  const { verdict, judged } = judgeJointly(declaring, rate);
  let nextIndex = 0;
  return {
    rows: rows.map((row) => (row === declaring[nextIndex] ? (judged[nextIndex++] as Row) : row)),
    falseAlarms: verdict,
  };
}

interface TestResults extends Pick<PermutationStatistics, "worst" | "losses"> {
  /** For each check, whether the breadth test finds a drop. */
  readonly fell: readonly boolean[];
  /** Whether the depth test rejects. Lazy, because it may run a second permutation test. */
  readonly isDeep: () => boolean;
}

/** Runs two tests at `getTestLevel(rate)` each: breadth, for a drop across many cases, and depth, for a large drop in a few. */
export function runTests({ cases, checks, seed }: Observations, rate: number, permutationCount: number): TestResults {
  const alpha = getTestLevel(rate);
  const tolerances = checks.map(([first]) => roundTo6Decimals(first?.row.after?.tolerance ?? 0));
  const statistics = runPermutationTest(
    cases,
    tolerances.map(() => 0),
    permutationCount,
    seed,
  );

  // Comparing each check with the maximum over all checks in each permutation corrects for multiple comparisons.
  const maxBreadth = statistics.depth.map((_, permutation) =>
    statistics.breadth.reduce((max, sums) => Math.max(max, sums[permutation] as number), -Infinity),
  );
  const fell = checks.map((series, checkIndex) => {
    const drop = -roundTo6Decimals(computeMean(series.map(({ row }) => row.delta as number)));
    return (
      computePValue(maxBreadth, statistics.breadth[checkIndex]?.[0] as number) <= alpha &&
      drop > (tolerances[checkIndex] as number)
    );
  });

  // `tolerances` only removes rejections, so the type I error stays at most `rate`.
  const isSignificant = ({ depth }: PermutationStatistics): boolean =>
    computePValue(depth, depth[0] as number) <= alpha;
  const isDeep = (): boolean =>
    isSignificant(statistics) &&
    (tolerances.every((tolerance) => tolerance === 0) ||
      isSignificant(runPermutationTest(cases, tolerances, permutationCount, seed)));
  return { ...statistics, fell, isDeep };
}

function judgeJointly(rows: readonly Row[], rate: number): { verdict: JointVerdict; judged: Row[] } {
  const [observations, permutationCount] = [collectObservations(rows), getPermutationCount(rate)];
  const { fell, isDeep, worst, losses } = runTests(observations, rate, permutationCount);
  const deep = isDeep();
  const worse = deep || fell.includes(true);
  const checks = observations.checks.map((series, index): CheckChange => {
    const { check, checkId } = (series[0] as RowSeries).row;
    const change = computeMeanChange(series.map(({ row }) => row));
    return { check, checkId, fell: fell[index] as boolean, needs: computeCheckSampleSize(series, rate), ...change };
  });

  // A change is attributed to a case if its loss exceeds the `1 - rate` quantile of the maximum loss over all cases.
  const criticalLoss =
    (worst.toSorted()[permutationCount - 1 - Math.floor(rate * permutationCount)] as number) * (1 + 1e-9) + 1e-15;
  const judged = rows.map((row, index) => {
    const loss = losses[index] as number;
    return reclassifyRow(row, Math.abs(loss) > criticalLoss && loss * (row.delta as number) < 0, worse);
  });
  return { verdict: { rate, worse, deep, checks }, judged };
}

export function computeCheckSampleSize(series: readonly RowSeries[], rate: number): RequiredSampleSize | undefined {
  const countZeros = ({ before, outputs }: RowSeries): number =>
    before.reduce((zeros, score, index) => zeros + Number(score === 0 && index < outputs), 0);
  return computeRequiredSampleSize(
    series.map((item) => ({ outputs: item.outputs, zeros: countZeros(item) })),
    rate,
  );
}

function reclassifyRow(row: Row, isSignificant: boolean, worse: boolean): Row {
  const delta = row.delta as number;
  const exceedsTolerance = Math.abs(delta) > roundTo6Decimals(row.after?.tolerance ?? 0);
  // An outcome that would fail the gate (a regression or a canary change) requires that the joint test rejected.
  const isAttributed = exceedsTolerance && isSignificant && (worse || (delta > 0 && !row.canary));
  const unconfirmed = !isAttributed && isLargeDrop(row, exceedsTolerance);
  const outcome = isAttributed ? (delta < 0 ? "regressed" : "improved") : "unchanged";
  return {
    ...row,
    outcome,
    unconfirmed,
    withinNoise: !isAttributed && !unconfirmed && exceedsTolerance,
    floor: undefined,
  };
}

function isLargeDrop({ before, after, delta }: Row, exceedsTolerance: boolean): boolean {
  const drop = -(delta as number);
  if (drop <= 0) return false;
  const { threshold } = after as Verdict;
  const [minBefore, maxAfter] = [Math.min(...getScores(before as Verdict)), Math.max(...getScores(after as Verdict))];
  if (getStatus(minBefore, threshold) === "pass" && getStatus(maxAfter, threshold) === "fail") return true;
  return exceedsTolerance && drop >= (maxAfter < minBefore ? LARGE_DROP / 2 : LARGE_DROP + 1e-9);
}
