import type { Case } from "../core/run/case.ts";
import type { CheckScore, StoredResponse } from "../core/run/run.ts";
import type { Sample } from "../core/run/sample.ts";
import type { Suite, SuiteCheck } from "../suite/suite.ts";
import { canReplay } from "./responses.ts";

/** The remaining work on one sample. */
export interface SampleTask {
  readonly testCase: Case;
  readonly index: number;
  /** For a sample that confirms a break: its index among the case's extra samples. */
  readonly extraIndex?: number;
  /** The checks that have not scored it. */
  readonly checks: readonly SuiteCheck[];
  /** The stored answer to score. Without one, an answer is generated first. */
  readonly response?: StoredResponse;
  /** By check id. A `repeated` check keeps the rounds of these that have a score. */
  readonly previousScores?: Sample["scores"];
}

/** None for a suspended case, and only the calibrated check for a calibration case. */
export function getApplicableChecks(suite: Suite, { suspended, calibration }: Case): readonly SuiteCheck[] {
  if (suspended) return [];
  return calibration ? suite.checks.filter(({ name }) => name === calibration.check) : suite.checks;
}

/**
 * The tasks that complete `testCase`, given its `samples` by index. A failure or an errored score counts as done, so a
 * retry marks them first. An existing score is never planned again: if the stored answer cannot be replayed, a new
 * one is generated for the missing scores only.
 */
export function planSamples(suite: Suite, testCase: Case, samples: readonly (Sample | undefined)[] = []): SampleTask[] {
  const applicable = getApplicableChecks(suite, testCase);
  const tasks: SampleTask[] = [];
  for (let index = 0; index < suite.samples; index++) {
    const { failure, response, scores } = samples[index] ?? {};
    const checks = scores ? applicable.filter(({ id }) => isPending(scores[id])) : applicable;
    if (failure || checks.length === 0) continue;
    const isReplayable = response !== undefined && checks.every((check) => canReplay(response, check));
    tasks.push({ testCase, index, checks, response: isReplayable ? response : undefined, previousScores: scores });
  }
  return tasks;
}

export function isPending(score: CheckScore | undefined): boolean {
  return score === undefined || score.retry === true;
}

export function needsTargetCall({ testCase, response }: SampleTask): boolean {
  return response === undefined && testCase.calibration === undefined;
}
