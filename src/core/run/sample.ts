import { mapValues } from "../../util/collections.ts";
import type { CaseResult, CheckScore, ConfigValues, Confirmations, StoredResponse } from "./run.ts";

// These types are also journal lines, hence snake_case.

/** The distinct settings that responses reported for the target and for the judges. */
export interface ObservedConfigs {
  readonly target_seen?: readonly ConfigValues[];
  readonly judge_seen?: readonly ConfigValues[];
}

/** All that has been measured for one sample index of one case. */
export interface Sample extends ObservedConfigs {
  /** Set if the last call to the target failed. */
  readonly failure?: { readonly kind: NonNullable<CaseResult["error_kind"]>; readonly reason: string };
  /** The masked answer. Present if the suite records responses, or if a check may still have to score it. */
  readonly response?: StoredResponse;
  /** By check id. */
  readonly scores?: Readonly<Record<string, CheckScore>>;
}

/** A case whose samples have been aggregated into verdicts. */
export interface MeasuredCase extends ObservedConfigs {
  readonly case: CaseResult;
  /** The scores of its extra samples, by check id. */
  readonly extra_scores?: Confirmations[string];
}

/** Applies `update` to `sample`. An update without `failure` clears an earlier failure. */
export function mergeSample(sample: Sample | undefined, update: Sample): Sample {
  return {
    failure: update.failure,
    response: sample?.response ?? update.response,
    scores: sample?.scores ? { ...sample.scores, ...update.scores } : update.scores,
    target_seen: mergeConfigs([sample?.target_seen, update.target_seen]),
    judge_seen: mergeConfigs([sample?.judge_seen, update.judge_seen]),
  };
}

/** The distinct configs of `lists` in order of first appearance, or undefined if there are none. */
export function mergeConfigs(lists: readonly (readonly ConfigValues[] | undefined)[]): ConfigValues[] | undefined {
  if (!lists.some(Boolean)) return undefined;
  const configs = lists.flatMap((list) => list ?? []);
  return [...new Map(configs.map((config) => [JSON.stringify(config), config])).values()];
}

/** Whether a call behind `score` failed. Rounds of a `repeated` check that merely disagree are results, not failures. */
export function isRetryable({ score, judgings, rounds }: CheckScore): boolean {
  return rounds ? rounds.some(isRetryable) : score === null && judgings === undefined;
}

/** Whether the call to the target failed, or one behind a score did. */
export function hasSampleError({ failure, scores = {} }: Sample): boolean {
  return failure !== undefined || Object.values(scores).some(isRetryable);
}

/** Clears the failure of `sample` and marks its retryable scores, so that exactly those are planned again. */
export function markErrorsForRetry(sample: Sample): Sample {
  const scores = mapValues(sample.scores ?? {}, (score) => (isRetryable(score) ? { ...score, retry: true } : score));
  return { ...sample, failure: undefined, scores };
}
