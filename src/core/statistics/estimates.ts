import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import type { Row } from "../compare/row.ts";
import { getScores, type Verdict } from "../run/run.ts";
import { computeStudentT95 } from "./quantiles.ts";

export function computeMean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The sample variance (divisor n − 1). Requires at least two `values`. */
export function computeVariance(values: readonly number[]): number {
  const mean = computeMean(values);
  return values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1);
}

/**
 * The standard error of the mean of `caseMeans`; null for fewer than two. Samples of one case are not independent, so
 * the case is the unit. With equal sample counts this is the cluster-robust standard error.
 */
export function computeClusteredError(caseMeans: readonly number[]): number | null {
  return caseMeans.length < 2 ? null : Math.sqrt(computeVariance(caseMeans) / caseMeans.length);
}

export interface MeanChange {
  readonly cases: number;
  readonly change: number;
  /** A 95% interval, or null below two cases. */
  readonly interval: { readonly low: number; readonly high: number } | null;
}

export function isPassFail(score: number): boolean {
  return score === 0 || score === 1;
}

/**
 * The mean `delta` of one check's scored `rows`, with a paired t interval. With pass/fail scores every delta is often
 * 0, which would give a zero-width interval, so one pseudo-observation in each direction is added to the variance.
 */
export function computeMeanChange(rows: readonly Row[]): MeanChange {
  const differences = rows.map(({ delta }) => delta as number);
  const isBinary = (verdict: Verdict | undefined): boolean => getScores(verdict as Verdict).every(isPassFail);
  const passFail = rows.every(({ before, after }) => isBinary(before) && isBinary(after));
  const caseCount = differences.length;
  const change = computeMean(differences);
  if (caseCount < 2) return { cases: caseCount, change: roundTo6Decimals(change), interval: null };
  const pseudoVariance = passFail ? 2 / (caseCount + 2) : 0;
  const margin =
    computeStudentT95(caseCount - 1) * Math.sqrt((computeVariance(differences) + pseudoVariance) / caseCount);
  const clampBound = (bound: number): number => roundTo6Decimals(Math.max(-1, Math.min(1, bound)));
  return {
    cases: caseCount,
    change: roundTo6Decimals(change),
    interval: { low: clampBound(change - margin), high: clampBound(change + margin) },
  };
}
