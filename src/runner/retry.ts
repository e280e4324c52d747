import { setTimeout as sleep } from "node:timers/promises";
import { getErrorMessage } from "../util/errors.ts";
import { HangBreaker } from "./failures/hang-breaker.ts";
import { type TransientError, toTransientError } from "./failures/transient-errors.ts";
import { runWithTimeout } from "./timeout.ts";

export const DEFAULT_RETRIES = 8;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 300_000;
/** After this many consecutive calls have exhausted their retries, each call gets one attempt until one succeeds. */
const CIRCUIT_BREAKER_THRESHOLD = 16;

interface RetryPolicy {
  readonly timeoutSeconds: number;
  readonly retries: number;
  readonly signal: AbortSignal;
  readonly onRetry?: () => void;
}

type Operation<Result> = (signal: AbortSignal) => Result | Promise<Result>;

interface TimedResult<Result> {
  readonly value: Result;
  /** The duration of the successful attempt, excluding backoff. */
  readonly latencyMs: number;
}

/** All calls to one service share an instance, so that a rate limit delays them all. */
export class RetryExecutor {
  #resumeAtMs = 0;
  #consecutiveFailures = 0;
  readonly #hangBreakers = new Map<unknown, HangBreaker>();
  readonly #policy: RetryPolicy;

  constructor(policy: RetryPolicy) {
    this.#policy = policy;
  }

  /** Each `endpoint`, such as one judge of several, counts as down on its own. */
  execute<Result>(operation: Operation<Result>, endpoint?: unknown): Promise<TimedResult<Result>> {
    const breaker = this.#hangBreakers.getOrInsertComputed(endpoint, () => new HangBreaker());
    return breaker.guardCall(() => this.#executeWithRetries(operation, breaker));
  }

  async #executeWithRetries<Result>(operation: Operation<Result>, breaker: HangBreaker): Promise<TimedResult<Result>> {
    const { timeoutSeconds, retries, signal, onRetry } = this.#policy;
    for (let attempt = 0; ; attempt++) {
      while (performance.now() < this.#resumeAtMs)
        await sleep(this.#resumeAtMs - performance.now(), undefined, { signal });
      const startMs = performance.now();
      try {
        const value = await runWithTimeout(operation, timeoutSeconds, signal);
        this.#consecutiveFailures = 0;
        return { value, latencyMs: performance.now() - startMs };
      } catch (error) {
        const transient = toTransientError(error);
        if (transient === undefined) throw error;
        const { retryAfterMs = 0 } = transient;
        if (retryAfterMs > MAX_RETRY_AFTER_MS) {
          throw new Error(`${getErrorMessage(error)} (it asks for a wait of ${Math.round(retryAfterMs / 1000)} s)`, {
            cause: error,
          });
        }
        if (attempt >= retries || this.#consecutiveFailures >= CIRCUIT_BREAKER_THRESHOLD || breaker.isDown) {
          this.#consecutiveFailures++;
          throw attempt === 0
            ? error
            : new Error(`${getErrorMessage(error)} (after ${attempt + 1} attempts)`, { cause: error });
        }
        onRetry?.();
        await this.#backOff(transient, attempt);
      }
    }
  }

  async #backOff({ rateLimited, retryAfterMs }: TransientError, attempt: number): Promise<void> {
    // With `DEFAULT_RETRIES`, the total backoff exceeds a one-minute rate limit window, or ten seconds of server
    // errors.
    const maxBackoffMs = Math.min(MAX_BACKOFF_MS, rateLimited ? 100 * 2.7 ** attempt : 50 * 2 ** attempt);
    const backoffMs = maxBackoffMs * (0.5 + Math.random() / 2);
    const sharedDelayMs = retryAfterMs ?? (rateLimited ? backoffMs : 0);
    this.#resumeAtMs = Math.max(this.#resumeAtMs, performance.now() + sharedDelayMs);
    await sleep(backoffMs, undefined, { signal: this.#policy.signal });
  }
}
