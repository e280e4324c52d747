import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { getRunMetadata, type Run, type Status, type Verdict } from "../run/run.ts";
import { computeScopedDigest, type JobOutcome, type RecordedJob } from "./evidence-record.ts";

/** One check on one case. Aggregates are not jobs. */
export interface JobSubject {
  readonly caseId: string;
  readonly checkId: string;
  readonly occurrence: number;
}

/** A verdict or, without `status`, a check that was skipped because its case is suspended. */
type PlannedVerdict = Pick<Verdict, "assertion_id" | "threshold" | "tolerance"> & { readonly status?: Status };

export interface PlannedCase {
  readonly case_id: string;
  readonly canary?: boolean;
  readonly calibration?: unknown;
  readonly verdicts: readonly PlannedVerdict[];
}

const OUTCOME_BY_STATUS = { pass: "pass", fail: "fail", error: "unavailable" } as const;
const DIGEST_LENGTH = 16;

export function getJobOutcome({ status }: PlannedVerdict): JobOutcome {
  return status === undefined ? "skipped" : OUTCOME_BY_STATUS[status];
}

/** The zero-based index of `verdicts[index]` among the verdicts with the same `assertion_id`. */
export function getOccurrenceIndex(verdicts: readonly PlannedVerdict[], index: number): number {
  let count = 0;
  for (let earlierIndex = 0; earlierIndex < index; earlierIndex++)
    if (verdicts[earlierIndex]?.assertion_id === verdicts[index]?.assertion_id) count++;
  return count;
}

/** The token that replaces `caseId` in an evidence file, because an id may contain a path or a prompt. */
export function computeCaseToken(caseId: string): string {
  return computeScopedDigest("case", caseId).slice(0, DIGEST_LENGTH);
}

export function formatJobId(token: string, checkId: string, occurrence: number): string {
  return `${token}.${checkId}.${occurrence}`;
}

/** The inverse of `formatJobId`. */
export function splitJobId(id: string): [token: string, checkId: string, occurrence: number] {
  const lastDotIndex = id.lastIndexOf(".");
  return [id.slice(0, DIGEST_LENGTH), id.slice(DIGEST_LENGTH + 1, lastDotIndex), Number(id.slice(lastDotIndex + 1))];
}

/** `definition_digest` concatenates the case digest and the cached check digest, which avoids one hash per job. */
export function recordJobs(run: Run, cases: readonly PlannedCase[]): RecordedJob[] {
  const caseDigests = getRunMetadata(run).cases;
  const ruleDigests = new Map<string, { readonly verdict: PlannedVerdict; readonly digest: string }>();
  const getRuleDigest = (verdict: PlannedVerdict): string => {
    const { assertion_id: id, threshold, tolerance } = verdict;
    const cached = ruleDigests.get(id);
    if (cached?.verdict.threshold === threshold && cached.verdict.tolerance === tolerance) return cached.digest;
    const digest = computeScopedDigest(
      "check",
      `${id} ${roundTo6Decimals(threshold)} ${roundTo6Decimals(tolerance)}`,
    ).slice(0, DIGEST_LENGTH);
    ruleDigests.set(id, { verdict, digest });
    return digest;
  };

  const jobs: RecordedJob[] = [];
  for (const { case_id: caseId, canary, calibration, verdicts } of cases) {
    const token = computeCaseToken(caseId);
    const caseDigest = getOwnProperty(caseDigests, caseId) ?? "";
    verdicts.forEach((verdict, index) => {
      jobs.push({
        id: formatJobId(token, verdict.assertion_id, getOccurrenceIndex(verdicts, index)),
        stage: "case",
        kind: calibration ? "calibration" : canary ? "canary" : "check",
        definition_digest: `${caseDigest}.${getRuleDigest(verdict)}`,
        outcome: getJobOutcome(verdict),
      });
    });
  }
  return jobs;
}
