import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createImportProject, readPeerJson, readPeerText, toJsonLines } from "./support.ts";

/** The three tests of the fixture, in four columns each, as a new execution with `edit` applied. */
function buildPromptfooFile(edit = () => {}) {
  const file = { ...readPeerJson("promptfoo-before.json"), evalId: randomUUID() };
  edit(file);
  return file;
}

test.each([
  ["3 of the 4 tests", ({ config }) => config.tests.push({ description: "new" })],
  ["3 of the 4 tests", ({ config }) => Object.assign(config.tests[2].vars, { language: ["en", "it"] })],
  ["3 of the 5 tests", ({ config }) => Object.assign(config.tests[2], { options: { repeat: 3 } })],
  ["12 of its 14 results", ({ results }) => Object.assign(results.stats, { failures: 2 })],
  ["12 of its 15 results", ({ results }) => results.prompts.push({ raw: "Another prompt" })],
])("a promptfoo file that shows %s cannot pass or be promoted (%#)", async (message, edit) => {
  const project = createImportProject();
  const { key } = await project.baseline(buildPromptfooFile());
  expect((await project.import(buildPromptfooFile(edit))).stderr).toContain(message);
  expect((await project.digline("compare")).code).toBe(2);
  expect((await project.digline("promote", "--run", "latest", "--replacing", key)).code).toBe(64);
  expect((await project.gate(buildPromptfooFile(edit), "--rows", "12")).code).toBe(0);
});

test("a repeat count that tests override, and a list that is not expanded, are no missing tests", async () => {
  const file = buildPromptfooFile(({ config, results, runtimeOptions }) => {
    runtimeOptions.repeat = 3;
    config.defaultTest = { options: { repeat: 1, disableVarExpansion: true }, vars: { tags: ["a", "b"] } };
    for (const { testCase } of results.results) testCase.vars.tags = ["a", "b"];
  });
  expect((await createImportProject().import(file)).cases).toEqual({ pass: 12, fail: 0, error: 0 });
});

test.each([
  ["vitest-before.json", (file) => ({ ...file, numTotalTests: file.numTotalTests + 1 })],
  ["evalite1-before.json", (file) => ({ ...file, run: { ...file.run, runType: "partial" } })],
])("%s gets an error if it shows missing tests", async (name, edit) => {
  expect((await createImportProject().import(edit(readPeerJson(name)))).cases.error).toBe(1);
});

const buildRows = () => readPeerJson("promptfoo-before.json").results.results;
const restampEvalite = (file) => ({ ...file, run: { ...file.run, createdAt: "2027-02-01 10:00:00" } });

test.each([
  ["promptfoo JSON", readPeerText("promptfoo-before.json"), buildPromptfooFile()],
  ["promptfoo JSONL", toJsonLines(buildRows()), toJsonLines(buildRows().map((row) => ({ ...row, id: randomUUID() })))],
  ["evalite 0", readPeerText("evalite0-before.json"), restampEvalite(readPeerJson("evalite0-before.json"))],
  ["evalite 1", readPeerText("evalite1-before.json"), restampEvalite(readPeerJson("evalite1-before.json"))],
  ["vitest-evals", readPeerText("vitest-before.json"), { ...readPeerJson("vitest-before.json"), startTime: 1 }],
])("%s: the baseline's own file is exit 2, and another execution with equal scores passes", async (_, file, rerun) => {
  const project = createImportProject();
  const { key } = await project.baseline(file);
  expect((await project.digline("compare", "--run", key)).code).toBe(0);
  expect(await project.gate(file)).toMatchObject({ code: 2, stdout: expect.stringContaining("the very results") });
  expect((await project.gate(rerun)).code).toBe(0);
});

test.each([
  ["a plain table", "case,check,score,error\na,b,1,-\n"],
  ["promptfoo rows without UUIDs", toJsonLines(buildRows().map((row, index) => ({ ...row, id: `row-${index}` })))],
])("%s has no `source_id`, and passes again", async (_, file) => {
  const project = createImportProject();
  expect((await project.baseline(file)).run.metadata.digline).not.toHaveProperty("source_id");
  expect((await project.gate(file)).code).toBe(0);
});
