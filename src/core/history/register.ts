import { countMatches } from "../../util/collections.ts";
import { isChange } from "../compare/artifacts.ts";
import type { Comparison } from "../compare/compare.ts";
import { exitCode } from "../compare/exit-code.ts";
import type { Outcome } from "../compare/row.ts";
import { countBorderlineVerdicts } from "../run/assessment.ts";

export const REGISTER_VERSION = 1;
export const DISPOSITIONS = ["accepted", "rejected", "unsure"] as const;
type Disposition = (typeof DISPOSITIONS)[number];

/** What a person decided about a comparison. */
export interface Decision {
  readonly disposition: Disposition;
  /** The free-text reason for the decision. The Python tool ignores it. */
  readonly note?: string;
}

/** The comparison's results at the time of the decision. They are copied because run files are never committed. */
interface RecordedOutcome extends Readonly<Record<Outcome, number>> {
  readonly unjudged: number;
  readonly suspended: number;
  readonly within_noise: number;
  readonly on_the_line: number;
  readonly worse: boolean;
  readonly canary_moved: boolean;
  readonly config_changed: boolean;
  readonly artifacts_changed: boolean;
  readonly target_config_changed: boolean;
  readonly judge_config_changed: boolean;
  readonly rejudged: boolean;
  readonly nothing_judged?: boolean;
}

/** One line of the register, as it is stored. */
export interface RegisterEntry extends Decision {
  readonly register_version: number;
  readonly recorded_at: string;
  readonly digline_version?: string | null;
  readonly exit_code: number;
  readonly run: {
    readonly key: string;
    readonly created_at: string;
    readonly config_hash: string;
    readonly environment: string;
    readonly digline_version?: string | null;
    readonly rejudged: boolean;
  };
  readonly baseline: { readonly key: string; readonly config_hash: string; readonly promoted_at?: string | null };
  readonly outcome: RecordedOutcome;
}

export interface Register {
  /** Oldest first. */
  readonly entries: readonly RegisterEntry[];
  /** The last line is malformed, and was skipped. */
  readonly torn: boolean;
}

export function buildRegisterEntry(
  comparison: Comparison,
  { disposition, note }: Decision,
  recordedAt: string,
  version: string,
): RegisterEntry {
  const { run, baseline, assessment } = comparison;
  const rejudged = Boolean(run.rejudged_from);
  return {
    register_version: REGISTER_VERSION,
    recorded_at: recordedAt,
    digline_version: version,
    disposition,
    note,
    exit_code: exitCode(comparison),
    run: {
      key: comparison.runKey,
      created_at: run.created_at,
      config_hash: run.config_hash,
      environment: run.environment,
      digline_version: run.digline_version ?? "",
      rejudged,
    },
    baseline: {
      key: comparison.baselineKey,
      config_hash: baseline.config_hash,
      promoted_at: baseline.promoted_at || null,
    },
    outcome: {
      ...comparison.counts,
      unjudged: assessment.unjudged.length,
      suspended: assessment.suspended,
      within_noise: countMatches(comparison.rows, (row) => row.withinNoise && !row.calibration),
      on_the_line: countBorderlineVerdicts(run),
      worse: comparison.worse,
      canary_moved: comparison.canaryMoved,
      config_changed: run.config_hash !== baseline.config_hash,
      artifacts_changed: comparison.artifacts.some(isChange),
      target_config_changed: comparison.targetConfig.some(isChange),
      judge_config_changed: comparison.judgeConfig.some(isChange),
      rejudged,
      nothing_judged: assessment.nothingJudged,
    },
  };
}
