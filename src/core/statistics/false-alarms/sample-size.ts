import { getTestLevel } from "./outputs.ts";
import { MAX_SPLITS } from "./splits.ts";

const MAX_SAMPLES = 50;

/** The baseline counts that bound one case's smallest p-value. */
interface BaselineCounts {
  readonly outputs: number;
  /** How many of the baseline's outputs already score 0. */
  readonly zeros: number;
}

/** The minimum size at which the worst possible run is rejected. Reaching either `cases` or `samples` is sufficient. */
export interface RequiredSampleSize {
  readonly cases: number;
  /** Null when no sample count up to `MAX_SAMPLES` is sufficient. */
  readonly samples: number | null;
}

/**
 * The log of the smallest attainable p-value, reached when every new score is 0. Each case contributes a factor of
 * C(K+z, K) / C(2K, K), where K is `outputs` and z is `zeros`.
 */
function computeLogMinPValue(cases: readonly BaselineCounts[]): number {
  return cases.reduce((sum, { outputs, zeros }) => {
    let pValue = 1;
    for (let step = 1; step <= outputs; step++) pValue *= (zeros + step) / (outputs + step);
    return sum + Math.log(Math.max(1 / MAX_SPLITS, pValue));
  }, 0);
}

/** Returns undefined if `cases` can reach a p-value of `getTestLevel(rate)`, or if every baseline score is 0 and cannot drop. */
export function computeRequiredSampleSize(
  cases: readonly BaselineCounts[],
  rate: number,
): RequiredSampleSize | undefined {
  const [logAlpha, logMinPValue] = [Math.log(getTestLevel(rate)), computeLogMinPValue(cases)];
  if (logMinPValue <= logAlpha || logMinPValue === 0) return undefined;
  const isSufficient = (samples: number): boolean =>
    computeLogMinPValue(
      cases.map(({ outputs, zeros }) => ({ outputs: samples, zeros: (zeros * samples) / outputs })),
    ) <= logAlpha;
  return {
    cases: Math.ceil((cases.length * logAlpha) / logMinPValue),
    samples: Array.from({ length: MAX_SAMPLES }, (_, index) => index + 1).find(isSufficient) ?? null,
  };
}
