import * as fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { escapeMarkdown, renderTable } from "../../src/report/markdown/syntax.ts";
import { toSingleLine } from "../../src/report/text.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { commitAll, createApprovedProject, GOOD, readJunit, WORSE } from "./support.ts";

const OUTPUT_FLAGS = ["--markdown", "out/verdict.md", "--junit", "out/junit.xml"];
const readTestStates = (project) =>
  Object.fromEntries(readJunit(project.path("out/junit.xml")).cases.map(({ name, state }) => [name, state]));
const createStoredProject = (before, after) =>
  makeProject().store({ baseline: buildRun(before), runs: [buildRun(after)] });
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };
const decodeEntities = (html) =>
  html.replaceAll("<!---->", "").replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => ENTITIES[name]);

describe("--markdown and --junit", () => {
  test("a regression is named in both, and an approved failure is not one", async () => {
    const project = await createApprovedProject();
    project.score(WORSE);
    const result = await project.digline("gate", "--json", ...OUTPUT_FLAGS);
    expect(result.code).toBe(1);
    const markdown = project.read("out/verdict.md");
    expect(markdown).toMatch(/^### ❌ acme\/support · Worse: 1 check regressed/);
    expect(markdown).toContain("| ▼ returns · quality | 0.91&nbsp;→&nbsp;0.78 | secret reason: returns |");
    expect(markdown).toMatch(`promote --run ${result.json().run_key} --replacing ${project.baselineKey}\n\`\`\`\n`);
    expect(readTestStates(project)).toEqual({
      "the gate as a whole": "failure",
      "known · quality": "passed",
      "returns · quality": "failure",
      "shipping · quality": "passed",
    });
    expect(readJunit(project.path("out/junit.xml"))).toMatchObject({ tests: "4", failures: "2", errors: "0" });
  });

  test("an errored case and a missing one are errors, not failures", async () => {
    const project = createStoredProject(
      { a: createVerdict(0.9), b: createVerdict(0.9), c: createVerdict(1) },
      { a: createVerdict(null), c: createVerdict(1) },
    );
    expect((await project.digline("compare", "--locale", "it", ...OUTPUT_FLAGS)).code).toBe(2);
    expect(Object.values(readTestStates(project))).toEqual(["error", "error", "error", "passed"]);
    expect(project.read("out/verdict.md")).toContain("Impossibile giudicare");
  });

  test("a gate that fails with no failing row is still reported as an error", async () => {
    const project = await createApprovedProject(GOOD, 'artifacts: ["p.md"], pinned: ["p.md"]', { "p.md": "one" });
    project.write({ "p.md": "two" });
    expect((await project.digline("gate", ...OUTPUT_FLAGS)).code).toBe(2);
    expect(Object.values(readTestStates(project))).toEqual(["error", "passed", "passed", "passed"]);
    expect(project.read("out/verdict.md")).toContain("--accepting-pin p.md");
  });

  test.each([
    ["a refusal", { ".digline/acme/baselines/support.json": "{" }, "baselines/support.json"],
    ["a suite that ends the process", { "support.suite.ts": "process.exit(0)" }, "did not finish"],
  ])("%s overwrites a passing result", async (_, brokenFiles, cause) => {
    const project = await createApprovedProject();
    expect((await project.digline("gate", ...OUTPUT_FLAGS)).code).toBe(0);
    expect(new Set(Object.values(readTestStates(project)))).toEqual(new Set(["passed"]));
    project.write(brokenFiles);
    expect((await project.digline("gate", ...OUTPUT_FLAGS)).code).toBe(64);
    expect(readTestStates(project)).toEqual({ "the gate as a whole": "error" });
    expect(project.read("out/verdict.md")).toMatch(new RegExp(`^### ⛔ .*No verdict[^]*${cause}`));
  });

  test("a path that cannot be written costs no call", async () => {
    const project = await createApprovedProject();
    for (const flags of [
      ["--junit", "scores.json/x"],
      ["--markdown", "."],
      ["--artifact", "scores.json"],
      ["--markdown", "same", "--junit", "./same"],
    ]) {
      expect((await project.digline("gate", ...flags)).code).toBe(64);
    }
    expect(project.exists("calls.txt")).toBe(false);
  });

  test("asking for the files does not make the run's commit dirty", async () => {
    const project = await createApprovedProject();
    const commit = commitAll(project);
    const { run_key: key } = (await project.digline("gate", "--json", ...OUTPUT_FLAGS)).json();
    expect(project.storedRun(key).git_commit).toBe(commit);
  });

  test("a drop spread over many cases fails the gate as a whole, and no row", async () => {
    const source =
      buildSuiteSource(`cases: Array.from({ length: 30 }, (_, index) => ({ id: "c" + index })), target: () => "",
      assertions: [d.custom({ name: "q", threshold: 0.5, falseAlarmRate: 0.05, score: () => 0.9 - (process.env.DROP ?? 0) })]`);
    const project = makeProject({ "suite.ts": source });
    await project.approve();
    expect((await project.start(["gate", ...OUTPUT_FLAGS], { DROP: "0.02" }).done).code).toBe(1);
    expect(Object.values(readTestStates(project))).toEqual(["failure", ...Array(30).fill("passed")]);
    expect(project.read("out/verdict.md")).toContain("mean change");
  });

  test("thousands of long rows fit in a comment that still ends in the command", async () => {
    const buildCases = (score) =>
      Array.from({ length: 2000 }, (_, index) =>
        buildCase(`${index}${"<".repeat(200)}`, [
          createVerdict(index % 2 ? score : 1.4 - score, { reason: "@a".repeat(500) }),
        ]),
      );
    const project = createStoredProject(buildCases(0.8), buildCases(0.6));
    expect((await project.digline("compare", "--markdown", "v.md")).code).toBe(1);
    expect(project.read("v.md").length).toBeLessThan(65_000);
    expect(project.read("v.md")).toMatch(/… and 9\d\d more[\s\S]*digline promote .*\n```\n$/);
  });
});

describe("on GitHub Actions", () => {
  const buildActionsEnv = (project) => ({
    GITHUB_ACTIONS: "true",
    GITHUB_WORKSPACE: project.root,
    GITHUB_STEP_SUMMARY: project.path("summary.md"),
  });

  test("the summary and annotations are written by default, and stdout stays JSON", async () => {
    const project = await createApprovedProject();
    project.score(WORSE).write({ "summary.md": "earlier\n" });
    const result = await project.start(["gate", "--json"], buildActionsEnv(project)).done;
    expect(result.json().exit_code).toBe(1);
    expect(project.read("summary.md")).toMatch(/^earlier\n### ❌ acme\/support/);
    expect(result.stderr.match(/^::.*/gm)).toEqual([
      "::error title=acme/support,file=support.suite.ts::Worse: 1 check regressed. Checks: 1 still failing.",
      "::error title=acme/support,file=support.suite.ts::returns · quality: 0.91 → 0.78: secret reason: returns",
    ]);
  });

  test("a summary that cannot be written does not change the exit code", async () => {
    const project = createStoredProject({ a: createVerdict(1) }, { a: createVerdict(1) });
    const result = await project.start(["compare"], { ...buildActionsEnv(project), GITHUB_STEP_SUMMARY: project.root })
      .done;
    expect([result.code, result.stderr]).toEqual([0, expect.stringContaining("summary was not written")]);
  });

  test("user-supplied text is escaped in every output", async () => {
    const specialText =
      "<img src=x> | ]]> `a` [b](c) @team \x1b[31m\x00\ud800\uffff %0A\n::set-env name=A::b ##[error]x";
    const project = createStoredProject(
      { [specialText]: createVerdict(0.9) },
      { [specialText]: createVerdict(0.6, { reason: specialText }) },
    );
    const { code, stdout, stderr } = await project.start(["compare", ...OUTPUT_FLAGS], buildActionsEnv(project)).done;
    expect(code).toBe(1);
    expect((stdout + stderr).match(/^\s*::[\w-]+/gm)).toEqual(["::error", "::error"]);
    expect(stdout + stderr).not.toContain("##[");
    expect(stdout + stderr).not.toContain("\x1b");
    expect(stderr).toContain("%250A");
    const html = marked.parse(project.read("summary.md"));
    expect(html).not.toMatch(/<img|<a |@team|<code>a/);
    expect(html.match(/<td>/g)).toHaveLength(3);
    expect(readJunit(project.path("out/junit.xml")).cases[1].text).toContain("<img src=x> | ]]> `a` [b](c) @team");
  });
});

test("any text round-trips through a table cell or a list item", async () => {
  const fragments = [..."\\`*_[]()<>|~$#&!@:.-+= \nab1", "&amp;", "www.a.io", "http://a.io", "a@b.io", "1. ", "<!--"];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...fragments), { maxLength: 12 }), (parts) => {
      const text = parts.join("");
      fc.pre(text.trim() !== "");
      const cell = marked
        .parse(renderTable(["a", "b"], [[escapeMarkdown(text), "end"]]))
        .match(/<td>(.*)<\/td>\n<td>end/)[1];
      const item = marked.parse(`- ${escapeMarkdown(text)}`).match(/^<ul>\n<li>(.*)<\/li>\n<\/ul>\n$/)[1];
      for (const html of [cell, item]) {
        expect(html.replaceAll("<!---->", "")).not.toContain("<");
        expect(decodeEntities(html)).toBe(toSingleLine(text).trim());
      }
    }),
    { numRuns: 2000 },
  );
});
