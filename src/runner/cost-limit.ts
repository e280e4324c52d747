import type { Usage, UsageTotals } from "../core/run/run.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";

/** Enforces `--max-cost`. */
export class CostLimit {
  readonly #maxUsd: number | undefined;
  readonly #restoredUsd: number;
  #spentUsd = 0;
  #sampleCount = 0;
  #hasUnpricedCall = false;

  /** `maxUsd` applies to the whole run, so the `restored` usage of earlier executions counts. */
  constructor(maxUsd: number | undefined, restored: Usage) {
    this.#maxUsd = maxUsd;
    this.#restoredUsd = restored.target.spent_usd + restored.judge.spent_usd;
  }

  /** A function or an HTTP target that reports no tokens may be free. With `isBilled`, every call must have a cost. */
  addUsage(totals: UsageTotals | undefined, isBilled: boolean): void {
    if (totals === undefined) return;
    this.#spentUsd += totals.spent_usd;
    this.#hasUnpricedCall ||= (isBilled || totals.counted > 0) && totals.every_cost_known === false;
  }

  /** Call it for each finished sample that made a call. */
  countSample(): void {
    this.#sampleCount++;
  }

  /** Whether the limit covers `inFlight` samples at the mean cost so far, which must rest on more samples than that. */
  canStartSample(inFlight: number): boolean {
    if (this.#maxUsd === undefined || inFlight === 0) return true;
    if (inFlight >= this.#sampleCount) return false;
    return this.#restoredUsd + this.#spentUsd * (1 + inFlight / this.#sampleCount) <= this.#maxUsd;
  }

  /** The reason that the run must stop, if any. */
  findViolation(): string | undefined {
    if (this.#maxUsd === undefined) return undefined;
    const totalUsd = roundTo6Decimals(this.#restoredUsd + this.#spentUsd);
    if (totalUsd > this.#maxUsd) return `it has spent ${totalUsd} USD, over --max-cost ${this.#maxUsd}`;
    return this.#hasUnpricedCall
      ? "a call has an unknown price or token count, so --max-cost cannot be enforced. Declare `pricing` and make a new run, or resume without --max-cost"
      : undefined;
  }
}
