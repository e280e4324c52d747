import type { Run } from "../run/run.ts";
import { type DimensionValue, getJobKey, getSiblingsDimension, isSameJob } from "./dimensions.ts";
import type { JobOutcome, RecordedJob } from "./evidence-record.ts";
import { computeCaseToken, getJobOutcome, getOccurrenceIndex, type JobSubject, splitJobId } from "./jobs.ts";

/** Interned: all runs with this job share one object, so grouping compares references and not strings. */
export interface Job extends JobSubject {
  readonly key: string;
  /** Absent for a legacy job. Its `outcome` comes from the first run that had the job, and must not be used. */
  readonly recorded?: RecordedJob;
}

/** A run's jobs, without their outcomes. */
interface Plan {
  readonly jobs: readonly Job[];
  readonly siblings: DimensionValue;
}

/** Interns the jobs and plans of one suite's runs. */
export class Plans {
  /** The ids of all registered cases. */
  readonly cases = new Set<string>();
  private readonly caseIdsByToken = new Map<string, string>();
  private readonly jobs = new Map<string, Job>();
  /** A cache: most runs have the same jobs, or nearly, as the previous plan of equal size. */
  private readonly lastPlanBySize = new Map<number, Plan>();
  private lastLegacyJobs: readonly Job[] = [];

  registerCase(caseId: string): void {
    if (this.cases.has(caseId)) return;
    this.cases.add(caseId);
    this.caseIdsByToken.set(computeCaseToken(caseId), caseId);
  }

  /** Returns undefined if `recorded` has a duplicate job, or a job of an unregistered case. */
  resolvePlan(recorded: readonly RecordedJob[]): Plan | undefined {
    const last = this.lastPlanBySize.get(recorded.length);
    const jobs = recorded.map((job, index) => {
      const cached = last?.jobs[index];
      return cached?.recorded && isSameJob(cached.recorded, job) ? cached : this.resolveRecordedJob(job);
    });
    if (last && jobs.every((job, index) => job === last.jobs[index])) return last;
    if (!jobs.every((job) => job !== undefined) || hasDuplicate(recorded)) return undefined;
    const plan = { jobs, siblings: getSiblingsDimension(jobs.map(({ key }) => key)) };
    this.lastPlanBySize.set(recorded.length, plan);
    return plan;
  }

  /** Without an evidence file, a run's jobs are its verdicts. */
  resolveLegacyJobs({ results }: Run): { jobs: Job[]; outcomes: JobOutcome[] } {
    const [jobs, outcomes]: [Job[], JobOutcome[]] = [[], []];
    for (const { case_id: caseId, verdicts } of results) {
      verdicts.forEach((verdict, index) => {
        const cached = this.lastLegacyJobs[jobs.length];
        const subject = { caseId, checkId: verdict.assertion_id, occurrence: getOccurrenceIndex(verdicts, index) };
        jobs.push(
          hasSubject(cached, subject) ? cached : this.internJob(JSON.stringify(Object.values(subject)), subject),
        );
        outcomes.push(getJobOutcome(verdict));
      });
    }
    this.lastLegacyJobs = jobs;
    return { jobs, outcomes };
  }

  private internJob(key: string, subject: JobSubject, recorded?: RecordedJob): Job {
    return this.jobs.getOrInsertComputed(key, () => ({ key, ...subject, recorded }));
  }

  private resolveRecordedJob(recorded: RecordedJob): Job | undefined {
    const [token, checkId, occurrence] = splitJobId(recorded.id);
    const caseId = this.caseIdsByToken.get(token);
    return caseId === undefined
      ? undefined
      : this.internJob(getJobKey(recorded), { caseId, checkId, occurrence }, recorded);
  }
}

function hasSubject(job: Job | undefined, { caseId, checkId, occurrence }: JobSubject): job is Job {
  return job?.caseId === caseId && job.checkId === checkId && job.occurrence === occurrence;
}

export function hasDuplicate(jobs: readonly RecordedJob[]): boolean {
  return new Set(jobs.map(({ id }) => id)).size < jobs.length;
}

/** Whether `recorded` starts with one matching job per verdict, and no later job has the outcome pass or fail. */
export function matchesRunVerdicts({ results }: Run, { jobs }: Plan, recorded: readonly RecordedJob[]): boolean {
  let jobIndex = 0;
  const matched = results.every(({ case_id: caseId, verdicts }) =>
    verdicts.every((verdict, index) => {
      const subject = { caseId, checkId: verdict.assertion_id, occurrence: getOccurrenceIndex(verdicts, index) };
      return hasSubject(jobs[jobIndex], subject) && recorded[jobIndex++]?.outcome === getJobOutcome(verdict);
    }),
  );
  return matched && recorded.slice(jobIndex).every(({ outcome }) => outcome !== "pass" && outcome !== "fail");
}
