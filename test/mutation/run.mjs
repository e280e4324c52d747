// Mutation testing of src/core, src/python-compat and src/util: npm run mutate [-- --quick [--seed N] | --changed]
import { execSync } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const STRYKER_VERSION = "10.3.0";
const MIN_SCORE = 90;
const QUICK_FRACTION = 0.08;
const strykerDirectory = resolve(".cache/stryker");

const { values: flags } = parseArgs({
  options: {
    quick: { type: "boolean", default: false },
    seed: { type: "string", default: "1" },
    // Keeps the last full run's result for each mutant whose code and tests are the same.
    // A survivor that acts at load time is not tried again, so this can only understate what new tests kill.
    changed: { type: "boolean", default: false },
  },
});

/** Stryker brings 160 packages that nothing else needs, so it stays out of node_modules. */
function installStryker() {
  const packages = ["@stryker-mutator/core", "@stryker-mutator/vitest-runner"];
  const dependencies = Object.fromEntries(packages.map((name) => [name, STRYKER_VERSION]));
  const manifest = join(strykerDirectory, "package.json");
  fs.mkdirSync(strykerDirectory, { recursive: true });
  fs.writeFileSync(manifest, JSON.stringify({ private: true, dependencies }));
  // Its peer, vitest, is the project's own.
  execSync("npm install --legacy-peer-deps --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel error", {
    cwd: strykerDirectory,
    stdio: ["ignore", 2, 2],
  });
  return packages.map((name) => pathToFileURL(createRequire(manifest).resolve(name)).href);
}

/** Samples lines by a hash of their text, so that an edit elsewhere does not change the sample. */
function sampleLineRanges(file) {
  const isSampled = (line) =>
    hash("sha256", flags.seed + file + line, "buffer").readUInt16BE() < QUICK_FRACTION * 2 ** 16;
  const lines = fs.readFileSync(file, "utf8").split("\n");
  return lines.flatMap((line, index) => (isSampled(line) ? `${file}:${index + 1}-${index + 1}` : []));
}

const [core, runner] = installStryker();
const { Stryker } = await import(core);
const files = fs.globSync("src/{core,python-compat,util}/**/*.ts").sort();

// Stryker runs in a copy of the project, which resolves packages from its parent directory.
const tempDirectory = fs.mkdtempSync(join(tmpdir(), "digline-mutants-"));
process.on("exit", () => fs.rmSync(tempDirectory, { recursive: true, force: true }));
fs.symlinkSync(resolve("node_modules"), join(tempDirectory, "node_modules"), "junction");

const reportPath = join(strykerDirectory, flags.quick ? "quick.html" : "report.html");
const mutants = await new Stryker({
  mutate: flags.quick ? files.flatMap(sampleLineRanges) : files,
  plugins: [runner],
  testRunner: "vitest",
  vitest: { configFile: "test/mutation/vitest.config.mjs", related: false },
  coverageAnalysis: "perTest",
  concurrency: 2,
  maxTestRunnerReuse: 400,
  timeoutMS: 15_000,
  incremental: !flags.quick,
  incrementalFile: join(strykerDirectory, "incremental.json"),
  force: !flags.changed,
  tempDirName: tempDirectory,
  symlinkNodeModules: false,
  ignorePatterns: ["/*", "!/src", "!/test", "!/package.json", "/test/fixtures"],
  disableTypeChecks: false,
  reporters: ["progress-append-only", "html"],
  htmlReporter: { fileName: reportPath },
  logLevel: "error",
}).runMutationTest();

const countByStatus = (status) => mutants.filter((mutant) => mutant.status === status).length;
const [killed, timedOut, survived, uncovered] = ["Killed", "Timeout", "Survived", "NoCoverage"].map(countByStatus);
// The denominator is all mutants, so one that could not be run lowers the score.
const score = (100 * (killed + timedOut)) / mutants.length;
console.log(
  `${mutants.length} mutants: ${killed} killed, ${timedOut} timed out, ${survived} survived, ${uncovered} not covered.`,
);
console.log(`Score ${score.toFixed(1)}%, of at least ${MIN_SCORE}% needed. Each mutant is in ${reportPath}`);
process.exitCode = score >= MIN_SCORE ? 0 : 1;
