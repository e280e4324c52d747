import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import type { Verdict } from "./run.ts";

/** For a budget check: the mean cost or latency of its samples, divided by its cap. */
export function getBudgetRatio({ metadata }: Verdict): number | undefined {
  return typeof metadata.ratio === "number" && ("max_usd" in metadata || "max_ms" in metadata)
    ? metadata.ratio
    : undefined;
}

/**
 * Whether the mean usage of a sampled budget check went over its cap, or rose by more than its tolerance allows. The
 * mean of the samples' scores cannot show that, because one sample lowers it by a bounded amount whatever it used.
 */
export function hasMeanUsageRegressed(before: Verdict, after: Verdict): boolean {
  const ratio = after.samples && getBudgetRatio(after);
  const approvedRatio = ratio && getBudgetRatio(before);
  if (!ratio || approvedRatio === undefined) return false;
  if (roundTo6Decimals(approvedRatio) <= 1 && ratio > 1) return true;
  const drop = roundTo6Decimals(1 / (1 + approvedRatio) - 1 / (1 + ratio));
  // One unit in the last decimal is the rounding of `ratio`.
  return after.floor_standard_errors === undefined && drop > roundTo6Decimals(after.tolerance + 1e-6);
}
