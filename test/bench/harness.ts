// Times commands in interleaved rounds, and prints the ratios of their medians.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { installRelease } from "../conformance/install.ts";
import { installTarball } from "../package/installed.ts";
import { REPO } from "../support/paths.ts";
import { IS_SMOKE_TEST } from "./options.ts";

export const WORK_DIRECTORY = installTarball().directory;
export const CLI_PATH = join(WORK_DIRECTORY, "node_modules/digline/dist/cli/main.cjs");
process.on("exit", () => fs.rmSync(WORK_DIRECTORY, { recursive: true, force: true }));
const REFERENCE_BIN_DIRECTORY = installRelease(join(REPO, ".cache/reference"));

// Only PATH is inherited: NODE_EXTRA_CA_CERTS alone triples Node's start-up time, and would lower every ratio to it.
// Node's compile cache is under TMPDIR, so it starts empty, is filled by the warm-up round and is removed on exit.
export const BASE_ENV = { PATH: process.env.PATH ?? "", HOME: WORK_DIRECTORY, TMPDIR: join(WORK_DIRECTORY, "tmp") };
fs.mkdirSync(BASE_ENV.TMPDIR);

export function writeFiles(directory, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(directory, name)), { recursive: true });
    fs.writeFileSync(join(directory, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return directory;
}

/** Returns the command's stdout. Asynchronous, so that the HTTP server in this process keeps responding. */
export function captureOutput(cwd, [program, ...args], input = "") {
  return new Promise((resolve, reject) => {
    const onExit = (error, stdout, stderr) =>
      error ? reject(new Error(`${program} ${args.join(" ")}: ${stderr}`)) : resolve(stdout.trim());
    execFile(program, args, { cwd, env: BASE_ENV, maxBuffer: 1e9 }, onExit).stdin.end(input);
  });
}

export const buildNodeCommand = (...args) => [process.execPath, ...args];
export const buildDiglineCommand = (...args) => buildNodeCommand(CLI_PATH, ...args);
export const buildPythonCommand = (...args) => [
  join(REFERENCE_BIN_DIRECTORY, "digline"),
  ...args,
  "--suite",
  "suite.toml",
];

/** Returns a command that only starts Node and parses each of `paths`: a file, or a directory of `.json` files. */
export function buildParseOnlyCommand(...paths) {
  const program = `for (const path of process.argv.slice(1))
    for (const file of fs.statSync(path).isFile() ? [path] : fs.readdirSync(path).filter((name) => name.endsWith(".json")).map((name) => path + "/" + name))
      JSON.parse(fs.readFileSync(file, "utf8"))`;
  return buildNodeCommand("-e", paths.length > 0 ? `const fs = require("fs"); ${program}` : "0", ...paths);
}

/**
 * Returns the median time (`ms`) and peak memory (`mb`) of each of `commands`, by name. A command is an argv or
 * `{ argv, cwd, exitCode, restore, env }`, where `restore` is a `[source, destination]` to copy before each round.
 */
export async function measureCommands(cwd, commands) {
  const planEntries = Object.entries(commands).map(([name, command]) => {
    const options = Array.isArray(command) ? { argv: command } : command;
    return [name, { cwd, exitCode: 0, ...options, env: { ...BASE_ENV, ...options.env } }];
  });
  const plan = { commands: Object.fromEntries(planEntries), isSmokeTest: IS_SMOKE_TEST };
  return JSON.parse(
    await captureOutput(
      cwd,
      [join(REFERENCE_BIN_DIRECTORY, "python"), join(REPO, "test/bench/measure.py")],
      JSON.stringify(plan),
    ),
  );
}

export const missedTargets = [];

export function printHeading(title) {
  if (IS_SMOKE_TEST) return console.log(`\n${title}`);
  console.log(`\n### ${title}\n\n| Work | digline | Against | Time | Target | Memory |\n|---|--:|---|--:|---|--:|`);
}

/** Prints the ratio of `measured` to `reference`. The target is `maxRatio`, `minSpeedup` or neither. */
export function printRow(
  label,
  measured,
  referenceLabel,
  reference,
  { maxRatio = undefined, minSpeedup = undefined, showSpeedup = minSpeedup !== undefined } = {},
) {
  const ratio = measured.ms / reference.ms;
  if (!(ratio > 0))
    throw new Error(`${label}: expected two positive times; received ${measured.ms} and ${reference.ms}`);
  if (IS_SMOKE_TEST) return console.log(`ok ${label}, against ${referenceLabel}`);
  const isTargetMet = ratio <= (maxRatio ?? 1 / minSpeedup);
  const target = maxRatio ? `at most ${maxRatio}x` : minSpeedup ? `${minSpeedup}x faster` : "";
  if (target && !isTargetMet) missedTargets.push(`${label}, against ${referenceLabel}`);
  const cells = [
    label,
    `${measured.ms < 20 ? measured.ms.toFixed(1) : Math.round(measured.ms)} ms`,
    referenceLabel,
    showSpeedup ? `${(1 / ratio).toFixed(1)}x faster` : `${ratio.toFixed(2)}x`,
    target && `${target}${isTargetMet ? "" : ", **missed**"}`,
    measured.mb && reference.mb ? `${(measured.mb / reference.mb).toFixed(2)}x` : "",
  ];
  console.log(`| ${cells.join(" | ")} |`);
}

/** Returns the median time of `roundCount` calls of `callback` in this process, after one warm-up call. */
export async function measureMedianTime(callback, roundCount = 15) {
  const times = [];
  for (let round = 0; round <= roundCount; round++) {
    const startTime = performance.now();
    await callback();
    times.push(performance.now() - startTime);
  }
  return { ms: times.slice(1).sort((a, b) => a - b)[roundCount >> 1] };
}
