import { keyOf } from "../run/key.ts";
import { getRunMetadata, type Run, type Status } from "../run/run.ts";

export interface ListedRun {
  readonly key: string;
  readonly createdAt: string;
  readonly environment: string;
  readonly commit: string | null;
  readonly target: string | undefined;
  readonly rejudgedFrom: string | undefined;
  readonly cases: number;
  readonly checks: Readonly<Record<Status, number>>;
}

export interface RunList {
  readonly tenant: string;
  readonly suite: string;
  readonly baselineKey: string | undefined;
  /** Newest first. */
  readonly runs: readonly ListedRun[];
  readonly unfinished: readonly string[];
  /** The refusal message of each file that could not be listed. */
  readonly unreadable: readonly string[];
}

export function toListedRun(run: Run): ListedRun {
  return {
    key: keyOf(run),
    createdAt: run.created_at,
    environment: run.environment,
    commit: run.git_commit,
    target: getRunMetadata(run).target,
    rejudgedFrom: run.rejudged_from,
    cases: run.results.length,
    checks: countStatuses(run),
  };
}

/** Counts case and aggregate verdicts. Calibration cases count only errors: their band applies, not the threshold. */
export function countStatuses(run: Run): Record<Status, number> {
  const counts = { pass: 0, fail: 0, error: 0 };
  for (const { verdicts, calibration } of run.results) {
    for (const { status } of verdicts) if (calibration === undefined || status === "error") counts[status]++;
  }
  for (const { status } of run.aggregate) counts[status]++;
  return counts;
}
