import type { Run, Verdict } from "../run/run.ts";
import { exitCode, type GateCode, getSingleRunExitCode } from "./exit-code.ts";
import type { Scope } from "./pairing.ts";
import type { StoredComparison } from "./staleness.ts";

/** A run of a suite that has no baseline yet. */
export interface SingleRunExplanation extends Pick<StoredComparison, "run" | "runKey" | "assessment" | "notes"> {
  readonly baseline?: undefined;
}

/** The input of `explain`. */
export type Explanation = StoredComparison | SingleRunExplanation;

export function getExplanationExitCode(explanation: Explanation): GateCode {
  return explanation.baseline ? exitCode(explanation) : getSingleRunExitCode(explanation.assessment);
}

interface LocatedVerdict {
  readonly scope: Scope;
  readonly caseId: string;
  readonly verdict: Verdict;
}

/**
 * The verdicts of `run` with `status`, in stored order. Calibration cases are excluded for `fail`, because they are
 * checked against their band and not the threshold.
 */
export function listVerdictsByStatus(run: Run, status: "fail" | "error"): LocatedVerdict[] {
  const selectVerdicts = (scope: Scope, caseId: string, verdicts: readonly Verdict[]): LocatedVerdict[] =>
    verdicts.filter((verdict) => verdict.status === status).map((verdict) => ({ scope, caseId, verdict }));
  const results = run.results.filter(({ calibration }) => status === "error" || calibration === undefined);
  return [
    ...results.flatMap((result) => selectVerdicts("case", result.case_id, result.verdicts)),
    ...selectVerdicts("run", "", run.aggregate),
  ];
}
