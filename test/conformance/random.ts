import { createHash } from "node:crypto";

/** Creates a generator whose draws depend only on `seed`, so that a recorded result always matches its scenario. */
export function createRandom(seed) {
  const bytes = createHash("shake256", { outputLength: 1 << 15 })
    .update(String(seed))
    .digest();
  let drawCount = 0;
  const fraction = () => bytes.readUInt32LE(4 * drawCount++) / 2 ** 32;
  const below = (limit) => Math.floor(fraction() * limit);
  return {
    fraction,
    below,
    chance: (probability) => fraction() < probability,
    pick: (...choices) => choices[below(choices.length)],
    /** Samples `count` of `items` without replacement, in random order. */
    some: (items, count) =>
      items
        .map((item) => [fraction(), item])
        .sort(([a], [b]) => a - b)
        .slice(0, count)
        .map(([, item]) => item),
  };
}
