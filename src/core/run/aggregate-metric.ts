import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Metric, Verdict } from "./run.ts";
import { createErrorScore, getStatus, type SampleScore } from "./sampling.ts";

type ConfusionMatrix = Record<"true_positive" | "false_positive" | "true_negative" | "false_negative", number>;

/** Numerator and denominator, by the class name that an aggregate's id hashes. */
const FRACTIONS = {
  Precision: (m: ConfusionMatrix) => [m.true_positive, m.true_positive + m.false_positive],
  Recall: (m: ConfusionMatrix) => [m.true_positive, m.true_positive + m.false_negative],
  Accuracy: (m: ConfusionMatrix) => [
    m.true_positive + m.true_negative,
    m.true_positive + m.true_negative + m.false_positive + m.false_negative,
  ],
  F1: (m: ConfusionMatrix) => [2 * m.true_positive, 2 * m.true_positive + m.false_positive + m.false_negative],
} satisfies Record<Metric, (matrix: ConfusionMatrix) => [number, number]>;

export interface LabelledVerdict {
  readonly positive: boolean;
  readonly verdict: Verdict;
}

/** The value of `metric` over the `counted` cases, or an error if its denominator is 0. `metadata` joins the counts. */
export function computeMetricScore(
  name: string,
  metric: Metric,
  counted: readonly LabelledVerdict[],
  metadata: JsonObject = {},
): SampleScore {
  const matrix = buildConfusionMatrix(counted, ({ score }) => score as number);
  const [numerator, denominator] = FRACTIONS[metric](matrix);
  const counts = { ...matrix, ...metadata, considered: counted.length };
  if (denominator === 0)
    return createErrorScore(`${name} is undefined: its denominator is 0 over ${counted.length} counted cases`, counts);
  return {
    score: numerator / denominator,
    reason: `${numerator}/${denominator} over ${counted.length} counted cases`,
    metadata: counts,
    samples: computeScoresBySample(metric, counted),
  };
}

/** The check passes when the answer is correct, so a negative case that passes is a true negative. */
function buildConfusionMatrix(
  counted: readonly LabelledVerdict[],
  getScore: (verdict: Verdict) => number,
): ConfusionMatrix {
  const matrix = { true_positive: 0, false_positive: 0, true_negative: 0, false_negative: 0 };
  for (const { positive, verdict } of counted) {
    const isCorrect = getStatus(getScore(verdict), verdict.threshold) === "pass";
    if (positive) matrix[isCorrect ? "true_positive" : "false_negative"]++;
    else matrix[isCorrect ? "true_negative" : "false_positive"]++;
  }
  return matrix;
}

/** The metric at each sample index, or undefined unless every case has the same sample count, at least 2. */
function computeScoresBySample(metric: Metric, counted: readonly LabelledVerdict[]): number[] | undefined {
  const sampleCount = counted[0]?.verdict.samples?.length ?? 0;
  if (sampleCount < 2 || counted.some(({ verdict }) => verdict.samples?.length !== sampleCount)) return undefined;
  const scores = Array.from({ length: sampleCount }, (_, sampleIndex) =>
    FRACTIONS[metric](buildConfusionMatrix(counted, ({ samples }) => samples?.[sampleIndex] as number)),
  ).flatMap(([numerator, denominator]) => (denominator === 0 ? [] : roundTo6Decimals(numerator / denominator)));
  return scores.length > 0 ? scores : undefined;
}
