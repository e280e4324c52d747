import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pairRuns } from "../../src/core/compare/pairing.ts";
import { judgePair } from "../../src/core/compare/row.ts";
import { assessBreak, computeConfirmationCap } from "../../src/core/statistics/false-alarms/broken-cases.ts";
import { planConfirmation } from "../../src/runner/confirm-breaks.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { DECLARED } from "./systems.ts";

describe("computeConfirmationCap", () => {
  // The smallest N with rows × K^K × N^N / (K + N)^(K + N) ≤ rate / 10, in exact rational arithmetic.
  test.each([
    [0.05, 2, 10, 32],
    [0.05, 2, 100, 104],
    [0.05, 2, 4000, 658],
    [0.05, 2, 7000, 870],
    [0.05, 3, 100, 29],
    [0.05, 3, 4000, 101],
    [0.05, 5, 100, 11],
    [0.05, 10, 100, 6],
    [0.01, 3, 100, 50],
    [0.05, 1, 1, 74],
  ])("at rate %d, %i baseline samples and %i rows it is %i", (rate, baselineSamples, rowCount, samples) => {
    expect(computeConfirmationCap(rate, baselineSamples, rowCount)).toEqual({ samples });
  });

  test.each([
    [1, 2, 100, 2],
    [1, 4000, 100, 2],
    [1, 8000, 100, 3],
    [2, 8000, 900, 3],
  ])("%i baseline samples and %i rows stop at %i, and require %i", (baselineSamples, rowCount, samples, required) => {
    expect(computeConfirmationCap(0.05, baselineSamples, rowCount)).toEqual({
      samples,
      requiredBaselineSamples: required,
    });
  });

  test("with the required baseline samples, no pass rate exceeds a tenth of the rate", async () => {
    const rates = fc.double({ min: 0.001, max: 0.5, noNaN: true });
    const [sampleCounts, rowCounts] = [fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 100_000 })];
    const passRates = Array.from({ length: 1000 }, (_, index) => 0.99 ** index);
    await fc.assert(
      fc.property(rates, sampleCounts, rowCounts, (rate, sampleCount, rowCount) => {
        const required = computeConfirmationCap(rate, sampleCount, rowCount).requiredBaselineSamples ?? sampleCount;
        const { samples, requiredBaselineSamples } = computeConfirmationCap(rate, required, rowCount);
        const worstProbability = Math.max(...passRates.map((p) => p ** required * (1 - p) ** samples));
        expect(requiredBaselineSamples).toBeUndefined();
        expect(rowCount * worstProbability).toBeLessThanOrEqual((rate / 10) * (1 + 1e-9));
      }),
    );
  });
});

describe("assessBreak", () => {
  /** With 10 rows, the cap is 100, 32 and 13 at 1, 2 and 3 baseline samples. */
  const assessScores = (before, after, extraScores = [], rules = [DECLARED, DECLARED]) => {
    const [baseline, run] = [before, after].map((scores, side) => buildRun({ a: createVerdict(scores, rules[side]) }));
    return assessBreak(judgePair(pairRuns(baseline, run)[0]), { a: { "id-quality": extraScores } }, 10);
  };
  const repeatScore = (count, score) => Array(count).fill(score);
  const [passes, failures] = [repeatScore(3, 1), repeatScore(3, 0)];

  test.each([
    ["all passes to all failures", [1, 1], [0, 0], 30],
    ["one pass to one failure", 1, 0, 99],
    ["a small drop across the threshold", [0.5, 0.52], [0.49, 0.48], 30],
    ["a gap of exactly 0.1 above the threshold", [0.9, 0.8], [0.7, 0.6], 30],
    ["a gap below the threshold", [0.4, 0.3], [0.1, 0.2], 30],
    ["a gap of 0.09", [0.9, 0.8], [0.71, 0.6], undefined],
    ["a gap with one baseline sample", 1, 0.6, undefined],
    ["a failure in the baseline", [1, 0], [0, 0], undefined],
    ["a pass in the run", [1, 1], [0, 1], undefined],
    ["a rise", [0, 0], [1, 1], undefined],
  ])("%s", (_, before, after, missingCount) => {
    expect(assessScores(before, after)?.missingCount).toBe(missingCount);
  });

  test("the declared samples count towards the cap, and errored ones do not", () => {
    expect(assessScores(passes, failures, [null, ...repeatScore(9, 0)])).toEqual({
      status: "pending",
      extraCount: 10,
      errorCount: 1,
      scoredCount: 12,
      missingCount: 1,
    });
    expect(assessScores(passes, failures, repeatScore(10, 0))).toMatchObject({ status: "confirmed", scoredCount: 13 });
  });

  test("a pass clears the row up to the cap, and is ignored after it", () => {
    expect(assessScores(passes, failures, [...repeatScore(9, 0), 1])).toBeUndefined();
    expect(assessScores(passes, failures, [...repeatScore(10, 0), 1]).status).toBe("confirmed");
  });

  test("the drop must exceed the tolerance of either side, and both sides must declare a rate", () => {
    const tolerant = { ...DECLARED, tolerance: 0.2 };
    const assessUnder = (...rules) => assessScores([0.9, 0.9], [0.7, 0.7], [], rules)?.status;
    expect(assessUnder(tolerant, tolerant)).toBeUndefined();
    expect([assessUnder(DECLARED, tolerant), assessUnder(tolerant, DECLARED)]).toEqual(["pending", "pending"]);
    expect(assessUnder({}, DECLARED)).toBeUndefined();
  });
});

test("the plan reports an insufficient cap even when a sufficient one is larger", () => {
  const verdicts = Array.from({ length: 200 }, (_, index) => [index, createVerdict(index ? [1, 1] : 1, DECLARED)]);
  const suite = { samples: 2, checks: [{ id: "id-quality", falseAlarmRate: 0.05 }] };
  expect(planConfirmation(suite, buildRun(Object.fromEntries(verdicts)))).toEqual({
    maxCallsPerCase: 145,
    requiredBaselineSamples: 2,
  });
});

test("at 200 cases of 2 samples, a pass on sample 147 clears a case, and the plan's bound is exact", async () => {
  const buildFiles = (failureCount) => ({
    "suite.ts": buildSuiteSource(`cases: Array.from({ length: 200 }, (_, index) => ({ id: "c" + index })),
      samples: 2, minAgreement: "2/2", assertions: [d.contains({ needle: "yes", falseAlarmRate: 0.05 })],
      target: ({ id, sample }) => (id === "c7" && sample < ${failureCount} ? "no" : "yes")`),
  });
  const project = makeProject(buildFiles(0));
  await project.approve();
  expect((await project.write(buildFiles(146)).digline("gate")).code).toBe(0);
  const { code, stdout, stderr } = await project.write(buildFiles(147)).digline("run");
  expect([code, stderr]).toEqual([0, expect.stringContaining("up to 145 more samples")]);
  expect(stderr).not.toContain("on top of the rate");
  expect(project.storedRun(stdout.trim()).usage.target.calls).toBe(400 + 145);
  expect((await project.digline("compare")).code).toBe(1);
});
