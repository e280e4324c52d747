import type { Row } from "../../compare/row.ts";
import type { Verdict } from "../../run/run.ts";
import { getOutputScores, isRepeatedPair } from "./outputs.ts";
import type { ObservedCase, Series } from "./permutation-test.ts";

export interface RowSeries extends Series {
  readonly row: Row;
  /** The number of outputs used from each side. */
  readonly outputs: number;
}

export interface Observations {
  readonly cases: readonly ObservedCase<RowSeries>[];
  /** The same series by check. */
  readonly checks: readonly (readonly RowSeries[])[];
  /** Derived from the scores: equal documents get equal verdicts, and no fixed seed biases every comparison. */
  readonly seed: number;
}

/** Whether `row` is a non-calibration case row with a score in both runs. */
export function isTestable(row: Row): boolean {
  return row.scope === "case" && row.delta !== null && !row.calibration;
}

/** Groups `rows` by case and by check for the permutation test. `rows` must be testable and sorted by case. */
export function collectObservations(rows: readonly Row[]): Observations {
  const cases: { outputs: number; twoSided: boolean; series: RowSeries[] }[] = [];
  const checks: RowSeries[][] = [];
  const checkIndexes = new Map<string, number>();
  let seed = 0;
  for (const row of rows) {
    const beforeVerdict = row.before as Verdict;
    const afterVerdict = row.after as Verdict;
    const repeated = isRepeatedPair(beforeVerdict, afterVerdict);
    const before = getOutputScores(beforeVerdict, repeated);
    const after = getOutputScores(afterVerdict, repeated);
    seed = mixSeed(mixSeed(seed, before), after);
    const identity = row.occurrence === 0 ? row.checkId : `${row.checkId}#${row.occurrence}`;
    const check = checkIndexes.get(identity) ?? checks.push([]) - 1;
    checkIndexes.set(identity, check);
    // Truncate to the shorter side: with unequal counts, one side's higher variance would be counted as a drop.
    const series = { check, before, after, row, outputs: Math.min(before.length, after.length) };
    checks[check]?.push(series);
    const current = cases.at(-1);
    if (current?.series[0]?.row.caseId !== row.caseId) {
      cases.push({ outputs: series.outputs, twoSided: row.canary, series: [series] });
    } else {
      current.series.push(series);
      current.outputs = Math.max(current.outputs, series.outputs);
    }
  }
  return { cases, checks, seed };
}

function mixSeed(seed: number, scores: readonly number[]): number {
  return scores.reduce((mixed, score) => Math.imul(mixed ^ (mixed >>> 13) ^ (score * 1e6), 0x01000193) + 1, seed);
}
