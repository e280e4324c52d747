import type { Random } from "../random.ts";

/** Large enough to enumerate every split for up to six samples per side. */
export const MAX_SPLITS = 1000;

export function computeBinomial(total: number, chosen: number): number {
  let combinations = 1;
  for (let step = 1; step <= chosen; step++) combinations = (combinations * (total - chosen + step)) / step;
  return combinations;
}

const splitCache = new Map<number, Uint16Array>();

/**
 * The assignments of `outputsPerSide` of a case's `2 × outputsPerSide` outputs to the baseline, as a flat array of
 * `outputsPerSide` indexes per split, the observed split first. Above `MAX_SPLITS`, the other splits are sampled
 * independently for each case, which keeps the test exact.
 */
export function enumerateSplits(outputsPerSide: number, random: Random): Uint16Array {
  if (computeBinomial(2 * outputsPerSide, outputsPerSide) > MAX_SPLITS) return drawSplits(outputsPerSide, random);
  return splitCache.getOrInsertComputed(outputsPerSide, () =>
    Uint16Array.from(listCombinations(outputsPerSide, 0, 2 * outputsPerSide).flat()),
  );
}

function listCombinations(count: number, from: number, total: number): number[][] {
  if (count === 0) return [[]];
  if (total - from < count) return [];
  return [
    ...listCombinations(count - 1, from + 1, total).map((rest) => [from, ...rest]),
    ...listCombinations(count, from + 1, total),
  ];
}

function drawSplits(outputsPerSide: number, random: Random): Uint16Array {
  const positions = Uint16Array.from({ length: 2 * outputsPerSide }, (_, position) => position);
  const splits = new Uint16Array(MAX_SPLITS * outputsPerSide);
  for (let index = 0; index < splits.length; index++) {
    const offset = index % outputsPerSide;
    const swapIndex = index < outputsPerSide ? offset : offset + Math.floor(random() * (positions.length - offset));
    const drawn = positions[swapIndex] as number;
    positions[swapIndex] = positions[offset] as number;
    positions[offset] = splits[index] = drawn;
  }
  return splits;
}
