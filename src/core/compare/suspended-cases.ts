import { getOwnProperty } from "../../util/collections.ts";
import { type CaseResult, getRunMetadata, type Run, type Verdict } from "../run/run.ts";
import { getStatus } from "../run/sampling.ts";
import { collectUniformRules, getVoteThreshold } from "./approved-rules.ts";

// A stored suspended case can have no verdicts, so a baseline keeps the approved ones in its metadata.

/** The approved verdicts of the cases that `run` suspends, to store when it replaces `baseline`. */
export function collectSuspendedVerdicts(
  run: Run,
  baseline: Run | undefined,
): Record<string, readonly Verdict[]> | undefined {
  const suspendedIds = new Set(run.results.filter(({ suspended }) => suspended).map((result) => result.case_id));
  // A redacted document and a clear one differ in which verdicts they can hold.
  const entries = (baseline?.redacted === run.redacted ? baseline.results : [])
    .filter((result) => suspendedIds.has(result.case_id))
    .map((result) => [result.case_id, getApprovedVerdicts(result, baseline as Run)] as const)
    .filter(([, verdicts]) => verdicts.length > 0);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/**
 * `baseline` with the approved verdicts back in each of its suspended cases that `run` does not suspend. They take the
 * limits that were promoted meanwhile, and those of checks that were removed meanwhile are dropped.
 */
export function restoreSuspendedVerdicts(baseline: Run, run: Run): Run {
  if (getRunMetadata(baseline).suspended_verdicts === undefined) return baseline;
  const stillSuspended = new Set(run.results.filter(({ suspended }) => suspended).map((result) => result.case_id));
  const activeRules = collectUniformRules(
    baseline.results.flatMap(({ verdicts }) => verdicts.map((left) => ({ checkId: left.assertion_id, left }))),
  );
  const results = baseline.results.map((result): CaseResult => {
    if (!result.suspended || stillSuspended.has(result.case_id)) return result;
    const verdicts = getApprovedVerdicts(result, baseline)
      .filter(({ assertion_id: id }) => activeRules.has(id))
      .map((verdict) => applyLimits(verdict, activeRules.get(verdict.assertion_id)));
    return verdicts.length > 0 ? { ...result, suspended: false, verdicts } : result;
  });
  return { ...baseline, results };
}

function getApprovedVerdicts(result: CaseResult, baseline: Run): readonly Verdict[] {
  if (!result.suspended) return result.verdicts;
  return getOwnProperty(getRunMetadata(baseline).suspended_verdicts, result.case_id) ?? [];
}

function applyLimits(verdict: Verdict, rule: Verdict | undefined): Verdict {
  // Under another vote threshold, the score is on another scale, and keeps its own limits.
  if (rule === undefined || getVoteThreshold(rule) !== getVoteThreshold(verdict)) return verdict;
  const { threshold, tolerance, floor_standard_errors, metadata } = rule;
  const { false_alarm_rate: _rate, ...ownMetadata } = verdict.metadata;
  return {
    ...verdict,
    threshold,
    tolerance,
    floor_standard_errors,
    status: getStatus(verdict.score, threshold),
    metadata: metadata.false_alarm_rate ? { ...ownMetadata, false_alarm_rate: metadata.false_alarm_rate } : ownMetadata,
  };
}
