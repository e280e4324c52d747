import type { BySide } from "../../core/compare/diff.ts";
import type { PairedStats, RunStats } from "../../core/statistics/run-stats.ts";
import { OUTPUT_VERSION } from "./json-output.ts";

export function toRunStatsJson({ key, rate, drop, checks }: RunStats & { key: string }): object {
  return {
    output_version: OUTPUT_VERSION,
    run_key: key,
    rate,
    drop,
    checks: checks.map(({ check, checkId, cases, samples, mean, standardError, declaresRate, sensitivity }) => ({
      assertion: check,
      assertion_id: checkId,
      cases,
      samples,
      mean,
      standard_error: standardError,
      declares_rate: declaresRate,
      sensitivity: sensitivity && {
        broad_drop: sensitivity.broadDrop,
        single_case_drop: sensitivity.singleDrop,
        samples_needed: sensitivity.samplesNeeded,
        cases_needed: sensitivity.casesNeeded,
      },
    })),
  };
}

export function toPairedStatsJson(checks: readonly PairedStats[], keys: BySide<string>): object {
  return {
    output_version: OUTPUT_VERSION,
    runs: keys,
    checks: checks.map(({ check, checkId, change, ...rest }) => ({
      assertion: check,
      assertion_id: checkId,
      difference: change,
      ...rest,
    })),
  };
}
