import { countMatches } from "../../util/collections.ts";
import { computeMean, computeVariance, isPassFail } from "./estimates.ts";
import { computeConfirmationCap, looksBroken } from "./false-alarms/broken-cases.ts";
import { getTestLevel } from "./false-alarms/outputs.ts";
import {
  computePValue,
  getPermutationCount,
  type ObservedCase,
  runPermutationTest,
} from "./false-alarms/permutation-test.ts";
import { computeRequiredSampleSize } from "./false-alarms/sample-size.ts";
import { computeNormalQuantile } from "./quantiles.ts";
import { createSeededRandom, drawNormal, type Random } from "./random.ts";

/** The minimum detection probability at which a drop is reported as detectable. */
export const POWER = 0.8;
const TRIALS = 200;
const SEED = 1;

/** One check's noise, fitted to a run that has two or more scores for every case. */
export interface Noise {
  readonly passFail: boolean;
  readonly samples: number;
  readonly tolerance: number;
  readonly cases: readonly CaseNoise[];
}

interface CaseNoise {
  readonly mean: number;
  readonly variance: number;
  readonly outputs: number;
  readonly zeros: number;
}

/** The parameters of the joint test that applies to a check. */
export interface Rule {
  readonly rate: number;
  /** How many checks share the rate. */
  readonly checks: number;
}

export function fitNoise(cases: readonly (readonly number[])[], tolerance: number): Noise {
  return {
    passFail: cases.every((scores) => scores.every(isPassFail)),
    samples: Math.round(computeMean(cases.map(({ length }) => length))),
    tolerance,
    cases: cases.map((scores) => ({
      mean: computeMean(scores),
      variance: computeVariance(scores),
      outputs: scores.length,
      zeros: countMatches(scores, (score) => score === 0),
    })),
  };
}

/**
 * The cases × samples needed to detect `drop` in every case: the sample size of a one-sided z test on the within-case
 * variance. Infinity if `drop` is at most `noise.tolerance`.
 */
export function computeRequiredOutputs(noise: Noise, rule: Rule, drop: number): number {
  const before = computeMean(noise.cases.map((fitted) => fitted.variance));
  // A pass rate of 1 has no variance before the drop, but has p(1 − p) after it.
  const passRates = noise.cases.map(({ mean }) => Math.max(0, mean - drop));
  const after = noise.passFail ? Math.max(before, computeMean(passRates.map((p) => p * (1 - p)))) : before;
  const [zAlpha, zBeta] = [
    computeNormalQuantile(getTestLevel(rule.rate) / rule.checks),
    computeNormalQuantile(1 - POWER),
  ];
  if (drop <= noise.tolerance) return Infinity;
  return (before + after) * Math.max((zAlpha + zBeta) / drop, zBeta / (drop - noise.tolerance)) ** 2;
}

/** The smallest drop in every case that is detected with probability `POWER`, or null if there is none. */
export function findSmallestBroadDrop(noise: Noise, rule: Rule): number | null {
  if (computeRequiredSampleSize(noise.cases, rule.rate)) return null;
  const maxDrop = computeMean(noise.cases.map(({ mean }) => mean));
  return findSmallestDetectedDrop(
    maxDrop,
    (drop) => computeRequiredOutputs(noise, rule, drop) <= noise.cases.length * noise.samples,
  );
}

/**
 * The smallest drop in one case that is detected with probability `POWER`, or null if there is none. The depth test has
 * no closed form, so this simulates one dropping case on top of `nullDepth`, the null distribution of the checks that
 * share `rate`. A confirmed break counts as detected too.
 */
export function findSmallestSingleDrop(noise: Noise, nullDepth: Float64Array, { rate, checks }: Rule): number | null {
  const maxDrop = noise.cases.reduce((highest, { mean }) => Math.max(highest, mean), 0);
  const cap = computeConfirmationCap(rate, noise.samples, noise.cases.length * checks).samples;
  // No score fails a `threshold` of 0, so only the gap between the scores counts, which understates the power.
  const limits = { threshold: 0, tolerance: noise.tolerance };
  return findSmallestDetectedDrop(maxDrop, (drop) => {
    const [random, extraRandom] = [createSeededRandom(SEED), createSeededRandom(SEED + 1)];
    const eligibleCases = noise.cases.filter(({ mean }) => mean >= drop);
    let detectionCount = 0;
    for (let trial = 0; trial < TRIALS; trial++) {
      const fitted = eligibleCases[Math.floor(random() * eligibleCases.length)] as CaseNoise;
      const series = simulateSeries(noise, fitted, drop, random);
      const extraCount = Math.max(0, cap - noise.samples);
      const drawAllScores = (): number[] => [
        ...series.after,
        ...drawScores(noise, fitted, drop, extraCount, extraRandom),
      ];
      if (looksBroken(series.before, series.after, limits) && looksBroken(series.before, drawAllScores(), limits)) {
        detectionCount++;
        continue;
      }
      const { depth } = runPermutationTest(
        [{ outputs: noise.samples, twoSided: false, series: [series] }],
        [noise.tolerance],
        nullDepth.length,
        trial,
      );
      // Every entry of `nullDepth` is an equally valid sample of the other cases, so rotate it by `trial`.
      const total = depth.map(
        (loss, permutation) => loss + (nullDepth[(permutation + trial) % nullDepth.length] as number),
      );
      if (computePValue(total, total[0] as number) <= getTestLevel(rate)) detectionCount++;
    }
    return detectionCount >= POWER * TRIALS;
  });
}

/** The permutation distribution of the depth statistic, for a pair of runs simulated under the null hypothesis. */
export function simulateNullDepth(checks: readonly Noise[], rate: number): Float64Array {
  const random = createSeededRandom(SEED);
  const cases: (ObservedCase & { series: ReturnType<typeof simulateSeries>[] })[] = [];
  checks.forEach((noise, check) => {
    noise.cases.forEach((fitted, index) => {
      cases[index] ??= { outputs: noise.samples, twoSided: false, series: [] };
      cases[index].series.push({ ...simulateSeries(noise, fitted, 0, random), check });
    });
  });
  return runPermutationTest(
    cases,
    checks.map(() => 0),
    getPermutationCount(rate),
    SEED,
  ).depth;
}

function simulateSeries(noise: Noise, fitted: CaseNoise, drop: number, random: Random): ObservedCase["series"][number] {
  const before = drawScores(noise, fitted, 0, noise.samples, random);
  return { check: 0, before, after: drawScores(noise, fitted, drop, noise.samples, random) };
}

function drawScores({ passFail }: Noise, fitted: CaseNoise, drop: number, count: number, random: Random): number[] {
  const mean = fitted.mean - drop;
  return Array.from({ length: count }, () =>
    passFail
      ? Number(random() < mean)
      : Math.max(0, Math.min(1, mean + Math.sqrt(fitted.variance) * drawNormal(random))),
  );
}

/** Bisects (0, `maxDrop`] in steps of 0.001, to within 2%. Returns null if `maxDrop` is not detected. */
function findSmallestDetectedDrop(maxDrop: number, isDetected: (drop: number) => boolean): number | null {
  let [undetected, detected] = [0, Math.floor(maxDrop * 1000)];
  if (detected === 0 || !isDetected(detected / 1000)) return null;
  while (detected - undetected > Math.max(1, detected / 50)) {
    const middle = Math.ceil((undetected + detected) / 2);
    if (isDetected(middle / 1000)) detected = middle;
    else undetected = middle;
  }
  return detected / 1000;
}
