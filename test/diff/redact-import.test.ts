import { expect, test } from "vitest";
import { compare } from "../../src/core/compare/compare.ts";
import { redact } from "../../src/core/run/redact.ts";
import { parseRun, serializeRun } from "../../src/format/stored/run-document.ts";
import { createImportProject, listCaseIds, readPeerText, toJsonLines } from "../import/support.ts";

const buildRow = (testIdx, testCase, score, threshold = 0.5) => ({
  testIdx,
  promptIdx: 0,
  success: score === 1,
  provider: { id: "bot" },
  prompt: { raw: "SECRET", label: "Answer: {{q}}" },
  response: { output: "SECRET" },
  gradingResult:
    score === null
      ? null
      : {
          componentResults: ["SECRET a", "SECRET b"].map((value) => ({
            pass: score === 1,
            score,
            assertion: { type: "contains", value, threshold },
          })),
        },
  testCase,
});
const buildFile = (scores, threshold) =>
  toJsonLines([
    buildRow(0, { description: "refund-window", vars: { q: "SECRET" } }, Object.values(scores)[0], threshold),
    ...Object.entries(scores).map(([q, score], index) =>
      buildRow(index + 1, { vars: { q: `SECRET ${q}` } }, score, threshold),
    ),
  ]);

test("no redacted output holds an imported input, and redacted runs still pair", async () => {
  const project = createImportProject();
  await project.import(buildFile({ falls: 0, errors: null }));
  expect((await project.digline("report", "--redacted")).stdout).toMatch(/^(?!.*SECRET).*case-[\da-f]{16}/s);
  const before = await project.baseline(buildFile({ falls: 1, errors: 1, removed: 1 }));
  const after = await project.import(buildFile({ falls: 0, errors: null, added: 1 }, 0.6));
  const diffArgs = ["diff", before.key, after.key];
  for (const args of [["report"], diffArgs, [...diffArgs, "--json", "full"]]) {
    const [clear, redacted] = [await project.digline(...args), await project.digline(...args, "--redacted")];
    expect(clear.stdout).toContain("SECRET falls");
    expect(redacted.stdout).toContain("refund-window");
    expect(redacted.stdout + redacted.stderr).not.toContain("SECRET");
    expect(redacted.code).toBe(clear.code);
  }
  const [run, baseline] = [after.run, before.run].map((clear) => parseRun(serializeRun(redact(clear))));
  expect(JSON.stringify([run, baseline])).not.toContain("SECRET");
  expect(redact(run)).toEqual(run);
  expect(compare(run, baseline).counts).toEqual(compare(after.run, before.run).counts);
});

test.each(["evalite0-before.json", "vitest-before.json"])("every case id of %s is replaced", async (name) => {
  const { run } = await createImportProject().import(readPeerText(name));
  const caseIds = listCaseIds(redact(run));
  expect(new Set(caseIds).size).toBe(run.results.length);
  for (const caseId of caseIds) expect(caseId).toMatch(/^case-[\da-f]{16}$/);
});

test("a credential in an imported name does not reach the store", async () => {
  const project = createImportProject();
  const key = `hf_${"Ab".repeat(17)}`;
  const provider = { id: "https://app:swordfish@bot.test/" };
  const testCases = [{ vars: { q: `${"long ".repeat(10)}${key}` } }, { description: `uses ${key}` }];
  await project.baseline(
    toJsonLines(testCases.map((testCase, index) => ({ ...buildRow(index, testCase, 1), provider }))),
  );
  expect(project.read(".digline/default/baselines/support.json")).not.toMatch(/hf_Ab|swordfish/);
});
