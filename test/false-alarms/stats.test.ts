import { describe, expect, test } from "vitest";
import { compare, keyOf } from "../../src/core/index.ts";
import { computePValue, runPermutationTest } from "../../src/core/statistics/false-alarms/permutation-test.ts";
import { computeRequiredSampleSize } from "../../src/core/statistics/false-alarms/sample-size.ts";
import { computeNormalQuantile, computeStudentT95 } from "../../src/core/statistics/quantiles.ts";
import { createSeededRandom } from "../../src/core/statistics/random.ts";
import { computePairedStats, computeRunStats } from "../../src/core/statistics/run-stats.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";
import { simulateGates } from "./gate.ts";
import { drawPair, measurePercent, SHAPES } from "./systems.ts";

const computeSum = (values) => values.reduce((total, value) => total + value, 0);
const computeIntegral = (computeDensity, from, to, steps = 200_000) =>
  computeSum(
    Array.from({ length: steps }, (_, index) => computeDensity(from + ((index + 0.5) * (to - from)) / steps)),
  ) *
  ((to - from) / steps);

describe("each formula against a naive version", () => {
  test.each([0.2, 0.025, 0.001])("the normal quantile for %s", (tail) => {
    const above = computeIntegral(
      (x) => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI),
      computeNormalQuantile(tail),
      10,
    );
    expect(above / tail).toBeCloseTo(1, 2);
  });

  test.each([1, 2, 3, 4, 5, 10, 100])("Student's t at %i degrees", (degrees) => {
    // With x = √degrees · tan(angle), the density is proportional to this.
    const computeDensity = (angle) => Math.cos(angle) ** (degrees - 1);
    const inside =
      computeIntegral(computeDensity, 0, Math.atan(computeStudentT95(degrees) / Math.sqrt(degrees))) /
      computeIntegral(computeDensity, 0, Math.PI / 2);
    expect(inside).toBeCloseTo(0.95, 3);
  });

  test("the clustered standard error", () => {
    const { run } = drawPair(createSeededRandom(1), { shape: SHAPES.graded, cases: 12, samples: 4 });
    const clusters = run.results.map(({ verdicts }) => verdicts[0].samples);
    const mean = computeSum(clusters.flat()) / 48;
    const products = clusters.map((scores) =>
      computeSum(scores.flatMap((a) => scores.map((b) => (a - mean) * (b - mean)))),
    );
    const [stats] = computeRunStats(run, 0.05).checks;
    expect(stats.mean).toBeCloseTo(mean, 6);
    expect(stats.standardError).toBeCloseTo(Math.sqrt((computeSum(products) * 12) / 11) / 48, 6);
  });

  test("the paired interval", () => {
    const buildScoredRun = (scores) =>
      buildRun(Object.fromEntries(scores.map((score, index) => [index, createVerdict(score)])));
    // The differences 0.1, 0.2 and 0.3 have mean 0.2 and deviation 0.1, and t is 4.302653.
    const [{ change, interval }] = computePairedStats(buildScoredRun([0.5, 0.5, 0.5]), buildScoredRun([0.6, 0.7, 0.8]));
    expect([change, interval.low, interval.high]).toEqual([0.2, -0.048414, 0.448414]);
    expect(computePairedStats(buildScoredRun([0.5]), buildScoredRun([0.6]))[0].interval).toBeNull();
  });

  test("both p-values, against every permutation of a small suite", () => {
    const cases = [
      [0.9, 0.8, 0.6, 0.7],
      [0.5, 0.9, 0.4, 0.6],
      [0.7, 0.7, 0.8, 0.3],
    ];
    const computeStatistics = (scores, [i, j]) => {
      const [before, after] = [[scores[i], scores[j]], scores.filter((_, index) => index !== i && index !== j)];
      const computeSumOfSquares = (values) =>
        computeSum(values.map((value) => (value - computeSum(values) / values.length) ** 2));
      const drop = (computeSum(before) - computeSum(after)) / 2;
      const t = drop / Math.sqrt((computeSumOfSquares(before) + computeSumOfSquares(after)) / 2 + 0.04);
      return { breadth: drop / Math.sqrt(computeSumOfSquares(scores) / 3 + 0.04), depth: Math.max(0, t) ** 4 };
    };
    const splits = [
      [0, 1],
      [0, 2],
      [0, 3],
      [1, 2],
      [1, 3],
      [2, 3],
    ];
    const labellings = splits.flatMap((a) => splits.flatMap((b) => splits.map((c) => [a, b, c])));
    const computeExactPValue = (name) => {
      const totals = labellings.map((chosen) =>
        computeSum(cases.map((scores, index) => computeStatistics(scores, chosen[index])[name])),
      );
      return totals.filter((total) => total >= totals[0] - 1e-9).length / totals.length;
    };
    const observed = cases.map((scores) => ({
      outputs: 2,
      twoSided: false,
      series: [{ check: 0, before: scores.slice(0, 2), after: scores.slice(2) }],
    }));
    const { breadth, depth } = runPermutationTest(observed, [0], 200_000, 1);
    expect(computePValue(breadth[0], breadth[0][0])).toBeCloseTo(computeExactPValue("breadth"), 2);
    expect(computePValue(depth, depth[0])).toBeCloseTo(computeExactPValue("depth"), 2);
  });

  test("the smallest p, against binomials", () => {
    // C(4, 3) / C(6, 3) is 0.2 for each case, so two cases reach 0.04, which is 0.45 × 0.08889.
    const cases = [0, 1].map(() => ({ outputs: 3, zeros: 1 }));
    expect([0.0889, 0.0888].map((rate) => computeRequiredSampleSize(cases, rate)?.cases)).toEqual([undefined, 3]);
  });
});

describe("in simulation", () => {
  test.each([
    ["graded, 5 cases", { shape: SHAPES.graded, cases: 5 }, 0.03],
    ["graded, 60 cases", { shape: SHAPES.graded, cases: 60, start: () => 0.7 }, 0.03],
    ["pass/fail, 30 cases", { shape: SHAPES.passFail, cases: 30 }, 0.05],
    ["pass/fail, 20 cases of one sample", { shape: SHAPES.passFail, cases: 20, samples: 1 }, 0.05],
  ])("the interval has coverage 0.95: %s", (_, system, drop) => {
    const coversTrueChange = ({ run, baseline }) => {
      const [{ interval }] = computePairedStats(baseline, run);
      return interval.low <= -drop && -drop <= interval.high;
    };
    expect(measurePercent(1000, 1, { ...system, change: (level) => level - drop }, coversTrueChange)).toBeGreaterThan(
      93,
    );
  });

  test.each(["graded", "passFail"])("the drops that stats reports are detected with power near 0.8: %s", (name) => {
    const system = { shape: SHAPES[name], cases: 40 };
    const [{ sensitivity }] = computeRunStats(drawPair(createSeededRandom(1), system).run, 0.05).checks;
    const measurePower = (changed) =>
      measurePercent(200, 2, { ...system, ...changed }, ({ run, baseline }) => compare(run, baseline).worse);
    const powers = [
      measurePower({ change: (level) => level - sensitivity.broadDrop }),
      measurePower({
        start: (level, index) => (index ? level : Math.max(level, sensitivity.singleDrop)),
        change: (level, index) => (index ? level : level - sensitivity.singleDrop),
      }),
      measurePower({ cases: sensitivity.casesNeeded, change: (level) => level - 0.05 }),
      measurePower({ samples: sensitivity.samplesNeeded, change: (level) => level - 0.05 }),
    ];
    expect(Math.min(...powers)).toBeGreaterThan(65);
    expect(measurePower({ change: (level) => level - sensitivity.broadDrop / 2 })).toBeLessThan(55);
  });

  test("at two samples, the drop in one case that stats reports is one that confirmation detects", async () => {
    const system = { shape: SHAPES.passFail, samples: 2, start: () => 1 };
    const [{ sensitivity }] = computeRunStats(drawPair(createSeededRandom(1), system).run, 0.05).checks;
    expect(sensitivity.singleDrop).toBeGreaterThan(0.95);
    const change = (level, index) => (index ? level : level - sensitivity.singleDrop);
    expect((await simulateGates({ ...system, change }, 40, 1)).worsePercent).toBeGreaterThan(65);
  });
});

describe("digline stats", () => {
  const { run, baseline } = drawPair(createSeededRandom(4), { shape: SHAPES.graded, change: (level) => level - 0.05 });

  test("reports each check's mean and sensitivity", async () => {
    const project = makeProject().store({ runs: [run] });
    const [check] = (await project.digline("stats", "--json", "--drop", "0.01")).json().checks;
    expect(check).toMatchObject({ assertion: "check-0", cases: 100, samples: 5, declares_rate: true });
    expect(check.sensitivity.samples_needed).toBeGreaterThan(5);
    expect((await project.digline("stats")).stdout).toMatch(/check-0 +0\.7\d\d +0\.00\d +100 +5\n/);
    expect((await project.digline("stats", "--drop", "2")).code).toBe(64);
  });

  test("reports null rather than 0 for one sample and one case", async () => {
    const project = makeProject().store({ runs: [buildRun({ a: createVerdict(0.9), b: createVerdict(null) })] });
    expect((await project.digline("stats", "--json")).json().checks).toMatchObject([
      { mean: 0.9, standard_error: null, sensitivity: null },
    ]);
    expect((await project.digline("stats")).stdout).toContain("With one sample a case");
  });

  test("pairs two runs without directional terms, and swapping them flips the sign", async () => {
    const project = makeProject().store({ runs: [baseline, run] });
    const keys = [baseline, run].map(keyOf);
    const [forward, reverse] = await Promise.all(
      [keys, keys.toReversed()].map(
        async (pair) => (await project.digline("stats", ...pair, "--json")).json().checks[0],
      ),
    );
    expect(forward.interval.high).toBeLessThan(0);
    expect(reverse).toMatchObject({
      difference: -forward.difference,
      interval: { low: -forward.interval.high, high: -forward.interval.low },
    });
    const { code, stdout } = await project.digline("stats", ...keys);
    expect([code, /favours/.test(stdout), /worse|regress|better|baseline|improv/i.test(stdout)]).toEqual([
      0,
      true,
      false,
    ]);
  });
});
