import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { REPO } from "../support/project.ts";
import { createEmptyProject, installTarball, runCommand } from "./installed.ts";

let installed = { directory: "", tarball: "" };
beforeAll(() => {
  installed = installTarball();
});
afterAll(() => fs.rmSync(installed.directory, { recursive: true }));

const getToolPath = (name) => join(REPO, "node_modules/.bin", name);

function expectPassingGate(directory) {
  runCommand(directory, "npx", "digline", "init");
  runCommand(directory, "npx", "digline", "run");
  runCommand(directory, "npx", "digline", "promote", "--run", "latest", "--replacing", "none");
  expect(runCommand(directory, "npx", "digline", "gate")).toContain("No worse");
}

function expectTypesToCompile(directory) {
  fs.writeFileSync(
    join(directory, "typed.ts"),
    `import { compare, contains, custom, defineSuite, diff, exitCode, keyOf, parseRun, promoteBaseline, runSuite } from "digline";
    import { compare as pure, type Run } from "digline/core";
    const suite = defineSuite({
      tenant: "t", environment: "e", name: "n",
      cases: [{ id: "a", vars: { question: "?" } }],
      // @ts-expect-error: vars is inferred from the cases
      target: ({ vars }) => vars.qestion,
      assertions: [contains({ needle: "x" }), custom({ name: "echo", score: ({ vars }) => vars.question.length > 0 })],
    });
    const run: Run = await runSuite(suite);
    export const used = [exitCode(compare(run, parseRun(""))), pure(run, run).worse, diff(run, run).rows, keyOf(run)];
    // @ts-expect-error: expectedBaseline has no default
    await promoteBaseline(suite, { run });
    // @ts-expect-error: a diff has no verdict
    diff(run, run).worse;`,
  );
  // The library's own declarations are checked too, with neither @types/node nor any optional peer installed.
  const { stdout, status } = spawnSync(
    getToolPath("tsc"),
    ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"],
    { cwd: directory, encoding: "utf8" },
  );
  expect([stdout, status]).toEqual(["", 0]);
}

test("the tarball gives a working command and types", () => {
  expectPassingGate(installed.directory);
  expectTypesToCompile(installed.directory);
});

test("the library runs, promotes and compares, from ESM and from CommonJS", () => {
  const program = `const suite = d.defineSuite({ tenant: "t", environment: "e", name: "lib", cases: [{ id: "a" }], target: () => output, assertions: [d.contains({ needle: "yes" })] });
    let output = "yes";
    const root = (await import("node:fs")).mkdtempSync("store-");
    const { baseline } = await d.promoteBaseline(suite, { root, run: await d.runSuite(suite, { root }), expectedBaseline: null });
    output = "no";
    process.stdout.write(String(d.exitCode(d.compare(await d.runSuite(suite, { root }), baseline))));`;
  fs.writeFileSync(join(installed.directory, "use.mjs"), `import * as d from "digline";\n${program}`);
  fs.writeFileSync(
    join(installed.directory, "use.cjs"),
    `const d = require("digline");\n(async () => {${program}})();`,
  );
  expect(["use.mjs", "use.cjs"].map((file) => runCommand(installed.directory, "node", file))).toEqual(["1", "1"]);
});

test("an install is under 15 MB and 30 packages", () => {
  const modules = join(installed.directory, "node_modules");
  const bytes = fs
    .readdirSync(modules, { recursive: true })
    .reduce((sum, name) => sum + fs.lstatSync(join(modules, name)).size, 0);
  expect(bytes).toBeLessThan(15e6);
  expect(
    Object.keys(JSON.parse(fs.readFileSync(join(modules, ".package-lock.json"), "utf8")).packages).length,
  ).toBeLessThan(30);
});

test.each([
  ["publint", "--strict"],
  ["attw", "--profile=esm-only"],
])("%s passes on the tarball", (name, flag) => {
  const { status, stdout } = spawnSync(getToolPath(name), [installed.tarball, flag], { encoding: "utf8" });
  expect(status, stdout).toBe(0);
});

test("an install from a git URL builds itself", () => {
  const directory = createEmptyProject();
  onTestFinished(() => fs.rmSync(directory, { recursive: true }));
  runCommand(directory, "npm", "install", "--save-dev", `git+${pathToFileURL(REPO.replace(/\/$/, ""))}`);
  expectPassingGate(directory);
  expectTypesToCompile(directory);
}, 600_000);
