import { countStatuses } from "../../core/history/run-list.ts";
import type { Run, UsageTotals } from "../../core/run/run.ts";
import type { RunPlan } from "../../core/run/run-plan.ts";
import { formatCount } from "../messages/locale.ts";
import { formatRowName, formatScore, toSingleLine } from "../text.ts";

/** Describes the calls that a run is about to make. */
export function describePlan(plan: RunPlan): string {
  const { confirmation } = plan;
  if (confirmation === undefined) return describeCalls(plan);
  const { maxCallsPerCase, requiredBaselineSamples: required } = confirmation;
  const excess = required
    ? `; false alarms from those come on top of the rate until the baseline has ${required} samples`
    : "";
  return `${describeCalls(plan)}; up to ${maxCallsPerCase} more samples for each case that looks broken${excess}`;
}

function describeCalls({ tenant, suite, target, called, samples, targetCalls, reused, concurrency }: RunPlan): string {
  const workload = formatCount(called, "case") + (samples > 1 ? ` × ${samples} samples` : "");
  const calls = `${formatCount(targetCalls, "call")} to ${target ? `target ${toSingleLine(target)}` : "the target"}`;
  return `${tenant}/${suite}: ${workload}, ${calls}, ${concurrency} at a time${reused > 0 ? `; ${reused} already done` : ""}`;
}

export function describeStatusCounts(run: Run, count = countStatuses): string {
  const { pass, fail, error } = count(run);
  return [`${pass} passed`, fail && `${fail} failed`, error && `${error} errored`].filter(Boolean).join(", ");
}

/** A line for each service that reported tokens or a cost. */
export function describeUsage({ usage }: Run): string[] {
  return Object.entries({ target: usage?.target, judge: usage?.judge }).flatMap(([service, totals]) =>
    totals && (totals.counted > 0 || totals.spent_usd > 0) ? `${service}: ${describeTotals(totals)}` : [],
  );
}

function describeTotals({
  calls,
  tokens,
  spent_usd: spentUsd,
  every_cost_known: isEveryCostKnown,
  every_call_seen: isEveryCallSeen,
}: UsageTotals): string {
  const cost =
    !isEveryCostKnown && spentUsd === 0
      ? "cost unknown"
      : `${isEveryCostKnown && isEveryCallSeen ? "" : "at least "}${spentUsd} USD`;
  const cachedTokens = (tokens?.cache_read_tokens ?? 0) + (tokens?.cache_write_tokens ?? 0);
  const tokenUsage =
    tokens &&
    `${tokens.input_tokens + cachedTokens} tokens in${cachedTokens ? ` (${cachedTokens} cached)` : ""}, ${tokens.output_tokens} out`;
  return [formatCount(calls, "call"), tokenUsage, cost].filter(Boolean).join(", ");
}

/** Describes the judge's widest score range for one answer, if the run has `judge_samples`. */
export function describeJudgeNoise({ judge_samples: judgeSampleCount, results }: Run): string | undefined {
  if (judgeSampleCount === undefined) return undefined;
  const [widest] = results
    .flatMap(({ case_id: id, verdicts }) =>
      verdicts.map(({ assertion, metadata }) => ({
        subject: toSingleLine(formatRowName(id, assertion), 100),
        low: Number(metadata.judge_min),
        high: Number(metadata.judge_max),
      })),
    )
    .filter(({ low, high }) => high > low)
    .sort((a, b) => b.high - b.low - (a.high - a.low));
  const prefix = `Asked ${judgeSampleCount} times about each answer, the judge`;
  if (widest === undefined) return `${prefix} never gave one two different scores.`;
  return `${prefix} varied most on ${widest.subject}: ${formatScore(widest.low)} to ${formatScore(widest.high)}.`;
}

/** Lists the first `maxShown` distinct error reasons, each with the first case that has it. */
export function describeErrors(run: Run, maxShown = 3): string[] {
  const firstCaseByReason = new Map<string, string>();
  for (const { case_id: id, verdicts } of run.results) {
    for (const { status, reason = "" } of verdicts)
      if (status === "error" && !firstCaseByReason.has(reason)) firstCaseByReason.set(reason, id);
  }
  return [...firstCaseByReason]
    .slice(0, maxShown)
    .map(([reason, id]) => `! ${toSingleLine(id, 100)}: ${toSingleLine(reason, 300)}`);
}
