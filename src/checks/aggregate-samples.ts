import * as z from "zod/mini";
import type { CheckScore, Verdict } from "../core/run/run.ts";
import {
  aggregateOutputScores,
  buildVerdict,
  createErrorScore,
  getStatus,
  type SampleScore,
} from "../core/run/sampling.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";
import { countMatches } from "../util/collections.ts";
import type { JsonObject } from "../util/json.ts";
import { toJsonValue } from "../util/to-json-value.ts";
import type { Check } from "./check.ts";

export function getJudgingScores(sampleScores: readonly CheckScore[]): number[] {
  return sampleScores.flatMap(({ judgings, score }) => judgings ?? score ?? []);
}

/** Aggregates the score of each sample into one case's verdict. */
export function aggregateSampleScores(
  check: Check & { readonly id: string },
  sampleScores: readonly SampleScore[],
  minAgreement = 1,
): Verdict {
  const unrounded = aggregateOutputScores(check, sampleScores, minAgreement);
  // Round `metadata` after aggregation, so that means are computed from exact values.
  const aggregated = unrounded.metadata
    ? { ...unrounded, metadata: toJsonValue(unrounded.metadata, roundTo6Decimals) as JsonObject }
    : unrounded;
  if (check.atLeast === undefined) return buildVerdict(check, aggregated);
  const vote = parseVote(check.atLeast);
  const finalScore =
    aggregated.score === null
      ? aggregated
      : countVotes(vote, aggregated, getJudgingScores(sampleScores), check.threshold);
  return buildVerdict({ ...check, threshold: vote.required / vote.total }, finalScore);
}

interface Vote {
  readonly required: number;
  readonly total: number;
}

export function parseVote(atLeast: string): Vote {
  const [, required, total] = /^([1-9]\d*)\/([1-9]\d*)$/.exec(atLeast) ?? [];
  return { required: Number(required), total: Number(total) };
}

export function buildVoteSchema(): z.ZodMiniType {
  const isValidVote = ({ required, total }: Vote): boolean => required <= total && total >= 2;
  return z.custom(
    (value) => typeof value === "string" && isValidVote(parseVote(value)),
    'must be "k/n" with 1 <= k <= n and n >= 2, such as "4/5"',
  );
}

function countVotes(
  { required, total }: Vote,
  aggregated: SampleScore,
  scores: readonly number[],
  threshold: number,
): SampleScore {
  const passCount = countMatches(scores, (score) => getStatus(score, threshold) === "pass");
  const errorCount = total - scores.length;
  const summary = `${passCount} of ${total} judgings pass, and ${required} must`;
  const rule = { at_least: required, at_least_of: total, judgement_threshold: roundTo6Decimals(threshold) };
  const metadata = { ...aggregated.metadata, ...rule, mean_score: aggregated.score };
  if (passCount < required && passCount + errorCount >= required) {
    return createErrorScore(`${summary}, but ${errorCount} errored and could have decided it`, metadata);
  }
  return { score: passCount / total, reason: `${summary}; ${aggregated.reason}`, metadata };
}
