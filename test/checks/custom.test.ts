import { ExactMatch, JSONDiff, Levenshtein, NumericDiff, ValidJSON } from "autoevals";
import { describe, expect, test } from "vitest";
import { computeCheckId } from "../../src/checks/identity.ts";
import * as d from "../../src/checks/index.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { computeStatus, computeVerdict } from "./support.ts";

describe("custom", () => {
  const createCheck = (reply) => d.custom({ name: "mine", threshold: 0.5, score: async () => reply });

  test.each([
    [true, 1],
    [false, 0],
    [0.25, 0.25],
    [{ score: true }, 1],
    ...[undefined, null, Number.NaN, 1.1, -0.1, "1", [], {}, { score: null }].map((reply) => [reply, null]),
    [{ score: 1, metadata: "text" }, null],
  ])("a reply of %j scores %s", async (reply, score) => {
    expect((await computeVerdict(createCheck(reply), "text")).score).toBe(score);
  });

  test("a metadata key that digline acts on is stored under another name", async () => {
    const metadata = { false_alarm_rate: 0.5, repeated: true, errored_at_3: true, topic: "a" };
    expect((await computeVerdict(createCheck({ score: 1, metadata }), "text")).metadata).toEqual({
      user_false_alarm_rate: 0.5,
      user_repeated: true,
      user_errored_at_3: true,
      topic: "a",
    });
  });

  test("its metadata becomes JSON", async () => {
    const cyclic = { third: 1 / 3 };
    cyclic.self = cyclic;
    const nonJsonValues = [
      Number.NaN,
      -Infinity,
      2n ** 70n,
      new Set(["b", "a"]),
      new Map([[1, 2]]),
      Uint8Array.of(255),
      () => 1,
    ];
    expect(
      await computeVerdict(
        createCheck({ score: 1, reason: "why", metadata: { loop: cyclic, odd: nonJsonValues } }),
        "text",
      ),
    ).toMatchObject({
      reason: "why",
      metadata: {
        loop: { third: 0.333333, self: "<cycle>" },
        odd: ["nan", "-inf", "1180591620717411303424", ["a", "b"], { 1: 2 }, "ff", "<function>"],
      },
    });
  });

  test("receives the case and the answer; one that throws or never settles errors only itself", async () => {
    const project = makeProject({
      "suite.ts": buildSuiteSource(`
        cases: [{ id: "one", vars: { city: "Rome" }, expected: "ROME" }],
        target: ({ vars }) => ({ output: vars.city, costUsd: 2 }),
        assertions: [
          d.custom({ name: "sees", score: (r) => r.output === r.vars.city && r.expected === "ROME" && r.costUsd === 2 }),
          d.custom({ name: "throws", score: () => { throw new Error("no good"); } }),
          d.custom({ name: "hangs", score: () => new Promise(() => {}) }),
        ]`),
    });
    const { stdout } = await project.digline("run");
    const { verdicts } = project.storedRun(stdout.trim()).results[0];
    expect(verdicts.map(({ status }) => status)).toEqual(["pass", "error", "error"]);
    expect(verdicts[1].reason).toContain("no good");
  });
});

describe("fromAutoevals", () => {
  const adaptScorer = (scorer, options = {}) => d.fromAutoevals({ scorer, threshold: 0.7, tolerance: 0, ...options });

  test.each([
    [Levenshtein, "kitten", "mitten", 0.833333],
    [ExactMatch, "a", "b", 0],
    [NumericDiff, "105", "100", 0.97561],
    [JSONDiff, '{"a": "x", "b": "y"}', { a: "x", b: "z" }, 0.5],
    [ValidJSON.partial({ schema: { required: ["a"], type: "object" } }), "{}", undefined, 0],
    [Levenshtein.partial({ expected: "abcd" }), "abcx", undefined, 0.75],
    [Levenshtein, "no expected text", undefined, null],
  ])("%o on %j", async (scorer, output, expected, score) => {
    expect((await computeVerdict(adaptScorer(scorer), output, { expected })).score).toBe(score);
  });

  test("a skip or a reported failure is an error", async () => {
    expect(
      await computeStatus(
        adaptScorer(() => ({ name: "Skip", score: null })),
        "text",
      ),
    ).toBe("error");
    expect(
      await computeStatus(
        adaptScorer(() => ({ name: "Broken", score: 0, error: new Error("down") })),
        "text",
      ),
    ).toBe("error");
  });

  test("additional arguments can come from the case", async () => {
    const check = adaptScorer(ExactMatch, { arguments: { expected: d.fromVar("city") } });
    expect(await computeStatus(check, "Rome", { vars: { city: "Rome" } })).toBe("pass");
  });

  test("a client instance is passed by reference, and excluded from the id", async () => {
    class Client {
      self = this;
      constructor(readonly key) {}
    }
    const client = new Client("one");
    const scorer = (args) => ({ score: Number(args.client === client) });
    const createClientCheck = (client) => adaptScorer(scorer, { arguments: { client, input: d.fromVar("q") } });
    expect(await computeStatus(createClientCheck(client), "text", { vars: { q: "?" } })).toBe("pass");
    expect(computeCheckId(createClientCheck(client))).toBe(computeCheckId(createClientCheck(new Client("two"))));
  });

  test("a different scorer gives a different check id", () => {
    expect(computeCheckId(adaptScorer(Levenshtein))).not.toBe(computeCheckId(adaptScorer(ExactMatch)));
  });
});
