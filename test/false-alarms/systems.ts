// Simulated systems, and pairs of runs drawn from them.
import { createSeededRandom, drawNormal } from "../../src/core/statistics/random.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const clampScore = (score) => Number(Math.max(0, Math.min(1, score)).toFixed(6));

/** Score distributions. `level` draws a case's mean, and `draw` one output's scores (one per check) at that mean. */
export const SHAPES = {
  graded: {
    level: (random) => 0.7 + 0.2 * random(),
    draw: (level, random) => [clampScore(level + 0.08 * drawNormal(random))],
  },
  passFail: {
    level: (random) => (random() < 0.7 ? 1 : 0.5 + 0.5 * random()),
    draw: (level, random) => [+(random() < level)],
  },
  correlated: {
    level: (random) => 0.7 + 0.2 * random(),
    draw(level, random) {
      const shared = drawNormal(random);
      return [0, 1, 2, 3].map(() => clampScore(level + 0.08 * (0.8 * shared + 0.6 * drawNormal(random))));
    },
  },
  // Low variance, but 5% of outputs score 0.
  rareFailures: {
    level: () => 0.9,
    draw: (level, random) => [random() < 0.05 ? 0 : clampScore(level + 0.01 * drawNormal(random))],
  },
  // A judge that grades in quarters.
  coarse: {
    level: (random) => 0.5 + 0.5 * random(),
    draw: (level, random) => [clampScore(Math.round(4 * (level + 0.2 * drawNormal(random))) / 4)],
  },
  // Noise that differs twentyfold from case to case.
  uneven: {
    level: (random) => (random() < 0.1 ? 0.6 : 0.9),
    draw: (level, random) => [clampScore(level + (level < 0.7 ? 0.4 : 0.02) * drawNormal(random))],
  },
  // Four independent pass/fail checks. The cap is weakest at a pass rate near samples / cap, which this range covers.
  rarePasses: {
    level: (random) => (random() < 0.5 ? 1 : 0.001 * 200 ** random()),
    draw: (level, random) => [+(random() < level), +(random() < level), +(random() < level), +(random() < level)],
  },
};

export const DECLARED = { metadata: { false_alarm_rate: 0.05 } };
export const PER_CHECK = { tolerance: 0.05, floor_standard_errors: 2 };

/** Each case's level in the baseline, which `start(level, index)` may override. */
export function drawLevels(random, { shape, cases, start = Number }) {
  return Array.from({ length: cases }, (_, index) => start(shape.level(random), index));
}

/** Two runs without extra samples. `change(level, index)` gives each case's level in the later one. */
export function drawPair(random, { shape, cases = 100, samples = 5, rule = DECLARED, start, change, canaries = 0 }) {
  const levels = drawLevels(random, { shape, cases, start });
  const drawRun = (getLevel) =>
    buildRun(
      levels.map((level, index) => {
        const outputs = Array.from({ length: samples }, () => shape.draw(getLevel(level, index), random));
        const verdicts = outputs[0].map((_, check) => {
          const scores = outputs.map((output) => output[check]);
          return createVerdict(samples === 1 ? scores[0] : scores, { name: `check-${check}`, ...rule });
        });
        return buildCase(`case-${index}`, verdicts, index < canaries ? { canary: true } : {});
      }),
    );
  return { baseline: drawRun(Number), run: drawRun(change ?? Number) };
}

/** The percentage of `trials` simulated pairs that satisfy `predicate`. */
export function measurePercent(trials, seed, system, predicate) {
  const random = createSeededRandom(seed);
  let count = 0;
  for (let trial = 0; trial < trials; trial++) count += +predicate(drawPair(random, system));
  return (100 * count) / trials;
}

const { graded, passFail, correlated, rareFailures, coarse, uneven, rarePasses } = SHAPES;
const changeFirstCase = (transform) => (level, index) => (index === 0 ? transform(level) : level);

/** `expectedPower` is the expected rejection rate of a real change, in percent. Systems without it are unchanged. */
export const SYSTEMS = [
  { name: "Graded, unchanged", shape: graded },
  { name: "Graded, all cases fall 0.02", shape: graded, change: (level) => level - 0.02, expectedPower: 96 },
  {
    name: "Graded, one case falls 0.25",
    shape: graded,
    change: changeFirstCase((level) => level - 0.25),
    expectedPower: 89,
  },
  {
    name: "Graded, half fall 0.05 and half rise 0.05",
    shape: graded,
    change: (level, index) => level + (index % 2 ? 0.05 : -0.05),
    expectedPower: 74,
  },
  { name: "Pass/fail, unchanged", shape: passFail },
  { name: "Pass/fail, all pass rates fall 0.05", shape: passFail, change: (level) => level - 0.05, expectedPower: 92 },
  { name: "Pass/fail, one case always fails", shape: passFail, change: changeFirstCase(() => 0), expectedPower: 79 },
  {
    name: "Pass/fail, one case breaks while ten are fixed",
    shape: passFail,
    start: (level, index) => (index === 0 ? 1 : index <= 10 ? 0 : level),
    change: (level, index) => (index === 0 ? 0 : index <= 10 ? 1 : level),
    expectedPower: 100,
  },
  { name: "Pass/fail, one sample, unchanged", shape: passFail, samples: 1 },
  {
    name: "Pass/fail, one sample, all pass rates fall 0.15",
    shape: passFail,
    samples: 1,
    change: (level) => level - 0.15,
    expectedPower: 86,
  },
  { name: "Four correlated graded checks, unchanged", shape: correlated },
  { name: "Steady with rare disasters, unchanged", shape: rareFailures },
  { name: "Graded in quarters, 3 samples, unchanged", shape: coarse, samples: 3 },
  { name: "Noise that differs by case, unchanged", shape: uneven },
  { name: "Graded, 8 cases of 10 samples, unchanged", shape: graded, cases: 8, samples: 10 },
  { name: "Graded with ten canaries, unchanged", shape: graded, canaries: 10 },
];

const FAILING_ONCE = { failureRate: 0.01 };
const LARGE_SUITE = { shape: rarePasses, cases: 1000, ...FAILING_ONCE };

/** Each of the systems below is simulated at each of these sample counts. */
export const SAMPLE_COUNTS = [1, 2, 3, 5];

export const UNCHANGED_SYSTEMS = [
  { name: "Graded", shape: graded },
  { name: "Pass/fail", shape: passFail },
  { name: "Pass/fail, 1% of judgings fail once", shape: passFail, ...FAILING_ONCE },
  { name: "Graded, 1% of all judge replies fail", shape: graded, ...FAILING_ONCE, repeatFailureRate: 0.01 },
  { name: "1,000 cases × 4 checks, half rarely pass, 1% of judgings fail once", ...LARGE_SUITE },
];

const breakFirstCase = (before, after) => ({
  start: changeFirstCase(() => before),
  change: changeFirstCase(() => after),
});

/** In each, one steady case breaks. */
export const BROKEN_SYSTEMS = [
  { name: "Graded, from 0.9 to 0.1", shape: graded, ...breakFirstCase(0.9, 0.1) },
  { name: "Pass/fail, 1% of judgings fail once", shape: passFail, ...FAILING_ONCE, ...breakFirstCase(1, 0) },
  { name: "1,000 cases × 4 checks, as above", ...LARGE_SUITE, ...breakFirstCase(1, 0) },
];
