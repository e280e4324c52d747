// npm run conformance [-- --pairs N] [-- --only "pair 17"] [-- --record]
import assert from "node:assert/strict";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { listDisagreements } from "./agreement.ts";
import { findCorruptionMismatches, generateCorruptRuns } from "./corruption.ts";
import { listCoveredItems, MUST_REACH } from "./coverage.ts";
import { departureCounts } from "./departures.ts";
import { installRelease, REFERENCE_VERSION } from "./install.ts";
import { checkSharedStore, compareMigrations, exchangeRuns } from "./interop.ts";
import { checkNonJsonOutput, checkOwnMetadata, checkPinLineEndings } from "./live-departures.ts";
import { saveRecordings } from "./recorded.ts";
import { buildReleaseScenario, RELEASES } from "./releases.ts";
import { judgeRestatedRuns } from "./restated-runs.ts";
import { generateScenario } from "./scenarios.ts";
import {
  createProcessRunner,
  resolveRepoPath,
  runOurCommand,
  runOursInProcess,
  runScenario,
  startReferenceWorker,
  writeFiles,
} from "./tools.ts";

const { values: flags } = parseArgs({
  options: { pairs: { type: "string", default: "2000" }, only: { type: "string" }, record: { type: "boolean" } },
});
/** A scenario whose index is a multiple of this runs each command in a new process. */
const SUBPROCESS_INTERVAL = 200;

const binDirectory = installRelease(resolveRepoPath(".cache/reference"));
const referenceWorker = startReferenceWorker(binDirectory);
const runReferenceCommand = createProcessRunner(join(binDirectory, "digline"));

/** Prints the outcome of `callback`. A rejection sets the exit code to 1, and the remaining checks still run. */
async function runCheck(title, callback) {
  const startTime = performance.now();
  const failure = await callback().then(
    () => "",
    (error) => `\n${error.stack}`,
  );
  if (failure) process.exitCode = 1;
  const seconds = Math.round((performance.now() - startTime) / 1000);
  console.log(`${failure ? "FAILED" : "ok    "} ${title} (${seconds} s)${failure}`);
}

/** Runs each scenario in both tools, and throws with the first 20 messages that `findMismatches` returns. */
async function compareScenarios(scenarios, findMismatches, onReferenceResults = () => {}) {
  const mismatches = [];
  for (const [index, scenario] of scenarios.entries()) {
    const runners =
      index % SUBPROCESS_INTERVAL === 0 ? [runReferenceCommand, runOurCommand] : [referenceWorker, runOursInProcess];
    const [referenceResults, actualResults] = await Promise.all(
      runners.map((runTool) => runScenario(runTool, scenario)),
    );
    const judgedScenario = { ...scenario, restatedRows: await judgeRestatedRuns(referenceWorker, scenario) };
    mismatches.push(...(await findMismatches(judgedScenario, referenceResults, actualResults, referenceWorker)));
    onReferenceResults(judgedScenario, referenceResults);
  }
  assert.ok(mismatches.length === 0, `${mismatches.length} differences:\n${mismatches.slice(0, 20).join("\n")}`);
}

async function runAllChecks() {
  const pairCount = Number(flags.pairs);
  const [scenarioRecordings, releaseRecordings] = [[], []];
  const recordResults = (scenario, answers) =>
    scenarioRecordings.push({
      name: scenario.name,
      answers,
      restatedRows: scenario.restatedRows,
      coveredItems: listCoveredItems(scenario, answers),
    });
  for (const [kind, count, description] of [
    ["pair", pairCount, "run and baseline pairs: compare, diff and explain"],
    ["history", pairCount / 8, "histories: log"],
    ["writes", pairCount / 8, "stores after register, promote and delete"],
  ]) {
    const scenarios = Array.from({ length: count }, (_, index) => generateScenario(`${kind} ${index}`));
    await runCheck(`${scenarios.length} ${description}`, () =>
      compareScenarios(scenarios, listDisagreements, recordResults),
    );
  }
  const corruptRuns = generateCorruptRuns();
  await runCheck(`${corruptRuns.length} corrupt runs: exit 0 only where the reference exits 0`, () =>
    compareScenarios(corruptRuns, findCorruptionMismatches),
  );
  await exchangeRuns(runReferenceCommand, runCheck);
  await runCheck("the reference works in a store with this tool's own files", () =>
    checkSharedStore(runReferenceCommand),
  );
  await runCheck(
    "the reference opens runs and baselines with this tool's metadata, which only makes a verdict stricter",
    () => checkOwnMetadata(referenceWorker),
  );
  await runCheck("text that is not JSON: `json_schema` errors in the reference and fails here", () =>
    checkNonJsonOutput(runReferenceCommand),
  );
  await runCheck("a pin drifts in both tools, unless only its line endings changed", () =>
    checkPinLineEndings(referenceWorker),
  );
  for (const release of RELEASES) {
    await runCheck(`both tools read and migrate a store of ${release} with equal results`, async () => {
      const scenario = buildReleaseScenario(release);
      const migratedFiles = await compareMigrations(runReferenceCommand, scenario.files);
      const answers = await runScenario(runReferenceCommand, { ...scenario, files: migratedFiles }, "suite.py");
      assert.deepEqual(listDisagreements(scenario, answers, await runScenario(runOurCommand, scenario, "support")), []);
      releaseRecordings.push({ name: release, answers });
    });
  }

  const coverageCounts = MUST_REACH.map((item) => [
    item,
    scenarioRecordings.filter(({ coveredItems }) => coveredItems.includes(item)).length,
  ]);
  printCounts("Scenarios that cover each rule, cause and kind of input", coverageCounts);
  printCounts("Uses of each departure in docs/from-python.md", [...departureCounts].sort());
  await runCheck("the generated scenarios cover every required item", async () => {
    assert.deepEqual(
      coverageCounts.filter(([, count]) => count === 0),
      [],
    );
  });
  if (flags.record && !process.exitCode) saveRecordings(releaseRecordings, scenarioRecordings);
}

function printCounts(title, counts) {
  const cells = counts.map(([name, count]) => `${String(count).padStart(6)} ${name.padEnd(33)}`);
  console.log(`\n${title}:`);
  while (cells.length > 0) console.log(cells.splice(0, 3).join("").trimEnd());
  console.log();
}

console.log(`Conformance with Python digline ${REFERENCE_VERSION}`);
if (flags.only) {
  const scenario = generateScenario(flags.only);
  const root = writeFiles(resolveRepoPath(`.cache/${scenario.name.replace(" ", "-")}`), scenario.files);
  await runCheck(`${scenario.name}, whose files are in ${root}`, () => compareScenarios([scenario], listDisagreements));
} else await runAllChecks();
referenceWorker.stop();
