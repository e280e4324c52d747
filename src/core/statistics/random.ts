export type Random = () => number;

/** Uniform on [0, 1). Mulberry32: small, fast, and the same on every machine. */
export function createSeededRandom(seed: number): Random {
  // An Int32Array keeps the state unboxed; a captured variable would be heap-allocated on every draw.
  const state = Int32Array.of(seed);
  return () => {
    const next = ((state[0] as number) + 0x6d2b79f5) | 0;
    state[0] = next;
    let mixed = Math.imul(next ^ (next >>> 15), next | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 1) * 2 ** -31;
  };
}

/** A standard normal draw, by Box and Muller's transform. */
export function drawNormal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
