import { setMaxListeners } from "node:events";
import type { CheckContext } from "../checks/check.ts";
import type { Judge, JudgeClient } from "../checks/judge/judge.ts";
import type { Suite } from "../suite/suite.ts";
import type { OpenTarget } from "../targets/target.ts";
import { openJudges } from "./judges.ts";
import { DEFAULT_RETRIES, RetryExecutor } from "./retry.ts";
import { runWithTimeout } from "./timeout.ts";

const DEFAULT_CONCURRENCY = 8;
const DEFAULT_TIMEOUT_SECONDS = 120;

/** Each option overrides the suite's setting of the same name. */
export interface ExecutionOptions {
  /** The maximum number of calls in flight. */
  readonly concurrency?: number;
  /** Seconds for one call. */
  readonly timeout?: number;
  readonly retries?: number;
}

interface ContextInputs {
  readonly suite: Suite;
  /** Absent if every answer is replayed. */
  readonly target?: OpenTarget;
  readonly signal: AbortSignal;
  /** How many times a judged check scores each answer, to measure the judge's noise. */
  readonly judgeSamples?: number;
}

/** Everything that measuring a sample needs, opened once for each execution. */
export interface ExecutionContext extends ContextInputs, Pick<CheckContext, "runUserCode"> {
  readonly concurrency: number;
  readonly retries: number;
  /** A latency budget scores the round trip that the runner times. */
  readonly isTimed: boolean;
  readonly judges: ReadonlyMap<Judge, JudgeClient>;
  readonly targetExecutor: RetryExecutor;
  readonly judgeExecutor: RetryExecutor;
}

export async function createExecutionContext(
  { reportsLatency, onRetry, ...inputs }: ContextInputs & { reportsLatency?: boolean; onRetry?: () => void },
  options: ExecutionOptions,
): Promise<ExecutionContext> {
  const { suite, target, signal } = inputs;
  for (const check of suite.checks) await check.open?.();
  setMaxListeners(0, signal);
  const isTimed = target !== undefined && !reportsLatency && suite.checks.some(({ reads }) => reads === "latency");
  const timeoutSeconds = options.timeout ?? suite.timeout ?? DEFAULT_TIMEOUT_SECONDS;
  const targetTimeoutSeconds =
    options.timeout ?? target?.timeoutSeconds ?? suite.timeout ?? target?.defaultTimeoutSeconds ?? timeoutSeconds;
  const policy = { timeoutSeconds, retries: options.retries ?? suite.retries ?? DEFAULT_RETRIES, signal, onRetry };
  return {
    ...inputs,
    isTimed,
    retries: policy.retries,
    // Time spent queued behind other calls would count against a latency budget.
    concurrency: options.concurrency ?? suite.concurrency ?? (isTimed ? 1 : DEFAULT_CONCURRENCY),
    judges: await openJudges(suite),
    targetExecutor: new RetryExecutor({ ...policy, timeoutSeconds: targetTimeoutSeconds }),
    judgeExecutor: new RetryExecutor(policy),
    runUserCode: (work) => runWithTimeout(work, timeoutSeconds, signal),
  };
}
