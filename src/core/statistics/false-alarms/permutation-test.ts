// biome-ignore-all lint/style/noNonNullAssertion: the loops below index typed arrays within their lengths
import { createSeededRandom, type Random } from "../random.ts";
import { enumerateSplits, MAX_SPLITS } from "./splits.ts";

/** Bounds the weight of a case with near-zero variance. It affects the test's power, but not its validity. */
const VARIANCE_FLOOR = 0.2 ** 2;

/** One check's scores on one case: one for each output, NaN where it errored. */
export interface Series {
  /** The zero-based index of the check. */
  readonly check: number;
  readonly before: readonly number[];
  readonly after: readonly number[];
}

export interface ObservedCase<Item extends Series = Series> {
  /** The number of outputs used from each run. */
  readonly outputs: number;
  /** True for a canary: an increase counts as a loss too. */
  readonly twoSided: boolean;
  readonly series: readonly Item[];
}

/** Each statistic by permutation: index 0 has the observed labels, and every other index a random permutation. */
export interface PermutationStatistics {
  /** For each check, its summed drop in standard deviations. */
  readonly breadth: readonly Float64Array[];
  /** The sum over cases of each one's worst loss. */
  readonly depth: Float64Array;
  /** The largest loss of any case. */
  readonly worst: Float64Array;
  /** For each series, in order, t⁴ under the observed labels: positive for a drop, negative for an increase. */
  readonly losses: readonly number[];
}

/**
 * Samples the null distribution, under which a case's outputs are exchangeable between the two runs. All checks of an
 * output are permuted together. `shifts[check]` is added to the `after` scores.
 */
export function runPermutationTest(
  cases: readonly ObservedCase[],
  shifts: readonly number[],
  permutationCount: number,
  seed: number,
): PermutationStatistics {
  const random = createSeededRandom(seed);
  const sums = shifts.map(() => new Float64Array(permutationCount));
  const variances = shifts.map(() => 0);
  const [depth, worst, draws] = [
    new Float64Array(permutationCount),
    new Float64Array(permutationCount),
    new Float64Array(permutationCount),
  ];
  const losses: number[] = [];
  const table = new SplitTable();
  for (const observed of cases) {
    table.startCase(observed, random);
    let hasDrawn = false;
    for (const series of observed.series) {
      const variance = table.addSeries(series, shifts[series.check]!);
      losses.push(table.observedLoss);
      if (variance === 0) continue;
      // `draws[0]` stays 0, which selects the observed split.
      if (!hasDrawn)
        for (let permutation = 1; permutation < permutationCount; permutation++) draws[permutation] = random();
      hasDrawn = true;
      variances[series.check]! += variance;
      addSampledValues(sums[series.check]!, table.weightedDrop, table.size, draws);
    }
    const keptCount = hasDrawn ? table.excludeClearGains() : 0;
    if (keptCount > 0) addSampledLosses(depth, worst, table.loss, keptCount, draws);
  }
  const breadth = sums.map((sum, check) => sum.map((total) => total / (Math.sqrt(variances[check]!) || 1)));
  return { breadth, depth, worst, losses };
}

function addSampledValues(sums: Float64Array, values: Float64Array, count: number, draws: Float64Array): void {
  for (let permutation = 0; permutation < sums.length; permutation++)
    sums[permutation]! += values[(draws[permutation]! * count) | 0]!;
}

function addSampledLosses(
  depth: Float64Array,
  worst: Float64Array,
  losses: Float64Array,
  count: number,
  draws: Float64Array,
): void {
  for (let permutation = 0; permutation < depth.length; permutation++) {
    const loss = losses[(draws[permutation]! * count) | 0]!;
    depth[permutation]! += loss;
    if (loss > worst[permutation]!) worst[permutation] = loss;
  }
}

/** One case's statistics under each split of its outputs. The buffers are reused from case to case. */
class SplitTable {
  size = 0;
  /** Of the series added last. */
  readonly weightedDrop = new Float64Array(MAX_SPLITS);
  observedLoss = 0;
  /** The worst over the series added so far. */
  readonly loss = new Float64Array(MAX_SPLITS);
  readonly #gain = new Float64Array(MAX_SPLITS);
  #centred = new Float64Array(0);
  #splits: Uint16Array = new Uint16Array(0);
  #outputsPerSide = 0;
  #twoSided = false;

  startCase({ outputs, twoSided }: ObservedCase, random: Random): void {
    this.#outputsPerSide = outputs;
    this.#twoSided = twoSided;
    this.#splits = enumerateSplits(outputs, random);
    this.size = this.#splits.length / outputs;
    if (this.#centred.length !== 2 * outputs) this.#centred = new Float64Array(2 * outputs);
    this.loss.fill(0, 0, this.size);
    this.#gain.fill(0, 0, this.size);
  }

  /** Returns the variance of `weightedDrop` over the splits, which is 0 when every score is the same. */
  addSeries(series: Series, shift: number): number {
    const sumOfSquares = this.#centreScores(series, shift);
    this.observedLoss = 0;
    if (sumOfSquares < 1e-18) return 0;
    const { size, weightedDrop, loss } = this;
    const outputsPerSide = this.#outputsPerSide;
    const splits = this.#splits;
    const centred = this.#centred;
    const pooledVariance = sumOfSquares / (2 * outputsPerSide - 1);
    const weight = 1 / Math.sqrt(pooledVariance + VARIANCE_FLOOR);
    const inverseDegrees = 1 / Math.max(1, 2 * outputsPerSide - 2);
    const dropPerSum = 2 / outputsPerSide;
    const rise = this.#twoSided ? loss : this.#gain;
    for (let split = 0, index = 0; split < size; split++) {
      let sum = 0;
      for (let position = 0; position < outputsPerSide; position++) sum += centred[splits[index++]!]!;
      const drop = sum * dropPerSum;
      const tSquared = (drop * drop) / ((sumOfSquares - sum * drop) * inverseDegrees + VARIANCE_FLOOR);
      const tFourth = tSquared * tSquared;
      // Multiply instead of branching: random splits would cause branch mispredictions.
      const dropLoss = tFourth * Number(drop > 0);
      weightedDrop[split] = drop * weight;
      loss[split] = computeMax(loss[split]!, dropLoss);
      rise[split] = computeMax(rise[split]!, tFourth - dropLoss);
      if (split === 0) this.observedLoss = drop > 0 ? tFourth : -tFourth;
    }
    return weight * weight * pooledVariance * dropPerSum;
  }

  /**
   * Centres the scores and returns their sum of squares. NaN is imputed with the mean, which is equal in all splits.
   */
  #centreScores({ before, after }: Series, shift: number): number {
    const outputsPerSide = this.#outputsPerSide;
    const centred = this.#centred;
    let total = 0;
    let scoredCount = 0;
    for (let index = 0; index < centred.length; index++) {
      const score =
        index < outputsPerSide ? (before[index] ?? Number.NaN) : (after[index - outputsPerSide] ?? Number.NaN) + shift;
      centred[index] = score;
      if (Number.isNaN(score)) continue;
      total += score;
      scoredCount++;
    }
    let sumOfSquares = 0;
    for (let index = 0; index < centred.length; index++) {
      centred[index] = centred[index]! - total / scoredCount || 0;
      sumOfSquares += centred[index]! ** 2;
    }
    return sumOfSquares;
  }

  /**
   * Compacts `loss` to the splits that are not a clear improvement and returns their count, or 0 if the observed split
   * is a clear improvement. Otherwise ten fixed cases would permute into ten regressions and mask a real one.
   * Conditioning on this event keeps the test exact.
   */
  excludeClearGains(): number {
    const { size, loss } = this;
    const gain = this.#gain;
    let sumOfSquares = 0;
    for (let split = 0; split < size; split++) sumOfSquares += (gain[split]! - loss[split]!) ** 2;
    const gainCutoff = 2 * Math.sqrt(sumOfSquares / size) * (1 + 1e-9);
    if (gain[0]! - loss[0]! > gainCutoff) return 0;
    let keptCount = 0;
    for (let split = 0; split < size; split++)
      if (gain[split]! - loss[split]! <= gainCutoff) loss[keptCount++] = loss[split]!;
    return keptCount;
  }
}

function computeMax(a: number, b: number): number {
  return (a + b + Math.abs(a - b)) / 2;
}

/**
 * The fraction of `statistics` at or above `observed`. Index 0 is included, so it is never 0 for the observed labels.
 */
export function computePValue(statistics: Float64Array, observed: number): number {
  const cutoff = observed - 1e-9 * Math.abs(observed) - 1e-15;
  let extremeCount = 0;
  for (const value of statistics) if (value >= cutoff) extremeCount++;
  return extremeCount / statistics.length;
}

export function getPermutationCount(rate: number): number {
  return Math.max(1000, Math.ceil(50 / rate));
}
