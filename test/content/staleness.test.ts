import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { makeProject } from "../support/project.ts";
import {
  BASELINE,
  buildAppSource,
  buildAppSuite,
  cloneShallow,
  compareFiles,
  createApprovedProject,
} from "./support.ts";

const FRESH = { code: 0, paths: [] };

describe("a change to the system", () => {
  test("makes latest stale at every entry point until it is undone, and a run named by its key gets a note", async () => {
    const project = await createApprovedProject();
    const key = await project.run();
    project.write({ "data.txt": "two\n" });
    expect(await compareFiles(project)).toEqual({ code: 2, paths: ["data.txt"] });
    expect(await compareFiles(project, "--run", key)).toEqual({ code: 0, paths: ["data.txt"] });
    for (const command of ["compare", "explain", "report"])
      expect(await project.getExitCode(command, "--run", "latest")).toBe(2);
    await project.digline("register", "--run", "latest", "--disposition", "unsure");
    expect(JSON.parse(project.read(".digline/acme/register/support.jsonl")).exit_code).toBe(2);
    expect(await project.promote("latest")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining(`"data.txt" changed`),
    });
    project.commitAll();
    expect(await compareFiles(project)).toEqual({ code: 2, paths: ["data.txt"] });
    expect(await compareFiles(project.write({ "data.txt": "one\n" }))).toEqual(FRESH);
    project.write({ "data.txt": "two\n" });
    expect((await project.digline("compare", "--json")).json().stale).toEqual(["changed_files"]);
    expect((await project.digline("report", "--redacted")).stdout).toContain("Files changed since this run.");
    expect(await project.promote(key)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('"data.txt" changed'),
    });
  });

  test("includes a deleted file, an added one, a retargeted link and a reverted edit", async () => {
    const project = await createApprovedProject({ files: { 'edited "é".txt': "one\n" } });
    fs.symlinkSync("data.txt", project.path("link"));
    project.commitAll();
    await project.write({ 'edited "é".txt': "two\n" }).run();
    expect(await compareFiles(project)).toEqual(FRESH);
    project.git("checkout", ".");
    for (const name of ["data.txt", "link"]) fs.rmSync(project.path(name));
    fs.symlinkSync("app.mjs", project.path("link"));
    project.write({ "added.txt": "new\n" }).git("add", "added.txt");
    const { code, paths } = await compareFiles(project);
    expect([code, paths.length]).toEqual([2, 4]);
  });

  test("includes a tracked file outside the project's root, and an edit inside a submodule", async () => {
    const library = await createApprovedProject();
    const project = await createApprovedProject({
      files: { "web/suite.ts": buildAppSuite(), "web/app.mjs": buildAppSource("good") },
    });
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "library");
    await project.approve("--root", "web");
    await project.write({ "library/data.txt": "two\n" }).run("--root", "web");
    expect(await compareFiles(project, "--root", "web")).toEqual(FRESH);
    project.write({ "data.txt": "two\n", "library/data.txt": "three\n" });
    expect(await compareFiles(project, "--root", "web")).toEqual({ code: 2, paths: ["../data.txt", "../library"] });
  });

  describe.each([true, false])("with git: %s", (git) => {
    test.each(["mjs", "ts", "cjs"])("includes an untracked .%s module that the target imports", async (extension) => {
      const project = await createApprovedProject({ git });
      const name = `late.${extension}`;
      const source = extension === "cjs" ? 'exports.answer = "good";\n' : buildAppSource("good");
      await project.write({ "suite.ts": buildAppSuite("", `./${name}`), [name]: source }).run();
      expect(await compareFiles(project)).toEqual(FRESH);
      expect(await compareFiles(project.write({ [name]: source.replaceAll("\n", "\r\n") }))).toEqual(FRESH);
      expect(await compareFiles(project.write({ [name]: source.replace("good", "bad") }))).toEqual({
        code: 2,
        paths: [name],
      });
      fs.rmSync(project.path(name));
      expect(await compareFiles(project)).toEqual(FRESH);
    });
  });

  test("includes the cases that a function returns, in any order", async () => {
    const files = {
      "suite.ts": buildAppSuite(
        `cases: () => JSON.parse(process.getBuiltinModule("fs").readFileSync("cases.json", "utf8"))`,
      ),
      "cases.json": [{ id: "a" }, { id: "b" }],
    };
    const project = await createApprovedProject({ git: false, files });
    await project.run();
    const compareCases = (...cases) => project.write({ "cases.json": cases }) && project.getExitCode("compare");
    expect(await compareCases({ id: "b" }, { id: "a" })).toBe(0);
    expect(await compareCases({ id: "a" }, { id: "b" }, { id: "c" })).toBe(2);
    expect(await compareCases({ id: "a" }, { id: "b", vars: { x: 1 } })).toBe(2);
    expect(await compareCases({ id: "a" }, { id: "b", suspended: "flaky" })).toBe(2);
    expect((await project.promote("latest")).stderr).toContain("the suite's cases changed");
  });

  test("includes an untracked cases file", async () => {
    const files = { "suite.ts": buildAppSuite('cases: "cases.json"'), "cases.json": [{ id: "a" }] };
    const project = await createApprovedProject({ git: false, files });
    await project.run();
    expect(await project.getExitCode("compare")).toBe(0);
    project.write({ "cases.json": [{ id: "a", vars: { x: 1 } }] });
    expect(await project.getExitCode("compare")).toBe(2);
    expect((await project.promote("latest")).stderr).toContain("cases.json");
  });
});

describe("is no change", () => {
  test("committing what was measured, with the store and the untracked files around it", async () => {
    const project = await createApprovedProject();
    project.write({ "suite.ts": buildAppSuite("", "./new.mjs"), "new.mjs": buildAppSource("good"), "notes.md": "x" });
    fs.rmSync(project.path("data.txt"));
    await project.run();
    project.commitAll();
    expect(await compareFiles(project)).toEqual(FRESH);
    expect((await project.promote("latest")).code).toBe(0);
    expect(project.read(BASELINE)).not.toMatch(/"content"|case_inputs|new\.mjs/);
  });

  test("a log, a report or .env, and none of them is stored", async () => {
    const project = await createApprovedProject();
    const key = await project.write({ ".env": "TOKEN=one", "debug.log": "one", "scratch.txt": "one" }).run();
    expect(JSON.stringify(project.storedRun(key))).not.toMatch(/\.env|debug|scratch/);
    project.write({ ".env": "TOKEN=two", "debug.log": "two", "scratch.txt": "two" });
    const outputFlags = ["--markdown", "out/verdict.md", "--junit", "out/junit.xml", "--artifact", "out/runs"];
    expect(await compareFiles(project, ...outputFlags)).toEqual(FRESH);
    await project.digline("report", "--out", "out/report.html");
    await project.digline("diff", "baseline", "latest", "--markdown", "out/diff.md", "--html", "out/diff.html");
    await project.digline("compare", "--run", "missing", "--markdown", "out/failure.md");
    expect(Object.keys(project.snapshot("out"))).toHaveLength(7);
    project.git("add", "out", "debug.log");
    project.git("commit", "-m", "reports");
    expect(await compareFiles(project, ...outputFlags)).toEqual(FRESH);
    await project.run("--out", "out/verdict.md");
    expect((await project.promote("latest")).code).toBe(0);
  });
});

describe("on another machine", () => {
  test("a run is compared by content, although the clone lacks its commit", async () => {
    const project = await createApprovedProject();
    await project.write({ "data.txt": "two\n", "notes.md": "x" }).run("--out", ".git/run.json");
    project.commitAll();
    const clone = cloneShallow(project);
    await clone.digline("import", project.path(".git/run.json"));
    expect(await compareFiles(clone)).toEqual(FRESH);
    expect((await compareFiles(clone.write({ "data.txt": "three\n" }))).code).toBe(2);
  });

  test("shards join across commits, and not across an uncommitted edit", async () => {
    const project = await createApprovedProject();
    const outputs = makeProject();
    const runShard = (machine, index) => machine.run("--shard", `${index}/2`, "--out", outputs.path(`${index}.json`));
    await runShard(project.write({ "notes.md": "x" }), 1);
    project.commitAll();
    const [worker, joiner] = [cloneShallow(project), cloneShallow(project)];
    const joinShards = () => joiner.digline("import", outputs.path("1.json"), outputs.path("2.json"));
    await runShard(worker.write({ "data.txt": "two\n" }), 2);
    expect(await joinShards()).toMatchObject({ code: 64, stderr: expect.stringContaining('"data.txt" changed') });
    await runShard(worker.write({ "data.txt": "one\n" }), 2);
    expect((await joinShards()).code).toBe(0);
    expect(await compareFiles(joiner)).toEqual(FRESH);
    expect((await compareFiles(joiner.write({ "app.mjs": buildAppSource("bad") }))).code).toBe(2);
  });
});
