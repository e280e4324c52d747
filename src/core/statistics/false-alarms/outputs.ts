import type { JsonObject } from "../../../util/json.ts";
import { getScores, type Verdict } from "../../run/run.ts";

export const RATE_LIMITS = { lowest: 0.001, highest: 0.5 } as const;
/** The rate that hints and `stats` assume for a check that declares none. */
export const DEFAULT_RATE = 0.05;

/** The share of the rate that is reserved for confirming broken cases. */
export const CONFIRMATION_SHARE = 0.1;

/** The significance level of each of the two permutation tests, which share the rest of `rate` equally. */
export function getTestLevel(rate: number): number {
  return (rate * (1 - CONFIRMATION_SHARE)) / 2;
}

export function getFalseAlarmRate(verdict: Verdict | undefined): number | undefined {
  const rate = verdict?.metadata.false_alarm_rate;
  return typeof rate === "number" ? rate : undefined;
}

/**
 * The metadata that `getOutputScores` needs to align a verdict's samples with `outputs`. It uses boolean flags, because
 * redaction removes arrays.
 */
export function buildOutputMetadata(outputs: readonly { score: number | null; samples?: unknown }[]): JsonObject {
  if (outputs.length === 1) return outputs[0]?.samples ? { repeated: true } : {};
  return Object.fromEntries(
    outputs.flatMap(({ score }, index) => (score === null ? [[`errored_at_${index}`, true]] : [])),
  );
}

/** Whether a check judges each output several times. Only a declared rate records that for a single output. */
export function isRepeatedCheck(verdict: Verdict): boolean {
  return verdict.sample_means === true || verdict.metadata.repeated === true;
}

/** A baseline's `repeated` may be a user's metadata, so the run's verdict decides where its rate made it record one. */
export function isRepeatedPair(before: Verdict, after: Verdict): boolean {
  return (
    isRepeatedCheck(after) ||
    (getFalseAlarmRate(after) === undefined ? isRepeatedCheck(before) : before.sample_means === true)
  );
}

/**
 * One score per target output, NaN where it errored. Repeated judgings of one output count as one score: as independent
 * samples they would understate the variance, and any two outputs would differ significantly.
 */
export function getOutputScores(verdict: Verdict, repeated = isRepeatedCheck(verdict)): readonly number[] {
  if (repeated && !verdict.sample_means) return [verdict.score ?? Number.NaN];
  const scores = getScores(verdict);
  if (!verdict.metadata.errored_samples) return scores;
  const aligned: number[] = [];
  for (let scoreIndex = 0; scoreIndex < scores.length || verdict.metadata[`errored_at_${aligned.length}`];) {
    aligned.push(verdict.metadata[`errored_at_${aligned.length}`] ? Number.NaN : (scores[scoreIndex++] as number));
  }
  return aligned;
}
