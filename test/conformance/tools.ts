// A runner for each tool, from arguments to `{ code, stdout, stderr }`, and the temporary projects that they run in.
import { execFile, spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { mapValues } from "../../src/util/collections.ts";
import { REGISTER_FILE } from "./documents.ts";

export const resolveRepoPath = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

// Only PATH is inherited, which excludes proxy settings, API keys and CI variables.
const BASE_ENV = { PATH: process.env.PATH, PYTHONUTF8: "1", PYTHONDONTWRITEBYTECODE: "1" };

/** Returns a runner that spawns `program` once per call. */
export function createProcessRunner(program, ...leadingArgs) {
  return (args, extraEnv = {}) =>
    new Promise((resolve) => {
      execFile(program, [...leadingArgs, ...args], { env: { ...BASE_ENV, ...extraEnv } }, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
    });
}

export const runOurCommand = createProcessRunner(process.execPath, resolveRepoPath("dist/cli/main.cjs"));

/** Returns a runner that calls the reference's entry point in one Python process, in FIFO order. */
export function startReferenceWorker(binDirectory) {
  const python = spawn(join(binDirectory, "python"), [resolveRepoPath("test/conformance/worker.py")], {
    env: BASE_ENV,
    stdio: ["pipe", "pipe", 2],
  });
  const resultLines = createInterface({ input: python.stdout })[Symbol.asyncIterator]();
  async function runCommand(args) {
    python.stdin.write(`${JSON.stringify(args)}\n`);
    const { value, done } = await resultLines.next();
    if (done) throw new Error(`The reference worker exited while running: ${args.join(" ")}`);
    return JSON.parse(value);
  }
  return Object.assign(runCommand, { isQueued: true, stop: () => python.stdin.end() });
}

let capturedOutput = { stdout: "", stderr: "" };

async function captureStream(stream, callback) {
  const { write } = process[stream];
  process[stream].write = (text) => {
    capturedOutput[stream] += text;
    return true;
  };
  try {
    return await callback();
  } finally {
    process[stream].write = write;
  }
}

// src/cli/output.ts binds `process.stdout.write` at import time, so it must be imported during the capture.
const [{ runProgram }, { reportFailure }] = await captureStream("stdout", async () => [
  await import("../../src/cli/program.ts"),
  await import("../../src/cli/lifecycle.ts"),
]);

/** Runs this tool's command line in the current process. Not reentrant: calls share `capturedOutput`. */
export async function runOursInProcess(args) {
  capturedOutput = { stdout: "", stderr: "" };
  const code = await captureStream("stderr", () => runProgram(args).catch(reportFailure));
  return { code, ...capturedOutput };
}

/** Writes `files`, a map from relative path to content, under `root`. Non-string content is serialized as JSON. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, name)), { recursive: true });
    fs.writeFileSync(join(root, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return root;
}

/** Returns the arguments that run `command` in the project `root`. `suite` is a relative path or a suite name. */
export function buildArguments(root, command, suite = "suite.toml") {
  return [...command, "--suite", suite.includes(".") ? join(root, suite) : suite, "--root", root];
}

/** Reads every JSON and JSONL file under `storeDirectory`, keyed by project-relative path. */
export function readStoreFiles(storeDirectory) {
  const names = fs.readdirSync(storeDirectory, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
  return Object.fromEntries(
    names.sort().map((name) => [`.digline/${name}`, fs.readFileSync(join(storeDirectory, name), "utf8")]),
  );
}

export async function withProject(files, callback) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "digline-conformance-")));
  try {
    return await callback(writeFiles(root, files));
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

/** Returns the exit code and parsed stdout. The reference can print NaN, which is invalid JSON; it becomes null. */
export function parseCommandResult({ code, stdout }) {
  return { code, json: stdout.startsWith("{") ? JSON.parse(stdout.replaceAll(": NaN", ": null")) : null };
}

/** Returns the result of each of `commands`, followed by the store's contents if `comparesStore` is set. */
export function runScenario(runTool, { files, commands, comparesStore }, suite = undefined) {
  return withProject(files, async (root) => {
    const argumentLists = commands.map((command) => buildArguments(root, command, suite));
    // A FIFO runner receives all commands at once, so that it runs in parallel with the in-process runner.
    const results = runTool.isQueued ? await Promise.all(argumentLists.map(runTool)) : [];
    for (const args of argumentLists.slice(results.length)) results.push(await runTool(args));
    return [...results.map(parseCommandResult), ...(comparesStore ? [{ json: readNormalizedStore(root) }] : [])];
  });
}

/** Parses the store's documents and register, with `promoted_at`, `recorded_at` and `digline_version` cleared. */
function readNormalizedStore(root) {
  const { [REGISTER_FILE]: lines = "", ...documents } = readStoreFiles(join(root, ".digline"));
  const parseNormalized = (text) => ({
    ...JSON.parse(text),
    promoted_at: null,
    recorded_at: null,
    digline_version: null,
  });
  return {
    documents: mapValues(documents, parseNormalized),
    register: lines.split("\n").slice(0, -1).map(parseNormalized),
  };
}
