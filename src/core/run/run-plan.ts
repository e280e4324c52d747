import { countMatches } from "../../util/collections.ts";
import type { Case } from "./case.ts";
import type { Run } from "./run.ts";

/** The calls that a run is about to make. */
export interface RunPlan {
  readonly tenant: string;
  readonly suite: string;
  readonly target: string;
  /** The number of cases still to measure, including suspended ones. */
  readonly cases: number;
  /** How many of `cases` need the target's answers. */
  readonly called: number;
  readonly samples: number;
  readonly targetCalls: number;
  /** The number of completed cases restored from a journal or an earlier run. */
  readonly reused: number;
  readonly concurrency: number;
  /** Set if a case that looks broken against the baseline would get extra samples. */
  readonly confirmation?: {
    readonly maxCallsPerCase: number;
    /** Set if false alarms from confirming come on top of the rate: the baseline samples that would prevent that. */
    readonly requiredBaselineSamples: number | undefined;
  };
}

export function callsTarget({ suspended, calibration }: Case): boolean {
  return !suspended && !calibration;
}

export function countTargetCalls(cases: readonly Case[], samples: number): number {
  return countMatches(cases, callsTarget) * samples;
}

export interface RunReport {
  readonly run: Run;
  readonly key: string;
  readonly plan: RunPlan;
  readonly resumed: boolean;
  readonly notes: readonly string[];
}

/** A run that was interrupted or reached its cost cap: exit 2. */
export class UnfinishedRunError extends Error {
  override readonly name = "Unfinished";
}
