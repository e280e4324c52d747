import * as fc from "fast-check";
import { expect, test } from "vitest";
import { nameCases } from "../../src/importers/naming.ts";
import { readPromptfooRows } from "../../src/importers/promptfoo/read.ts";
import { toNumberedRecords } from "../../src/importers/results.ts";
import { createImportProject, getCaseScores, listCaseIds, readPeerJson, readPeerText, toJsonLines } from "./support.ts";

const buildPassingComponent = (assertion, score = 1) => ({ pass: true, score, reason: "fine", assertion });

const buildRow = (testIdx, testCase, overrides = {}, components = [buildPassingComponent({ type: "contains" })]) => ({
  testIdx,
  promptIdx: 0,
  success: components.every(({ pass }) => pass),
  provider: { id: "bot" },
  prompt: { raw: "Answer: hi", label: "Answer: {{q}}" },
  response: { output: "hello" },
  gradingResult: { componentResults: components },
  testCase,
  ...overrides,
});
const buildGradedFile = (...components) => toJsonLines([buildRow(0, { description: "a" }, {}, components)]);

test("a judge's error is an error, and the other checks keep their scores", async () => {
  const { run, cases, stderr } = await createImportProject().import(readPeerText("promptfoo-judge-error.json"));
  expect(cases).toEqual({ pass: 0, fail: 0, error: 3 });
  expect(getCaseScores(run, "refund-window")).toEqual({ keyword: 1, "no-disclaimer": 1, ticket: 1, helpfulness: null });
  expect(stderr).toContain("2 of the 12 tests");
});

test("a reason that is not text hides no failure", async () => {
  const failing = { pass: false, score: 0, reason: { toString: 1 }, assertion: { type: "contains" } };
  expect(getCaseScores((await createImportProject().import(buildGradedFile(failing))).run, "a")).toEqual({
    contains: 0,
  });
});

test("an interrupted JSONL is flagged, refused under --rows, and never passes against a complete baseline", async () => {
  const project = createImportProject();
  const content = readPeerText("promptfoo-interrupted.jsonl");
  expect((await project.attempt(content, "--rows", "20")).stderr).toContain("--rows is 20, but results holds 8");
  const { cases, stderr } = await project.baseline(content);
  expect(cases).toEqual({ pass: 8, fail: 0, error: 0 });
  expect(stderr).toContain("no end marker");
  expect((await project.gate(content.split("\n").slice(0, 7).join("\n"))).code).toBe(2);
});

test.each([
  ["skips test 2", [buildRow(0, { description: "a" }), buildRow(2, { description: "c" })]],
  [
    "lack a prompt",
    [
      buildRow(0, { description: "a" }),
      buildRow(0, { description: "a" }, { promptIdx: 1 }),
      buildRow(1, { description: "b" }),
    ],
  ],
  [
    "fewer repeats",
    ["a", "a", "b"].map((name, index) => buildRow(index, { description: name }, { repeatGroupId: name })),
  ],
])("a detectably interrupted file cannot be promoted: %s", async (reason, rows) => {
  const project = createImportProject();
  expect((await project.import(toJsonLines(rows))).stderr).toContain(reason);
  expect((await project.digline("promote", "--run", "latest", "--replacing", "none")).code).toBe(64);
});

test("editing a prompt changes an artifact and no case", async () => {
  const project = createImportProject();
  const file = readPeerJson("promptfoo-before.json");
  const removeLabels = (plain) => {
    const getLabel = (index) => (index % 2 ? "prompts/brief.txt: Be brief. {{question}}" : plain);
    for (const result of file.results.results) result.prompt.label = getLabel(result.promptIdx);
    for (const index of [0, 2]) file.results.prompts[index].raw = plain;
    return file;
  };
  const before = await project.baseline(removeLabels("Answer: {{question}}"));
  const after = await project.gate({ ...removeLabels("Answer kindly: {{question}}"), evalId: "another" });
  expect(listCaseIds(after.run)).toEqual(listCaseIds(before.run));
  expect(listCaseIds(after.run)).toContain("refund-window [bot-a, brief.txt]");
  expect(after).toMatchObject({ code: 0, stdout: expect.stringContaining("prompts/prompt +1 −1") });
});

test("a second provider, or a second case of one name, renames nothing", async () => {
  const project = createImportProject();
  const [first, second] = ["1", "2"].map((q) => ({ description: "a", vars: { q } }));
  await project.baseline(toJsonLines([buildRow(0, first)]));
  const otherProvider = { promptIdx: 1, provider: { id: "other" } };
  const { run, code } = await project.gate(
    toJsonLines([
      buildRow(0, second),
      buildRow(0, second, otherProvider),
      buildRow(1, first),
      buildRow(1, first, otherProvider),
    ]),
  );
  expect(code).toBe(0);
  expect(listCaseIds(run).filter((id) => id === "a" || id.startsWith("a [other]"))).toHaveLength(3);
  expect(run.results.every(({ verdicts }) => verdicts[0].samples === undefined)).toBe(true);
});

test("tests of one input are repeats only if they assert the same", async () => {
  const buildAssertingRow = (value, index) =>
    buildRow(index, { vars: { q: "hi" }, assert: [{ type: "contains", value }] });
  const { run } = await createImportProject().import(toJsonLines(["a", "b", "a"].map(buildAssertingRow)));
  expect(run.results.map(({ verdicts }) => verdicts[0].samples)).toEqual([[1, 1], undefined]);
});

test("ids depend on neither the order of tests nor that of their vars", async () => {
  const vars = fc.dictionary(fc.string(), fc.string({ maxLength: 60 }), { maxKeys: 3 });
  const cases = fc.array(fc.record({ description: fc.constantFrom(undefined, "a", "b"), vars }), { minLength: 1 });
  const computeIds = (list) => {
    const { attempts } = readPromptfooRows(
      toNumberedRecords(list.map((testCase, index) => buildRow(index, testCase))),
      "file",
    );
    return nameCases(attempts, {})
      .cases.map(({ id, digest }) => [id, digest])
      .sort();
  };
  const reverseVars = (testCase) => ({
    ...testCase,
    vars: Object.fromEntries(Object.entries(testCase.vars).reverse()),
  });
  await fc.assert(
    fc.property(cases, (list) => {
      const ids = computeIds(list);
      expect(computeIds(list.map(reverseVars).reverse())).toEqual(ids);
      expect(new Set(ids.map(([id]) => id)).size).toBe(ids.length);
    }),
    { numRuns: 40 },
  );
});

test("each assertion keeps promptfoo's semantics", async () => {
  const { run } = await createImportProject().import(
    buildGradedFile(
      buildPassingComponent({ type: "contains", value: "b" }),
      buildPassingComponent({ type: "contains", value: "a" }),
      buildPassingComponent({ type: "cost", threshold: 0.002 }),
      buildPassingComponent({ type: "llm-rubric", threshold: 0.9 }, 0.95),
      { ...buildPassingComponent({ type: "similar" }, 0.7), pass: false },
      { ...buildPassingComponent({ type: "javascript" }, 0), pass: false, reason: "Custom function threw error: x" },
      buildPassingComponent({ type: "python" }, 42),
    ),
  );
  expect(run.results[0].verdicts.map((v) => [v.assertion, v.score, v.threshold, v.status])).toEqual([
    ["contains: b", 1, 0.5, "pass"],
    ["contains: a", 1, 0.5, "pass"],
    ["cost", 1, 0.5, "pass"],
    ["llm-rubric", 0.95, 0.9, "pass"],
    ["similar", 0.7, 1, "fail"],
    ["javascript", null, 0.5, "error"],
    ["python", null, 0.5, "error"],
  ]);
});

test("a test that fails only by its own threshold is a regression", async () => {
  const project = createImportProject();
  const buildFile = (success) => toJsonLines([buildRow(0, { description: "a", threshold: 0.9 }, { success })]);
  await project.baseline(buildFile(true));
  expect(await project.gate(buildFile(false))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("a · overall"),
  });
});
