import { fsum } from "d3-array";

const MICRO = 1e6;

/** Python's `round(value, 6)`: the exact binary value decides, and a tie goes to the even digit. */
export function roundTo6Decimals(value: number): number {
  const scaled = value * MICRO;
  const nearest = Math.round(scaled);
  if (Math.abs(scaled - nearest) < 0.499 && Math.abs(value) < MICRO) return nearest / MICRO;
  // Only an odd multiple of 1/128 is a true tie, and `toFixed` would round it away from zero.
  if (Math.abs(value * 128) % 2 === 1) return (2 * Math.round(scaled / 2)) / MICRO;
  return Number(value.toFixed(6));
}

/** Uses exact summation, so the result is independent of the order of `values`. */
export function computeExactMean(values: readonly number[]): number {
  return fsum(values) / values.length;
}

/** Python's `round(statistics.stdev(scores), 6)`, for two or more scores. */
export function computeRoundedStdev(scores: readonly number[]): number {
  const mean = computeExactMean(scores);
  const squares = scores.reduce((sum, score) => sum + (score - mean) ** 2, 0);
  const estimate = Math.sqrt(squares / (scores.length - 1));
  const nearTie = Math.abs(((estimate * MICRO) % 1) - 0.5) < 1e-6;
  return roundTo6Decimals(nearTie ? computeExactStdev(scores, estimate) : estimate);
}

/** The double nearest to the true deviation, from integer arithmetic on the scores times 2^128. */
function computeExactStdev(scores: readonly number[], estimate: number): number {
  const scale = 2 ** 128;
  const scaledScores = scores.map((score) => BigInt(Math.round(score * scale)));
  const count = BigInt(scores.length);
  const sum = scaledScores.reduce((total, value) => total + value);
  const squares = scaledScores.reduce((total, value) => total + value * value, 0n);
  const variance = (count * squares - sum * sum) / (count * (count - 1n));
  let root = BigInt(Math.round(estimate * scale));
  for (let step = 0; step < 4; step++) root = (root + variance / root) / 2n;
  return Number(root) / scale;
}
