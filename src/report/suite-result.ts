import { EXIT } from "../core/compare/exit-code.ts";
import type { CommandLine } from "../util/command-line.ts";
import type { Summary } from "./summary/summary.ts";

interface SuiteResultBase {
  /** `tenant/suite`, or the suite's file if that did not load. */
  readonly name: string;
  /** The suite file's absolute path, if there is one. */
  readonly file?: string;
  readonly exitCode: number;
}

/** How the committed baseline differs from the one at a git ref. */
export interface BaselineChange {
  readonly sentence: string;
  /** The comparison of the two baselines, if both are readable. */
  readonly accepted?: Summary;
}

export interface JudgedSuite extends SuiteResultBase {
  readonly summary: Summary;
  readonly baselineChange?: BaselineChange;
  readonly command: CommandLine;
}

/** An error that ended a command, with credentials masked. */
export interface Failure {
  readonly exitCode: number;
  readonly failure: string;
  /** Set only for an internal error. */
  readonly stack?: string;
}

/** A gate that ended without a verdict. */
export interface FailedSuite extends SuiteResultBase, Failure {
  readonly summary?: undefined;
}

export type SuiteResult = JudgedSuite | FailedSuite;

export interface SuiteResults {
  readonly results: readonly SuiteResult[];
  readonly notes: readonly string[];
}

const EXIT_CODES_BY_SEVERITY: readonly number[] = [EXIT.bug, EXIT.refused, EXIT.worse, EXIT.unjudged, EXIT.fine];

export function sortBySeverity(results: readonly SuiteResult[]): SuiteResult[] {
  return results.toSorted(
    (a, b) => EXIT_CODES_BY_SEVERITY.indexOf(a.exitCode) - EXIT_CODES_BY_SEVERITY.indexOf(b.exitCode),
  );
}

/** Returns `EXIT.refused` if `results` is empty. */
export function getMostSevereExitCode(results: readonly SuiteResult[]): number {
  return sortBySeverity(results)[0]?.exitCode ?? EXIT.refused;
}

/** The one-line verdict or failure of a suite. */
export function getResultHeadline(result: SuiteResult): string {
  return result.summary ? result.summary.headline : (result.failure.split("\n")[0] as string);
}
