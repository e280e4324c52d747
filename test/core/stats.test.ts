// Expected values come from tables, manual computation or a fixed seed. test/false-alarms validates them by simulation.
import { describe, expect, test } from "vitest";
import { computeClusteredError } from "../../src/core/statistics/estimates.ts";
import {
  computeRequiredOutputs,
  findSmallestBroadDrop,
  findSmallestSingleDrop,
  fitNoise,
  simulateNullDepth,
} from "../../src/core/statistics/power.ts";
import { computeNormalQuantile, computeStudentT95 } from "../../src/core/statistics/quantiles.ts";
import { createSeededRandom, drawNormal } from "../../src/core/statistics/random.ts";
import { computePairedStats, computeRunStats } from "../../src/core/statistics/run-stats.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const repeatValue = (count, item) => Array(count).fill(item);
const buildScoredRun = (scores, rule) =>
  buildRun(scores.map((score, index) => buildCase(`c${index}`, [createVerdict(score, rule)])));

test("quantiles agree with the printed tables", () => {
  for (const [tail, z] of [
    [0.2, 0.8416],
    [0.025, 1.96],
    [0.001, 3.0902],
  ])
    expect(computeNormalQuantile(tail)).toBeCloseTo(z, 3);
  for (const [degrees, t] of [
    [1, 12.7062],
    [3, 3.1824],
    [4, 2.776],
    [5, 2.5706],
    [30, 2.0423],
  ]) {
    expect(computeStudentT95(degrees)).toBeCloseTo(t, 3);
  }
});

test("a seed gives Mulberry32's numbers, and two of them give a normal draw", () => {
  const random = createSeededRandom(1);
  expect([random(), random(), random()].map((draw) => draw.toFixed(6))).toEqual(["0.627074", "0.002736", "0.527447"]);
  const draws = [1 - Math.exp(-2), 1 / 6];
  expect(drawNormal(() => draws.shift())).toBeCloseTo(1);
});

test("a standard error needs two cases", () => {
  expect([[0.5], [0, 1], [0, 0, 0, 1]].map(computeClusteredError)).toEqual([null, 0.5, 0.25]);
});

describe("two runs, paired", () => {
  const computeInterval = (left, right) => computePairedStats(buildScoredRun(left), buildScoredRun(right))[0].interval;

  test("differ by the mean of the ordinary cases that both scored", () => {
    const [left, right] = [buildScoredRun([0.5, 0.5, 0.5, null, 0]), buildScoredRun([0.6, 0.7, 0.8, 1, 1])];
    right.results[4].canary = true;
    expect(computePairedStats(left, right)).toEqual([
      {
        check: "quality",
        checkId: "id-quality",
        cases: 3,
        left: 0.5,
        right: 0.7,
        change: 0.2,
        interval: { low: -0.048414, high: 0.448414 },
      },
    ]);
  });

  test("have no interval for one case, and none wider than a score can move", () => {
    expect(computeInterval([0.5], [0.6])).toBeNull();
    expect(computeInterval([0.5, 0.5], [0.2, 0.9])).toEqual({ low: -1, high: 1 });
  });

  test("have a non-zero interval when no pass/fail score changed", () => {
    const [binary, graded] = [
      [...repeatValue(29, 1), 0, [0, 1]],
      [...repeatValue(29, 1), 0, [0, 0.5, 1]],
    ];
    // t at 30 degrees, times √(2 / 33 / 31).
    expect(computeInterval(binary, binary).high).toBeCloseTo(0.0903, 4);
    expect([computeInterval(graded, binary).high, computeInterval(binary, graded).high]).toEqual([0, 0]);
  });
});

describe("a check's detectable drop", () => {
  const rule = { rate: 0.05, checks: 1 };
  const fitGradedNoise = (count, tolerance = 0) => fitNoise(repeatValue(count, [0.7, 0.8, 0.9]), tolerance);
  const fitPassingNoise = (count) => fitNoise(repeatValue(count, [1, 1, 1]), 0);

  test("is fitted case by case", () => {
    expect(
      fitNoise(
        [
          [0, 1],
          [0, 0, 0.5, 1.5],
        ],
        0.1,
      ),
    ).toEqual({
      passFail: false,
      samples: 3,
      tolerance: 0.1,
      cases: [
        { mean: 0.5, variance: 0.5, outputs: 2, zeros: 1 },
        { mean: 0.5, variance: 0.5, outputs: 4, zeros: 2 },
      ],
    });
  });

  test("follows the z test's (variance before + after) × ((z₁ + z₂) / drop)²", () => {
    expect(computeRequiredOutputs(fitGradedNoise(4), rule, 0.1)).toBeCloseTo(16.2, 1);
    expect(computeRequiredOutputs(fitGradedNoise(4), { ...rule, checks: 5 }, 0.1)).toBeCloseTo(23.86, 1);
    expect(computeRequiredOutputs(fitPassingNoise(4), rule, 0.1)).toBeCloseTo(72.93, 1);
    expect(computeRequiredOutputs(fitGradedNoise(4, 0.09), rule, 0.1)).toBeCloseTo(141.6, 0);
    expect([0.1, 0.2].map((tolerance) => computeRequiredOutputs(fitGradedNoise(4, tolerance), rule, 0.1))).toEqual([
      Infinity,
      Infinity,
    ]);
  });

  test("is the broad drop that its outputs suffice for, if any", () => {
    // 2.8463 × √(0.02 / 300) is 0.0232.
    expect(findSmallestBroadDrop(fitGradedNoise(100), rule)).toBe(0.024);
    expect(
      [fitGradedNoise(1), fitGradedNoise(9, 0.8), fitNoise([[0, 0]], 0)].map((noise) =>
        findSmallestBroadDrop(noise, rule),
      ),
    ).toEqual([null, null, null]);
  });

  test("is the single drop that a seeded simulation detects with power 0.8", () => {
    const mixed = fitNoise(
      [
        [0.9, 0.8, 1, 0.9],
        [0.1, 0, 0.1, 0.2],
        [0.7, 0.5, 0.6, 0.8],
      ],
      0.02,
    );
    const binary = fitNoise(
      [
        [1, 1, 1, 1],
        [1, 1, 1, 0],
        [0, 1, 0, 0],
      ],
      0,
    );
    const loose = { rate: 0.2, checks: 2 };
    const nullDepth = simulateNullDepth([mixed, binary], loose.rate).slice(0, 40);
    expect([...nullDepth.slice(0, 4)].map((depth) => depth.toFixed(3)).join(" ")).toBe("0.001 0.009 0.180 0.149");
    expect([mixed, binary].map((noise) => findSmallestSingleDrop(noise, nullDepth, loose))).toEqual([0.387, 0.907]);
  });
});

describe("a run's statistics", () => {
  const withRate = (value) => ({ metadata: { false_alarm_rate: value } });
  // Means this low leave no drop to simulate.
  const tinyScores = [0.0002, 0.0004];

  test("exclude errors, canaries and errored samples", () => {
    const run = buildScoredRun([0.6, 1, null, 0]);
    run.results[3].canary = true;
    run.results[0].verdicts[0].metadata = { errored_samples: 1, errored_at_0: true };
    expect(computeRunStats(run, 0.1)).toEqual({
      rate: 0.05,
      drop: 0.1,
      checks: [
        {
          check: "quality",
          checkId: "id-quality",
          cases: 2,
          samples: 1,
          mean: 0.8,
          standardError: 0.2,
          declaresRate: false,
          sensitivity: null,
        },
      ],
    });
  });

  test("use the requested rate, or else the smallest declared", () => {
    const run = buildRun({
      a: [
        createVerdict(1, withRate(0.2)),
        createVerdict(1, { name: "b", ...withRate(0.1) }),
        createVerdict(1, { name: "c" }),
      ],
    });
    expect([computeRunStats(run, 0.1).rate, computeRunStats(run, 0.1, 0.3).rate]).toEqual([0.1, 0.3]);
    expect(computeRunStats(run, 0.1).checks.map((check) => [check.declaresRate, check.standardError])).toEqual([
      [true, null],
      [true, null],
      [false, null],
    ]);
  });

  test.each([
    ["the minimum that reaches the rate", repeatValue(3, tinyScores), 0, 0.1, 2, 3],
    ["more where scores are 0 already", repeatValue(2, [0, 0.0004]), 0, 0.1, 5, 6],
    ["the size that the variance implies", repeatValue(3, tinyScores), 0, 0.0001, 11, 17],
    ["null for a drop within the tolerance", repeatValue(3, tinyScores), 0.1, 0.1, null, null],
  ])("require %s", (_, cases, tolerance, drop, samplesNeeded, casesNeeded) => {
    const [{ sensitivity }] = computeRunStats(buildScoredRun(cases, { tolerance }), drop).checks;
    expect(sensitivity).toEqual({ broadDrop: null, singleDrop: null, samplesNeeded, casesNeeded });
  });

  test("share the rate among the checks that declare one, or else among all", () => {
    const getCasesNeeded = (rule) =>
      computeRunStats(
        buildRun({ a: [createVerdict(tinyScores, rule), createVerdict(tinyScores, { name: "b" })] }),
        0.0001,
      ).checks[0].sensitivity.casesNeeded;
    expect([getCasesNeeded(withRate(0.05)), getCasesNeeded({})]).toEqual([17, 20]);
  });
});

test("samplesNeeded is null when no sample count can reach the rate", () => {
  const [{ sensitivity }] = computeRunStats(buildScoredRun([[0.0002, 0.0004]]), 0.1, 0.001).checks;
  expect(sensitivity.samplesNeeded).toBeNull();
});
