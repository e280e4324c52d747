import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/verdict.ts";
import { CI_MESSAGES } from "../../src/report/messages/ci.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { buildScoredSuite, commitAll, createApprovedProject, GOOD, readJunit, WORSE } from "./support.ts";

const getExitCodes = (result) =>
  Object.fromEntries(result.json().suites.map(({ file, exit_code }) => [file, exit_code]));

test("every suite is gated against its nearest store, and the most severe exit code is returned", async () => {
  const project = await createApprovedProject();
  project.write({
    "evals/b.suite.ts": buildScoredSuite("b"),
    "evals/scores.json": GOOD,
    "pkg/suite.ts": buildScoredSuite("c"),
    "pkg/scores.json": GOOD,
    "node_modules/x/suite.ts": "broken(",
  });
  await project.approve("--suite", "evals/b.suite.ts");
  await project.approve("--suite", "pkg/suite.ts", "--root", "pkg");
  expect(await project.digline("gate", "--all")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("✓ 3 of 3 suites passed."),
  });

  commitAll(project);
  project.write({ "evals/scores.json": { ...GOOD, known: null }, "pkg/scores.json": WORSE });
  const result = await project.digline("gate", "--all", "--json", "--markdown", "v.md");
  expect(getExitCodes(result)).toEqual({ "evals/b.suite.ts": 2, "pkg/suite.ts": 1, "support.suite.ts": 0 });
  expect([result.code, result.json().exit_code]).toEqual([1, 1]);
  expect(project.read("v.md").match(/^#+ \S+ \S+/gm)).toEqual([
    "## ❌ 1",
    "### ❌ acme/c",
    "### ⚠️ acme/b",
    "### ✅ acme/support",
  ]);
  expect(project.read("v.md")).toContain("digline promote --suite pkg/suite.ts --root pkg --run");
});

test("a suite that cannot be gated is reported before any call, and hides no other", async () => {
  const project = await createApprovedProject();
  project.score(WORSE).write({ "a.suite.ts": "broken(", "z.suite.ts": buildScoredSuite("unapproved") });
  const result = await project.digline("gate", "--all", "--json", "--junit", "j.xml");
  expect(getExitCodes(result)).toEqual({ "a.suite.ts": 64, "support.suite.ts": 1, "z.suite.ts": 64 });
  expect(result.code).toBe(64);
  expect(result.stderr).toMatch(/has no baseline[\s\S]*3 calls/);
  expect(project.read("calls.txt")).toBe("xxx");
  expect(readJunit(project.path("j.xml"))).toMatchObject({ failures: "2", errors: "2" });
});

test("no suite is never a pass, and an ignored one is not a suite", async () => {
  const project = makeProject({ "dist/.gitignore": "*", "dist/a.suite.js": "" });
  commitAll(project);
  const result = await project.digline("gate", "--all");
  expect([result.code, result.stderr]).toEqual([64, expect.stringContaining("There is no suite under")]);
});

test.each([
  ["beside another, in git", ".", commitAll],
  ["with a store of its own, in git", "pkg", commitAll],
  ["with a store of its own, outside git", "pkg", () => {}],
])("a suite file that is missing fails the gate until its baseline is deleted: %s", async (_, root, commit) => {
  const project = await createApprovedProject();
  const [file, baseline] = ["b.suite.ts", ".digline/acme/baselines/b.json"].map((name) => join(root, name));
  project.write({ [file]: buildScoredSuite("b"), [join(root, "scores.json")]: GOOD });
  await project.approve("--suite", file, "--root", root);
  commit(project);
  fs.renameSync(project.path(file), project.path(join(root, "b.eval.ts")));

  const result = await project.digline("gate", "--all", "--json", "--markdown", "v.md", "--junit", "j.xml");
  expect([result.code, getExitCodes(result)]).toEqual([2, { "support.suite.ts": 0, [file]: 2 }]);
  expect(result.stderr).toContain(`git rm ${baseline}`);
  expect(project.read("v.md")).toContain(`approved from ${file}, which is gone`);
  expect(readJunit(project.path("j.xml"))).toMatchObject({ errors: "1" });
  fs.rmSync(project.path(baseline));
  expect((await project.digline("gate", "--all")).code).toBe(0);
});

test("a suite file that only moved is still gated against its baseline", async () => {
  const project = await createApprovedProject();
  fs.renameSync(project.path("support.suite.ts"), project.path("help.suite.ts"));
  expect(getExitCodes(await project.digline("gate", "--all", "--json"))).toEqual({ "help.suite.ts": 0 });
});

test("a baseline that something else gates is reported, and does not fail the gate", async () => {
  const project = await createApprovedProject();
  project.write({ "scores.csv": "case,check,score\na,b,1" });
  await project.digline("import", "scores.csv", "--suite", "imported");
  await project.digline("promote", "--suite", "imported", "--run", "latest", "--replacing", "none");

  const result = await project.digline("gate", "--all", "--markdown", "v.md");
  expect(result.code).toBe(0);
  for (const text of [result.stdout, project.read("v.md")])
    expect(text).toContain("acme/imported has a baseline and no suite file");
});

test("each root keeps its own .env, and its approved target", async () => {
  const buildSource = (needle) =>
    buildSuiteSource(`cases: [{ id: "a" }], targets: { no: () => "", yes: () => process.env.WORD },
      assertions: [d.contains({ needle: "${needle}" })]`);
  const project = makeProject({ "a/suite.ts": buildSource("one"), "a/.env": "WORD=one" });
  project.write({ "b/suite.ts": buildSource("two"), "b/.env": "WORD=two" });
  for (const root of ["a", "b"]) {
    const key = await project.run("--root", root, "--target", "yes");
    await project.digline("promote", "--root", root, "--run", key, "--replacing", "none");
  }
  expect(getExitCodes(await project.digline("gate", "--all", "--json"))).toEqual({ "a/suite.ts": 0, "b/suite.ts": 0 });
});

test("hundreds of suites fit in a comment, the most severe first", () => {
  const results = Array.from({ length: 500 }, (_, index) => ({
    name: `suite${index}`,
    exitCode: index === 499 ? 70 : 64,
    failure: "x".repeat(5000),
  }));
  const markdown = renderMarkdown(results, { messages: CI_MESSAGES.en });
  expect(markdown.length).toBeLessThan(65_000);
  expect(markdown).toMatch(/^## ⛔ 0 of 500 suites passed.\n\n### ⛔ suite499[\s\S]*… and 4\d\d more/);
});
