import { assessRun, type RunAssessment } from "../run/assessment.ts";
import { getRunMetadata, type Run } from "../run/run.ts";

export const EXIT = { fine: 0, worse: 1, unjudged: 2, refused: 64, bug: 70 } as const;
export type GateCode = 0 | 1 | 2;

/** In reporting order. The Python tool also has the first five. */
export const UNJUDGED_CAUSES = [
  "unjudged",
  "scale_lost",
  "pinned_drifted",
  "pinned_lost",
  "nothing_judged",
  "approved_missing",
  "unapproved_failure",
  "reviewed_cases",
  "too_small",
  "newly_suspended",
  "cases_edited",
  "fewer_samples",
  "judge_changed",
  "aggregate_lost",
  "unapproved_rule",
  "same_source",
  "errored_samples",
  "unconfirmed_break",
  "stale_run",
] as const;
export type UnjudgedCause = (typeof UNJUDGED_CAUSES)[number];

export type CauseFlags = Partial<Record<UnjudgedCause, boolean>>;

export function listUnjudgedCauses(causes: CauseFlags): UnjudgedCause[] {
  return UNJUDGED_CAUSES.filter((cause) => causes[cause]);
}

/** The causes that need no baseline. */
export function findRunCauses(assessment: RunAssessment): CauseFlags {
  return {
    unjudged: assessment.unjudged.length > 0,
    scale_lost: assessment.calibrationFailures.length > 0,
    nothing_judged: assessment.nothingJudged,
    reviewed_cases: assessment.reviewed > 0,
  };
}

interface GateInputs {
  readonly worse: boolean;
  readonly canaryMoved: boolean;
  readonly unjudgedCauses: readonly UnjudgedCause[];
}

/** 1 for worse, else 2 for could not judge, else 0. */
export function exitCode(comparison: GateInputs): GateCode {
  if (comparison.worse || comparison.canaryMoved) return EXIT.worse;
  return comparison.unjudgedCauses.length > 0 ? EXIT.unjudged : EXIT.fine;
}

/** For a run with no baseline, which can be unjudged but never worse. */
export function getSingleRunExitCode(assessment: RunAssessment): GateCode {
  return exitCode({ worse: false, canaryMoved: false, unjudgedCauses: listUnjudgedCauses(findRunCauses(assessment)) });
}

/** For `run` and `import`, which store runs and gate nothing: 2 if a run scored none of its cases, else 0. */
export function getStoredRunsExitCode(runs: readonly Run[]): GateCode {
  const isUnjudged = (run: Run): boolean => {
    const { partial } = getRunMetadata(run);
    const isSubset = partial !== undefined && partial.shard === undefined;
    // A shard may have no cases, or only suspended ones.
    const isEmptyShard = partial !== undefined && run.results.every(({ suspended }) => suspended);
    return !isSubset && !isEmptyShard && assessRun(run).nothingJudged;
  };
  return runs.some(isUnjudged) ? EXIT.unjudged : EXIT.fine;
}
