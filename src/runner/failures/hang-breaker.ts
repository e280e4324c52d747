import { isTimeoutError, toTransientError } from "./transient-errors.ts";

/** A service is down after this many calls have timed out, each with no response to any call since its start. */
const TIMEOUT_THRESHOLD = 16;
const INITIAL_SKIP_COUNT = 4;

/** The call was not made, so it cost nothing. */
export class SkippedCallError extends Error {
  constructor() {
    super(
      `not called: the service is down, after ${TIMEOUT_THRESHOLD} consecutive timeouts; --retry-errors repeats the call`,
    );
  }
}

/**
 * A circuit breaker for a service that hangs. While the service is down, one call at a time probes it with the whole
 * timeout, and the others wait for the result. Each probe that times out skips twice as many calls as the previous one,
 * so `n` calls take about `log2(n)` timeouts, and a service that hangs only for a range of cases is called again.
 */
export class HangBreaker {
  #responseCount = 0;
  #timeoutCount = 0;
  #remainingSkipCount = 0;
  #nextSkipCount = INITIAL_SKIP_COUNT;
  #pendingProbe: Promise<void> | undefined;

  get isDown(): boolean {
    return this.#timeoutCount >= TIMEOUT_THRESHOLD;
  }

  /** Returns the result of `call`, or throws `SkippedCallError` without calling it. */
  async guardCall<Result>(call: () => Promise<Result>): Promise<Result> {
    while (this.isDown && this.#pendingProbe) await this.#pendingProbe;
    if (!this.isDown) return this.#observeCall(call);
    if (this.#remainingSkipCount > 0) {
      this.#remainingSkipCount--;
      throw new SkippedCallError();
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#pendingProbe = promise;
    try {
      return await this.#observeCall(call);
    } finally {
      if (this.isDown) {
        this.#remainingSkipCount = this.#nextSkipCount;
        this.#nextSkipCount *= 2;
      }
      this.#pendingProbe = undefined;
      resolve();
    }
  }

  async #observeCall<Result>(call: () => Promise<Result>): Promise<Result> {
    const responseCountAtStart = this.#responseCount;
    try {
      const result = await call();
      this.#recordResponse();
      return result;
    } catch (error) {
      if (isTimeoutError(error)) {
        // Slow calls accumulate in the pool and time out together, although the service responded between their starts.
        if (this.#responseCount === responseCountAtStart) this.#timeoutCount++;
      } else if (toTransientError(error) === undefined) this.#recordResponse();
      throw error;
    }
  }

  #recordResponse(): void {
    this.#responseCount++;
    this.#timeoutCount = 0;
    this.#remainingSkipCount = 0;
    this.#nextSkipCount = INITIAL_SKIP_COUNT;
  }
}
