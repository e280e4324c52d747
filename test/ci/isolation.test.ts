import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { buildSuiteSource, CLI, makeProject, startProcess } from "../support/project.ts";
import { buildScoredSuite, commitAll, createApprovedProject, GOOD, linkPackage, WORSE } from "./support.ts";

const getExitCodes = (result) =>
  Object.fromEntries(result.json().suites.map(({ file, exit_code }) => [file, exit_code]));

const runFrom = (project, directory, ...args) =>
  startProcess(process.execPath, [CLI, ...args], { cwd: project.path(directory) }).done;

/** A suite that passes if `target` answers with `needle`. */
const buildNeedleSuite = (needle, target, preamble = "") =>
  buildSuiteSource(
    `cases: [{ id: "x" }], target: ${target}, assertions: [d.contains({ needle: "${needle}" })]`,
    preamble,
  );

async function approveFrom(project, directory) {
  await runFrom(project, directory, "run");
  expect((await runFrom(project, directory, "promote", "--run", "latest", "--replacing", "none")).code).toBe(0);
}

/** Packages a and b, each with its own store. `buildFiles` gives one package's files. */
async function createMonorepo(buildFiles, sharedFiles = {}) {
  const project = makeProject(sharedFiles);
  for (const name of ["a", "b"]) {
    for (const [file, content] of Object.entries(buildFiles(name))) project.write({ [`${name}/${file}`]: content });
    await approveFrom(project, name);
  }
  return project;
}

test("gate --all gives each suite its own .env, modules and working directory", async () => {
  const project = await createMonorepo(
    (name) => ({
      ".env": `MODEL=model-${name}`,
      "prompt.txt": name,
      "suite.ts": buildNeedleSuite(
        `model-${name} ${name} ${name}`,
        '() => [model, loaded, fs.readFileSync("prompt.txt")].join(" ")',
        'import fs from "node:fs"; import { model } from "../client"; const loaded = fs.readFileSync("prompt.txt");',
      ),
    }),
    { "client.ts": "export const model = process.env.MODEL;" },
  );
  expect(getExitCodes(await project.digline("gate", "--all", "--json"))).toEqual({ "a/suite.ts": 0, "b/suite.ts": 0 });
  expect((await project.digline("gate", "--suite", "b/suite.ts", "--markdown", "v.md")).code).toBe(0);
  expect(project.read("v.md")).toContain("acme/support");

  project.write({ "b/.env": "MODEL=other" });
  const result = await project.digline("gate", "--all", "--json", "--artifact", "runs");
  expect(getExitCodes(result)).toEqual({ "a/suite.ts": 0, "b/suite.ts": 1 });
  const key = result.json().suites[1].run_key;
  expect(project.read(`runs/${key}.json`)).toBe(project.read(`b/.digline/acme/runs/support/${key}.json`));
});

test.each([
  ["process.exit(0)", "process.exit(0)"],
  ["an exit that no handler sees", "process.reallyExit(0)"],
  ["a kill", 'process.kill(process.pid, "SIGKILL")'],
  ["an uncaught error", "await new Promise(() => setTimeout(() => { throw new Error(process.env.API_KEY); }))"],
])("a suite that ends with %s fails alone", async (_, statement) => {
  const project = await createMonorepo((name) => ({
    ".env": `API_KEY=k3y-${name}-0123456789`,
    "suite.ts": buildNeedleSuite("ok", '() => "ok"'),
  }));
  for (const source of [
    buildNeedleSuite("ok", `async () => { ${statement}; return "ok"; }`),
    buildNeedleSuite("ok", '() => "ok"', `${statement};`),
  ]) {
    const result = await project.write({ "a/suite.ts": source }).digline("gate", "--all", "--json");
    expect([result.code, getExitCodes(result)]).toEqual([64, { "a/suite.ts": 64, "b/suite.ts": 0 }]);
    expect(result.stdout + result.stderr).not.toContain("0123456789");
  }
});

test("a suite that never finishes loading fails alone, and a load error is masked in every output", async () => {
  const project = await createApprovedProject();
  project.write({ "a.suite.ts": "await new Promise(() => {});", "b.suite.ts": "throw new Error(process.env.API_KEY)" });
  project.write({ ".env": "API_KEY=k3y-0123456789" });
  const result = await project.digline("gate", "--all", "--json", "--markdown", "v.md", "--junit", "j.xml");
  expect(getExitCodes(result)).toEqual({ "a.suite.ts": 64, "b.suite.ts": 64, "support.suite.ts": 0 });
  for (const text of [result.stdout, result.stderr, project.read("v.md"), project.read("j.xml")])
    expect(text).not.toContain("0123456789");
});

test.each([
  ["waits", "await new Promise((resolve) => setTimeout(resolve, 100_000))"],
  ["loops", "for (;;);"],
])("an interrupt ends a suite that %s, and starts no other", async (_, statement) => {
  const project = await createMonorepo(() => ({ "suite.ts": buildNeedleSuite("ok", '() => "ok"') }));
  const target = `async () => { fs.writeFileSync("started", ""); ${statement} }`;
  const source = buildNeedleSuite("ok", target, 'import fs from "node:fs";');
  const { child, done } = project.write({ "a/suite.ts": source, "b/suite.ts": source }).start(["gate", "--all"]);
  await vi.waitFor(() => expect(project.exists("a/started")).toBe(true), 60_000);
  child.kill("SIGINT");
  // `done` also waits for the worker, which holds the same stderr.
  expect((await done).code).toBe(2);
  expect(project.exists("b/started")).toBe(false);
});

test.each(["support", "SUPPORT"])(
  "gate --all refuses a second file with the name %s, before any call",
  async (name) => {
    const project = await createApprovedProject();
    project.write({ "copy.suite.ts": buildScoredSuite(name) });
    const result = await project.digline("gate", "--all", "--json");
    expect(getExitCodes(result)).toEqual({ "copy.suite.ts": 64, "support.suite.ts": 64 });
    expect(result.stderr).toContain('copy.suite.ts: has the same tenant and name as "support.suite.ts"');
    expect(project.exists("calls.txt")).toBe(false);
  },
);

test("a copied suite file uses neither the original's baseline nor gives it a run", async () => {
  const project = await createApprovedProject();
  project.write({ "copy.suite.ts": buildScoredSuite() });
  const result = await project.digline("gate", "--suite", "copy.suite.ts");
  expect([result.code, result.stderr]).toEqual([64, expect.stringContaining('another suite file, "support.suite.ts"')]);
  expect(project.exists("calls.txt")).toBe(false);

  await project.run("--suite", "copy.suite.ts");
  for (const file of ["copy.suite.ts", "support.suite.ts"])
    expect((await project.digline("compare", "--suite", file)).code).toBe(64);
  expect((await project.digline("gate", "--suite", "support.suite.ts")).code).toBe(0);
  fs.rmSync(project.path("support.suite.ts"));
  expect((await project.digline("gate")).code).toBe(0);
});

test("gate --all runs a file that a baseline records, whatever its name", async () => {
  const project = await createApprovedProject();
  project.write({ "evals/own.ts": buildScoredSuite("own"), "evals/scores.json": GOOD });
  await project.approve("--suite", "evals/own.ts");
  project.write({ "evals/scores.json": WORSE });
  const result = await project.digline("gate", "--all", "--json");
  expect(getExitCodes(result)).toEqual({ "evals/own.ts": 1, "support.suite.ts": 0 });
  expect(getExitCodes(await runFrom(project, "evals", "gate", "--all", "--json"))).toEqual({ "own.ts": 1 });
});

test.each(["--accepted-since", "--baseline-ref"])("with %s, the summary names a deleted suite", async (flag) => {
  const project = await createApprovedProject();
  project.write({ "pkg/suite.ts": buildScoredSuite("retired"), "pkg/scores.json": GOOD });
  await project.approve("--root", "pkg");
  const base = commitAll(project);
  expect((await project.digline("gate", "--all", flag, base)).stdout).not.toContain("deleted");
  fs.rmSync(project.path("pkg"), { recursive: true });
  const result = await project.digline("gate", "--all", flag, base, "--markdown", "v.md");
  expect(result.code).toBe(0);
  for (const text of [result.stdout, project.read("v.md")]) expect(text).toContain("acme/retired was deleted");
});

test("a suite file has one store, from any working directory, unless --root names another", async () => {
  const project = makeProject({ "evals/suite.ts": buildScoredSuite(), "evals/scores.json": GOOD });
  commitAll(project);
  await project.run("--suite", "evals/suite.ts");
  await approveFrom(project, "evals");
  expect(project.exists("evals/.digline")).toBe(false);

  // A nearer store does not hide the baseline.
  await project.run("--suite", "evals/suite.ts", "--root", "evals");
  project.write({ "evals/scores.json": WORSE });
  for (const directory of [".", "evals"]) {
    expect((await runFrom(project, directory, "gate", "--suite", project.path("evals/suite.ts"))).code).toBe(1);
    expect((await runFrom(project, directory, "gate", "--all")).code).toBe(1);
  }
  expect((await project.digline("gate", "--root", "evals")).stderr).toContain("has no baseline");
});

test("a package gets its own store from init, and never one outside its repository", async () => {
  const project = await createApprovedProject();
  project.write({ "new/package.json": {}, "other/suite.ts": buildScoredSuite(), "other/scores.json": GOOD });
  await runFrom(project, "other", "run");
  commitAll(project);
  await runFrom(project, "new", "init");
  expect([project.exists("new/.digline"), project.exists("other/.digline")]).toEqual([true, true]);
});

test.each(["ts", "mjs", "cjs"])(
  "overlapping library calls share neither a .env nor a .%s module",
  async (extension) => {
    const exportKey = extension === "cjs" ? "exports.key =" : "export const key =";
    // Each target waits until the other has started, and returns the key as read in three ways.
    const source = buildSuiteSource(
      `cases: [{ id: "x" }], assertions: [d.contains({ needle: "x" })], target: async () => {
      await globalThis.waitForOther();
      globalThis.seen.push([key, process.env.WORD, execSync("echo $WORD").toString().trim(), process.env.ONLY_A]);
      return process.env.API_KEY;
    }, recordResponses: true`,
      `import { execSync } from "node:child_process"; import { key } from "../client.${extension}";`,
    );
    const project = makeProject({
      [`client.${extension}`]: `${exportKey} process.env.WORD;`,
      "a/.env": "WORD=a\nONLY_A=yes\nAPI_KEY=k3y-a-0123456789",
      "b/.env": "WORD=b\nAPI_KEY=k3y-b-9876543210",
      "a/.digline/.gitignore": "",
      "b/.digline/.gitignore": "",
      "a/suite.ts": source,
      "b/suite.ts": source,
      "main.mjs": `import { promoteBaseline, runSuite } from "digline";
      const [originalEnv, first, second] = [process.env, Promise.withResolvers(), Promise.withResolvers()];
      const pending = [first, second];
      globalThis.seen = [];
      globalThis.waitForOther = () => (pending.shift().resolve(), second.promise);
      const running = Promise.all([runSuite("a/suite.ts"), runSuite("b/suite.ts")]);
      await first.promise;
      const during = process.env.WORD;
      const runs = await running;
      await promoteBaseline("a/suite.ts", { run: runs[0], expectedBaseline: null });
      const isRestored = process.env === originalEnv;
      console.log(JSON.stringify({ seen: seen.sort(), during, after: process.env.WORD, isRestored }));`,
    });
    linkPackage(project);
    const result = await startProcess(process.execPath, ["main.mjs"], { cwd: project.root }).done;
    expect(result.stderr).toBe("");
    expect(result.json()).toEqual({
      seen: [
        ["a", "a", "a", "yes"],
        ["b", "b", "b", null],
      ],
      isRestored: true,
    });
    expect(JSON.stringify([project.snapshot("a/.digline"), project.snapshot("b/.digline")])).not.toContain("k3y-");
  },
);

test.each(["support", "SUPPORT"])("promote refuses a second file with the name %s", async (name) => {
  const project = await createApprovedProject();
  const key = await project.write({ "copy.suite.ts": buildScoredSuite(name) }).run("--suite", "copy.suite.ts");
  const replacing = name === "support" ? project.baselineKey : "none";
  const result = await project.digline("promote", "--suite", "copy.suite.ts", "--run", key, "--replacing", replacing);
  expect([result.code, result.stderr]).toEqual([64, expect.stringContaining("approved from another suite file")]);
});

test("run and promote work from a directory above the suite's root", async () => {
  const source = buildNeedleSuite("ok", '() => fs.readFileSync("answer.txt", "utf8")', 'import fs from "node:fs";');
  const project = makeProject({ "pkg/suite.ts": source, "pkg/answer.txt": "ok" });
  const key = await project.run("--root", "pkg", "--out", "run.json");
  const result = await project.digline("promote", "--suite", "pkg/suite.ts", "--run", key, "--replacing", "none");
  expect([result.stdout, project.exists("run.json")]).toEqual([expect.stringContaining("git add pkg/.digline"), true]);
});
