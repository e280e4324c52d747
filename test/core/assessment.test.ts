// The properties of one run that do not depend on a baseline.
import { describe, expect, test } from "vitest";
import { compare } from "../../src/core/compare/compare.ts";
import { getExplanationExitCode, listVerdictsByStatus } from "../../src/core/compare/explanation.ts";
import { findStaleness } from "../../src/core/compare/staleness.ts";
import { computeCheckMeans, createCheckNamer } from "../../src/core/history/check-means.ts";
import { countCases } from "../../src/core/history/import-report.ts";
import { toListedRun } from "../../src/core/history/run-list.ts";
import { assessRun, countBorderlineVerdicts, countFlagged, isModelNameEchoed } from "../../src/core/run/assessment.ts";
import { formatGroupedName, getRecordedAnswers, parseGroupedName } from "../../src/core/run/run.ts";
import { countTargetCalls, UnfinishedRunError } from "../../src/core/run/run-plan.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const band = { check: "quality", assertion_id: "id-quality", low: 0.3, high: 0.7 };
const createOtherVerdict = (score) => createVerdict(score, { name: "other" });
const mixedRun = buildRun(
  [
    buildCase("passes", [createVerdict([0.8, 1]), createOtherVerdict(1)], { responses: [{ output: "yes" }] }),
    buildCase("fails", [createVerdict(0.1)], { responses: [] }),
    buildCase("errors", [createVerdict(null)]),
    buildCase("aside", [], { suspended: true }),
    buildCase("scale", [createVerdict(0.2), createOtherVerdict(null)], { calibration: band }),
  ],
  {
    aggregate: [createVerdict(0.25, { name: "recall" })],
    created_at: "noon",
    config_hash: "h",
    git_commit: "abc-dirty",
    rejudged_from: "earlier",
    metadata: { digline: { target: "small" } },
  },
);

test("the assessment lists what could not be judged", () => {
  expect(assessRun(mixedRun)).toEqual({
    unjudged: ["errors", "scale"],
    suspended: 1,
    calibrationFailures: [{ ...band, caseId: "scale", score: 0.2 }],
    nothingJudged: false,
    reviewed: 0,
  });
});

test("a run without a baseline can be unjudged but never worse", () => {
  const getSingleRunCode = (run) => getExplanationExitCode({ run, assessment: assessRun(run) });
  const failing = buildRun({ a: createVerdict(0) });
  expect([mixedRun, buildRun({}), failing].map(getSingleRunCode)).toEqual([2, 2, 0]);
  expect(getExplanationExitCode(compare(failing, buildRun({ a: createVerdict(1) })))).toBe(1);
});

test("a calibration case may error, but never fails", () => {
  const listLocations = (status) =>
    listVerdictsByStatus(mixedRun, status).map((located) => [located.scope, located.caseId, located.verdict.assertion]);
  expect(listLocations("fail")).toEqual([
    ["case", "fails", "quality"],
    ["run", "", "recall"],
  ]);
  expect(listLocations("error")).toEqual([
    ["case", "errors", "quality"],
    ["case", "scale", "other"],
  ]);
});

test("a listed run counts verdicts by the same rule", () => {
  expect(toListedRun(mixedRun)).toEqual({
    key: "noon-h",
    createdAt: "noon",
    environment: "test",
    commit: "abc-dirty",
    target: "small",
    rejudgedFrom: "earlier",
    cases: 5,
    checks: { pass: 2, fail: 2, error: 2 },
  });
});

test("getRecordedAnswers omits cases without responses", () => {
  expect([...getRecordedAnswers(mixedRun)]).toEqual([["passes", [{ output: "yes" }]]]);
});

test("a check's mean covers its scored cases, excluding calibration", () => {
  const means = computeCheckMeans(mixedRun);
  expect(means.get("id-quality")).toEqual({
    id: "id-quality",
    name: "quality",
    aggregate: false,
    threshold: 0.5,
    score: 0.5,
    sample_min: 0.45,
    sample_max: 0.55,
    passing: 1,
    verdicts: 3,
  });
  expect(means.get("id-recall")).toMatchObject({ aggregate: true, score: 0.25, passing: 0 });
  expect(computeCheckMeans(buildRun({ a: createVerdict(null) })).get("id-quality")).toMatchObject({
    score: null,
    sample_min: undefined,
  });
});

test("checks with duplicate names get an id suffix", () => {
  const checks = [
    { id: "1234567890", name: "x" },
    { id: "abcdefghij", name: "x" },
    { id: "0", name: "y" },
  ];
  expect(checks.map(createCheckNamer(checks))).toEqual(["x #123456", "x #abcdef", "y"]);
});

test("a verdict is borderline when its sample range includes the threshold", () => {
  const countBorderline = (score) => countBorderlineVerdicts(buildRun({ a: createVerdict(score) }));
  expect([[0.4, 0.6], [0.5, 0.6], [0.4, 0.5], [0.6, 0.7], [0.3, 0.4], 0.5].map(countBorderline)).toEqual([
    1, 1, 1, 0, 0, 0,
  ]);
  const split = [createVerdict([0, 1])];
  const cases = [buildCase("a", split), buildCase("k", split, { calibration: band })];
  expect(countBorderlineVerdicts(buildRun(cases, { aggregate: split }))).toBe(2);
});

test("a runner's flag counts only on an error", () => {
  const createFlaggedVerdict = (score) => createVerdict(score, { metadata: { misnamed: true } });
  expect(
    countFlagged(
      buildRun({ a: createFlaggedVerdict(null), b: createFlaggedVerdict(1), c: createVerdict(null) }),
      "misnamed",
    ),
  ).toBe(1);
});

test("a model name is echoed when resolved_model equals model and neither side withholds it", () => {
  const buildRunWithConfig = (values) => buildRun({}, { target_config: { values } });
  const echo = { model: "m", resolved_model: "m" };
  expect(isModelNameEchoed(buildRunWithConfig(echo))).toBe(true);
  expect(isModelNameEchoed(buildRunWithConfig({ ...echo, fingerprint: "f" }))).toBe(true);
  expect(isModelNameEchoed(buildRunWithConfig({ ...echo, resolved_model: "m-1" }))).toBe(false);
  expect(isModelNameEchoed(buildRunWithConfig(echo), buildRunWithConfig({ ...echo, base_url: "host" }))).toBe(false);
  expect(isModelNameEchoed(buildRun({}))).toBe(false);
});

test("a grouped name parses to its aggregate's name", () => {
  expect(formatGroupedName("f1", "a")).toBe("f1[group=a]");
  const names = ["f1[group=a\n[group=b]]", "f1", "f1[group=a] x", "[group=a]"];
  expect(names.map(parseGroupedName)).toEqual(["f1", undefined, undefined, undefined]);
});

test("target calls exclude suspended and calibration cases", () => {
  expect(countTargetCalls([{}, { canary: true }, { suspended: "later" }, { calibration: band }], 3)).toBe(6);
  expect(String(new UnfinishedRunError("capped"))).toBe("Unfinished: capped");
});

describe("a run is stale", () => {
  const fresh = { baselineKey: "dawn-h", configHashes: ["g", "h"], newestUnfinished: "morning-h", head: "abc" };

  test.each([
    [{ baselineKey: "noon-h" }, { kind: "is_baseline" }],
    [{ configHashes: ["g"] }, { kind: "old_rules" }],
    [{ newestUnfinished: "sunset-h" }, { kind: "unfinished_run", key: "sunset-h" }],
    [{ head: "def" }, { kind: "other_commit", commit: "abc", head: "def" }],
  ])("given %j", (change, reason) => {
    expect(findStaleness(mixedRun, { ...fresh, ...change })).toEqual([reason]);
  });

  test("never because of its own journal, a dirty tree or an unknown value", () => {
    expect(findStaleness(mixedRun, { ...fresh, newestUnfinished: "noon-h" })).toEqual([]);
    expect(findStaleness(mixedRun, { baselineKey: "dawn-h" })).toEqual([]);
    expect(findStaleness({ ...mixedRun, git_commit: null }, fresh)).toEqual([]);
  });
});

test("an imported case counts once, by its worst check", () => {
  const run = buildRun({
    a: [createVerdict(1)],
    b: [createVerdict(1), createOtherVerdict(0)],
    c: [createVerdict(0), createOtherVerdict(null)],
    d: [],
  });
  expect(countCases(run)).toEqual({ pass: 1, fail: 1, error: 1 });
});
