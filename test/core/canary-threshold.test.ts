import { expect, test } from "vitest";
import { compare, exitCode } from "../../src/core/index.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

test.each([
  [true, "regressed", 1],
  [false, "unchanged", 0],
])("a lower score within the tolerance passes a lowered threshold: canary %s is %s", (canary, outcome, code) => {
  const buildSide = (score, threshold) =>
    buildRun([buildCase("a", [createVerdict(score, { threshold, tolerance: 0.1 })], { canary })]);
  const comparison = compare(buildSide(0.55, 0.5), buildSide(0.6, 0.7));
  expect([comparison.rows[0].outcome, exitCode(comparison)]).toEqual([outcome, code]);
});

test("a canary whose score is the same has not moved, whatever its threshold", () => {
  const buildSide = (threshold) =>
    buildRun([
      buildCase("a", [createVerdict(0.6, { threshold })], { canary: true }),
      buildCase("b", [createVerdict(1)]),
    ]);
  expect(exitCode(compare(buildSide(0.5), buildSide(0.7)))).toBe(0);
});
