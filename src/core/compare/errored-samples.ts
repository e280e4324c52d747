import { computeExactMean, roundTo6Decimals } from "../../python-compat/rounding.ts";
import { getIntegerField, getScores, type Verdict } from "../run/run.ts";
import { buildVerdict, getVerdictRule } from "../run/sampling.ts";
import { getVoteThreshold } from "./approved-rules.ts";
import type { Pair } from "./pairing.ts";

/** Whether `verdict` has a score that leaves out errored samples or judgings. `atLeast` counts them as failures. */
export function omitsErroredSamples(verdict: Verdict | undefined): verdict is Verdict {
  if (verdict?.score == null) return false;
  const { errored_samples: sampleCount, errored_judgings: judgingCount } = verdict.metadata;
  return Boolean(sampleCount || judgingCount) && getVoteThreshold(verdict) === undefined;
}

/** `pairs` with every errored sample and judging counted as 0, on both sides. It is a bound, and never stored. */
export function countErrorsAsZero(pairs: readonly Pair[]): Pair[] {
  return pairs.map((pair) =>
    omitsErroredSamples(pair.left) || omitsErroredSamples(pair.right)
      ? { ...pair, left: fillVerdict(pair.left), right: fillVerdict(pair.right) }
      : pair,
  );
}

function fillVerdict(verdict: Verdict | undefined): Verdict | undefined {
  if (!omitsErroredSamples(verdict)) return verdict;
  const { metadata } = verdict;
  const scores = getScores(verdict);
  // A stored count is not trusted to be small.
  const sampleCount = Math.min(scores.length + Math.max(0, getIntegerField(metadata, "errored_samples") ?? 0), 20_000);
  let scoreIndex = 0;
  const samples = Array.from({ length: sampleCount }, (_, index) => {
    const score =
      metadata[`errored_at_${index}`] && sampleCount - index > scores.length - scoreIndex
        ? 0
        : (scores[scoreIndex++] ?? 0);
    const erroredShare = metadata[`errored_share_at_${index}`];
    return typeof erroredShare === "number" ? roundTo6Decimals(score * (1 - erroredShare)) : score;
  });
  return buildVerdict(getVerdictRule(verdict), {
    score: computeExactMean(samples),
    reason: verdict.reason as string,
    metadata: { ...metadata, errored_samples: 0, errored_judgings: 0 },
    samples,
    sampleMeans: verdict.sample_means,
  });
}
