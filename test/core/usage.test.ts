import { expect, test } from "vitest";
import {
  addTotals,
  addUsage,
  FAILED_CALL,
  NO_CALLS,
  NO_USAGE,
  roundUsage,
  toCallTotals,
  UNREPORTED,
} from "../../src/core/run/usage.ts";

const buildTokens = (extra) => ({ input_tokens: 10, output_tokens: 3, ...extra });
const completeFlags = { every_call_seen: true, every_cost_known: true };
const paid = { calls: 1, counted: 1, spent_usd: 0.1, tokens: buildTokens(), ...completeFlags };

test("calls add up, on the target's side and the judge's", () => {
  const left = { target: paid, judge: toCallTotals({ costUsd: 0 }) };
  const right = { target: toCallTotals({ costUsd: 0.2, usage: buildTokens() }), judge: NO_CALLS };
  expect(roundUsage([left, right].reduce(addUsage, NO_USAGE))).toEqual({
    target: { calls: 2, counted: 2, spent_usd: 0.3, tokens: { input_tokens: 20, output_tokens: 6 }, ...completeFlags },
    judge: { calls: 1, counted: 0, spent_usd: 0, ...completeFlags },
  });
});

test("sums saturate at Number.MAX_SAFE_INTEGER", () => {
  const max = Number.MAX_SAFE_INTEGER;
  const oversized = { calls: max, counted: max, spent_usd: 1e308, tokens: buildTokens({ input_tokens: max }) };
  expect(addTotals(oversized, oversized)).toMatchObject({
    calls: max,
    counted: max,
    spent_usd: max,
    tokens: { input_tokens: max, output_tokens: 6 },
  });
});

test("a call with no price has an unknown cost", () => {
  expect(toCallTotals({})).toEqual({ calls: 1, counted: 0, spent_usd: 0, ...completeFlags, every_cost_known: false });
});

test.each([
  ["a call with no price", paid, { ...NO_CALLS, every_cost_known: false }, true, false],
  ["a failed call", paid, FAILED_CALL, false, true],
  ["a judge that reports nothing", paid, UNREPORTED, undefined, undefined],
  ["a failed call beside such a judge", FAILED_CALL, UNREPORTED, false, undefined],
])("%s makes the total incomplete", (_, left, right, seen, known) => {
  const totals = { every_call_seen: seen, every_cost_known: known, spent_usd: left.spent_usd, tokens: left.tokens };
  expect([addTotals(left, right), addTotals(right, left)]).toMatchObject([totals, totals]);
});

test("absent cache tokens count as 0, but absent thinking tokens are unknown", () => {
  const sumTokens = (...extras) =>
    extras.map((extra) => toCallTotals({ usage: buildTokens(extra) })).reduce(addTotals).tokens;
  const baseTotals = { input_tokens: 20, output_tokens: 6 };
  const cached = { cache_read_tokens: 4, cache_write_tokens: 5 };
  expect(sumTokens({ thinking_tokens: 1 }, cached)).toEqual({ ...baseTotals, ...cached });
  expect(sumTokens({}, { thinking_tokens: 1 })).toEqual(baseTotals);
  expect(sumTokens({ thinking_tokens: 1 }, { thinking_tokens: 2 })).toEqual({ ...baseTotals, thinking_tokens: 3 });
});
