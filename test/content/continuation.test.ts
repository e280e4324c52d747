import { describe, expect, test } from "vitest";
import { BASELINE, buildAppSource, buildAppSuite, compareFiles, createApprovedProject } from "./support.ts";

describe.each([
  ["--resume", { KILL: "b" }],
  ["--retry-errors", { FAIL: "b" }],
])("%s", (flag, env) => {
  test.each([
    ["data.txt", true],
    ["late.mjs", true],
    ["late.mjs", false],
  ])("refuses while %s is edited, with git: %s", async (name, git) => {
    const project = await createApprovedProject({ git });
    project.write({ "suite.ts": buildAppSuite("", "./late.mjs"), "late.mjs": buildAppSource("good") });
    await project.start(["gate"], env).done;
    const original = project.read(name);
    expect(await project.write({ [name]: buildAppSource("good too") }).digline("gate", flag)).toMatchObject({
      code: 64,
      stderr: expect.stringContaining(`"${name}" changed`),
    });
    project.write({ [name]: original });
    if (git) project.commitAll();
    expect(await project.getExitCode("gate", flag)).toBe(0);
    expect(await compareFiles(project)).toEqual({ code: 0, paths: [] });
  });
});

test.each([
  [
    "gate",
    "--baseline-ref HEAD --accepted-since HEAD --markdown a.md --junit a.xml --artifact out --locale it --json full",
  ],
  ["run", "--shard 1/1 --out a.json --json"],
])("the resume command of %s keeps every flag", async (verb, ownFlags) => {
  const project = await createApprovedProject();
  project.write({ "suite.ts": buildAppSuite('target: () => ({ output: "good", costUsd: 1 })') });
  const flags = `${ownFlags} --meta k=v --env test --concurrency 1 --timeout 9 --retries 0 --max-cost 0.5 --keep-errors`;
  const { stderr } = await project.digline(verb, ...flags.split(" "));
  const printedFlags = /digline (\w+ .*--resume \S+)/.exec(stderr)[1].split(" ");
  expect(printedFlags).toEqual(expect.arrayContaining(flags.split(" ")));
  expect(await project.getExitCode(...printedFlags.with(printedFlags.indexOf("0.5"), "5"))).toBe(0);
});

describe("rejudge", () => {
  test("keeps its source's commit and content, so it hides no red run", async () => {
    const project = await createApprovedProject();
    const source = await project.run();
    project.write({ "app.mjs": buildAppSource("bad") });
    project.commitAll();
    expect(await project.getExitCode("gate")).toBe(1);
    const key = (await project.digline("rejudge", "--run", source)).stdout.trim();
    expect(project.storedRun(key).git_commit).toBe(project.storedRun(source).git_commit);
    expect(await compareFiles(project)).toEqual({ code: 2, paths: ["app.mjs"] });
  });

  test("is stale if the target has been measured since its answers, although no file changed", async () => {
    const files = { "app.mjs": 'export const answer = process.env.ANSWER ?? "good";' };
    const project = await createApprovedProject({ files });
    await project.run();
    await project.digline("rejudge", "--run", "latest");
    const source = (await project.digline("rejudge", "--run", "latest")).stdout.trim();
    expect(await project.getExitCode("compare")).toBe(0);
    expect((await project.start(["gate"], { ANSWER: "bad" }).done).code).toBe(1);
    await project.digline("rejudge", "--run", source);
    expect(await project.getExitCode("compare")).toBe(2);
  });

  test("refuses a case whose inputs were edited, and accepts a corrected `expected`", async () => {
    const project = await createApprovedProject({ git: false });
    const rejudgeWith = (fields) =>
      project
        .write({ "suite.ts": buildAppSuite(`cases: [{ id: "a" }, { id: "b", ${fields} }]`) })
        .digline("rejudge", "--run", project.baselineKey);
    expect(await rejudgeWith("vars: { x: 1 }")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining('an edit to case "b"'),
    });
    expect((await rejudgeWith('expected: "good"')).code).toBe(0);
  });
});

describe("the baseline", () => {
  test("holds only the digest of a git-ignored artifact, which stays pinned", async () => {
    const files = {
      "suite.ts": buildAppSuite('artifacts: ["private/prompt.md", "data.txt"], pinned: ["private/prompt.md"]'),
      ".gitignore": "private/\n",
      "private/prompt.md": "confidential\nsecond line\n",
    };
    const project = await createApprovedProject({ files });
    expect(JSON.parse(project.read(BASELINE)).artifacts).toEqual({
      "data.txt": { sha: expect.any(String), text: "one\n" },
      "private/prompt.md": { sha: expect.any(String) },
    });
    expect(await project.getExitCode("gate")).toBe(0);
    const drifted = await project.write({ "private/prompt.md": "confidential\nedited line\n" }).digline("gate");
    expect(drifted.code).toBe(2);
    expect(drifted.stdout).toContain("private/prompt.md changed (pinned)");
    expect((await project.digline("report")).stdout).not.toContain("confidential");
  });

  test("records the suite's file, whatever its name", async () => {
    const project = await createApprovedProject({
      git: false,
      files: { "evals/check.ts": buildAppSuite("", "../app.mjs") },
    });
    const run = project.storedRun(await project.run("--suite", "evals/check.ts"));
    expect(run.metadata.digline.suite_file).toBe("evals/check.ts");
  });
});
