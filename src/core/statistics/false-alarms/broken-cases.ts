import { computeExactMean, roundTo6Decimals } from "../../../python-compat/rounding.ts";
import { countMatches, getOwnProperty } from "../../../util/collections.ts";
import type { Row, SuspectedBreak } from "../../compare/row.ts";
import type { Confirmations, Run, Verdict } from "../../run/run.ts";
import { getStatus } from "../../run/sampling.ts";
import { isTestable } from "./observations.ts";
import { CONFIRMATION_SHARE, getFalseAlarmRate, getOutputScores, isRepeatedPair } from "./outputs.ts";

// With few samples, the permutation test cannot tell one broken case from noise. More samples of that case can.

/**
 * With two baseline samples, this suffices for 7,000 rows at a rate of 0.05. A journal's sample index must stay below
 * `MAX_SAMPLES`, errored extra samples included.
 */
const MAX_CAP = 900;
/** With one baseline sample, the sufficient cap is 74 per row at a rate of 0.05, which is not affordable. */
const MAX_SINGLE_SAMPLE_CAP = 100;
/** A graded case looks broken if each new score is at least this far below each baseline score. */
const MIN_GAP = 0.1;

export interface ConfirmationCap {
  /** The number of new scores, the declared samples included, that confirms a break. */
  readonly samples: number;
  /** Set if that cannot keep false alarms within their share of the rate: the baseline samples per case that would. */
  readonly requiredBaselineSamples: number | undefined;
}

/**
 * An unchanged row that passes with probability p gives K passes and then N failures with probability p^K (1 − p)^N,
 * which is largest at p = K / (K + N). The cap is the smallest N at which `rowCount` such rows fit in their share of `rate`.
 */
export function computeConfirmationCap(rate: number, baselineSamples: number, rowCount: number): ConfirmationCap {
  const isSufficient = (k: number, n: number): boolean =>
    rowCount * (k / (k + n)) ** k * (n / (k + n)) ** n <= rate * CONFIRMATION_SHARE;
  const getMaxCap = (k: number): number => (k === 1 ? MAX_SINGLE_SAMPLE_CAP : MAX_CAP);
  let samples = 1;
  while (samples < getMaxCap(baselineSamples) && !isSufficient(baselineSamples, samples)) samples++;
  let required = baselineSamples;
  while (!isSufficient(required, getMaxCap(required))) required++;
  return { samples, requiredBaselineSamples: required > baselineSamples ? required : undefined };
}

/** The rows that share the rate. It depends on the baseline alone, so that each shard derives the same cap. */
export function countRatedVerdicts({ results }: Run): number {
  return results.reduce((count, { verdicts }) => count + countMatches(verdicts, getFalseAlarmRate), 0);
}

/** Undefined unless `row` looks broken on its declared samples and after each of its extra ones, in index order. */
export function assessBreak(
  row: Row,
  confirmations: Confirmations | undefined,
  rowCount: number,
): SuspectedBreak | undefined {
  if (!isTestable(row) || ((row.delta as number) >= 0 && !row.canary)) return undefined;
  const [before, after] = [row.before as Verdict, row.after as Verdict];
  const rates = [getFalseAlarmRate(before), getFalseAlarmRate(after)];
  // Without a rate on both sides, the row is also judged alone.
  if (rates.includes(undefined)) return undefined;
  const repeated = isRepeatedPair(before, after);
  const listScores = (verdict: Verdict): number[] =>
    getOutputScores(verdict, repeated).filter((score) => !Number.isNaN(score));
  const [approved, scores] = [listScores(before), listScores(after)];
  // A canary may not move in either direction, so for a rise the sides are swapped.
  const [higher, lower] = (row.delta as number) < 0 ? [approved, scores] : [scores, approved];
  if (!looksBroken(higher, lower, before, after)) return undefined;

  const cap = computeConfirmationCap(Math.max(...(rates as number[])), approved.length, Math.max(1, rowCount)).samples;
  const extraScores = getOwnProperty(getOwnProperty(confirmations, row.caseId), row.checkId) ?? [];
  for (const score of extraScores) {
    if (scores.length >= cap) break;
    if (score !== null && scores.push(score) && !looksBroken(higher, lower, before, after)) return undefined;
  }
  const missingCount = Math.max(0, cap - scores.length);
  return {
    status: missingCount === 0 ? "confirmed" : "pending",
    extraCount: extraScores.length,
    errorCount: countMatches(extraScores, (score) => score === null),
    scoredCount: scores.length,
    missingCount,
  };
}

/** It holds if the row looks broken under the limits of either side, so that one set of samples serves both. */
export function looksBroken(
  approved: readonly number[],
  scores: readonly number[],
  ...rules: Pick<Verdict, "threshold" | "tolerance">[]
): boolean {
  const drop = roundTo6Decimals(computeExactMean(approved) - computeExactMean(scores));
  const [lowestApproved, highest] = [Math.min(...approved), Math.max(...scores)];
  const hasGap = approved.length >= 2 && roundTo6Decimals(lowestApproved - highest) >= MIN_GAP;
  return rules.some(
    ({ threshold, tolerance }) =>
      drop > tolerance &&
      (hasGap || (getStatus(lowestApproved, threshold) === "pass" && getStatus(highest, threshold) === "fail")),
  );
}
