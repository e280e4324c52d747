import { countCases, type ImportReport } from "../../core/history/import-report.ts";
import { countStatuses, type RunList } from "../../core/history/run-list.ts";
import { keyOf } from "../../core/run/key.ts";
import type { UsageTotals } from "../../core/run/run.ts";
import { getRunMetadata } from "../../core/run/run.ts";
import type { RunReport } from "../../core/run/run-plan.ts";
import { OUTPUT_VERSION } from "./json-output.ts";
import type { ListJson, RunJson, UsageJson } from "./run-schema.ts";

export function toRunJson({ run, key, plan, resumed, notes }: RunReport, sentence: string): RunJson {
  return {
    output_version: OUTPUT_VERSION,
    key,
    tenant: run.tenant,
    suite: run.suite,
    sentence,
    resumed,
    reused: plan.reused,
    notes: [...notes],
    errored_checks: countStatuses(run).error,
    usage:
      run.usage && !run.rejudged_from
        ? { target: toUsageJson(run.usage.target), judge: toUsageJson(run.usage.judge) }
        : undefined,
  };
}

function toUsageJson({ calls, counted, tokens, ...totals }: UsageTotals): UsageJson {
  return {
    calls,
    counted,
    partial: counted < calls,
    input_tokens: tokens?.input_tokens ?? 0,
    output_tokens: tokens?.output_tokens ?? 0,
    cache_read_tokens: tokens?.cache_read_tokens ?? 0,
    cache_write_tokens: tokens?.cache_write_tokens ?? 0,
    thinking_tokens: tokens?.thinking_tokens ?? null,
    spent_usd: totals.spent_usd,
    every_call_seen: totals.every_call_seen ?? null,
    every_cost_known: totals.every_cost_known ?? null,
  };
}

export function toListJson(list: RunList): ListJson {
  return {
    output_version: OUTPUT_VERSION,
    tenant: list.tenant,
    suite: list.suite,
    baseline_key: list.baselineKey ?? null,
    runs: list.runs.map((run) => ({
      baseline: run.key === list.baselineKey,
      cases: run.cases,
      checks: run.checks,
      created_at: run.createdAt,
      environment: run.environment,
      git_commit: run.commit,
      key: run.key,
      rejudged_from: run.rejudgedFrom ?? null,
      target: run.target ?? null,
    })),
    unfinished: [...list.unfinished],
    unreadable: [...list.unreadable],
  };
}

export function toImportJson({ imported }: ImportReport): object {
  const runs = imported.map(({ source, run, alreadyStored, remarks }) => ({
    key: keyOf(run),
    tenant: run.tenant,
    suite: run.suite,
    source,
    format: getRunMetadata(run).imported_from ?? "digline",
    already_stored: alreadyStored,
    cases: countCases(run),
    remarks,
  }));
  return { output_version: OUTPUT_VERSION, runs };
}
