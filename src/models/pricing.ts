import type { Pricing } from "../checks/judge/model.ts";
import type { Tokens } from "../core/run/run.ts";
import { computeDigest, toFloat } from "../python-compat/json.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";
import { mapValues } from "../util/collections.ts";

/** The rates under their stored names. */
export function toStoredRates(pricing: Pricing): Record<string, number | null> {
  return {
    input_per_mtok: pricing.inputPerMtok,
    output_per_mtok: pricing.outputPerMtok,
    cache_read_per_mtok: pricing.cacheReadPerMtok ?? null,
    cache_write_per_mtok: pricing.cacheWritePerMtok ?? null,
  };
}

export function computePriceDigest(model: string, pricing: Pricing): string {
  return computeDigest({
    model,
    ...mapValues(toStoredRates(pricing), (rate) => (rate === null ? null : toFloat(roundTo6Decimals(rate)))),
  });
}

/** Returns the cost in USD, or `undefined` unless `pricing` has a rate for every non-zero count in `tokens`. */
export function computeCost(tokens: Tokens | undefined, pricing: Pricing | undefined): number | undefined {
  if (tokens === undefined || pricing === undefined) return undefined;
  const multiplyByRate = (count = 0, rate = Number.NaN): number => count && count * rate;
  const microUsd =
    multiplyByRate(tokens.input_tokens, pricing.inputPerMtok) +
    multiplyByRate(tokens.output_tokens, pricing.outputPerMtok) +
    multiplyByRate(tokens.cache_read_tokens, pricing.cacheReadPerMtok) +
    multiplyByRate(tokens.cache_write_tokens, pricing.cacheWritePerMtok);
  return Number.isNaN(microUsd) ? undefined : microUsd / 1e6;
}
