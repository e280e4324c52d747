import { joinDimensionKeys } from "./dimensions.ts";
import type { History, ObservedRun } from "./history.ts";
import type { Job } from "./plans.ts";

export interface Counts {
  red: number;
  green: number;
  /** Outcomes other than pass and fail: errors, skips and cancellations. */
  excluded: number;
}

/** One job's outcomes in one context. */
export interface ContextCounts extends Counts {
  readonly contextKey: string;
  /** The newest run in this context. */
  readonly run: ObservedRun;
  newestFailureKey: string | undefined;
}

/** One job on one tree under one set of fixed conditions, split by context. */
export interface Group {
  readonly baseKey: string;
  readonly job: Job;
  /** In the order of their context keys. */
  readonly contexts: readonly ContextCounts[];
}

export function compareCodeUnits(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/**
 * Yields the groups of the jobs that match `isSelected`, one base key at a time. Base keys with fewer than
 * `minRunCount` runs are skipped.
 */
export function* groupObservations(
  { observed }: History,
  isSelected: (job: Job) => boolean,
  minRunCount: number,
): Generator<Group> {
  const oldestFirst = observed.toSorted((a, b) => compareCodeUnits(a.key, b.key));
  for (const [baseKey, runs] of Map.groupBy(oldestFirst, (run) => `${run.basis}\0${joinDimensionKeys(run.fixed)}`)) {
    if (runs.length < minRunCount) continue;
    const contexts = [...Map.groupBy(runs, (run) => joinDimensionKeys(run.context))].sort(([a], [b]) =>
      compareCodeUnits(a, b),
    );
    const contextsByJob = new Map<Job, ContextCounts[]>();
    for (const [contextKey, contextRuns] of contexts)
      for (const run of contextRuns)
        countRunOutcomes(contextsByJob, contextKey, run, contextRuns.at(-1) as ObservedRun);
    for (const [job, jobContexts] of contextsByJob) if (isSelected(job)) yield { baseKey, job, contexts: jobContexts };
  }
}

function countRunOutcomes(
  contextsByJob: Map<Job, ContextCounts[]>,
  contextKey: string,
  run: ObservedRun,
  newest: ObservedRun,
): void {
  run.jobs.forEach((job, index) => {
    const jobContexts = contextsByJob.get(job);
    let counts = jobContexts?.at(-1);
    if (counts?.run !== newest) {
      counts = { contextKey, run: newest, red: 0, green: 0, excluded: 0, newestFailureKey: undefined };
      if (jobContexts) jobContexts.push(counts);
      else contextsByJob.set(job, [counts]);
    }
    const outcome = run.outcomes[index];
    if (outcome === "fail") counts.newestFailureKey = run.key;
    counts[outcome === "fail" ? "red" : outcome === "pass" ? "green" : "excluded"]++;
  });
}

/** A representative run: all runs of a group have the same `basis` and `fixed`. */
export function getFirstRun({ contexts }: Group): ObservedRun {
  return (contexts[0] as ContextCounts).run;
}

export function countObservations({ red, green, excluded }: Counts): number {
  return red + green + excluded;
}

export function sumCounts(counts: readonly Counts[]): Counts {
  const sum = { red: 0, green: 0, excluded: 0 };
  for (const { red, green, excluded } of counts) {
    sum.red += red;
    sum.green += green;
    sum.excluded += excluded;
  }
  return sum;
}

export function isMixed({ red, green }: Counts): boolean {
  return red > 0 && green > 0;
}
