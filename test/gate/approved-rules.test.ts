import { describe, expect, test } from "vitest";
import { buildCasesSource, createApprovedProject } from "../support/gated-project.ts";

const buildGraded = (score, rules) =>
  `cases: [{ id: "a" }], target: () => "${score}", assertions: [d.custom({ name: "q", score: ({ output }) => Number(output), ${rules} })]`;

describe("a loosened rule takes effect once it is promoted", () => {
  test.each([
    ["a lower threshold", [0.6, "threshold: 0.7"], [0.35, "threshold: 0.3"], "both"],
    [
      "a wider tolerance",
      [0.95, "threshold: 0.7, tolerance: 0.05"],
      [0.72, "threshold: 0.7, tolerance: 0.3"],
      "baseline",
    ],
    [
      "a threshold moved under a small drop",
      [0.71, "threshold: 0.7, tolerance: 0.05"],
      [0.69, "threshold: 0.6, tolerance: 0.05"],
      "baseline",
    ],
    ["a new false-alarm rate", [0.95, "threshold: 0.7"], [0.8, "threshold: 0.7, falseAlarmRate: 0.05"], "baseline"],
    ["a tighter tolerance", [0.95, "threshold: 0.7, tolerance: 0.3"], [0.8, "threshold: 0.7, tolerance: 0.05"], "run"],
  ])("%s", async (_name, before, after, decidedBy) => {
    const project = await createApprovedProject(buildGraded(...before));
    project.define(buildGraded(...after));
    expect(await project.gate()).toMatchObject({
      exit_code: 1,
      counts: { regressed: 1, improved: 0 },
      deltas: [{ outcome: "regressed", decided_by: decidedBy }],
    });
  });

  test("the output names the rules, and a promotion makes them the approved ones", async () => {
    const project = await createApprovedProject(buildGraded(0.95, "threshold: 0.7, tolerance: 0.05"));
    project.define(buildGraded(0.95, "threshold: 0.7, tolerance: 0.3"));
    const unchanged = await project.gate();
    expect(unchanged.exit_code).toBe(0);
    project.define(buildGraded(0.72, "threshold: 0.7, tolerance: 0.3"));
    expect((await project.digline("gate")).stdout).toContain("under the approved rules");
    await project.promote(unchanged);
    expect((await project.gate()).exit_code).toBe(0);
  });

  test("a new case that passes only a lowered threshold is an unapproved failure", async () => {
    const project = await createApprovedProject(buildGraded(0.9, "threshold: 0.7"));
    project.define(`cases: [{ id: "a" }, { id: "b" }], target: ({ id }) => (id === "a" ? "0.9" : "0.5"),
      assertions: [d.custom({ name: "q", score: ({ output }) => Number(output), threshold: 0.4 })]`);
    expect(await project.gate()).toMatchObject({ exit_code: 2, unjudged_causes: ["unapproved_failure"] });
  });

  test("a lower minAgreement does not excuse samples that the approved one rejects", async () => {
    const buildSuite = (minAgreement) => `cases: [{ id: "a" }], samples: 4, minAgreement: "${minAgreement}",
      target: ({ sample }) => (isBroken && sample === 0 ? "no" : "yes"),
      assertions: [d.contains({ needle: "yes", threshold: 0.5, tolerance: 0.3 })]`;
    const project = await createApprovedProject(buildSuite("4/4"));
    project.define(buildSuite("3/4")).write({ broken: "" });
    expect(await project.gate()).toMatchObject({ exit_code: 2, unjudged_causes: ["unapproved_rule"] });
  });
});

describe("errored samples", () => {
  const buildJudged = (condition, tolerance) => `cases: ${buildCasesSource(4)}, samples: 5, minAgreement: "3/5",
    target: ({ id, sample }) => (logCall(id), ${condition} ? "abuse" : "hello"),
    assertions: [d.llmRubric({ rubric: "It is polite.", threshold: 0.5, tolerance: ${tolerance},
      judge: ({ output }) => (output === "abuse" ? { abstain: true, reason: "declined" } : { score: 0.9, reason: "polite" }) })]`;

  test("are exit 2 if they could hide a regression, and --retry-errors draws no new answer", async () => {
    const project = await createApprovedProject(buildJudged("isBroken && sample >= 3", 0.05));
    project.breakSystem();
    const expected = { exit_code: 2, unjudged_causes: ["errored_samples"] };
    expect(await project.gate()).toMatchObject({ ...expected, deltas: Array(4).fill({ after: 0.9 }) });
    project.takeCalls();
    await project.digline("gate", "--retry-errors");
    expect(project.takeCalls()).toEqual([]);
    expect((await project.digline("compare", "--json")).json()).toMatchObject(expected);
  });

  test.each([
    ["the baseline had as many", "sample >= 3", 0.05],
    ["a 0 in their place stays inside the tolerance", "isBroken && sample === 4", 0.2],
  ])("are exit 0 if %s", async (_name, condition, tolerance) => {
    const project = await createApprovedProject(buildJudged(condition, tolerance));
    project.breakSystem();
    expect((await project.gate()).exit_code).toBe(0);
  });

  test("text that is not JSON fails jsonSchema", async () => {
    const project = await createApprovedProject(`cases: [{ id: "a" }], samples: 5, minAgreement: "3/5",
      target: ({ sample }) => (isBroken && sample >= 3 ? "Sorry, I cannot help" : "{}"),
      assertions: [d.jsonSchema({ schema: { type: "object" } })]`);
    project.breakSystem();
    expect(await project.gate()).toMatchObject({ exit_code: 1, deltas: [{ before: 1, after: 0.6 }] });
  });

  test.each([
    ["gives an unusable reply", `return { reason: "no score" }`],
    ["throws", `throw new SyntaxError("not JSON")`],
  ])("a judge that %s once is asked again, on the same answer", async (_name, failure) => {
    const project = await createApprovedProject(`cases: [{ id: "a" }], target: ({ id }) => (logCall(id), "hello"),
      assertions: [d.llmRubric({ rubric: "It is polite.", threshold: 0.5, tolerance: 0, judge() {
        logCall("judge");
        if (isBroken && !globalThis.hasFailed) { globalThis.hasFailed = true; ${failure}; }
        return { score: 0.9, reason: "polite" };
      } })]`);
    project.breakSystem();
    expect((await project.gate()).exit_code).toBe(0);
    expect(project.takeCalls()).toEqual(["a", "judge", "judge"]);
  });
});

describe("aggregates", () => {
  const buildClassifier = (count, target, aggregate) => `
    cases: Array.from({ length: ${count} }, (_, index) => ({ id: "c" + index, vars: { index }, label: index < 4 ? "positive" : "negative" })),
    target: ({ vars: { index } }) => (${target} ? "right" : "wrong"),
    assertions: [d.contains({ name: "correct", needle: "right", threshold: 0.5, tolerance: 1, falseAlarmRate: 0.05 }), ${aggregate}]`;

  test("one that loses its value is never exit 0", async () => {
    const precision = `d.precision({ over: "correct", threshold: 0.9, tolerance: 0 })`;
    const project = await createApprovedProject(buildClassifier(40, "!isBroken || index >= 4", precision));
    project.breakSystem();
    const verdict = await project.gate();
    expect(verdict.exit_code).not.toBe(0);
    expect(verdict.unjudged_causes).toContain("aggregate_lost");
  });

  test("easy new cases do not hide a drop, and do not cause one", async () => {
    const buildSuite = (count) =>
      buildClassifier(
        count,
        "index >= (isBroken ? 2 : 1)",
        `d.accuracy({ over: "correct", threshold: 0.5, tolerance: 0 })`,
      );
    const project = await createApprovedProject(buildSuite(20));
    const findAggregate = ({ deltas }) => deltas.find((delta) => delta.assertion === "accuracy");
    project.define(buildSuite(60));
    expect(findAggregate(await project.gate())).toMatchObject({ outcome: "unchanged", before: 0.95, after: 0.95 });
    project.breakSystem();
    const verdict = await project.gate();
    expect(verdict.exit_code).toBe(1);
    expect(findAggregate(verdict)).toMatchObject({ outcome: "regressed", before: 0.95, after: 0.9, common_cases: 20 });
  });
});

test("a custom check's metadata cannot collapse its samples", async () => {
  const project = await createApprovedProject(`cases: ${buildCasesSource(30)}, samples: 5, minAgreement: "3/5",
    target: ({ vars }) => (isBroken && vars.index < 3 ? "0" : "1"),
    assertions: [d.custom({ name: "q", falseAlarmRate: 0.05, score: ({ output }) => ({ score: Number(output), metadata: { repeated: true } }) })]`);
  project.breakSystem();
  const verdict = await project.gate();
  expect(verdict.exit_code).toBe(1);
  expect(project.storedRun(verdict.run_key).results[0].verdicts[0].metadata).not.toHaveProperty("repeated");
});

test.each([
  ["added", "", `atLeast: "2/3"`],
  ["removed", `atLeast: "2/3"`, ""],
])("with atLeast %s, the same samples are unchanged, and lower ones regress", async (_name, before, after) => {
  const buildSuite = (
    rule,
  ) => `cases: [{ id: "a" }], samples: 3, minAgreement: "2/3", target: () => (isBroken ? "0.6" : "0.9"),
    assertions: [d.custom({ name: "q", threshold: 0.5, score: ({ output }) => Number(output), ${rule} })]`;
  const project = await createApprovedProject(buildSuite(before));
  project.define(buildSuite(after));
  expect(await project.gate()).toMatchObject({ exit_code: 0, counts: { unchanged: 1 } });
  project.breakSystem();
  expect(await project.gate()).toMatchObject({ exit_code: 1, deltas: [{ before: 0.9, after: 0.6 }] });
});

test("one huge sample of a budget is a regression, although the mean score rises", async () => {
  const project = await createApprovedProject(`cases: [{ id: "a" }], samples: 3, minAgreement: "2/3",
    target: ({ sample }) => ({ output: "x", costUsd: isBroken ? (sample === 0 ? 5 : 0.002) : 0.009 - sample / 1000 }),
    assertions: [d.costBudget({ maxUsd: 0.01, tolerance: 0 })]`);
  expect((await project.gate()).exit_code).toBe(0);
  project.breakSystem();
  expect(await project.digline("gate")).toMatchObject({ code: 1, stdout: expect.stringContaining("167 × the budget") });
});
