import { describe, expect, test } from "vitest";
import { compare, exitCode, keyOf } from "../../src/core/index.ts";
import { aggregateScores, buildVerdict } from "../../src/core/run/sampling.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const compareVerdicts = (before, after, options) => compare(buildRun({ a: after }), buildRun({ a: before }), options);
const getFirstRow = (before, after) => compareVerdicts(before, after).rows[0];
const steady = createVerdict(1);

test("a key is the time and the hash", () => {
  const run = { created_at: "2026-09-03T13:12:00.669324+00:00", config_hash: "8a745d27d002e7dd" };
  expect(keyOf(run)).toBe("2026-09-03T13-12-00-669324-00-00-8a745d27d002e7dd");
  expect(keyOf({ created_at: " +2026::09 ", config_hash: "x" })).toBe("2026-09-x");
});

describe("the rules, in their order", () => {
  test.each([
    ["a fall that still passes", 0.91, 0.78, 0.05, "regressed", -0.13, 1],
    ["a rise", 0.78, 0.91, 0.05, "improved", 0.13, 0],
    ["a fall of exactly the tolerance", 0.8, 0.75, 0.05, "unchanged", -0.05, 0],
    ["a fall one millionth past it", 0.8, 0.749999, 0.05, "regressed", -0.050001, 1],
    ["a rise of exactly the tolerance", 0.75, 0.8, 0.05, "unchanged", 0.05, 0],
    ["a flip to fail inside the tolerance", 0.5, 0.499999, 0.5, "regressed", -0.000001, 1],
    ["a flip to pass inside the tolerance", 0.499999, 0.5, 0.5, "improved", 0.000001, 0],
    ["an unchanged failure", 0.2, 0.2, 0, "unchanged", 0, 0],
    ["a failure with a lower score", 0.2, 0.1, 0, "regressed", -0.1, 1],
    ["an error in the run", 0.9, null, 0, "errored", null, 2],
    ["an error in the baseline", null, 0.9, 0, "errored", null, 0],
    ["a failure after an error in the baseline", null, 0.1, 0, "errored", null, 2],
  ])("%s", (_, before, after, tolerance, outcome, delta, code) => {
    const comparison = compareVerdicts(createVerdict(before, { tolerance }), createVerdict(after, { tolerance }));
    expect(comparison.rows).toMatchObject([{ outcome, delta, withinNoise: false }]);
    expect(comparison.counts[outcome]).toBe(1);
    expect(exitCode(comparison)).toBe(code);
  });

  test("the narrower tolerance decides, whichever side has it", () => {
    const wide = { tolerance: 0.5 };
    expect(getFirstRow(createVerdict(0.9, wide), createVerdict(0.8))).toMatchObject({
      outcome: "regressed",
      decidedBy: "run",
    });
    expect(getFirstRow(createVerdict(0.9), createVerdict(0.8, wide))).toMatchObject({
      outcome: "regressed",
      decidedBy: "baseline",
    });
  });

  test("rows sort by code point, and checks with one id pair in order", () => {
    const run = buildRun(["\u{1f600}", "\uffff", "9", "10"].map((id) => buildCase(id, [steady])));
    expect(compare(run, run).rows.map((row) => row.caseId)).toEqual(["10", "9", "\uffff", "\u{1f600}"]);
    const { rows } = compareVerdicts(
      [createVerdict(0.9), createVerdict(0.6)],
      [createVerdict(0.9), createVerdict(0.7), createVerdict(0.8)],
    );
    expect(rows.map((row) => [row.occurrence, row.outcome])).toEqual([
      [0, "unchanged"],
      [1, "improved"],
      [2, "new"],
    ]);
  });

  test("different tenants, or a projected and an unprojected document, are refused", () => {
    expect(() => compare(buildRun({}), buildRun({}, { tenant: "other" }))).toThrow(
      /two tenants: `tenant` is "acme" and "other"/,
    );
    expect(() => compare(buildRun({}), buildRun({}, { projected: true }))).toThrow(/is projected/);
  });
});

describe("the noise floor", () => {
  const createFlooredVerdict = (score, fields = {}) => createVerdict(score, { floor_standard_errors: 2, ...fields });
  const noisy = createFlooredVerdict([0.7, 0.8, 0.9, 0.8, 0.8]);

  test("is the baseline's mean ± width · √2 · s / √K, not clamped", () => {
    expect(getFirstRow(noisy, createFlooredVerdict(0.8)).floor).toMatchObject({
      min: 0.710557,
      max: 0.889443,
      deviation: 0.070711,
      samples: 5,
      width: 2,
    });
    expect(getFirstRow(createFlooredVerdict([1, 1, 1, 0.6, 1]), createFlooredVerdict(0.8)).floor).toMatchObject({
      min: 0.693726,
      max: 1.146274,
    });
  });

  test.each([
    [0.710557, "unchanged", true],
    [0.710556, "regressed", false],
    [0.889443, "unchanged", true],
    [0.889444, "improved", false],
    [0.8, "unchanged", false],
  ])("includes both bounds: %s", (score, outcome, withinNoise) => {
    expect(getFirstRow(noisy, createFlooredVerdict(score))).toMatchObject({ outcome, withinNoise });
  });

  test("narrows as samples grow", () => {
    const getFloorMax = (repeatCount) =>
      getFirstRow(createVerdict(Array(repeatCount).fill([0.7, 0.9]).flat()), createFlooredVerdict(0.8)).floor.max;
    expect(getFloorMax(8)).toBeLessThan(getFloorMax(2));
    expect(getFloorMax(2)).toBeLessThan(getFloorMax(1));
  });

  test.each([
    ["the run declares none", createVerdict(noisy.samples, { floor_standard_errors: 2 }), createVerdict(0.75)],
    ["the baseline declares none", createVerdict(noisy.samples), createFlooredVerdict(0.75)],
    ["the baseline is not sampled", createFlooredVerdict(0.8), createFlooredVerdict(0.75)],
    ["it has one sample", createFlooredVerdict([0.8]), createFlooredVerdict(0.75)],
    ["its samples are equal", createFlooredVerdict([0.8, 0.8]), createFlooredVerdict(0.75)],
    ["its samples are pass or fail", createFlooredVerdict([1, 1, 1, 1, 0]), createFlooredVerdict(0.75)],
  ])("does not exist when %s", (_, before, after) => {
    expect(getFirstRow(before, after)).toMatchObject({ outcome: "regressed", floor: undefined });
  });

  test("covers means of repeated judgings that happen to be 0 and 1", () => {
    expect(
      getFirstRow(createFlooredVerdict([1, 1, 1, 1, 0], { sample_means: true }), createFlooredVerdict(0.75))
        .withinNoise,
    ).toBe(true);
  });

  test("does not apply to a status flip", () => {
    expect(getFirstRow(createFlooredVerdict([0.2, 0.9]), createFlooredVerdict(0.49))).toMatchObject({
      outcome: "regressed",
      floor: undefined,
    });
  });

  test.each([
    [1, 0.5],
    [2, 0.5],
    [3, 0.4],
    [4, 0.2],
    [5, 0],
  ])(
    "covers no change of a pass/fail check at min_agreement %i/5, where the largest delta is %s",
    (votes, maxDelta) => {
      const rule = { name: "binary", id: "binary", threshold: 0.5, tolerance: 0, floorStandardErrors: 2 };
      const verdicts = [];
      for (let passes = 0; passes <= 5; passes++) {
        for (let fails = 0; passes + fails <= 5; fails++) {
          const samples = [0, 1, 2, 3, 4].map((index) => ({
            score: index < passes ? 1 : index < passes + fails ? 0 : null,
            reason: "r",
          }));
          verdicts.push(buildVerdict(rule, aggregateScores(samples, 0.5, votes / 5)));
        }
      }
      const filterSameStatus = (before) =>
        verdicts.filter(({ status }) => status === before.status && status !== "error");
      const rows = verdicts.flatMap((before) => filterSameStatus(before).map((after) => getFirstRow(before, after)));
      expect(Math.max(...rows.map(({ delta }) => Math.abs(delta)))).toBe(maxDelta);
      expect(rows.filter(({ delta, outcome }) => delta !== 0 && outcome === "unchanged")).toEqual([]);
    },
  );
});

describe("aggregates", () => {
  const createRecall = (score, considered = 10, errored_excluded = 0, extra = {}) =>
    createVerdict(score, { name: "recall", metadata: { considered, errored_excluded, ...extra } });
  const compareAggregates = (before, after) =>
    compare(buildRun({ a: steady }, { aggregate: [after] }), buildRun({ a: steady }, { aggregate: [before] }));

  test("keep the baseline's range as their floor, unless it is one point at the score", () => {
    expect(compareAggregates(createRecall([0.7, 0.9]), createRecall(0.7)).rows[1]).toMatchObject({
      scope: "run",
      caseId: "",
      withinNoise: true,
    });
    expect(compareAggregates(createRecall([0.7, 0.9]), createRecall(0.69)).worse).toBe(true);
    expect(compareAggregates(createRecall([0.8, 0.8]), createRecall(0.7)).rows[1].floor).toBeUndefined();
    expect(compareAggregates({ ...createRecall([0.7, 0.7]), score: 0.8 }, createRecall(0.7)).worse).toBe(false);
    expect(compareAggregates({ ...createRecall([0.8, 0.9]), score: 0.8 }, createRecall(0.9)).rows[1].withinNoise).toBe(
      true,
    );
    expect(compareAggregates({ ...createRecall([0.7, 0.8]), score: 0.8 }, createRecall(0.7)).worse).toBe(false);
  });

  const cells = { true_positive: 4, false_positive: 1, true_negative: 2, false_negative: 1 };
  test.each([
    ["a fall over fewer of the same cases", createRecall(0.9), createRecall(0.8, 8, 2), "regressed", true, false],
    ["no movement over fewer cases", createRecall(0.9), createRecall(0.9, 8, 2), "improved", true, false],
    ["a recovery over fewer cases", createRecall(0.4), createRecall(0.8, 8, 2), "improved", true, false],
    ["a failure over fewer cases", createRecall(0.9), createRecall(0.4, 8, 2), "regressed", false, true],
    ["a fall over another set of cases", createRecall(0.9), createRecall(0.8, 8, 0), "regressed", false, true],
    ["a fall over as many cases", createRecall(0.9), createRecall(0.8), "regressed", false, true],
    ["a count that its cells confirm", createRecall(0.9), createRecall(0.8, 8, 2, cells), "regressed", true, false],
    ["a count that its cells contradict", createRecall(0.9), createRecall(0.8, 7, 3, cells), "regressed", false, true],
    ["a count of none", createRecall(0.9), createRecall(0.8, 0, 10), "regressed", true, false],
    ["a negative count", createRecall(0.9), createRecall(0.8, -1, 11), "regressed", false, true],
    [
      "negative exclusions on both sides",
      createRecall(0.9, 10, -1),
      createRecall(0.8, 8, -1),
      "regressed",
      false,
      true,
    ],
    ["a negative exclusion", createRecall(0.9), createRecall(0.8, 12, -2), "regressed", false, true],
    ["a count on one side only", createRecall(0.9), createVerdict(0.8, { name: "recall" }), "regressed", false, true],
  ])("%s", (_, before, after, outcome, denominatorMoved, worse) => {
    expect(compareAggregates(before, after)).toMatchObject({ worse, rows: [{}, { outcome, denominatorMoved }] });
  });

  test.each(["suspended", "unlabelled", "canary", "calibration"])("include %s cases in the total", (reason) => {
    expect(compareAggregates(createRecall(0.9), createRecall(0.8, 8, 0, { [`${reason}_excluded`]: 2 })).worse).toBe(
      false,
    );
  });
});

describe("canaries and calibration", () => {
  const buildRunWithSpecialCase = (score, overrides) =>
    buildRun([buildCase("a", [steady]), buildCase("special", [createVerdict(score)], overrides)]);
  const band = { calibration: { check: "quality", assertion_id: "id-quality", low: 0.3, high: 0.7 } };

  test.each([
    [0.9, 1],
    [0.7, 1],
    [0.8, 0],
  ])("a canary at %s gives %i", (score, code) => {
    expect(exitCode(compare(buildRunWithSpecialCase(score, { canary: true }), buildRunWithSpecialCase(0.8)))).toBe(
      code,
    );
  });

  test("the run says whether a case is a canary", () => {
    expect(compare(buildRunWithSpecialCase(0.9), buildRunWithSpecialCase(0.8, { canary: true })).canaryMoved).toBe(
      false,
    );
  });

  test.each([
    [0.3, 0],
    [0.7, 0],
    [0.299999, 2],
    [0.700001, 2],
  ])("a calibration score of %s gives %i, never 1", (score, code) => {
    const comparison = compare(buildRunWithSpecialCase(score, band), buildRunWithSpecialCase(0.6, band));
    expect(comparison.unjudgedCauses).toEqual(code ? ["scale_lost"] : []);
    expect(exitCode(comparison)).toBe(code);
  });

  test("a band applies only to its own check, and an error is not a calibration failure", () => {
    const run = buildRun([
      buildCase("a", [steady]),
      buildCase("special", [createVerdict(null), createVerdict(1, { name: "other" })], band),
    ]);
    expect(compare(run, run).unjudgedCauses).toEqual(["unjudged"]);
  });

  test("a new calibration case below the threshold is no failure", () => {
    expect(exitCode(compare(buildRunWithSpecialCase(0.4, band), buildRun({ a: steady })))).toBe(0);
  });
});

describe("what cannot be judged", () => {
  const suspended = buildCase("b", [], { suspended: true, suspended_reason: "later" });
  const twoCaseRun = buildRun({ a: steady, b: steady });

  test.each([
    ["an approved case is gone", buildRun({ a: steady }), ["approved_missing"]],
    [
      "an approved check is gone",
      buildRun({ a: steady, b: createVerdict(1, { name: "other" }) }),
      ["approved_missing"],
    ],
    [
      "a case is renamed and broken",
      buildRun({ a: steady, c: createVerdict(0) }),
      ["approved_missing", "unapproved_failure"],
    ],
    ["a new case fails", buildRun({ a: steady, b: steady, c: createVerdict(0) }), ["unapproved_failure"]],
    ["a new case passes", buildRun({ a: steady, b: steady, c: steady }), []],
    ["a case is suspended", buildRun([buildCase("a", [steady]), suspended]), ["newly_suspended"]],
    [
      "every case is suspended",
      buildRun([{ ...suspended, case_id: "a" }, suspended]),
      ["nothing_judged", "newly_suspended"],
    ],
    ["the run is empty", buildRun({}), ["nothing_judged", "approved_missing"]],
    [
      "every case errored",
      buildRun({ a: createVerdict(null), b: createVerdict(null) }),
      ["unjudged", "nothing_judged"],
    ],
    [
      "one check of a case errored",
      buildRun({ a: steady, b: [steady, createVerdict(null, { name: "other" })] }),
      ["unjudged"],
    ],
    [
      "only a canary was judged",
      buildRun([buildCase("a", [steady], { canary: true }), suspended]),
      ["nothing_judged", "newly_suspended"],
    ],
    ["there are only canaries", buildRun(["a", "b"].map((id) => buildCase(id, [steady], { canary: true }))), []],
    [
      "a case was reviewed",
      buildRun([buildCase("a", [steady]), buildCase("b", [steady], { reviewed: {} })]),
      ["reviewed_cases"],
    ],
  ])("%s", (_, run, causes) => {
    const comparison = compare(run, twoCaseRun);
    expect(comparison.unjudgedCauses).toEqual(causes);
    expect(exitCode(comparison)).toBe(causes.length > 0 ? 2 : 0);
  });

  test("a run of cases that the suite no longer declares judged nothing", () => {
    expect(compare(twoCaseRun, twoCaseRun, { declared: [{ id: "c" }] }).unjudgedCauses).toEqual(["nothing_judged"]);
    expect(compare(twoCaseRun, twoCaseRun, { declared: [{ id: "c" }, { id: "a" }] }).unjudgedCauses).toEqual([]);
  });

  test("a case with one scored check and one error was judged", () => {
    const run = buildRun({ a: [steady, createVerdict(null, { name: "other" })] });
    expect(compare(run, run).assessment.nothingJudged).toBe(false);
  });

  test("worse takes precedence over unjudged", () => {
    const comparison = compare(buildRun({ a: createVerdict(0.9), b: createVerdict(null) }), twoCaseRun);
    expect([exitCode(comparison), comparison.unjudgedCauses]).toEqual([1, ["unjudged"]]);
  });
});

test("a calibration case alone judges nothing of the target", () => {
  const run = buildRun([buildCase("a", [], { suspended: true }), buildCase("scale", [steady], { calibration: {} })]);
  expect(compare(run, run).unjudgedCauses).toEqual(["nothing_judged"]);
});

test("a canary that falls has moved, and only the false-alarm rule calls a drop unconfirmed", () => {
  const buildCanaryRun = (score) => buildRun([buildCase("a", [createVerdict(score)], { canary: true })]);
  expect(compare(buildCanaryRun(0.6), buildCanaryRun(1))).toMatchObject({
    canaryMoved: true,
    rows: [{ unconfirmed: false }],
  });
});

test("an aggregate without `considered` on one side always gates, regardless of its exclusions", () => {
  const buildSide = (score, counts) =>
    buildRun({ a: steady }, { aggregate: [createVerdict(score, { metadata: { ...counts, errored_excluded: -1 } })] });
  expect(compare(buildSide(0.8, {}), buildSide(0.9, { considered: 10 })).worse).toBe(true);
  expect(compare(buildSide(0.8, { considered: 10 }), buildSide(0.9, {})).worse).toBe(true);
});
