import { describe, expect, test } from "vitest";
import * as d from "../../src/checks/index.ts";
import { computeStatus, computeVerdict, createScriptedJudge } from "./support.ts";

const limits = { threshold: 0.7, tolerance: 0.05 };
const createRubricCheck = (judge, options = {}) => d.llmRubric({ rubric: "Polite?", judge, ...limits, ...options });

describe("llmRubric", () => {
  test("sends the judge the case's rubric, its context and the conversation", async () => {
    const requests = [];
    const judge = (request) => requests.push(request) && { score: "0.8", reason: " kind " };
    const output = [
      { role: "user", content: "Hi" },
      { role: "assistant", content: "Hello" },
    ];
    const check = createRubricCheck(judge, { rubric: d.fromVar("rule") });
    const verdict = await computeVerdict(
      check,
      { output, input: "Hi" },
      { vars: { rule: "Greets" }, context: ["doc"] },
    );
    expect(verdict).toMatchObject({ score: 0.8, status: "pass", reason: "kind", judged: true });
    expect(requests).toEqual([
      { task: "score", rubric: "Greets", context: ["doc"], input: "Hi", output: "user: Hi\nassistant: Hello" },
    ]);
  });

  const scores = [undefined, null, true, "", " ", "high", "0x1", [1], 7, -0.1, Number.NaN];
  test.each([
    ...[
      undefined,
      "",
      "0.9",
      0.9,
      {},
      { score: 1 },
      { score: 1, reason: " " },
      { score: 1, abstain: true, reason: "r" },
    ],
    ...scores.map((score) => ({ score, reason: "r" })),
  ])("the reply %j is an error", async (reply) => {
    expect(
      await computeVerdict(
        createRubricCheck(() => reply),
        "text",
      ),
    ).toMatchObject({ status: "error", score: null });
  });
});

describe("faithfulness", () => {
  const createFaithfulnessCheck = (supported, total) =>
    d.faithfulness({ judge: () => ({ supported, total, reason: "r" }), ...limits });

  test("scores the fraction of supported claims", async () => {
    expect(await computeVerdict(createFaithfulnessCheck(2, "3"), "text", { context: ["doc"] })).toMatchObject({
      score: 0.666667,
      status: "fail",
      metadata: { claims_supported: 2, claims_total: 3 },
    });
  });

  test.each([
    [0, 0, ["doc"]],
    [4, 3, ["doc"]],
    [1.5, 3, ["doc"]],
    [-1, 3, ["doc"]],
    [3, 3, []],
  ])("%s of %s claims with the context %j is an error", async (supported, total, context) => {
    expect(await computeStatus(createFaithfulnessCheck(supported, total), "text", { context })).toBe("error");
  });
});

describe("repeated", () => {
  const repeatThreeTimes = (inner, options = {}) => d.repeated({ inner, samples: 3, minAgreement: "2/3", ...options });

  test("takes the mean, under the rules of its inner check", async () => {
    expect(
      await computeVerdict(
        repeatThreeTimes(createRubricCheck(createScriptedJudge(0.9, 0.9, 0.6), { floorStandardErrors: 2 })),
        "text",
      ),
    ).toMatchObject({
      assertion: "llm_rubric",
      score: 0.8,
      samples: [0.9, 0.9, 0.6],
      threshold: 0.7,
      judged: true,
      floor_standard_errors: 2,
    });
  });

  test("is an error when too few judgings agree, unless a false-alarm rate allows for that", async () => {
    const createDisagreeingCheck = (options) =>
      repeatThreeTimes(createRubricCheck(createScriptedJudge(0.9, 0.9, 0.6), options), { minAgreement: 1 });
    expect(await computeStatus(createDisagreeingCheck({}), "text")).toBe("error");
    expect(await computeStatus(createDisagreeingCheck({ falseAlarmRate: 0.05 }), "text")).toBe("pass");
  });

  test("aggregates within each answer first, and then across answers", async () => {
    const verdict = await computeVerdict(
      repeatThreeTimes(createRubricCheck(createScriptedJudge(1, 1, 0.7, 0.8, 0.8, 0.8))),
      ["one", "two"],
    );
    expect(verdict).toMatchObject({ score: 0.85, samples: [0.9, 0.8], sample_means: true });
  });

  test("refuses a setting on the wrong check", () => {
    expect(() => repeatThreeTimes(d.equals(), { threshold: 1 })).toThrow(/Set `threshold` on the `inner`/);
    expect(() => repeatThreeTimes(d.equals({ atLeast: "2/3" }))).toThrow(/Set `atLeast` on the `repeated`/);
    expect(() => repeatThreeTimes(d.equals({ falseAlarmRate: 0.05 }), { atLeast: "2/3" })).toThrow(
      /mutually exclusive/,
    );
    expect(() => repeatThreeTimes(d.equals(), { minAgreement: 0.67 })).toThrow(/expected a ratio k\/3/);
  });

  test("atLeast counts every judging of every answer", async () => {
    const check = repeatThreeTimes(createRubricCheck(createScriptedJudge(1, 1, 0, 1, 1, 0)), { atLeast: "4/6" });
    expect(await computeVerdict(check, ["one", "two"])).toMatchObject({
      status: "pass",
      score: 0.666667,
      threshold: 0.666667,
      samples: undefined,
      metadata: { at_least: 4, at_least_of: 6, mean_score: 0.666667, judgement_threshold: 0.7 },
    });
  });
});

test.each([
  [[0.7, 0.7, 0], "pass", 0.666667],
  [[1, 0.69, 0.69], "fail", 0.333333],
  [[1, 1, null], "pass", 0.666667],
  [[0, 0, null], "fail", 0],
  [[1, 0, null], "error", null],
])("at least 2 of the scores %j: %s", async (scores, status, score) => {
  const verdict = await computeVerdict(
    createRubricCheck(createScriptedJudge(...scores), { atLeast: "2/3" }),
    ["a", "b", "c"],
    {},
    1 / 3,
  );
  expect(verdict).toMatchObject({ status, score, threshold: 0.666667 });
});
