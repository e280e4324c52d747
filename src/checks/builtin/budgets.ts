import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { toFloat } from "../../python-compat/json.ts";
import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { getPositiveSchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { ALL_KINDS, declareCheck } from "../declare.ts";
import { isFromVar, type PerCase } from "../from-var.ts";

export interface CostBudgetOptions extends CheckOptions {
  readonly maxUsd: PerCase<number>;
}

export interface LatencyBudgetOptions extends CheckOptions {
  readonly maxMs: PerCase<number>;
}

/** The score of an answer that uses exactly its budget. */
const SCORE_AT_BUDGET = 0.5;

const UNITS = { cost: "usd", latency: "ms" } as const;
type Measure = keyof typeof UNITS;

/**
 * One answer costs at most `maxUsd`. The score decreases with cost, so an increase within the budget is also detected.
 */
export function costBudget(options: CostBudgetOptions): Check {
  return declareCheck(options, {
    type: "cost_budget",
    className: "CostBudget",
    shape: { maxUsd: getPositiveSchema() },
    requires: ["tolerance"],
    describe: ({ maxUsd }) => describeBudget("cost", maxUsd),
    prepare:
      ({ maxUsd, threshold }) =>
      ({ costUsd }) =>
        computeBudgetScore("cost", costUsd, maxUsd, threshold),
  });
}

/** One answer takes at most `maxMs`, scored as `costBudget` is. */
export function latencyBudget(options: LatencyBudgetOptions): Check {
  return declareCheck(options, {
    type: "latency_budget",
    className: "LatencyBudget",
    shape: { maxMs: getPositiveSchema() },
    requires: ["tolerance"],
    describe: ({ maxMs }) => describeBudget("latency", maxMs),
    prepare:
      ({ maxMs, threshold }) =>
      ({ latencyMs }) =>
        computeBudgetScore("latency", latencyMs, maxMs, threshold),
  });
}

function describeBudget(reads: Measure, budget: PerCase<number>): Partial<Check> {
  const parameters = { [`max_${UNITS[reads]}`]: isFromVar(budget) ? budget : toFloat(budget) };
  return { reads, parameters, accepts: ALL_KINDS, threshold: SCORE_AT_BUDGET };
}

function computeBudgetScore(
  measure: Measure,
  used: number | undefined,
  budget: number,
  threshold = SCORE_AT_BUDGET,
): SampleScore {
  if (used === undefined) return createErrorScore(`the answer's ${measure} is unknown`);
  if (!(used >= 0 && used < Infinity)) return createErrorScore(`the answer's ${measure} is ${used}`);
  const unit = UNITS[measure];
  const formatAmount = (amount: number): string =>
    unit === "usd" ? `$${roundTo6Decimals(amount)}` : `${+amount.toFixed(1)} ms`;
  const rawScore = roundTo6Decimals(budget / (budget + used));
  const isWithinBudget = roundTo6Decimals(used) <= roundTo6Decimals(budget);
  return {
    // Clamp the score so that the budget decides pass or fail for any `threshold`.
    score: isWithinBudget ? Math.max(rawScore, threshold) : Math.min(rawScore, Math.max(0, threshold - 1e-6)),
    reason: `${formatAmount(used)} is ${isWithinBudget ? "within" : "over"} the budget of ${formatAmount(budget)}`,
    metadata: { [`${measure}_${unit}`]: used, [`max_${unit}`]: budget, ratio: used / budget },
  };
}
