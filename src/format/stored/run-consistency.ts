import { listPrivateFields } from "../../core/run/config.ts";
import type { CaseResult, Run, Verdict } from "../../core/run/run.ts";
import { getRunMetadata } from "../../core/run/run.ts";
import { getStatus } from "../../core/run/sampling.ts";
import { RATE_LIMITS } from "../../core/statistics/false-alarms/outputs.ts";
import { quoteText } from "../../util/errors.ts";

// Cross-field validation of a document that matches the schema. zod refinements would copy every verdict.

export function findRunInconsistency(run: Run): string | undefined {
  const caseIds = new Set<string>();
  for (const result of run.results) {
    if (caseIds.size === caseIds.add(result.case_id).size)
      return `case ${quoteText(result.case_id)} appears twice in \`results\``;
    const inconsistency = findCaseInconsistency(result, run.redacted);
    if (inconsistency) return inconsistency;
  }
  const unhashedArtifact = Object.entries(run.artifacts).find(([, { sha, withheld }]) => !sha && !withheld);
  if (unhashedArtifact) return `artifact ${quoteText(unhashedArtifact[0])} has no \`sha\``;
  const unknownPin = run.pinned?.find((path) => !Object.hasOwn(run.artifacts, path));
  if (unknownPin !== undefined) return `\`pinned\` contains ${quoteText(unknownPin)}, which is not in \`artifacts\``;
  if (run.projected && !run.redacted) return "`projected` is true but `redacted` is false";
  const [privateField] = run.redacted ? [run.target_config, run.judge_config].flatMap(listPrivateFields) : [];
  return privateField
    ? `it is marked redacted but contains the private field ${privateField}`
    : findFirstVerdictInconsistency(
        [...run.aggregate, ...Object.values(getRunMetadata(run).suspended_verdicts ?? {}).flat()],
        run.redacted,
      );
}

export function findCaseInconsistency(result: CaseResult, redacted: boolean): string | undefined {
  const verdictInconsistency = findFirstVerdictInconsistency(result.verdicts, redacted);
  if (verdictInconsistency) return `in case ${quoteText(result.case_id)}, ${verdictInconsistency}`;
  const inconsistency =
    redacted && result.suspended_reason ? "has a reason, in a run marked redacted" : findRoleInconsistency(result);
  return inconsistency && `case ${quoteText(result.case_id)} ${inconsistency}`;
}

function findFirstVerdictInconsistency(verdicts: readonly Verdict[], redacted: boolean): string | undefined {
  for (const verdict of verdicts) {
    const inconsistency = findVerdictInconsistency(verdict, redacted);
    if (inconsistency) return `${quoteText(verdict.assertion)} ${inconsistency}`;
  }
  return undefined;
}

function findRoleInconsistency({
  suspended,
  verdicts,
  responses,
  canary,
  calibration,
}: CaseResult): string | undefined {
  if (suspended && verdicts.length + (responses?.length ?? 0) > 0) return "is suspended but has verdicts or responses";
  if (calibration === undefined) return undefined;
  if (canary) return "is both a canary and a calibration case";
  const { low, high } = calibration;
  if (!(0 < low && low <= high && high < 1)) return "has a calibration band that is not 0 < low <= high < 1";
  const hasBandCheck = suspended || verdicts.some(({ assertion_id: id }) => id === calibration.assertion_id);
  return hasBandCheck ? undefined : "has a calibration band whose `assertion_id` matches none of its verdicts";
}

function findVerdictInconsistency(verdict: Verdict, redacted: boolean): string | undefined {
  const { score, status, samples, sample_min: min, sample_max: max, metadata } = verdict;
  if (status !== getStatus(score, verdict.threshold)) {
    return `has status ${status}, which contradicts score ${score} and threshold ${verdict.threshold}`;
  }
  if ((verdict.reason === undefined) !== redacted)
    return redacted ? "has a reason, in a run marked redacted" : "lacks a reason";
  const rate = metadata.false_alarm_rate;
  if (rate !== undefined && !(typeof rate === "number" && rate >= RATE_LIMITS.lowest && rate <= RATE_LIMITS.highest)) {
    return `has a false_alarm_rate that is not a number from ${RATE_LIMITS.lowest} to ${RATE_LIMITS.highest}`;
  }
  if (samples === undefined)
    return min === undefined && max === undefined ? undefined : "has a sample_min or sample_max but no samples";
  let lowest = Infinity;
  let highest = -Infinity;
  for (const sample of samples) {
    lowest = Math.min(lowest, sample);
    highest = Math.max(highest, sample);
  }
  // Exact equality is safe: `migrateDocument` has rounded all of these values.
  return min === lowest && max === highest
    ? undefined
    : "has a sample_min or sample_max that does not match its samples";
}
