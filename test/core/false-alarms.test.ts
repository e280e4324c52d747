// The false-alarm rule on small fixed inputs. test/false-alarms measures its rates by simulation.
import { describe, expect, test } from "vitest";
import { compare } from "../../src/core/compare/compare.ts";
import { exceedsHoeffdingBound, isLikelyNoise } from "../../src/core/statistics/false-alarms/advice.ts";
import { collectObservations } from "../../src/core/statistics/false-alarms/observations.ts";
import { getOutputScores } from "../../src/core/statistics/false-alarms/outputs.ts";
import {
  computePValue,
  getPermutationCount,
  runPermutationTest,
} from "../../src/core/statistics/false-alarms/permutation-test.ts";
import { computeRequiredSampleSize } from "../../src/core/statistics/false-alarms/sample-size.ts";
import { computeBinomial, enumerateSplits } from "../../src/core/statistics/false-alarms/splits.ts";
import { createSeededRandom } from "../../src/core/statistics/random.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const declareRate = (rate = 0.05) => ({ metadata: { false_alarm_rate: rate } });
const repeatValue = (count, item) => Array(count).fill(item);
const roundValues = (values) => [...values].map((value) => Number(value.toFixed(4)) + 0);

/** Each case is `[before, after, overrides]`, where a side is a score or an array of samples. */
function compareCases(cases, rule = declareRate()) {
  const buildSide = (index) =>
    buildRun(cases.map((sides, id) => buildCase(`c${id}`, [createVerdict(sides[index], rule)], sides[2])));
  return compare(buildSide(1), buildSide(0));
}
const buildSteadyCases = (count, samples = 5) => repeatValue(count, [repeatValue(samples, 1), repeatValue(samples, 1)]);
const [PASSES, FAILS] = [repeatValue(5, 1), repeatValue(5, 0)];
const listOutcomes = ({ rows }) => rows.map((row) => row.outcome);

describe("the joint verdict", () => {
  test("attributes the regression to a broken case, and not to one that only fluctuates", () => {
    const comparison = compareCases([
      [PASSES, FAILS],
      [
        [1, 1, 1, 0, 0],
        [1, 1, 0, 0, 0],
      ],
      [FAILS, PASSES],
      ...buildSteadyCases(1),
    ]);
    expect(comparison.falseAlarms).toMatchObject({ rate: 0.05, worse: true, deep: true, checks: [{ fell: false }] });
    expect(comparison.rows.map((row) => [row.outcome, row.withinNoise, row.unconfirmed])).toEqual([
      ["regressed", false, false],
      ["unchanged", true, false],
      ["improved", false, false],
      ["unchanged", false, false],
    ]);
  });

  test("detects one broken case among ten fixed ones", () => {
    expect(compareCases([[PASSES, FAILS], ...repeatValue(10, [FAILS, PASSES])]).falseAlarms.deep).toBe(true);
  });

  test("detects a broken check when another check of the same case is fixed", () => {
    const buildSide = (quality, createOther) =>
      buildRun({
        a: [createVerdict(quality, declareRate()), createVerdict(createOther, { name: "other", ...declareRate() })],
      });
    expect(compare(buildSide(FAILS, PASSES), buildSide(PASSES, FAILS)).falseAlarms.deep).toBe(true);
  });

  test("rejects a drop across many cases, though no single case is significant", () => {
    const comparison = compareCases(repeatValue(12, [1, 0.9]));
    expect(comparison).toMatchObject({ worse: true, counts: { regressed: 0, unchanged: 12 } });
    expect(comparison.falseAlarms.checks).toEqual([
      {
        check: "quality",
        checkId: "id-quality",
        fell: true,
        cases: 12,
        change: -0.1,
        interval: { low: -0.1, high: -0.1 },
      },
    ]);
  });

  test("gives each of its two tests half the rate", () => {
    // Four cases that all fall have p = 1/16.
    const getRejections = (rate) => {
      const { deep, checks } = compareCases(repeatValue(4, [1, 0]), declareRate(rate)).falseAlarms;
      return [deep, checks[0].fell];
    };
    expect([getRejections(0.08), getRejections(0.2)]).toEqual([
      [false, false],
      [true, true],
    ]);
  });

  test("never rejects a drop within the tolerance, however significant", () => {
    const getRejections = (tolerance) => {
      const { deep, checks } = compareCases(repeatValue(12, [0.9, 0.85]), { ...declareRate(), tolerance }).falseAlarms;
      return [deep, checks[0].fell];
    };
    expect([0.049, 0.05, 0.06].map(getRejections)).toEqual([
      [true, true],
      [false, false],
      [false, false],
    ]);
  });

  test("treats an increase as a change for a canary, and as an improvement for any other case", () => {
    expect(compareCases([[FAILS, PASSES], ...buildSteadyCases(1)])).toMatchObject({
      worse: false,
      counts: { improved: 1 },
    });
    expect(compareCases([[FAILS, PASSES, { canary: true }], ...buildSteadyCases(1)]).canaryMoved).toBe(true);
  });

  test("reports no regression and no canary change unless the test rejects", () => {
    // Three samples per side give p = 1/20: significant at this rate, but not at half of it.
    const compareSingleCase = (before, after, overrides) =>
      compareCases([[repeatValue(3, before), repeatValue(3, after), overrides]], declareRate(0.075));
    expect([compareSingleCase(1, 0), compareSingleCase(0, 1)].flatMap(listOutcomes)).toEqual(["unchanged", "improved"]);
    expect(
      listOutcomes(compareCases([[repeatValue(3, 0), repeatValue(3, 1), { canary: true }]], declareRate(0.15))),
    ).toEqual(["unchanged"]);
  });

  test("uses the smallest rate among the declaring rows that both runs scored", () => {
    const buildSide = (score) => {
      const checks = [
        createVerdict(PASSES, { name: "a", ...declareRate(0.01) }),
        createVerdict(score, { name: "b" }),
        createVerdict(PASSES, { name: "c", ...declareRate() }),
      ];
      const broken = [createVerdict(score, declareRate(0.001))];
      const cases = [
        buildCase("a", checks),
        buildCase(`only-${score}`, broken),
        buildCase("scale", broken, { calibration: {} }),
      ];
      return buildRun(cases, { aggregate: broken });
    };
    const comparison = compare(buildSide(0.9), buildSide(1));
    expect(comparison.falseAlarms).toMatchObject({
      rate: 0.01,
      worse: false,
      checks: [{ check: "a" }, { check: "c" }],
    });
    expect(listOutcomes(comparison)).toEqual([
      "unchanged",
      "regressed",
      "unchanged",
      "new",
      "missing",
      "regressed",
      "regressed",
    ]);
    expect(compareCases(buildSteadyCases(1), {}).falseAlarms).toBeUndefined();
  });

  test("is unjudged when any check is too small ever to be rejected", () => {
    const run = buildRun({
      a: [createVerdict(PASSES, declareRate()), createVerdict(1, { name: "once", ...declareRate() })],
    });
    expect(compare(run, run).unjudgedCauses).toEqual(["too_small"]);
    expect(
      compareCases([
        [
          [1, 1, 1, 1],
          [1, 1, 1, 1],
        ],
      ]).unjudgedCauses,
    ).toEqual([]);
    expect(
      compareCases([
        [
          [1, 1, 1, 0],
          [1, 1, 1, 1],
        ],
      ]).unjudgedCauses,
    ).toEqual(["too_small"]);
    expect(
      compareCases([
        [
          [1, 1, 1, 1, 0],
          [1, 1, 1, 1],
        ],
      ]).unjudgedCauses,
    ).toEqual(["fewer_samples"]);
  });

  test.each([
    ["a flip inside the tolerance", 0.5, 0.49, 0.05, true, false],
    ["a drop of 0.1 with no overlap", 0.9, 0.8, 0, true, false],
    ["a smaller one", 0.9, 0.81, 0, false, true],
    ["a smaller one among failures", 0.3, 0.29, 0, false, true],
    ["a drop of 0.2 whose samples touch", [0.8, 1], [0.6, 0.8], 0, false, true],
    ["a larger one", [0.8, 1], [0.58, 0.8], 0, true, false],
    ["a flip of the mean alone", [0.45, 0.65], [0.4, 0.45], 0, false, true],
    ["a drop that the tolerance covers", 0.9, 0.6, 0.3, false, false],
    ["a large rise", 0.1, 0.9, 0, false, true],
  ])("on %s", (_, before, after, tolerance, unconfirmed, withinNoise) => {
    const { rows } = compareCases([[before, after]], { ...declareRate(), tolerance });
    expect(rows).toMatchObject([{ outcome: "unchanged", unconfirmed, withinNoise }]);
  });
});

test.each([
  ["a fluctuation among enough sampled cases", [[PASSES, [1, 1, 1, 1, 0]], ...buildSteadyCases(3)], true],
  ["a canary's upward fluctuation", [[[1, 1, 1, 1, 0], PASSES, { canary: true }], ...buildSteadyCases(3)], true],
  ["a rise", [[[1, 1, 1, 1, 0], PASSES], ...buildSteadyCases(3)], false],
  ["a steady canary", [[PASSES, PASSES, { canary: true }], ...buildSteadyCases(3)], false],
  [
    "a fluctuation with a calibration case that dropped",
    [
      [PASSES, [1, 1, 1, 1, 0]],
      [1, 0, { calibration: {} }],
    ],
    true,
  ],
  [
    "a fluctuation with an unsampled drop",
    [
      [PASSES, [1, 1, 1, 1, 0]],
      [PASSES, 0.9],
    ],
    false,
  ],
  ["a broken case", [[PASSES, FAILS], ...buildSteadyCases(3)], false],
  [
    "a fluctuation in too few samples",
    [
      [
        [1, 1],
        [1, 0],
      ],
    ],
    false,
  ],
])("with no rate declared, %s looks like noise: %#", (_, cases, expected) => {
  expect(isLikelyNoise(compareCases(cases, {}).rows)).toBe(expected);
});

describe("a verdict's outputs", () => {
  const withErrors = { errored_samples: 2, errored_at_0: true, errored_at_3: true };

  test.each([
    ["samples", createVerdict([0.6, 0.8]), [0.6, 0.8]],
    [
      "errors, at their indexes",
      createVerdict([0.6, 0.8], { metadata: withErrors }),
      [Number.NaN, 0.6, 0.8, Number.NaN],
    ],
    ["one output judged twice", createVerdict([0.6, 0.8], { metadata: { repeated: true } }), [0.7]],
    ["two outputs judged twice", createVerdict([0.6, 0.8], { sample_means: true }), [0.6, 0.8]],
    ["an error", createVerdict(null), []],
  ])("are its %s", (_, testItem, scores) => {
    expect(getOutputScores(testItem)).toEqual(scores);
  });

  test("are grouped by case and by check, each truncated to its shorter side", () => {
    const buildSampledRun = (first) =>
      buildRun({ a: [createVerdict([1, 1, 1]), createVerdict(first)], b: createVerdict([1, 0.5]) });
    const { cases, checks } = collectObservations(compare(buildSampledRun([1, 1]), buildSampledRun([1, 1, 1, 1])).rows);
    expect(
      cases.map(({ outputs, series }) => [outputs, series.map((testItem) => [testItem.check, testItem.outputs])]),
    ).toEqual([
      [
        3,
        [
          [0, 3],
          [1, 2],
        ],
      ],
      [2, [[0, 2]]],
    ]);
    expect(checks.map(({ length }) => length)).toEqual([2, 1]);
  });

  test("count as one where the other run shows that they were repeated judgings", () => {
    const [unmarked, marked] = [{}, { sample_means: true }].map((overrides) =>
      buildRun({ a: createVerdict([0.6, 0.8], overrides) }),
    );
    const getFirstSeries = (run, baseline) => collectObservations(compare(run, baseline).rows).checks[0][0];
    expect(getFirstSeries(marked, unmarked)).toMatchObject({ before: [0.7], after: [0.6, 0.8] });
    expect(getFirstSeries(unmarked, marked)).toMatchObject({ before: [0.6, 0.8], after: [0.7] });
  });

  test("seed the test, so that stored runs keep their verdict from release to release", () => {
    expect(
      collectObservations(
        compareCases([
          [
            [0.9, 0.8],
            [0.6, 0.7],
          ],
        ]).rows,
      ).seed,
    ).toEqual(1155463745);
  });
});

test.each([
  [1, 1, 0, 0.05, { cases: 6, samples: 4 }],
  [5, 1, 0, 0.05, { cases: 6, samples: 2 }],
  [6, 1, 0, 0.05, undefined],
  [2, 1, 0, 0.56, undefined],
  [2, 3, 1, 0.089, undefined],
  [2, 3, 1, 0.0888, { cases: 3, samples: 4 }],
  [1, 3, 3, 0.05, undefined],
  [1, 20, 0, 0.001, { cases: 2, samples: null }],
])("%i cases of %i samples, %i of them 0, at rate %s need %j", (cases, outputs, zeros, rate, needs) => {
  expect(computeRequiredSampleSize(repeatValue(cases, { outputs, zeros }), rate)).toEqual(needs);
});

describe("splits", () => {
  const listSplits = (outputsPerSide) => {
    const flat = enumerateSplits(outputsPerSide, createSeededRandom(1));
    return Array.from({ length: flat.length / outputsPerSide }, (_, index) => [
      ...flat.subarray(index * outputsPerSide, (index + 1) * outputsPerSide),
    ]);
  };

  test("are enumerated for up to six samples, the observed split first", () => {
    expect(listSplits(2).map((split) => split.join(""))).toEqual(["01", "02", "03", "12", "13", "23"]);
    expect([computeBinomial(12, 6), listSplits(6).length]).toEqual([924, 924]);
  });

  test("are sampled uniformly for more than six", () => {
    const drawn = listSplits(7);
    expect([drawn.length, drawn[0]]).toEqual([1000, [0, 1, 2, 3, 4, 5, 6]]);
    expect(drawn.every((split) => new Set(split).size === 7)).toBe(true);
    const counts = Array.from({ length: 14 }, (_, output) => drawn.filter((split) => split.includes(output)).length);
    expect(counts.filter((count) => Math.abs(count - 500) > 50)).toEqual([]);
  });
});

describe("the permutation test", () => {
  const buildObservedCase = (before, after, { twoSided = false, check = 0 } = {}) => ({
    outputs: before.length,
    twoSided,
    series: [{ check, before, after }],
  });
  const computeObserved = (cases, shifts = [0]) => {
    const { breadth, depth, worst, losses } = runPermutationTest(cases, shifts, 1, 1);
    return {
      breadth: roundValues(breadth.map(([first]) => first)),
      depth: roundValues(depth),
      worst: roundValues(worst),
      losses: roundValues(losses),
    };
  };
  // A drop of 0.4, with a variance of 0.02 within each side: t² = 0.16 / (0.02 + 0.04), and t⁴ = 7.1111.
  // All four scores have variance 0.2 / 3, so the drop is 0.4 / √(0.2 / 3) = 1.5492 deviations.
  const [high, low] = [
    [1, 0.8],
    [0.6, 0.4],
  ];

  test("matches the manually computed statistics", () => {
    expect(computeObserved([buildObservedCase(high, low)])).toEqual({
      breadth: [1.5492],
      depth: [7.1111],
      worst: [7.1111],
      losses: [7.1111],
    });
    expect(computeObserved([buildObservedCase(high, low), buildObservedCase(high, low)])).toMatchObject({
      breadth: [2.1909],
      depth: [14.2222],
      worst: [7.1111],
    });
    expect(computeObserved([buildObservedCase([1], [0.8])])).toMatchObject({ breadth: [1], losses: [1] });
  });

  test("counts a rise as a loss only for a canary", () => {
    expect(computeObserved([buildObservedCase(low, high)])).toMatchObject({
      breadth: [-1.5492],
      depth: [0],
      losses: [-7.1111],
    });
    expect(computeObserved([buildObservedCase(low, high, { twoSided: true })]).depth).toEqual([7.1111]);
  });

  test("uses a case's worst check for depth, and computes breadth per check", () => {
    const series = [
      buildObservedCase(high, low),
      buildObservedCase([1, 1], [0.8, 0.8], { check: 1 }),
      buildObservedCase([1, 1], [1, 1], { check: 2 }),
    ].flatMap((observedCase) => observedCase.series);
    expect(computeObserved([{ ...buildObservedCase(high, low), series }], [0, 0, 0])).toMatchObject({
      breadth: [1.5492, 1.7321, 0],
      depth: [7.1111],
      losses: [7.1111, 1, 0],
    });
  });

  test("adds the shift to the `after` scores, and imputes the mean for an errored output", () => {
    expect(computeObserved([buildObservedCase(high, [0.5, 0.3])], [0.1])).toEqual(
      computeObserved([buildObservedCase(high, low)]),
    );
    const atMean = computeObserved([buildObservedCase([1, 0.8], [0.6, 0.8])]);
    expect(computeObserved([buildObservedCase([1, 0.8], [0.6, Number.NaN])])).toEqual(atMean);
    expect(computeObserved([buildObservedCase([1, 0.8], [0.6])])).toEqual(atMean);
  });

  test("draws the same permutations from a seed on every machine", () => {
    const series = [
      buildObservedCase([0.9, 0.8, 1], [0.6, 0.9, 0.3]),
      buildObservedCase([1, 0, 1], [0, 1, 0], { check: 1 }),
    ].flatMap((observedCase) => observedCase.series);
    const cases = [
      buildObservedCase([1, 1], [1, 1]),
      { outputs: 3, twoSided: false, series },
      buildObservedCase([0, 0, 0], [1, 1, 1]),
      buildObservedCase(high, low),
    ];
    const { breadth, depth, worst } = runPermutationTest(cases, [0, 0], 8, 7);
    expect([...breadth, depth, worst].map((values) => roundValues(values).join(" "))).toEqual([
      "0.3343 0.7501 -0.3679 0.209 -0.3679 0.2713 -1.2296 -0.2075",
      "0.7454 0.7454 -0.7454 -0.7454 -0.7454 -0.7454 -0.7454 0.7454",
      "8.1111 1.1111 0.0001 0.1111 0.0001 0.1997 0.0886 0.1111",
      "7.1111 1 0.0001 0.1111 0.0001 0.1111 0.0886 0.1111",
    ]);
  });

  test("counts ties towards the p-value, including those that differ by rounding error", () => {
    expect(computePValue(Float64Array.of(0.1 + 0.2, 0.3, 0.29999, 1), 0.1 + 0.2)).toBe(0.75);
    expect(computePValue(Float64Array.of(1e6, 1e6 - 1e-4, 1e6 - 1, 0), 1e6)).toBe(0.5);
    expect(computePValue(Float64Array.of(0, -1e-16), 0)).toBe(1);
  });

  test("uses more permutations for a smaller rate", () => {
    expect([0.5, 0.05, 0.001].map(getPermutationCount)).toEqual([1000, 1000, 50_000]);
  });
});

describe("with a second, constant check", () => {
  const compareWithSteadyCheck = (cases, rule) => {
    const buildSide = (index) =>
      buildRun(
        cases.map((sides, id) =>
          buildCase(`c${id}`, [
            createVerdict(sides[index], rule),
            createVerdict(1, { name: "steady", ...declareRate() }),
          ]),
        ),
      );
    return compare(buildSide(1), buildSide(0)).falseAlarms;
  };

  test("a broad drop is rejected, though one outlier case masks it in the depth test", () => {
    expect(compareWithSteadyCheck([[0, 1], ...repeatValue(30, [1, 0.9])], declareRate())).toMatchObject({
      worse: true,
      deep: false,
    });
  });

  test("a tolerance still covers a drop", () => {
    expect(compareWithSteadyCheck(repeatValue(12, [0.9, 0.85]), { ...declareRate(), tolerance: 0.1 }).worse).toBe(
      false,
    );
  });
});

test("a p-value of exactly its test's share of the rate is rejected", () => {
  const falls = repeatValue(4, [1, 0]);
  const { cases, seed } = collectObservations(compareCases(falls).rows);
  const { depth } = runPermutationTest(cases, [0], 1000, seed);
  const rate = computePValue(depth, depth[0]) / 0.45;
  expect(compareCases(falls, declareRate(rate)).falseAlarms).toMatchObject({ deep: true, checks: [{ fell: true }] });
  expect(compareCases(falls, declareRate(rate - 0.001)).worse).toBe(false);
});

test("a check declared three times is three checks, and a non-numeric rate is ignored", () => {
  const run = buildRun({ a: repeatValue(3, createVerdict(PASSES, declareRate())) });
  expect(compare(run, run).falseAlarms.checks).toHaveLength(3);
  expect(compareCases([[1, 0.9]], declareRate("0.05"))).toMatchObject({ worse: true, falseAlarms: undefined });
});

test("a case is unchanged when its tested outputs and its mean move in opposite directions", () => {
  expect(listOutcomes(compareCases([[repeatValue(5, 0.5), [...FAILS, ...PASSES, ...PASSES]]]))).toEqual(["unchanged"]);
});

test("only sampled checks with no rate, all large enough, can look like noise", () => {
  const fluctuation = [PASSES, [1, 1, 1, 1, 0]];
  const isNoiseWithCheck = (createCheck, createAggregates = () => []) => {
    const buildSide = (index) =>
      buildRun({ a: [createVerdict(fluctuation[index]), createCheck(index)] }, { aggregate: createAggregates(index) });
    return isLikelyNoise(compare(buildSide(1), buildSide(0)).rows);
  };
  const createOther = (score, rule) => createVerdict(score, { name: "other", ...rule });
  expect(isNoiseWithCheck(() => createOther(1))).toBe(true);
  expect(isNoiseWithCheck(() => createOther([1, 1]))).toBe(false);
  expect(isNoiseWithCheck(() => createOther([1, 1], declareRate(0.5)))).toBe(true);
  expect(
    isNoiseWithCheck(
      () => createOther(1),
      (index) => [createVerdict(fluctuation[index], { name: "f1", sample_min: 1 })],
    ),
  ).toBe(false);
});

describe("the permutation test's edge cases", () => {
  const buildMultiCheckCase = (...pairs) => ({
    outputs: pairs[0][0].length,
    twoSided: false,
    series: pairs.map(([before, after], check) => ({ check, before, after })),
  });

  test("gives 0 for equal scores whose mean has rounding error", () => {
    expect([
      ...runPermutationTest([buildMultiCheckCase([repeatValue(3, 0.1), repeatValue(3, 0.1)])], [0], 2, 1).breadth[0],
    ]).toEqual([0, 0]);
    expect(
      runPermutationTest([buildMultiCheckCase([repeatValue(3, 0.1), repeatValue(3, 0.1)])], [0], 2, 1).losses,
    ).toEqual([0]);
  });

  test("excludes a clearly improved case, including its small loss on another check", () => {
    expect([
      ...runPermutationTest([buildMultiCheckCase([FAILS, PASSES], [PASSES, repeatValue(5, 0.9)])], [0, 0], 2, 1).depth,
    ]).toEqual([0, 0]);
  });

  test("keeps a gain of exactly twice the splits' root mean square", () => {
    const isKept = (third) =>
      runPermutationTest(
        [
          buildMultiCheckCase([
            [0, 0, third],
            [1, 1, 1],
          ]),
        ],
        [0],
        20,
        1,
      ).depth.some(Boolean);
    expect([0.9528443718383, 0.9528443718383 - 1e-6].map(isKept)).toEqual([true, false]);
  });

  test("uses one draw per position of each sampled split, so that a seed keeps its verdict", () => {
    let draws = 0;
    enumerateSplits(7, () => (++draws % 10) / 10);
    expect(draws).toBe(999 * 7);
  });
});

describe("the advice to declare a rate, on a suite of over 4,000 rows", () => {
  const [FOUR, THREE] = [
    [1, 1, 1, 1, 0],
    [1, 1, 1, 0, 0],
  ];
  const isAdvised = (falls, rises) =>
    isLikelyNoise(
      compareCases(
        [...buildSteadyCases(4001), ...repeatValue(falls, [FOUR, THREE]), ...repeatValue(rises, [THREE, FOUR])],
        {},
      ).rows,
    );

  test("is given when as many cases rise as fall", () => {
    expect(isAdvised(40, 40)).toBe(true);
  });

  test("is given when the cases fall within their tolerance", () => {
    const cases = [
      ...buildSteadyCases(4001),
      [PASSES, FOUR],
      ...repeatValue(60, [repeatValue(5, 0.9), repeatValue(5, 0.89)]),
    ];
    expect(isLikelyNoise(compareCases(cases, { tolerance: 0.05 }).rows)).toBe(true);
  });

  test("exceeds the Hoeffding bound from 26 equal drops, unless they are within the tolerance", () => {
    const buildRows = (count, rule) => compareCases([...repeatValue(count, [1, 0.75]), [1, null]], rule).rows;
    const steadyCheck = compareCases([[1, 1]], { name: "other" }).rows;
    expect(exceedsHoeffdingBound(buildRows(25, {}))).toBe(false);
    expect(exceedsHoeffdingBound([...steadyCheck, ...buildRows(26, {})])).toBe(true);
    expect([0.245, 0.25].map((tolerance) => exceedsHoeffdingBound(buildRows(26, { tolerance })))).toEqual([
      true,
      false,
    ]);
  });

  test("is not given when cases only drop, by the Hoeffding bound or by the test", () => {
    expect([isAdvised(100, 0), isAdvised(20, 0)]).toEqual([false, false]);
  });
});

test("a small clear gain is excluded from depth, regardless of the previous case's buffer contents", () => {
  const computeObserved = (before, after) => ({
    outputs: before.length,
    twoSided: false,
    series: [{ check: 0, before, after }],
  });
  const computeDepth = (...cases) => runPermutationTest(cases, [0], 200, 1).depth;
  const broken = computeObserved(PASSES, FAILS);
  expect(computeDepth(broken, computeObserved(repeatValue(3, 0.5), repeatValue(3, 0.52)))).toEqual(
    computeDepth(broken),
  );
});
