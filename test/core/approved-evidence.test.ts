import { describe, expect, test } from "vitest";
import { compareSubset } from "../../src/core/compare/compare.ts";
import { getStoredRunsExitCode } from "../../src/core/compare/exit-code.ts";
import { toBaseline } from "../../src/core/compare/promotion.ts";
import { tallyRows } from "../../src/core/history/row-tally.ts";
import { compare, exitCode } from "../../src/core/index.ts";
import { computeMetricScore } from "../../src/core/run/aggregate-metric.ts";
import { aggregateOutputScores } from "../../src/core/run/sampling.ts";
import { looksBroken } from "../../src/core/statistics/false-alarms/broken-cases.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const withMetadata = (digline, overrides = {}) => ({ metadata: { digline }, ...overrides });
const OTHER_RULES = { config_hash: "fedcba9876543210" };
const getVerdict = (comparison) => [exitCode(comparison), ...comparison.unjudgedCauses];
const compareVerdicts = (before, after, baselineMetadata = {}) =>
  compare(buildRun({ a: after }, OTHER_RULES), buildRun({ a: before }, withMetadata(baselineMetadata)));

/** A verdict under `atLeast`: `scores` are its samples, which pass at `voteThreshold`. */
function createVote(scores, voteThreshold, threshold = 0.5) {
  const share = scores.filter((score) => score >= voteThreshold).length / scores.length;
  const metadata = { scores, samples: scores.length, at_least_of: scores.length, judgement_threshold: voteThreshold };
  return createVerdict(share, { threshold, metadata });
}

describe("the approved rules", () => {
  const [high, mixed] = [
    [0.9, 0.9, 0.9, 0.9],
    [0.9, 0.9, 0.6, 0.6],
  ];

  test.each([
    ["a lower vote threshold hides nothing", createVote(high, 0.7), createVote(mixed, 0.5), 1, 0.5],
    ["a lower vote threshold alone", createVote(mixed, 0.7), createVote(mixed, 0.5), 0, 1],
    ["a vote in place of a mean", createVerdict(high), createVote(mixed, 0.5), 1, 0.75],
    ["a mean in place of a vote", createVote(high, 0.7), createVerdict(mixed, { tolerance: 0.5 }), 1, 0.5],
    ["the same samples without their vote", createVote(high, 0.7), createVerdict(high), 0, 0.9],
    ["a lower required share", createVote(high, 0.7, 0.75), { ...createVote(mixed, 0.7), tolerance: 1 }, 1, 0.5],
  ])("%s", (_, before, after, code, score) => {
    const comparison = compareVerdicts(before, after);
    expect([exitCode(comparison), comparison.rows[0].after.score]).toEqual([code, score]);
  });

  test.each([
    [
      "a budget's threshold",
      createVerdict(0.6),
      createVerdict(0.6, { threshold: 0.4, metadata: { ratio: 1, max_ms: 9 } }),
    ],
    ["a vote without its scores", createVerdict(1), createVerdict(1, { metadata: { judgement_threshold: 0.1 } })],
    ["a vote over other judgings", createVote([1, 1], 0.7), createVote([1, 1, 1], 0.5)],
  ])("cannot restate %s", (_, before, after) => {
    expect(getVerdict(compareVerdicts(before, after))).toEqual([2, "unapproved_rule"]);
  });

  test.each([
    [0.75, [0]],
    [1, [2, "unapproved_rule"]],
  ])("three of four samples agree, and %d had to", (minAgreement, expected) => {
    const split = createVerdict([1, 1, 1, 0]);
    expect(getVerdict(compareVerdicts(split, split, { min_agreement: minAgreement }))).toEqual(expected);
  });

  test("hold a new case, unless the baseline's rows have several", () => {
    const lowered = createVerdict(0.4, { threshold: 0.3 });
    const compareWith = (other) =>
      compare(
        buildRun({ a: createVerdict(1), b: other, c: lowered }, OTHER_RULES),
        buildRun({ a: createVerdict(1), b: other }),
      );
    expect(getVerdict(compareWith(createVerdict(1)))).toEqual([2, "unapproved_failure"]);
    expect(getVerdict(compareWith(createVerdict(1, { threshold: 0.2 })))).toEqual([0]);
  });
});

describe("a sampled budget", () => {
  const createBudget = (ratio, fields = {}) =>
    createVerdict([0.6, 0.6], { tolerance: 0.05, metadata: { ratio, max_usd: 1 }, ...fields });

  test.each([
    [1, 1.01, {}, 1],
    [0.9, 1, {}, 0],
    [1.01, 1.1, {}, 0],
    [0.25, 0.333333, {}, 0],
    [0.25, 0.34, {}, 1],
    [0.25, 0.34, { floor_standard_errors: 2 }, 0],
    [0.25, 0.34, { samples: undefined }, 0],
    [0.9, 0.1, {}, 0],
  ])("whose mean usage goes from %d to %d of its cap, with %j, exits %i", (before, after, fields, code) => {
    expect(exitCode(compareVerdicts(createBudget(before, fields), createBudget(after, fields)))).toBe(code);
  });
});

describe("errored samples", () => {
  const createSampled = (scores, tolerance, metadata) => createVerdict(scores, { tolerance, metadata });
  const complete = (tolerance) => createSampled([1, 1, 1, 1], tolerance, {});
  const oneErrored = { samples: 4, errored_samples: 1, errored_at_1: true };
  const halfJudged = { errored_judgings: 1, errored_share_at_2: 0.5 };

  test.each([
    [0.25, [1, 1, 1], oneErrored, [0]],
    [0.24, [1, 1, 1], oneErrored, [2, "errored_samples"]],
    [0.125, [1, 1, 1, 1], halfJudged, [0]],
    [0.12, [1, 1, 1, 1], halfJudged, [2, "errored_samples"]],
    [0, [1, 1, 0.9], oneErrored, [1]],
  ])("count as 0 against a tolerance of %d, in %j with %j", (tolerance, scores, metadata, expected) => {
    expect(getVerdict(compareVerdicts(complete(tolerance), createSampled(scores, tolerance, metadata)))).toEqual(
      expected,
    );
  });

  test("count as 0 in the baseline too", () => {
    const errored = createSampled([1, 1, 1], 0, oneErrored);
    expect(getVerdict(compareVerdicts(errored, errored))).toEqual([0]);
  });

  test("of a repeated check are recorded as a share of each answer's judgings", () => {
    const createAnswer = (erroredCount) => ({
      score: 1,
      reason: "",
      samples: Array(4 - erroredCount).fill(1),
      metadata: { samples: 4, errored_samples: erroredCount },
    });
    const { metadata } = aggregateOutputScores({ threshold: 0.5 }, [0, 1, 2].map(createAnswer), 1);
    expect(metadata).toMatchObject({ errored_judgings: 3, errored_share_at_1: 0.25, errored_share_at_2: 0.5 });
    expect(metadata).not.toHaveProperty("errored_share_at_0");
  });
});

describe("a suspended case", () => {
  const approved = buildRun({ a: createVerdict(0.9), b: createVerdict(1) });
  const suspend = (other) => buildRun([buildCase("a", [], { suspended: true }), buildCase("b", [other])]);
  const promoteSuspension = (other) => toBaseline(suspend(other), "", toBaseline(suspend(other), "", approved));

  test("is held to its approved score, under the limits that were promoted meanwhile", () => {
    const limits = { tolerance: 0.1, threshold: 0.6 };
    const baseline = promoteSuspension(createVerdict(1, limits));
    const compareScore = (score) =>
      compare(buildRun({ a: createVerdict(score, limits), b: createVerdict(1, limits) }), baseline);
    expect([0.8, 0.79].map((score) => exitCode(compareScore(score)))).toEqual([0, 1]);
    expect(compareScore(0.8).rows[0].before).toMatchObject({ score: 0.9, ...limits });
    expect(compareSubset(buildRun({ a: createVerdict(0.7, limits) }), baseline)).toMatchObject([
      { outcome: "regressed" },
    ]);
    expect(getVerdict(compare(suspend(createVerdict(1, limits)), baseline))).toEqual([0]);
  });

  test("is not held to a check that was removed meanwhile", () => {
    const other = createVerdict(1, { name: "other" });
    expect(getVerdict(compare(buildRun({ a: other, b: other }), promoteSuspension(other)))).toEqual([0]);
  });

  test("leaves nothing in a baseline that has it again", () => {
    expect(
      toBaseline(approved, "", promoteSuspension(createVerdict(1))).metadata.digline?.suspended_verdicts,
    ).toBeUndefined();
  });
});

describe("less evidence", () => {
  const compareFields = (before, after) =>
    compare(buildRun({ a: createVerdict(1, { judged: true }) }, after), buildRun({ a: createVerdict(0.9) }, before));
  const withJudge = (values, fields = {}) => ({ judge_config: { identities: ["p/m"], values, ...fields } });
  const withScorer = (scorer) => withMetadata({ scorers: { "id-quality": scorer } });

  test.each([
    [withJudge({ temperature: 0 }), withJudge({ temperature: 1 }), "judge_changed"],
    [withJudge({ resolved_model: "a" }), withJudge({ resolved_model: "b" }), "judge_changed"],
    [withJudge({}), withJudge({}, { identities: ["p/other"] }), "judge_changed"],
    [withScorer({ judge: "a" }), withScorer({ judge: "b" }), "judge_changed"],
    [withMetadata({ cases: { a: "1" } }), withMetadata({ cases: { a: "2" } }), "cases_edited"],
    [withMetadata({ source_id: "1" }), withMetadata({ source_id: "1" }), "same_source"],
  ])("%j, then %j, is %s", (before, after, cause) => {
    const comparison = compareFields(before, after);
    expect(getVerdict(comparison)).toEqual([2, cause]);
    expect(tallyRows(comparison).improved).toBe(Number(cause === "same_source"));
  });

  test.each([
    [withJudge({ base_url: "a" }), withJudge({ base_url: "b" })],
    [withJudge({ resolved_model: "a" }), withJudge({})],
    [withJudge({ temperature: 0 }), withJudge({}, { withheld: ["temperature"] })],
    [withJudge({}), withJudge({}, { identities: ["p/m", "p/other"] })],
    [withJudge({ temperature: 0 }), {}],
    [withScorer({ judge: "a" }), withScorer({ judge: "a" })],
    [withMetadata({ source_id: "1" }), withMetadata({ source_id: "2" })],
  ])("%j, then %j, is not", (before, after) => {
    expect(getVerdict(compareFields(before, after))).toEqual([0]);
  });

  test("an edited scoring function is named, and passes", () => {
    const comparison = compareFields(withScorer({ source: "a" }), withScorer({ source: "b" }));
    expect([exitCode(comparison), comparison.lostEvidence.editedScorers]).toEqual([0, ["quality"]]);
  });

  test.each([
    [[1, 1, 1], [1, 1], { before: 3, after: 2 }],
    [[1, 1], 1, { before: 2, after: 1 }],
    [[1, 1], [1, 1, 1], undefined],
  ])("samples %j, then %j", (before, after, expected) => {
    expect(compareVerdicts(createVerdict(before), createVerdict(after)).lostEvidence.fewerSamples).toEqual(expected);
  });
});

describe("an aggregate", () => {
  const POSITIVE_IDS = ["p1", "p2", "p3"];
  const listLabelled = (scores) =>
    Object.entries(scores).map(([id, score]) => ({
      positive: POSITIVE_IDS.includes(id),
      verdict: createVerdict(score),
    }));

  function buildClassified(metric, scores, cases) {
    const { score, metadata } = computeMetricScore("figure", metric, listLabelled(scores));
    const aggregates = { rules: { "id-figure": { metric, over: "quality", cases } }, positive: POSITIVE_IDS };
    const verdicts = Object.entries(scores).map(([id, value]) => buildCase(id, [createVerdict(value)]));
    return buildRun(
      verdicts,
      withMetadata({ aggregates }, { aggregate: [createVerdict(score, { name: "figure", threshold: 0, metadata })] }),
    );
  }

  test.each([
    ["Precision", 2 / 4],
    ["Recall", 2 / 3],
    ["Accuracy", 3 / 6],
    ["F1", 4 / 7],
  ])("%s counts passes against labels", (metric, score) => {
    const counted = listLabelled({ p1: 1, p2: 1, p3: 0, n1: 1, n2: 0, n3: 0 });
    expect(computeMetricScore("figure", metric, counted)).toMatchObject({ score, metadata: { considered: 6 } });
  });

  test("has a value at each sample index that has a denominator, if the counts are equal", () => {
    const getSamples = (scores) => computeMetricScore("figure", "Precision", listLabelled(scores)).samples;
    expect(getSamples({ p1: [1, 1, 0], n1: [1, 0, 1] })).toEqual([1, 0.5]);
    expect([getSamples({ p1: [1, 1], n1: [1, 1, 1] }), getSamples({ p1: [1] })]).toEqual([undefined, undefined]);
  });

  test.each([
    [undefined, { before: { score: 1 }, after: { score: 0.5 }, commonCases: 2, outcome: "regressed" }],
    [["p1", "p3"], { before: { score: 1 }, after: { score: 1 }, commonCases: 1, outcome: "unchanged" }],
  ])("over %j is compared on the cases that both runs counted", (cases, expected) => {
    const run = buildClassified("Accuracy", { p1: 1, n1: 0, p3: 1 }, cases);
    expect(compare(run, buildClassified("Accuracy", { p1: 1, n1: 1 }, cases)).rows.at(-1)).toMatchObject(expected);
  });

  test("that loses its value is a cause", () => {
    const comparison = compare(buildClassified("Precision", { p1: 0 }), buildClassified("Precision", { p1: 1 }));
    expect(comparison.unjudgedCauses).toEqual(["aggregate_lost"]);
  });
});

describe("a case that looks broken", () => {
  const RATE = { metadata: { false_alarm_rate: 0.05 } };
  const buildSide = (scores, fields = RATE, caseFields = {}, overrides = {}) =>
    buildRun(
      Array.from({ length: 10 }, (_, index) =>
        buildCase(`c${index}`, [createVerdict(index === 0 ? scores : [1, 1], fields)], index === 0 ? caseFields : {}),
      ),
      overrides,
    );
  // With ten rows of two samples, the cap is 32.
  const confirm = (scores) => withMetadata({ confirmations: { c0: { "id-quality": scores } } });

  test.each([
    ["no extra sample", {}, [2, "unconfirmed_break"]],
    ["one too few", confirm(Array(29).fill(0)), [2, "unconfirmed_break"]],
    ["enough", confirm(Array(30).fill(0)), [1]],
    ["one that passes", confirm([0, 1]), [0]],
    ["another tool's results", withMetadata({ imported_from: "plain" }), [0]],
  ])("with %s", (_, overrides, expected) => {
    const baseline = buildSide([1, 1]);
    expect(getVerdict(compare(buildSide([0, 0], RATE, {}, overrides), baseline))).toEqual(expected);
    const withoutRate = { threshold: 0, tolerance: 1 };
    expect(getVerdict(compare(buildSide([0, 0], withoutRate, {}, overrides), baseline))).toEqual(expected);
  });

  test.each([true, false])("may also be one that rose, if canary is %s", (canary) => {
    const run = buildSide([1, 1], RATE, { canary }, confirm(Array(30).fill(1)));
    expect(compare(run, buildSide([0, 0], RATE, { canary }))).toMatchObject({ canaryMoved: canary, worse: false });
  });
});

test("each row that did not regress is counted once", () => {
  const buildSide = (scores) =>
    buildRun(Object.fromEntries(scores.map((score, index) => [index, createVerdict(score, { tolerance: 0.1 })])));
  const comparison = compare(buildSide([0.9, 0.9, 0.85, 0.2, 0.4, 0.1]), buildSide([0.9, 0.6, 0.9, 0.2, 0.1, 0.9]));
  expect(tallyRows(comparison)).toEqual({ held: 2, tolerated: 1, stillFailing: 2, unconfirmed: 0, improved: 2 });
});

test.each([
  [undefined, [], 2],
  [undefined, [buildCase("a", [createVerdict(1)])], 0],
  [{ shard: 1, of: 2 }, [], 0],
  [{ shard: 1, of: 2 }, [buildCase("a", [], { suspended: true })], 0],
  [{ shard: 1, of: 2 }, [buildCase("a", [], { suspended: true }), buildCase("b", [createVerdict(null)])], 2],
  [{}, [buildCase("b", [createVerdict(null)])], 0],
])("storing a run with partial %j and the cases %j exits %i", (partial, cases, code) => {
  expect(getStoredRunsExitCode([buildRun(cases, withMetadata({ partial }))])).toBe(code);
});

test.each([
  [0.5, false],
  [0.49, true],
])("with a tolerance of %d, a drop of 0.5 looks broken: %s", (tolerance, expected) => {
  expect(looksBroken([1, 1], [0.5, 0.5], { threshold: 0.7, tolerance })).toBe(expected);
});

test.each([
  [{ resolved_model: "a" }, { resolved_model: "a" }],
  [{}, { resolved_model: "a" }],
])("a judge that resolved to %j, then %j, is the same", (before, after) => {
  const buildSide = (values) => buildRun({ a: createVerdict(1) }, { judge_config: { identities: ["p/m"], values } });
  expect(compare(buildSide(after), buildSide(before)).lostEvidence.judgeChanged).toBe(false);
});

test("only the edited scoring functions of checks that have a row are named", () => {
  const buildSide = (source) =>
    buildRun(
      { a: [createVerdict(1, { name: "first" }), createVerdict(1, { name: "second" })] },
      withMetadata({ scorers: { "id-first": { source: "same" }, "id-second": { source }, "id-unused": { source } } }),
    );
  expect(compare(buildSide("new"), buildSide("old")).lostEvidence.editedScorers).toEqual(["second"]);
});

test("more judgings of one answer are not more samples", () => {
  const repeated = (scores) => createVerdict(scores, { metadata: { repeated: true } });
  expect(compareVerdicts(repeated([1, 1, 1]), repeated([1, 1])).lostEvidence.fewerSamples).toBeUndefined();
});
