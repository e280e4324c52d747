/** The standard normal value with `tail` (at most 0.5) above it. Abramowitz and Stegun 26.2.23, within 0.00045. */
export function computeNormalQuantile(tail: number): number {
  const t = Math.sqrt(-2 * Math.log(tail));
  return t - (2.515517 + 0.802853 * t + 0.010328 * t ** 2) / (1 + 1.432788 * t + 0.189269 * t ** 2 + 0.001308 * t ** 3);
}

const Z_95 = 1.959964;
const SMALL_SAMPLE_T_95 = [12.706205, 4.302653, 3.182446];

/** Student's t for a two-sided 95% interval. Past three degrees of freedom, Abramowitz and Stegun 26.7.5. */
export function computeStudentT95(degrees: number): number {
  const z = Z_95;
  const terms = [
    z,
    (z ** 3 + z) / 4,
    (5 * z ** 5 + 16 * z ** 3 + 3 * z) / 96,
    (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / 384,
    (79 * z ** 9 + 776 * z ** 7 + 1482 * z ** 5 - 1920 * z ** 3 - 945 * z) / 92160,
  ];
  return SMALL_SAMPLE_T_95[degrees - 1] ?? terms.reduce((sum, term, power) => sum + term / degrees ** power, 0);
}
