// The real project of a model: its files, in a git repository.
import fs from "node:fs";
import { findPackageJSON } from "node:module";
import { dirname, resolve } from "node:path";
import { buildSuiteSource, CLI, makeProject } from "../support/project.ts";
import {
  buildBaseline,
  createState,
  DEFECT_INDICES,
  getAgreementCount,
  LENIENT_BONUS,
  LOW_SCORE,
  type Model,
  type Rules,
  type Run,
  SAMPLE_PERIOD,
  type State,
} from "./model.ts";

export type Project = ReturnType<typeof makeProject>;

/** The package that holds the CLI under test, so that DIGLINE_CLI selects the library too. */
const PACKAGE_DIRECTORY = resolve(CLI, "../../..");
export const IGNORED_ARTIFACT = "ignored.json";
export const BASELINE_PATH = ".digline/acme/baselines/support.json";

// Each topic's behavior is in another kind of file: a tracked module (a, e), tracked data that the suite does not
// declare (b), a module that is untracked until the first commit (c), and a git-ignored artifact (d).
const buildAppSource = ({ behaviors, revisions }: State): string => `// Revision ${revisions["app.mjs"]}
import fs from "node:fs";
import c from "./untracked.mjs";
const readJson = (name) => JSON.parse(fs.readFileSync(new URL(name, import.meta.url), "utf8"));
const behaviors = {
  a: ${JSON.stringify(behaviors.a)},
  b: readJson("data.json"),
  c,
  d: readJson("${IGNORED_ARTIFACT}"),
  e: ${JSON.stringify(behaviors.e)},
};
export function getQuality(topic, sample) {
  const { score, defect } = behaviors[topic];
  if (defect === "none" || ![${DEFECT_INDICES}].includes(sample % ${SAMPLE_PERIOD})) return score;
  if (defect === "exception") throw new Error("the application failed");
  return defect === "low score" ? Math.min(score, ${LOW_SCORE}) : null;
}
`;

const SUITE_PREAMBLE = `import { setTimeout } from "node:timers/promises";
import { getQuality } from "./app.mjs";
const hasFault = (kind, topic, sample) => process.env.FAULT === [kind, topic, sample].join();
let callCount = 0;
async function target({ vars: { topic }, sample, signal }) {
  if (++callCount === Number(process.env.INTERRUPT_AT_CALL)) {
    process.kill(process.pid, process.env.INTERRUPT_SIGNAL);
    await setTimeout(60_000, null, { signal });
  }
  if (hasFault("target outage", topic, sample)) throw new Error("the target is unavailable");
  const quality = hasFault("unscorable answer", topic, sample) ? null : getQuality(topic, sample);
  return quality === null ? "Sorry, I cannot help" : JSON.stringify({ quality, topic, sample });
}
function score({ output, expected }) {
  const { quality, topic, sample } = JSON.parse(output);
  if (hasFault("judge outage", topic, sample)) throw new Error("the judge is unavailable");
  return Math.min(100, quality + (expected === "lenient" ? ${LENIENT_BONUS} : 0)) / 100;
}`;

function buildSuiteFields(rules: Rules): string {
  const { threshold, tolerance, falseAlarmRate, samples } = rules;
  const agreement = samples > 1 ? `minAgreement: "${getAgreementCount(rules)}/${samples}",` : "";
  const rate = falseAlarmRate ? `falseAlarmRate: ${falseAlarmRate}` : "";
  return `
  cases: "cases.json", artifacts: ["${IGNORED_ARTIFACT}"], recordResponses: true, concurrency: 1, target,
  samples: ${samples}, ${agreement} // ${rules.agreement}
  assertions: [d.custom({ name: "quality", score, threshold: ${threshold / 100}, tolerance: ${tolerance / 100}, ${rate} })],
`;
}

const buildFiles = (state: State): Record<string, unknown> => ({
  "README.md": `Revision ${state.revisions["README.md"]}\n`,
  "app.mjs": buildAppSource(state),
  "data.json": state.behaviors.b,
  "untracked.mjs": `export default ${JSON.stringify(state.behaviors.c)};\n`,
  [IGNORED_ARTIFACT]: state.behaviors.d,
  "suite.mjs": buildSuiteSource(buildSuiteFields(state.rules), SUITE_PREAMBLE),
  "cases.json": state.cases.map(({ id, topic, expected, note, suspended }) => ({
    id,
    vars: { topic },
    expected,
    metadata: { note },
    suspended: suspended ? "Under review." : undefined,
  })),
});

export const writeState = (project: Project, state: State): Project => project.write(buildFiles(state));

/** Commits the store, the tracked files and untracked.mjs. Logs, reports and shard files stay untracked. */
export function commitChanges(project: Project): void {
  project.git("add", ".digline", "untracked.mjs");
  project.git("commit", "--all", "--allow-empty", "-m", "Change");
}

export function listRunKeys(project: Project): string[] {
  const names = fs.globSync("*.json", { cwd: project.path(".digline/acme/runs/support") });
  return names.map((name) => name.replace(/\.json$/, ""));
}

export function linkPackages(project: Project): void {
  fs.mkdirSync(project.path("node_modules"));
  fs.symlinkSync(PACKAGE_DIRECTORY, project.path("node_modules/digline"));
  // `gateSuite` and the test runner must share one copy of vitest.
  fs.symlinkSync(dirname(findPackageJSON("vitest", resolve(CLI)) as string), project.path("node_modules/vitest"));
}

const CONSTANT_FILES = {
  ".gitignore": `node_modules\n${IGNORED_ARTIFACT}\n`,
  "package.json": { name: "app", private: true, type: "module" },
  "library.mjs": `import fs from "node:fs";
import { compare, exitCode, parseRun, runSuite } from "digline";
const baseline = parseRun(fs.readFileSync("${BASELINE_PATH}", "utf8"));
process.exitCode = exitCode(compare(await runSuite("suite.mjs"), baseline));
console.log("verdict:", process.exitCode);
`,
  "gate.test.mjs": `import { gateSuite } from "digline/vitest";
import suite from "./suite.mjs";
gateSuite(suite);
`,
  // A linked package would be compiled as the project's own source; an installed one is not.
  "vitest.config.mjs": "export default { test: { server: { deps: { external: [/dist.lib/] } } } };\n",
};

/** Creates a repository whose first run under `rules` is promoted, and not yet committed. */
export async function createRepository(rules: Rules): Promise<{ model: Model; project: Project }> {
  const state = createState(rules);
  const project = writeState(makeProject(CONSTANT_FILES), state);
  linkPackages(project);
  project.git("init", "-b", "main");
  project.git("add", ".", ":!untracked.mjs");
  project.git("commit", "-m", "Add the application");
  const key = await project.approve();
  const run: Run = { key, state, fault: null, origin: "measured", confirmedAgainst: null, hasOtherScoring: false };
  return { model: { state, baseline: buildBaseline(run), runs: [run] }, project };
}
