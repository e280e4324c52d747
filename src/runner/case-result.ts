import { aggregateSampleScores } from "../checks/aggregate-samples.ts";
import type { Case } from "../core/run/case.ts";
import type { CaseResult, CheckScore, StoredResponse, Verdict } from "../core/run/run.ts";
import { type MeasuredCase, mergeConfigs, type Sample } from "../core/run/sample.ts";
import { createErrorScore } from "../core/run/sampling.ts";
import { sortKeys } from "../format/stored/sort-keys.ts";
import type { Suite, SuiteCheck } from "../suite/suite.ts";
import { maskSecrets } from "../system/secrets.ts";
import { countMatches } from "../util/collections.ts";
import type { JsonObject } from "../util/json.ts";
import { MAX_REASON_LENGTH, maskJson, toStoredReason, toStoredScores } from "./masking.ts";
import { getApplicableChecks } from "./plan-samples.ts";
import { getAlteration, withReplayMetadata } from "./responses.ts";

/** Aggregates a case for which `planSamples` has no task left. `samples` is in index order. */
export function aggregateCase(suite: Suite, testCase: Case, samples: readonly Sample[]): MeasuredCase {
  const failure = samples.find((sample) => sample.failure)?.failure;
  return {
    case: failure ? buildFailedCaseResult(suite, testCase, failure) : buildScoredCaseResult(suite, testCase, samples),
    target_seen: mergeConfigs(samples.map((sample) => sample.target_seen)),
    judge_seen: mergeConfigs(samples.map((sample) => sample.judge_seen)),
  };
}

/** One failed sample errors every check of its case: the remaining samples would be a biased selection. */
export function buildFailedCaseResult(
  suite: Suite,
  testCase: Case,
  { kind, reason }: NonNullable<Sample["failure"]>,
): CaseResult {
  const verdicts = getApplicableChecks(suite, testCase).map((check) =>
    aggregateSampleScores(check, [createErrorScore(reason)]),
  );
  return buildCaseResult(testCase, verdicts, { error_kind: kind });
}

function buildScoredCaseResult(suite: Suite, testCase: Case, samples: readonly Sample[]): CaseResult {
  const verdicts = getApplicableChecks(suite, testCase).map((check) =>
    buildCaseVerdict(
      suite,
      check,
      samples.map(({ scores }) => scores?.[check.id] as CheckScore),
    ),
  );
  const hasResponses = suite.recordResponses && samples.length > 0 && samples.every(({ response }) => response);
  return buildCaseResult(testCase, verdicts, { responses: hasResponses ? samples.map(toRunResponse) : undefined });
}

/** A response that cannot be scored again carries its scores, for `rejudge` to keep. */
function toRunResponse({ response, scores = {} }: Sample): StoredResponse {
  const altered = getAlteration(response as StoredResponse);
  if (altered === undefined) return response as StoredResponse;
  return withReplayMetadata(response as StoredResponse, { altered, scores: toStoredScores(scores) });
}

function buildCaseVerdict(suite: Suite, check: SuiteCheck, scores: readonly CheckScore[]): Verdict {
  const verdict = aggregateSampleScores(check, scores, suite.minAgreement);
  const reasons = suite.recordResponses
    ? scores.map(({ reason }) => toStoredReason(reason, MAX_REASON_LENGTH.error))
    : [];
  const judgeNoise = summarizeJudgeSamples(scores);
  const sampleReasons = new Set(reasons).size > 1 && { reasons };
  if (!sampleReasons && !judgeNoise) return verdict;
  return { ...verdict, metadata: { ...verdict.metadata, ...sampleReasons, ...judgeNoise } };
}

/** Under `--judge-samples`: the error count, and the range on the answer where the judge varied most. */
function summarizeJudgeSamples(scores: readonly CheckScore[]): JsonObject | undefined {
  const repeatCount = scores.find((score) => score.judge_samples)?.judge_samples?.length;
  if (repeatCount === undefined) return undefined;
  const repeatsByAnswer = scores.map((score) => score.judge_samples ?? []);
  const [widestRange] = repeatsByAnswer
    .flatMap((repeats, index) => {
      const values = repeats.filter((score) => score !== null);
      if (values.length === 0) return [];
      return { judge_min: Math.min(...values), judge_max: Math.max(...values), judge_answer: index + 1 };
    })
    .sort((a, b) => b.judge_max - b.judge_min - (a.judge_max - a.judge_min));
  const errorCount = countMatches(repeatsByAnswer.flat(), (score) => score === null);
  return { judge_samples: repeatCount, judge_errored: errorCount, ...widestRange };
}

export function buildCaseResult(
  testCase: Case,
  verdicts: readonly Verdict[],
  { error_kind, responses }: Pick<CaseResult, "error_kind" | "responses">,
): CaseResult {
  const { calibration, suspended } = testCase;
  const [calibrated] = verdicts;
  // The keys are in stored order, so that the writer need not sort them.
  return {
    calibration: calibration &&
      calibrated && {
        assertion_id: calibrated.assertion_id,
        check: calibration.check,
        high: calibration.high,
        low: calibration.low,
      },
    canary: testCase.canary || undefined,
    case_id: testCase.id,
    error_kind,
    responses,
    suspended: suspended !== undefined,
    suspended_reason: suspended && maskSecrets(suspended),
    verdicts: verdicts.map(toStoredVerdict),
  };
}

function toStoredVerdict(verdict: Verdict): Verdict {
  const reason = toStoredReason(verdict.reason, MAX_REASON_LENGTH[verdict.score === null ? "error" : "scored"]);
  if (reason === verdict.reason && Object.keys(verdict.metadata).length === 0) return verdict;
  return { ...verdict, metadata: sortKeys(maskJson(verdict.metadata)) as JsonObject, reason };
}
