import { applyCheck } from "../checks/apply.ts";
import type { CheckContext } from "../checks/check.ts";
import type { JudgeClient } from "../checks/judge/judge.ts";
import type { Answer, Case } from "../core/run/case.ts";
import type { CheckScore, ConfigValues, UsageTotals } from "../core/run/run.ts";
import { isRetryable } from "../core/run/sample.ts";
import { FAILED_CALL, toCallTotals, UNREPORTED } from "../core/run/usage.ts";
import type { SuiteCheck } from "../suite/suite.ts";
import { isRecord } from "../util/json.ts";
import type { ExecutionContext } from "./execution-context.ts";
import { SkippedCallError } from "./failures/hang-breaker.ts";
import { isTimeoutError, toTransientError } from "./failures/transient-errors.ts";

export interface ScoringHooks {
  /** Called before each call to a judge or to the user's code. */
  beforeExternalCall(): void;
  afterJudgeCall(usage: UsageTotals, config?: ConfigValues): void;
}

/**
 * Scores `answer` with one check. Never rejects: an error is a null score. A judge whose reply is no verdict is asked
 * once more. With `judgeSamples`, a judged check scores it that many times, and the first score that is no error counts.
 */
export async function scoreSample(
  check: SuiteCheck,
  answer: Answer,
  testCase: Case,
  context: ExecutionContext,
  hooks: ScoringHooks,
  previous: CheckScore | undefined,
): Promise<CheckScore> {
  const { judgeSamples, retries } = context;
  let isFinal = false;
  const apply = (previousScore?: CheckScore): Promise<CheckScore> =>
    applyCheck(
      check,
      answer,
      testCase,
      createCheckContext(context, hooks, previousScore, () => (isFinal = true)),
    );
  if (judgeSamples === undefined || !check.judged) {
    const score = await apply(previous);
    return check.judge && retries > 0 && !isFinal && !context.signal.aborted && isRetryable(score)
      ? apply(score)
      : score;
  }
  const repeats: CheckScore[] = [];
  while (repeats.length < judgeSamples) repeats.push(await apply());
  const counted = repeats.find(({ score }) => score !== null) ?? (repeats[0] as CheckScore);
  return { ...counted, judge_samples: repeats.map(({ score }) => score) };
}

/** `onFinalError` is called if the judge abstains, or if its call fails in a way that asking again cannot fix. */
function createCheckContext(
  context: ExecutionContext,
  hooks: ScoringHooks,
  previous: CheckScore | undefined,
  onFinalError: () => void,
): CheckContext {
  return {
    previous,
    runUserCode(work) {
      hooks.beforeExternalCall();
      return context.runUserCode(work);
    },
    async callJudge(judge, request) {
      hooks.beforeExternalCall();
      const client = context.judges.get(judge) as JudgeClient;
      const isFunction = typeof judge === "function";
      const { value } = await context.judgeExecutor
        .execute((signal) => client(request, signal), judge)
        .catch((error: unknown) => {
          if (!(error instanceof SkippedCallError)) hooks.afterJudgeCall(isFunction ? UNREPORTED : FAILED_CALL);
          // A function's own exception, such as a reply that it could not parse, has had no retry.
          if (!isFunction || error instanceof SkippedCallError || isTimeoutError(error) || toTransientError(error))
            onFinalError();
          throw error;
        });
      const isUnreported = isFunction && value.costUsd === undefined && value.usage === undefined;
      hooks.afterJudgeCall(isUnreported ? UNREPORTED : toCallTotals(value), value.observed);
      if (value.failure) throw new Error(value.failure);
      if (isRecord(value.reply) && value.reply.abstain) onFinalError();
      return value.reply;
    },
  };
}
