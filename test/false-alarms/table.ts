// Prints the tables in docs/false-alarms.md: npm run simulate [-- SCALE]. SCALE multiplies every trial count.
import { compare, exitCode } from "../../src/core/index.ts";
import { simulateGates } from "./gate.ts";
import { BROKEN_SYSTEMS, measurePercent, PER_CHECK, SAMPLE_COUNTS, SYSTEMS, UNCHANGED_SYSTEMS } from "./systems.ts";

const scale = Number(process.argv[2] ?? 1);
const scaleTrials = (trials) => Math.ceil(trials * scale);
const formatPercent = (percent) => `${percent.toFixed(1)}%`;
const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

function printHeader(title, ...columns) {
  console.log();
  printRow(title, ...columns);
  console.log(`|---|${"--:|".repeat(columns.length)}`);
}

async function printBySampleCount(title, systems, { trials, largeSuiteTrials, field }) {
  printHeader(title, "Trials", ...SAMPLE_COUNTS.map((samples) => `${samples} sample${samples > 1 ? "s" : ""}`));
  for (const [index, system] of systems.entries()) {
    const trialCount = scaleTrials(system.cases >= 1000 ? largeSuiteTrials : trials);
    const cells = [];
    for (const samples of SAMPLE_COUNTS) {
      const result = await simulateGates({ ...system, samples }, trialCount, 100 * samples + index);
      cells.push(`${formatPercent(result[field])}, +${result.extraCallsPerCase.toFixed(2)}`);
    }
    printRow(system.name, trialCount, ...cells);
  }
}

await printBySampleCount("Unchanged system: exit 1 or 2", UNCHANGED_SYSTEMS, {
  trials: 1000,
  largeSuiteTrials: 400,
  field: "nonZeroPercent",
});
await printBySampleCount("One steady case breaks: exit 1", BROKEN_SYSTEMS, {
  trials: 200,
  largeSuiteTrials: 20,
  field: "worsePercent",
});

printHeader("System: exit 1 or 2", "Each check alone", "Declared rate 0.05", "Extra calls per case");
const isRejected = ({ run, baseline }) => exitCode(compare(run, baseline)) !== 0;
for (const [seed, system] of SYSTEMS.entries()) {
  const perCheck = measurePercent(scaleTrials(200), seed, { ...system, rule: PER_CHECK }, isRejected);
  const { nonZeroPercent, extraCallsPerCase } = await simulateGates(system, scaleTrials(500), seed);
  printRow(system.name, formatPercent(perCheck), formatPercent(nonZeroPercent), extraCallsPerCase.toFixed(2));
}
