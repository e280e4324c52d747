import { computeExactMean, roundTo6Decimals } from "../../python-compat/rounding.ts";
import { countMatches } from "../../util/collections.ts";
import { getBudgetRatio } from "../run/budget.ts";
import { getIntegerField, getRunMetadata, getScores, type Run, type Verdict } from "../run/run.ts";
import { buildVerdict, createErrorScore, getStatus, getVerdictRule, type SampleScore } from "../run/sampling.ts";
import { getFalseAlarmRate } from "../statistics/false-alarms/outputs.ts";
import type { Pair } from "./pairing.ts";

/**
 * `pairs` with each verdict of the run restated under the baseline's threshold, tolerance and rule for noise, or
 * undefined if no rule differs. A verdict that cannot be restated becomes an error.
 */
export function applyApprovedRules(pairs: readonly Pair[], baseline: Run, run: Run): Pair[] | undefined {
  const isSuiteChanged = baseline.config_hash !== run.config_hash;
  const minAgreement = isSuiteChanged ? getRunMetadata(baseline).min_agreement : undefined;
  // A new case has no verdict of its own in the baseline, but its check may be approved.
  const rulesByCheck = isSuiteChanged ? collectUniformRules(pairs) : undefined;
  let isChanged = false;
  const restated = pairs.map((pair) => {
    const { right } = pair;
    const approved = pair.left?.score == null ? rulesByCheck?.get(pair.checkId) : pair.left;
    if (approved === undefined || right?.score == null) return pair;
    const agrees = meetsAgreement(right, approved, minAgreement);
    if (agrees && hasSameRule(approved, right)) return pair;
    isChanged = true;
    const score = agrees
      ? rescore(right, approved)
      : createErrorScore("too few samples agree for the approved `minAgreement`");
    return { ...pair, right: buildVerdict(getVerdictRule(approved), score) };
  });
  return isChanged ? restated : undefined;
}

/**
 * `pairs` with the baseline's verdict restated under the run's rule wherever `atLeast` was added, removed or given
 * another threshold, since a share of passes and a mean are not on one scale.
 */
export function alignScales(pairs: readonly Pair[], baseline: Run, run: Run): readonly Pair[] {
  if (baseline.config_hash === run.config_hash && !getRunMetadata(baseline).suspended_verdicts) return pairs;
  return pairs.map((pair) => {
    const { left, right } = pair;
    if (left?.score == null || right?.score == null || getVoteThreshold(left) === getVoteThreshold(right)) return pair;
    const score = rescore(left, right);
    return score.score === null ? pair : { ...pair, left: buildVerdict(getVerdictRule(right), score) };
  });
}

export function hasSameRule(left: Verdict, right: Verdict): boolean {
  return (
    left.threshold === right.threshold &&
    left.tolerance === right.tolerance &&
    left.floor_standard_errors === right.floor_standard_errors &&
    getFalseAlarmRate(left) === getFalseAlarmRate(right) &&
    getVoteThreshold(left) === getVoteThreshold(right)
  );
}

/** By check id, a baseline verdict whose rule all others of that check share. Imported rows can have one each. */
export function collectUniformRules(
  pairs: readonly Pick<Pair, "checkId" | "left">[],
): Map<string, Verdict | undefined> {
  const rules = new Map<string, Verdict | undefined>();
  for (const { checkId, left } of pairs) {
    if (left?.score == null) continue;
    const first = rules.getOrInsert(checkId, left);
    if (first && !hasSameRule(first, left)) rules.set(checkId, undefined);
  }
  return rules;
}

/** Under `atLeast`, the score that one judging must reach. The verdict's own threshold is then k/n. */
export function getVoteThreshold({ metadata }: Verdict): number | undefined {
  return typeof metadata.judgement_threshold === "number" ? metadata.judgement_threshold : undefined;
}

/** The score of each answer, or of each judging of a single answer, whatever the verdict's `score` counts. */
function getUnderlyingScores(verdict: Verdict): readonly number[] | undefined {
  if (getVoteThreshold(verdict) === undefined) return getScores(verdict);
  const { scores } = verdict.metadata;
  return Array.isArray(scores) && scores.every((score) => typeof score === "number") ? scores : undefined;
}

function meetsAgreement(verdict: Verdict, approved: Verdict, minAgreement: number | undefined): boolean {
  const sampleCount = getIntegerField(verdict.metadata, "samples");
  const scores = getUnderlyingScores(verdict);
  if (minAgreement === undefined || sampleCount === undefined || scores === undefined) return true;
  const passCount = countPasses(scores, getVoteThreshold(approved) ?? approved.threshold);
  const agreeing =
    getFalseAlarmRate(approved) === undefined ? Math.max(passCount, scores.length - passCount) : scores.length;
  return roundTo6Decimals(agreeing / sampleCount) >= roundTo6Decimals(minAgreement);
}

function countPasses(scores: readonly number[], threshold: number): number {
  return countMatches(scores, (score) => getStatus(score, threshold) === "pass");
}

/** The score that `verdict` would have had under the rule of `approved`. */
function rescore(verdict: Verdict, approved: Verdict): SampleScore {
  const { false_alarm_rate: _rate, judgement_threshold: _voteThreshold, ...metadata } = verdict.metadata;
  const voteThreshold = getVoteThreshold(approved);
  const unchanged = { ...verdict, reason: verdict.reason as string, metadata, sampleMeans: verdict.sample_means };
  const unknown = createErrorScore("its score depends on a rule that differs from the approved one");
  // A budget clamps its score to its threshold.
  if (getBudgetRatio(verdict) !== undefined && verdict.threshold !== approved.threshold) return unknown;
  if (voteThreshold === undefined && getVoteThreshold(verdict) === undefined) return unchanged;

  const scores = getUnderlyingScores(verdict);
  if (scores === undefined) return unknown;
  if (voteThreshold === undefined) return { ...unchanged, score: computeExactMean(scores), samples: scores };
  const voted = { ...unchanged, metadata: { ...metadata, judgement_threshold: voteThreshold }, samples: undefined };
  if (voteThreshold === getVoteThreshold(verdict)) return voted;
  // With several answers and several judgings of each, only the mean of each answer is stored.
  const judgingCount = getIntegerField(approved.metadata, "at_least_of");
  if (judgingCount === undefined || judgingCount !== getIntegerField(metadata, "samples")) return unknown;
  return { ...voted, score: countPasses(scores, voteThreshold) / judgingCount };
}
