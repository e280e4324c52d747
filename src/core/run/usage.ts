import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import type { CallCost } from "./case.ts";
import type { Tokens, Usage, UsageTotals } from "./run.ts";

export const NO_CALLS: UsageTotals = {
  calls: 0,
  counted: 0,
  spent_usd: 0,
  every_call_seen: true,
  every_cost_known: true,
};
export const NO_USAGE: Usage = { target: NO_CALLS, judge: NO_CALLS };

/** A call that failed may still have been billed. */
export const FAILED_CALL: UsageTotals = { ...NO_CALLS, every_call_seen: false };

/** The totals of a function judge that reports no usage. */
export const UNREPORTED: UsageTotals = { calls: 0, counted: 0, spent_usd: 0 };

export function toCallTotals({ costUsd, usage }: CallCost): UsageTotals {
  const flags = { every_call_seen: true, every_cost_known: costUsd !== undefined };
  return { calls: 1, counted: usage ? 1 : 0, spent_usd: costUsd ?? 0, tokens: usage, ...flags };
}

export function addTotals(left: UsageTotals, right: UsageTotals): UsageTotals {
  return {
    calls: addSaturating(left.calls, right.calls),
    counted: addSaturating(left.counted, right.counted),
    spent_usd: addSaturating(left.spent_usd, right.spent_usd),
    tokens: left.tokens && right.tokens ? addTokens(left.tokens, right.tokens) : (left.tokens ?? right.tokens),
    every_call_seen: combineFlags(left.every_call_seen, right.every_call_seen),
    every_cost_known: combineFlags(left.every_cost_known, right.every_cost_known),
  };
}

export function addUsage(left: Usage, right: Usage): Usage {
  return { target: addTotals(left.target, right.target), judge: addTotals(left.judge, right.judge) };
}

export function roundUsage({ target, judge }: Usage): Usage {
  const roundTotals = (totals: UsageTotals): UsageTotals => ({
    ...totals,
    spent_usd: roundTo6Decimals(totals.spent_usd),
  });
  return { target: roundTotals(target), judge: roundTotals(judge) };
}

/** Saturates, so that extreme values from a target or a journal cannot sum to a number that the schema rejects. */
function addSaturating(left = 0, right = 0): number {
  return Math.min(left + right, Number.MAX_SAFE_INTEGER);
}

/** Three-valued AND: `false` takes precedence over `undefined` (not recorded). */
function combineFlags(left: boolean | undefined, right: boolean | undefined): boolean | undefined {
  return left === false || right === false ? false : left && right;
}

export function addTokens(left: Tokens, right: Tokens): Tokens {
  const sumField = (key: keyof Tokens): number => addSaturating(left[key], right[key]);
  const thinkingKnown = left.thinking_tokens !== undefined && right.thinking_tokens !== undefined;
  return {
    input_tokens: sumField("input_tokens"),
    output_tokens: sumField("output_tokens"),
    cache_read_tokens: sumField("cache_read_tokens") || undefined,
    cache_write_tokens: sumField("cache_write_tokens") || undefined,
    thinking_tokens: thinkingKnown ? sumField("thinking_tokens") : undefined,
  };
}

export function normalizeTokens(tokens: Tokens): Tokens {
  return {
    input_tokens: tokens.input_tokens,
    output_tokens: tokens.output_tokens,
    cache_read_tokens: tokens.cache_read_tokens || undefined,
    cache_write_tokens: tokens.cache_write_tokens || undefined,
    thinking_tokens: tokens.thinking_tokens ?? undefined,
  };
}
