import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { REPO } from "./paths.ts";

export { REPO };
export const CLI = process.env.DIGLINE_CLI ?? join(REPO, "dist/cli/main.cjs");

// Inherits only PATH: no colour settings, proxies, API keys or CI variables.
const buildCleanEnv = (extra = {}) => ({
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  ...extra,
});

/** Starts a program. `done` resolves with its exit code and output. */
export function startProcess(program, args, { cwd, env = {} }) {
  const child = spawn(program, args, { cwd, env: buildCleanEnv(env) });
  const result = { code: null, signal: null, stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (result.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (result.stderr += text));
  const done = new Promise((resolve) => {
    child.on("close", (code, signal) => resolve({ ...result, code, signal, json: () => JSON.parse(result.stdout) }));
  });
  onTestFinished(() => child.kill("SIGKILL"));
  return { child, done, output: result };
}

/** A temporary project, removed after the test. A file's content is text, bytes, or a value to write as JSON. */
export function makeProject(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "digline-test-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const path = (name) => join(root, name);
  const project = {
    root,
    path,
    write(newFiles) {
      for (const [name, content] of Object.entries(newFiles)) {
        fs.mkdirSync(dirname(path(name)), { recursive: true });
        const isRaw = typeof content === "string" || content instanceof Uint8Array;
        fs.writeFileSync(path(name), isRaw ? content : JSON.stringify(content, null, 2));
      }
      return project;
    },
    read: (name) => fs.readFileSync(path(name), "utf8"),
    exists: (name) => fs.existsSync(path(name)),
    /** Every file under `directory`, with its content. */
    snapshot: (directory = ".digline") =>
      Object.fromEntries(
        (project.exists(directory) ? fs.readdirSync(path(directory), { recursive: true }) : [])
          .filter((name) => fs.statSync(path(join(directory, name))).isFile())
          .map((name) => [name, project.read(join(directory, name))]),
      ),
    start: (args, env = {}) => startProcess(process.execPath, [CLI, ...args], { cwd: root, env }),
    /** Runs the real CLI to completion. */
    digline: (...args) => project.start(args).done,
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd: root,
        env: buildCleanEnv(),
        encoding: "utf8",
        stdio: "pipe",
      }).trim(),
    /** Makes a run and returns its key. */
    async run(...args) {
      const { code, stdout, stderr } = await project.digline("run", ...args);
      if (code !== 0) throw new Error(`run exited ${code}: ${stderr}`);
      return stdout.trim();
    },
    /** Makes a run the first baseline and returns its key. */
    async approve(...suiteFlags) {
      const key = await project.run(...suiteFlags);
      const { code, stderr } = await project.digline("promote", "--run", key, "--replacing", "none", ...suiteFlags);
      if (code !== 0) throw new Error(`promote exited ${code}: ${stderr}`);
      return key;
    },
    storedRun: (key, address = "acme/runs/support") => JSON.parse(project.read(`.digline/${address}/${key}.json`)),
    /** Writes documents to the store, as another program would. */
    store({ runs = [], baseline = undefined }) {
      for (const run of runs) project.write({ [`.digline/${run.tenant}/runs/${run.suite}/${keyOf(run)}.json`]: run });
      if (baseline) project.write({ [`.digline/${baseline.tenant}/baselines/${baseline.suite}.json`]: baseline });
      return project;
    },
  };
  return project.write(files);
}

/** The source of suite acme/support. `fields` is TypeScript that sees the library as `d`. */
export const buildSuiteSource = (fields, preamble = "") => `import * as d from "digline";
${preamble}
export default d.defineSuite({ tenant: "acme", environment: "test", name: "support", ${fields} });
`;
