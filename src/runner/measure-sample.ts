import type { CheckScore } from "../core/run/run.ts";
import { isRetryable, mergeConfigs } from "../core/run/sample.ts";
import { addTotals } from "../core/run/usage.ts";
import type { SampleLine } from "../format/stored/journal-lines.ts";
import type { ExecutionContext } from "./execution-context.ts";
import { generateSample } from "./generate-sample.ts";
import type { SampleTask } from "./plan-samples.ts";
import { recordAnswer, replayAnswer } from "./responses.ts";
import { type ScoringHooks, scoreSample } from "./score-sample.ts";

type PendingLine = { -readonly [Field in keyof SampleLine]: SampleLine[Field] } & {
  scores?: Record<string, CheckScore>;
};

/**
 * Generates and scores one sample, one call at a time. Results are buffered, and passed to `commit` before each
 * external call and at the end, so a crash loses only the call in flight. Rejects only if `commit` throws.
 */
export async function measureSample(
  { testCase, index, extraIndex, checks, response, previousScores }: SampleTask,
  context: ExecutionContext,
  commit: (line: SampleLine) => void,
): Promise<void> {
  const { suite, signal } = context;
  const { answer, failure, usage } = response
    ? { answer: replayAnswer(response) }
    : await generateSample(testCase, index, context);
  const createLine = (): PendingLine => ({
    kind: "sample",
    case_id: testCase.id,
    index: extraIndex ?? index,
    extra: extraIndex !== undefined || undefined,
  });
  // A call that the interruption aborted did not fail, and is planned again on a resume.
  if (answer === undefined && signal.aborted) return;
  if (answer === undefined) {
    if (extraIndex === undefined) return commit({ ...createLine(), failure, usage });
    // A failed extra sample must not error its case, so it is an errored score of each check.
    const scores = Object.fromEntries(checks.map(({ id }) => [id, { score: null, reason: failure?.reason as string }]));
    return commit({ ...createLine(), scores, usage });
  }

  let pending: PendingLine | undefined = response
    ? undefined
    : Object.assign(createLine(), { usage, target_seen: answer.config && [answer.config] });
  const getPending = (): PendingLine => (pending ??= createLine());
  let isRecorded = response !== undefined || testCase.calibration !== undefined;
  const recordOnce = (): void => {
    if (!isRecorded) getPending().response = recordAnswer(answer);
    isRecorded = true;
  };
  let commitFailure: { error: unknown } | undefined;
  const hooks: ScoringHooks = {
    beforeExternalCall() {
      // This also precedes any user code that could mutate `answer`.
      recordOnce();
      try {
        if (pending) commit(pending);
        pending = undefined;
      } catch (error) {
        // `scoreSample` turns the error into a null score, so it is rethrown below.
        commitFailure = { error };
        throw error;
      }
    },
    afterJudgeCall(totals, config) {
      const line = getPending();
      line.judge_usage = line.judge_usage ? addTotals(line.judge_usage, totals) : totals;
      line.judge_seen = mergeConfigs([line.judge_seen, config && [config]]);
    },
  };

  if (suite.recordResponses && extraIndex === undefined) recordOnce();
  for (const check of checks) {
    const score = await scoreSample(check, answer, testCase, context, hooks, previousScores?.[check.id]);
    if (commitFailure) throw commitFailure.error;
    // A retry or a resume needs the answer to finish its scores.
    if (isRetryable(score) || signal.aborted) recordOnce();
    // The interruption may have aborted some of the calls behind `score`.
    if (signal.aborted) break;
    const line = getPending();
    line.scores ??= {};
    line.scores[check.id] = score;
  }
  if (pending) commit(pending);
}
