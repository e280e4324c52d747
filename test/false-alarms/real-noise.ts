// Counts non-zero exit codes among stored runs of examples/local-model, per check and under the declared rate. Usage:
// node real-noise.ts RUNS_DIRECTORY. Runs with the oldest run's prompt are the unchanged system.
import fs from "node:fs";
import { join } from "node:path";
import { compare, exitCode } from "../../src/core/index.ts";
import { parseRun } from "../../src/format/stored/run-document.ts";
import { PER_CHECK } from "./systems.ts";

const runsDirectory = process.argv[2];
const runs = fs
  .readdirSync(runsDirectory)
  .filter((name) => name.endsWith(".json"))
  .sort()
  .map((name) => parseRun(fs.readFileSync(join(runsDirectory, name), "utf8")));
const isUnchanged = (run) => JSON.stringify(run.artifacts) === JSON.stringify(runs[0].artifacts);
const unchanged = runs.filter(isUnchanged);

const removeDeclaredRate = ({ metadata: { false_alarm_rate, ...metadata }, ...verdict }) => ({
  ...verdict,
  ...PER_CHECK,
  metadata,
});
const toPerCheckRun = (run) => ({
  ...run,
  results: run.results.map((result) => ({ ...result, verdicts: result.verdicts.map(removeDeclaredRate) })),
});

for (const [name, candidateRuns] of [
  ["Unchanged", unchanged],
  ["Changed prompt", runs.filter((run) => !isUnchanged(run))],
]) {
  const pairs = candidateRuns.flatMap((run) =>
    unchanged.filter((baseline) => baseline !== run).map((baseline) => [run, baseline]),
  );
  const countRejections = (transform) => pairs.filter((pair) => exitCode(compare(...pair.map(transform))) !== 0).length;
  console.log(
    `${name}, ${candidateRuns.length} runs: of ${pairs.length} pairs, ${countRejections(toPerCheckRun)} red alone, ${countRejections((run) => run)} under the rate`,
  );
}
