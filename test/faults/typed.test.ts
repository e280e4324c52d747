import { expect, test } from "vitest";
import { computeSha256 } from "../../src/util/hash.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { createReaderProject, RUN } from "./readers.ts";
import { buildList } from "./scale.ts";

test.each([
  ["a line of spaces", "A=1\n  \t\nB=2\n"],
  ["an indented comment", "A=1\n  # the second\nB=2\n"],
  ["old Mac line ends", "# keys\rA=1\rB=2\r"],
])("a .env with %s loses no variable", async (_, text) => {
  const suite = buildSuiteSource(
    `cases: [{ id: process.env.A + process.env.B }], target: () => "1", assertions: [d.isJson()]`,
  );
  const project = makeProject({ ".env": text, "suite.mjs": suite });
  expect(project.storedRun(await project.run()).results[0].case_id).toBe("12");
});

test.each([
  ["jsonl", '{"id":"a"}\n{"id":"b",}\n', /line 2: not valid JSON: .* at column 11$/m],
  ["yaml", "- id: a\n  vars: {x: 1,\n    'x': 2}\n", /line 3: .*keys must be unique/],
  ["yaml", "- id: a\n  vars: *none\n", /alias.*none/],
])("a syntax error in %s is reported with its location (%#)", async (reader, text, pattern) => {
  expect((await createReaderProject(reader, text).read(96)).stderr).toMatch(pattern);
});

test("a prompt that Windows checked out is named as such", async () => {
  const buildRunWithPrompt = (text) =>
    buildRun({ a: createVerdict(1) }, { artifacts: { "prompt.md": { sha: computeSha256(text), text } } });
  const project = makeProject().store({
    baseline: buildRunWithPrompt("Be\nkind.\n"),
    runs: [buildRunWithPrompt("Be\r\nkind.\r\n")],
  });
  expect((await project.digline("compare")).stdout).toContain("prompt.md changed in its line ends only");
});

test.each([
  [{ artifacts: { PROTO: null } }, 64],
  [{ target_config: { values: { PROTO: {} } } }, 64],
  [{ target_config: { values: { PROTO: "x" } } }, 1],
])("a key named __proto__ is checked like any other: %j", async (fields, code) => {
  // Enough cases for the compiled schema, and then too few.
  for (const count of [200, 0]) {
    const results = [...RUN.results, ...buildList(count, (index) => buildCase(`c${index}`, [createVerdict(1)]))];
    const text = JSON.stringify({ ...RUN, results, ...fields }).replace("PROTO", "__proto__");
    expect((await createReaderProject("run", text).read(96)).code).toBe(code);
  }
});
