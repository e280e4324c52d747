import type { CommandLine } from "../../util/command-line.ts";
import type { Run, Status } from "../run/run.ts";

export interface ImportedRun {
  /** The file, or the shards' files. */
  readonly source: string;
  readonly run: Run;
  /** The run was already in the store. */
  readonly alreadyStored: boolean;
  readonly remarks: readonly string[];
}

export interface ImportReport {
  readonly imported: readonly ImportedRun[];
  readonly baseline: Run | undefined;
  readonly command: CommandLine;
}

/** Counts each case once, under its worst verdict status, as the source tools do. */
export function countCases({ results }: Run): Record<Status, number> {
  const counts = { pass: 0, fail: 0, error: 0 };
  for (const { verdicts } of results) {
    const worst = (["error", "fail", "pass"] as const).find((status) =>
      verdicts.some((verdict) => verdict.status === status),
    );
    if (worst) counts[worst]++;
  }
  return counts;
}
