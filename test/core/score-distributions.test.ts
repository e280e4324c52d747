import { expect, test } from "vitest";
import { compare } from "../../src/core/compare/compare.ts";
import { computeScoreDistributions } from "../../src/core/compare/score-distributions.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const createJudgedVerdict = (score, overrides) => createVerdict(score, { judged: true, ...overrides });
const withClaimCount = (total) => ({ metadata: { claims_total: total } });
const zeroCounts = { scores: 0, extremes: 0, single_claim: 0, claims_unrecorded: 0, sample_means: 0 };
const computeDistributions = (run, baseline = buildRun({})) => computeScoreDistributions(compare(run, baseline).rows);

test.each([
  ["a graded score", createJudgedVerdict(0.6), { scores: 1 }],
  ["samples, two of them extreme", createJudgedVerdict([0, 0.5, 1]), { scores: 3, extremes: 2 }],
  ["one claim, which can only be 0 or 1", createJudgedVerdict(1, withClaimCount(1)), { single_claim: 1 }],
  ["two claims", createJudgedVerdict(1, withClaimCount(2)), { scores: 1, extremes: 1 }],
  [
    "samples whose claims were averaged",
    createJudgedVerdict([0.5, 0.6], withClaimCount(2)),
    { scores: 2, claims_unrecorded: 1 },
  ],
  ["means of judgings", createJudgedVerdict([0, 1], { sample_means: true }), { sample_means: 1 }],
  ["an error", createJudgedVerdict(null, withClaimCount(1)), {}],
])("a score distribution counts %s", (_, verdict, counts) => {
  expect(computeDistributions(buildRun({ a: verdict }))).toEqual([
    { check: "quality", assertion_id: "id-quality", run: { ...zeroCounts, ...counts }, reference: null },
  ]);
});

test("a baseline's samples are means if the run's are, and a case on one side counts there alone", () => {
  const run = buildRun({ a: createJudgedVerdict([0, 1], { sample_means: true }), c: createJudgedVerdict(0.5) });
  expect(
    computeDistributions(run, buildRun({ a: createJudgedVerdict([0, 1]), b: createJudgedVerdict(1) })),
  ).toMatchObject([{ run: { sample_means: 1, scores: 1 }, reference: { sample_means: 1, scores: 1, extremes: 1 } }]);
});

test("only judged checks of ordinary cases have a distribution, sorted by name", () => {
  const createNamedVerdict = (name, id) => createJudgedVerdict(1, { name, assertion_id: id });
  const cases = [
    buildCase("a", [createNamedVerdict("z", "1"), createNamedVerdict("m", "3"), createVerdict(1)]),
    buildCase("b", [createNamedVerdict("m", "2")]),
    buildCase("canary", [createNamedVerdict("canary", "4")], { canary: true }),
    buildCase("scale", [createNamedVerdict("scale", "5")], { calibration: {} }),
  ];
  const run = buildRun(cases, { aggregate: [createNamedVerdict("aggregate", "6")] });
  expect(computeDistributions(run).map((distribution) => distribution.assertion_id)).toEqual(["2", "3", "1"]);
});
