import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildSuiteSource, makeProject, REPO } from "../support/project.ts";

/** Runs every command that `output` suggests, and returns their exit codes. */
async function runSuggestedCommands(project, output) {
  const exitCodes = [];
  for (const [, args] of output.matchAll(/(?::|&&) digline ([^&\n]*)/g)) {
    exitCodes.push((await project.digline(...args.trim().split(" "))).code);
  }
  return exitCodes;
}

test("the printed commands lead to a green gate, which a wrong or verbose answer turns red", async () => {
  const project = makeProject();
  expect(await runSuggestedCommands(project, (await project.digline("init")).stdout)).toEqual([0, 0, 0]);
  expect((await project.digline("show", "refund")).stdout).toContain("You have 30 days");
  const suite = project.read("support.suite.ts");
  for (const [check, edited] of [
    ["refund · fact", suite.replace("30 days", "14 days")],
    ["brevity", suite.replace("[sample % 3]", '[sample % 3] + " well".repeat(20)')],
  ]) {
    const gate = await project.write({ "support.suite.ts": edited }).digline("gate");
    expect(gate).toMatchObject({ code: 1, stdout: expect.stringContaining(check) });
  }
});

test("it overwrites nothing, and adds a second suite only by name", async () => {
  const files = { "suite.ts": "mine", "billing.cases.json": "mine", ".github/workflows/digline.yml": "mine" };
  const project = makeProject(files);
  expect(await project.digline("init", "--ci")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("= suite.ts"),
  });
  expect(project.snapshot(".")).toEqual(files);
  expect((await project.digline("init", "--suite", "billing")).stdout).toContain("gate --suite billing.suite.ts");
  expect(project.snapshot(".")).toMatchObject(files);
  expect((await project.digline("init", "--suite", 'a"b')).code).toBe(64);
});

test("--ci writes the example workflow, and says when GitHub would not find it", async () => {
  const project = makeProject({ "app/package.json": {} });
  project.git("init");
  expect((await project.digline("init", "--ci")).stdout).not.toContain("Move");
  const written = project.read(".github/workflows/digline.yml");
  expect(written).toContain("jobs:");
  expect(readFileSync(join(REPO, "examples/github/gate.yml"), "utf8")).toContain(written);
  expect((await project.digline("init", "--ci", "--root", "app")).stdout).toContain("Move app/.github");
  expect(project.read("app/.github/workflows/digline.yml")).toContain("working-directory: app");
});

test("bare digline names the next step at each stage, and the step works", async () => {
  const project = makeProject();
  project.git("init");
  const expectStatus = async (expected) => {
    const { code, stdout } = await project.digline();
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining(expected) });
    return stdout;
  };
  await expectStatus("digline init");
  await project.digline("init");
  expect(await runSuggestedCommands(project, await expectStatus("Measure it"))).toEqual([0]);
  expect(await runSuggestedCommands(project, await expectStatus("Approve it"))).toEqual([0]);
  expect(await runSuggestedCommands(project, await expectStatus("git add .digline"))).toEqual([0]);
  await expectStatus("No worse");
  project.write({ "support.suite.ts": project.read("support.suite.ts").replace("30 days", "14 days") });
  await project.run();
  expect(await runSuggestedCommands(project, await expectStatus("Worse: 1 check regressed"))).toEqual([1]);
});

test("status lists several suites, broken, imported and nested ones included", async () => {
  const validSuite = buildSuiteSource(
    `cases: [{ id: "a" }], targets: { x: () => "a", y: () => "b" }, assertions: [d.isJson()]`,
  );
  const project = makeProject({
    "a.suite.ts": validSuite,
    "b.suite.toml": "[suite",
    "evals/c.suite.ts": "throw new Error('loaded')",
    "docs/notes.md": "",
    "scores.csv": "case,check,score\na,b,1",
  });
  await project.digline("import", "scores.csv", "--suite", "scores");
  const { code, stdout } = await project.digline();
  expect(code).toBe(0);
  expect(stdout).toContain("digline run --suite a.suite.ts --target x");
  expect(stdout).toContain("b.suite.toml: not valid TOML");
  expect(stdout).toContain("digline promote --suite scores --run");
  expect(stdout).toContain("Suites in subdirectories: evals/c.suite.ts");
  expect((await project.digline("status", "--root", "docs")).stdout).toContain("A parent directory has one");
});
