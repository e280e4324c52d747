import { isDeepStrictEqual } from "node:util";
import { computeExactMean, roundTo6Decimals } from "../../python-compat/rounding.ts";
import { countMatches, getOwnProperty } from "../../util/collections.ts";
import { Refusal } from "../../util/errors.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { buildOutputMetadata, getFalseAlarmRate } from "../statistics/false-alarms/outputs.ts";
import type { Status, Verdict } from "./run.ts";

/** A check's result for one answer, or the aggregate of several. A null `score` is an error. */
export interface SampleScore {
  readonly score: number | null;
  readonly reason: string;
  readonly metadata?: JsonObject;
  readonly samples?: readonly number[];
  readonly sampleMeans?: boolean;
}

export function createErrorScore(reason: string, metadata?: JsonObject): SampleScore {
  return { score: null, reason, metadata };
}

export function getStatus(score: number | null, threshold: number): Status {
  if (score === null) return "error";
  return score >= threshold || roundTo6Decimals(score) >= roundTo6Decimals(threshold) ? "pass" : "fail";
}

/** Aggregates `samples`, one per output of a case, into the score that the verdict records. */
export function aggregateOutputScores(
  rule: Pick<VerdictRule, "threshold" | "falseAlarmRate">,
  samples: readonly SampleScore[],
  minAgreement: number,
): SampleScore {
  const declaresRate = rule.falseAlarmRate !== undefined;
  const aggregated = aggregateScores(samples, rule.threshold, minAgreement, declaresRate);
  const erroredJudgings = describeErroredJudgings(samples);
  if (!declaresRate && erroredJudgings === undefined) return aggregated;
  return { ...aggregated, metadata: { ...aggregated.metadata, ...buildOutputMetadata(samples), ...erroredJudgings } };
}

/** The share of errored judgings in each of several outputs of a repeated check, whose means would hide them. */
function describeErroredJudgings(samples: readonly SampleScore[]): JsonObject | undefined {
  if (samples.length === 1 || !samples.some((sample) => sample.samples && sample.metadata?.errored_samples))
    return undefined;
  const counts = samples.map(({ samples: scores, metadata }) => (scores ? Number(metadata?.errored_samples) : 0));
  const shares = counts.flatMap((count, index) =>
    count > 0 ? [[`errored_share_at_${index}`, count / Number(samples[index]?.metadata?.samples)]] : [],
  );
  return { ...Object.fromEntries(shares), errored_judgings: counts.reduce((sum, count) => sum + count) };
}

/**
 * Returns the mean of `samples`, or an error if the fraction that agree on pass or fail is below `minAgreement`. With
 * `declaresRate`, only errored samples count as disagreement: the joint test already models mixed statuses.
 */
export function aggregateScores(
  samples: readonly SampleScore[],
  threshold: number,
  minAgreement: number,
  declaresRate = false,
): SampleScore {
  const [first] = samples as [SampleScore];
  if (samples.length === 1) return first;
  const scored = samples.filter((sample): sample is SampleScore & { score: number } => sample.score !== null);
  if (scored.length === 0) return createErrorScore(`all ${samples.length} samples errored: ${first.reason}`);

  const scores = scored.map(({ score }) => roundTo6Decimals(score));
  const passCount = countMatches(scores, (score) => getStatus(score, threshold) === "pass");
  const majorityCount = Math.max(passCount, scores.length - passCount);
  const agreement = roundTo6Decimals(majorityCount / samples.length);
  const summary = { agreement, errored_samples: samples.length - scores.length, samples: samples.length, scores };
  const worst = scored.reduce((lowest, sample) => (sample.score < lowest.score ? sample : lowest));
  if ((declaresRate ? roundTo6Decimals(scores.length / samples.length) : agreement) < roundTo6Decimals(minAgreement)) {
    const representative = samples.find(({ score }) => score === null) ?? worst;
    const reason = `only ${majorityCount} of ${samples.length} samples agree, below min_agreement; worst: ${representative.reason}`;
    return createErrorScore(reason, summary);
  }

  const spread = roundTo6Decimals(Math.max(...scores) - Math.min(...scores));
  const metadata = mergeMetadata(samples);
  const costs = samples.map((sample) => sample.metadata?.cost_usd);
  if (costs.every((cost) => typeof cost === "number"))
    metadata.total_cost_usd = roundTo6Decimals(computeExactMean(costs) * costs.length);
  return {
    score: roundTo6Decimals(computeExactMean(scores)),
    reason:
      spread === 0
        ? `in all ${scores.length} samples: ${worst.reason}`
        : `mean of ${scores.length} samples (${scores.join(", ")}); worst: ${worst.reason}`,
    metadata: { ...metadata, ...summary, spread },
    samples: scores,
    sampleMeans: scored.some((sample) => sample.samples !== undefined),
  };
}

/** The metadata keys common to all `samples`: numbers are averaged, and other values are kept only if all are equal. */
function mergeMetadata(samples: readonly SampleScore[]): JsonObject {
  const entries = Object.entries(samples[0]?.metadata ?? {}).flatMap(([key, first]): [string, Json][] => {
    const values = samples.map((sample) => getOwnProperty(sample.metadata, key));
    if (values.every((value) => typeof value === "number")) return [[key, roundTo6Decimals(computeExactMean(values))]];
    return values.every((value) => isDeepStrictEqual(value, first)) ? [[key, first]] : [];
  });
  return Object.fromEntries(entries);
}

/** Parses a number, a decimal string or `"k/n"`. Returns NaN for any other `value`. */
export function parseRatio(value: number | string): number {
  if (typeof value === "number") return value;
  const [, numerator, denominator = "1"] = /^\s*(\d*\.?\d+)\s*(?:\/\s*(\d+)\s*)?$/.exec(value) ?? [];
  return Number(numerator) / Number(denominator);
}

/** Throws unless `value` equals k / `samples` for an integer k ≥ 1: any other ratio would silently be rounded up. */
export function parseAgreement(value: number | string, samples: number): number {
  const ratio = parseRatio(value);
  const voteCount = Math.round(ratio * samples);
  if (voteCount >= 1 && voteCount <= samples && roundTo6Decimals(voteCount / samples) === roundTo6Decimals(ratio))
    return ratio;
  const example = `"${Math.floor(samples / 2) + 1}/${samples}"`;
  throw new Refusal("invalid_input", `expected a ratio k/${samples} with k from 1 to ${samples}; received ${value}.`, {
    location: "`minAgreement`",
    remedy: `Set it to a ratio such as ${example}.`,
  });
}

/** The fields of a verdict that come from the check's declaration. */
export interface VerdictRule {
  readonly name: string;
  readonly id: string;
  readonly threshold: number;
  readonly tolerance: number;
  readonly judged?: boolean;
  readonly floorStandardErrors?: number;
  readonly falseAlarmRate?: number;
}

export function getVerdictRule(verdict: Verdict): VerdictRule {
  const { assertion: name, assertion_id: id, threshold, tolerance, judged } = verdict;
  const falseAlarmRate = getFalseAlarmRate(verdict);
  return { name, id, threshold, tolerance, judged, floorStandardErrors: verdict.floor_standard_errors, falseAlarmRate };
}

export function buildVerdict(rule: VerdictRule, result: SampleScore): Verdict {
  const { score, samples, metadata = {} } = result;
  const { falseAlarmRate, floorStandardErrors } = rule;
  // The keys are in stored order, so that the serializer need not make a sorted copy of every verdict.
  return {
    assertion: rule.name,
    assertion_id: rule.id,
    floor_standard_errors: floorStandardErrors && roundTo6Decimals(floorStandardErrors),
    judged: rule.judged || undefined,
    metadata: falseAlarmRate === undefined ? metadata : { ...metadata, false_alarm_rate: falseAlarmRate },
    reason: result.reason,
    sample_max: samples && Math.max(...samples),
    sample_means: result.sampleMeans || undefined,
    sample_min: samples && Math.min(...samples),
    samples,
    score: score === null ? null : roundTo6Decimals(score),
    status: getStatus(score, rule.threshold),
    threshold: roundTo6Decimals(rule.threshold),
    tolerance: roundTo6Decimals(rule.tolerance),
  };
}
