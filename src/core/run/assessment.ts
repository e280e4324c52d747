import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { countMatches } from "../../util/collections.ts";
import { redactConfig } from "./config.ts";
import { type CalibrationBand, type CaseResult, isErrored, isOrdinary, type Run, type Verdict } from "./run.ts";

/** A case as the suite declares it now. */
export interface DeclaredCase {
  readonly id: string;
  readonly canary?: boolean;
  readonly calibration?: unknown;
}

/** A calibration case that the judge scored outside its band. */
export interface CalibrationFailure extends CalibrationBand {
  readonly caseId: string;
  readonly score: number;
}

/** The properties of a run that do not depend on a baseline. */
export interface RunAssessment {
  /** Ids of the cases with an errored verdict. */
  readonly unjudged: readonly string[];
  readonly suspended: number;
  readonly calibrationFailures: readonly CalibrationFailure[];
  readonly nothingJudged: boolean;
  /** The number of cases with a `reviewed` field, which this release does not support. */
  readonly reviewed: number;
}

/** `declared` is the suite's current cases, and defaults to the cases of `run`. */
export function assessRun(run: Run, declared?: readonly DeclaredCase[]): RunAssessment {
  return {
    unjudged: run.results.filter(isErrored).map((result) => result.case_id),
    suspended: countMatches(run.results, (result) => result.suspended),
    calibrationFailures: run.results.filter((result) => result.calibration).flatMap(findCalibrationFailures),
    nothingJudged: isNothingJudged(run, declared),
    reviewed: countMatches(run.results, (result) => result.reviewed),
  };
}

function findCalibrationFailures({ calibration: band, verdicts, case_id: caseId }: CaseResult): CalibrationFailure[] {
  return verdicts.flatMap(({ assertion_id: id, score }) => {
    if (band?.assertion_id !== id || score === null) return [];
    return roundTo6Decimals(band.low) <= roundTo6Decimals(score) &&
      roundTo6Decimals(score) <= roundTo6Decimals(band.high)
      ? []
      : [{ ...band, caseId, score }];
  });
}

function isNothingJudged(run: Run, declared: readonly DeclaredCase[] | undefined): boolean {
  const cases = declared ?? run.results.map(({ case_id: id, canary, calibration }) => ({ id, canary, calibration }));
  const ordinary = cases.filter(isOrdinary);
  const requiredIds = new Set((ordinary.length > 0 ? ordinary : cases).map(({ id }) => id));
  return !run.results.some(
    (result) => requiredIds.has(result.case_id) && result.verdicts.some(({ status }) => status !== "error"),
  );
}

export function countVerdicts(results: readonly CaseResult[], matches: (verdict: Verdict) => unknown): number {
  return results.reduce((count, { verdicts }) => count + countMatches(verdicts, matches), 0);
}

/** Counts the verdicts whose sample range includes the threshold, excluding calibration cases. */
export function countBorderlineVerdicts(run: Run): number {
  const straddlesThreshold = ({ sample_min: min, sample_max: max, threshold }: Verdict): boolean =>
    min !== undefined &&
    max !== undefined &&
    roundTo6Decimals(min) <= roundTo6Decimals(threshold) &&
    roundTo6Decimals(threshold) <= roundTo6Decimals(max);
  const nonCalibration = run.results.filter((result) => result.calibration === undefined);
  return countVerdicts(nonCalibration, straddlesThreshold) + countMatches(run.aggregate, straddlesThreshold);
}

/** Errored case verdicts that the runner marked with `flag`. */
export function countFlagged(run: Run, flag: "unreconciled" | "misnamed"): number {
  return countVerdicts(run.results, ({ status, metadata }) => status === "error" && metadata[flag] === true);
}

/** Whether `resolved_model` merely equals the requested `model`, which does not identify the model that responded. */
export function isModelNameEchoed(run: Run, baseline = run): boolean {
  const { values = {} } = run.target_config;
  const isWithheld = [run, baseline].some(({ target_config }) =>
    redactConfig(target_config).withheld?.includes("resolved_model"),
  );
  return !isWithheld && values.resolved_model !== undefined && values.resolved_model === values.model;
}
