import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canReplay, recordAnswer, replayAnswer } from "../../src/runner/responses.ts";
import { readAnswer } from "../../src/targets/answer.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const KEY = `sk-${"a1".repeat(15)}`;
const anyJson = fc.jsonValue({ maxDepth: 2 });
const anyObject = fc.dictionary(fc.string(), anyJson, { noNullPrototype: true });
const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.json({ maxDepth: 1 }), fc.constant("***bold***"));
const anyAnswer = fc.record(
  {
    output: fc.oneof(anyText, anyObject, fc.array(fc.record({ role: fc.string(), content: anyText }))),
    input: anyText,
    costUsd: fc.double({ min: 0, max: 1, noNaN: true }),
    latencyMs: fc.double({ min: 0, max: 1e4, noNaN: true }),
    usage: fc.record({ input_tokens: fc.nat(), output_tokens: fc.nat() }),
    toolCalls: fc.array(
      fc.record(
        {
          tool: fc.constantFrom("search", null),
          arguments: fc.oneof(anyText, anyJson),
          result: fc.oneof(anyText, anyJson),
          status: fc.constantFrom("success", "error", "not_reported"),
        },
        { requiredKeys: ["tool"] },
      ),
    ),
    modelSteps: fc.nat(),
    config: fc.constant({ provider: "p", model: "m" }),
    metadata: anyObject,
  },
  { requiredKeys: ["output"] },
);

test("a stored answer replays with every field, type and key order that the checks saw", async () => {
  const serializeFields = (answer) =>
    Object.fromEntries(Object.entries(answer).map(([field, value]) => [field, JSON.stringify(value)]));
  await fc.assert(
    fc.property(anyAnswer, (reported) => {
      const answer = readAnswer(reported, String);
      const stored = JSON.parse(JSON.stringify(recordAnswer(answer)));
      expect(canReplay(stored, { readsMetadata: true })).toBe(true);
      expect(serializeFields(replayAnswer(stored))).toEqual(serializeFields(answer));
    }),
    { numRuns: 500 },
  );
});

/** Runs a suite that records `answer`, then rejudges it with `laterChecks` added. */
async function rejudge(answer, checks, laterChecks = "", fields = "") {
  const buildSource = (assertions) =>
    buildSuiteSource(
      `cases: [{ id: "a" }], recordResponses: true, target: ({ sample }) => (${answer}), assertions: [${assertions}], ${fields}`,
    );
  const project = makeProject({ "suite.ts": buildSource(checks) });
  const sourceKey = await project.run();
  project.write({ "suite.ts": buildSource(`${checks}, ${laterChecks}`) });
  const { stdout, stderr } = await project.digline("rejudge", "--run", sourceKey);
  const readVerdicts = (key) => project.storedRun(key).results[0].verdicts;
  return { project, stderr, before: readVerdicts(sourceKey), after: readVerdicts(stdout.trim()) };
}

test("unchanged checks of metadata, tool arguments and exact costs keep their verdicts", async () => {
  const { before, after } = await rejudge(
    `{ output: { b: 1, a: 2 }, costUsd: 0.00000149, metadata: { sources: ["faq"] }, toolCalls: [{ tool: "t", arguments: { id: 7 }, result: 5 }] }`,
    `d.costBudget({ maxUsd: 0.000002, tolerance: 0 }),
     d.custom({ name: "metadata", score: ({ answer }) => answer.metadata?.sources[0] === "faq" }),
     d.custom({ name: "tools", score: ({ toolCalls: [call] }) => call.arguments.id === 7 && call.result === 5 }),
     d.custom({ name: "order", score: ({ output }) => Object.keys(output)[0] === "b" })`,
  );
  expect(before.map(({ status }) => status)).toEqual(["pass", "pass", "pass", "pass"]);
  expect(after).toEqual(before);
});

test.each([
  ["masked", `"yes ${KEY}"`],
  ["masked after a newline in an object", `{ output: { text: "yes\\n${KEY}" } }`],
  ["too long", `"yes sk-" + "x".repeat(70_000)`],
])("an answer that is %s keeps its scores, and a new check does not score it", async (_, answer) => {
  const { project, stderr, before, after } = await rejudge(
    answer,
    `d.custom({ name: "no_key", score: ({ output }) => !JSON.stringify(output).includes("sk-") })`,
    `d.custom({ name: "later", score: () => true })`,
  );
  expect([before[0].status, after[0]]).toEqual(["fail", before[0]]);
  expect(after[1]).toMatchObject({ status: "error", reason: expect.stringContaining("masked or truncated") });
  expect(stderr).toContain("Kept the earlier scores of 1 answer");
  expect(JSON.stringify(project.snapshot())).not.toContain(KEY);
});

test("only the masked one of a case's samples keeps its score", async () => {
  const { before, after } = await rejudge(
    `sample === 1 ? "${KEY}" : "***yes***"`,
    `d.notContains({ needle: "sk-" })`,
    `d.contains({ needle: "yes" })`,
    `samples: 3, minAgreement: "2/3"`,
  );
  expect([before[0].samples, after[0]]).toEqual([[1, 0, 1], before[0]]);
  expect(after[1]).toMatchObject({ samples: [1, 1], metadata: { errored_samples: 1 } });
});

test.each([
  ["a credential", `{ at: "${KEY}" }`],
  ["a Date", "{ at: new Date(0) }"],
  ["a cycle", "((value) => Object.assign(value, { at: value }))({})"],
])("metadata with %s is not stored: a custom check keeps its score, and others score again", async (_, metadata) => {
  const { project, before, after } = await rejudge(
    `{ output: "yes", metadata: ${metadata} }`,
    `d.custom({ name: "at", score: ({ answer }) => answer.metadata?.at !== undefined })`,
    `d.contains({ needle: "yes" })`,
  );
  expect([before[0].status, after[0], after[1].status]).toEqual(["pass", before[0], "pass"]);
  expect(JSON.stringify(project.snapshot())).not.toContain(KEY);
});

test("the target's metadata stays out of the baseline and the committed answers", async () => {
  const project = makeProject({
    "suite.ts": buildSuiteSource(`cases: [{ id: "a" }], recordResponses: true, commitAnswers: true,
      target: () => ({ output: "yes", metadata: { customer: "private-name" } }), assertions: [d.contains({ needle: "yes" })]`),
  });
  const key = await project.approve();
  const holders = Object.entries(project.snapshot()).filter(([, text]) => text.includes("private-name"));
  expect(holders.map(([name]) => name)).toEqual([`acme/runs/support/${key}.json`]);
});
