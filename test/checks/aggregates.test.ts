import { expect, test } from "vitest";
import * as d from "../../src/checks/index.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

test("aggregates count passes against labels, overall and by group, excluding suspended, errored and canary cases", async () => {
  const rows = ["positive yes a", "positive yes a", "positive no a", "negative yes b", "negative no b", "negative no"];
  const cases = [
    ...rows.map((row) => row.split(" ")).map(([label, say, group]) => ({ label, group, vars: { say } })),
    { label: "positive", suspended: "later" },
    { label: "positive" },
    { canary: true, vars: { say: "yes" } },
  ].map((testCase, index) => ({ id: `c${index}`, ...testCase }));
  const project = makeProject({
    "cases.json": cases,
    "suite.ts": buildSuiteSource(
      `cases: "cases.json", samples: 2, minAgreement: 1, target: ({ vars }) => vars.say,
       assertions: [d.contains({ needle: "yes" }), d.precision(of), d.recall({ ...of, byGroup: true }), d.accuracy(of), d.f1(of)]`,
      `const of = { over: "contains", threshold: "2/3", tolerance: 0 };`,
    ),
  });
  const { aggregate } = project.storedRun((await project.digline("run")).stdout.trim());
  expect(aggregate.map(({ assertion, score, status }) => [assertion, score, status])).toEqual([
    ["precision", 0.5, "fail"],
    ["recall", 0.666667, "pass"],
    ["recall[group=a]", 0.666667, "pass"],
    ["recall[group=b]", null, "error"],
    ["accuracy", 0.5, "fail"],
    ["f1", 0.571429, "fail"],
  ]);
  expect(aggregate[0].samples).toEqual([0.5, 0.5]);
  expect(aggregate[0].metadata).toEqual({
    true_positive: 2,
    false_negative: 1,
    true_negative: 1,
    false_positive: 2,
    considered: 6,
    suspended_excluded: 1,
    errored_excluded: 1,
    canary_excluded: 1,
    unlabelled_excluded: 0,
  });
});

test.each([["3/2"], ["1/0"], ["most"], [-1]])("the threshold %j is refused", (threshold) => {
  expect(() => d.recall({ over: "contains", threshold, tolerance: 0 })).toThrow(/`threshold` must be/);
});
