import type { Row } from "../../compare/row.ts";
import { computeCheckSampleSize, runTests } from "./joint-test.ts";
import { collectObservations, isTestable } from "./observations.ts";
import { DEFAULT_RATE, getFalseAlarmRate } from "./outputs.ts";
import { getPermutationCount } from "./permutation-test.ts";

/** The advice does not gate, so above this row count it uses fewer permutations and only the rows that vary. */
const LARGE_ROW_COUNT = 4000;
const ADVICE_PERMUTATION_COUNT = 120;

/** Whether every regression is in a sampled check that would have passed with `DEFAULT_RATE` declared. */
export function isLikelyNoise(rows: readonly Row[]): boolean {
  const canDeclareRate = (row: Row): boolean =>
    isTestable(row) && getFalseAlarmRate(row.after) === undefined && Boolean(row.before?.samples && row.after?.samples);
  const gatingRows = rows.filter(
    (row) => !row.calibration && (row.outcome === "regressed" || (row.canary && row.outcome === "improved")),
  );
  if (gatingRows.length === 0 || !gatingRows.every(canDeclareRate)) return false;
  const isLarge = rows.length > LARGE_ROW_COUNT;
  if (isLarge && exceedsHoeffdingBound(rows)) return false;
  const hasVariation = ({ delta, before, after }: Row): boolean =>
    delta !== 0 || before?.sample_min !== before?.sample_max || after?.sample_min !== after?.sample_max;
  const observations = collectObservations((isLarge ? rows.filter(hasVariation) : rows).filter(canDeclareRate));
  if (!isLarge && observations.checks.some((series) => computeCheckSampleSize(series, DEFAULT_RATE))) return false;
  const { fell, isDeep } = runTests(
    observations,
    DEFAULT_RATE,
    isLarge ? ADVICE_PERMUTATION_COUNT : getPermutationCount(DEFAULT_RATE),
  );
  return !fell.includes(true) && !isDeep();
}

/**
 * Whether some check's summed drop exceeds both its summed tolerance and 5 × √(Σ delta²). By Hoeffding's inequality,
 * the latter has probability below 1 / 250,000 under the null hypothesis.
 */
export function exceedsHoeffdingBound(rows: readonly Row[]): boolean {
  const sums = new Map<string, { drop: number; squares: number; allowed: number }>();
  for (const { checkId, delta, after } of rows) {
    if (delta === null) continue;
    const sum = sums.getOrInsert(checkId, { drop: 0, squares: 0, allowed: 0 });
    sum.drop -= delta;
    sum.squares += delta * delta;
    sum.allowed += after?.tolerance ?? 0;
  }
  return sums.values().some(({ drop, squares, allowed }) => drop > Math.max(allowed, 5 * Math.sqrt(squares)));
}
