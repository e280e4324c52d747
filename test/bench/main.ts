// npm run bench [-- [--smoke] SECTION...]
// Times the packed package on inputs from a fresh seed (or SEED), and prints ratios.
import { cpus } from "node:os";
import { missedTargets } from "./harness.ts";
import { IS_SMOKE_TEST, REQUESTED_SECTIONS } from "./options.ts";
import { benchmarkPeers } from "./peers.ts";
import { SEED } from "./projects.ts";
import { benchmarkGrowth, benchmarkHttp, benchmarkImport, benchmarkSamples } from "./run-commands.ts";
import { benchmarkServers } from "./servers.ts";
import {
  benchmarkFindings,
  benchmarkHistory,
  benchmarkLargeSuite,
  benchmarkScale,
  benchmarkSmallSuite,
} from "./store-commands.ts";

const SECTIONS = {
  small: benchmarkSmallSuite,
  large: benchmarkLargeSuite,
  history: benchmarkHistory,
  scale: benchmarkScale,
  findings: benchmarkFindings,
  http: benchmarkHttp,
  samples: benchmarkSamples,
  growth: benchmarkGrowth,
  import: benchmarkImport,
  servers: benchmarkServers,
  peers: benchmarkPeers,
};
const sectionNames = REQUESTED_SECTIONS.length > 0 ? REQUESTED_SECTIONS : Object.keys(SECTIONS);
const unknownName = sectionNames.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknownName) throw new Error(`Unknown section "${unknownName}". Pass any of: ${Object.keys(SECTIONS).join(", ")}.`);

console.log(`Seed ${SEED}, Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}.`);
if (IS_SMOKE_TEST) console.log("Smoke test: the inputs are smaller than the labels state, and no target is checked.");
for (const name of sectionNames) await SECTIONS[name]();
if (IS_SMOKE_TEST) console.log("\nEvery command exited with the expected code.");
else console.log(missedTargets.length > 0 ? `\nMissed:\n- ${missedTargets.join("\n- ")}` : "\nEvery target was met.");
process.exit();
