import { runDetectors } from "../../src/core/findings/detectors.ts";
import { buildEvidenceRecord } from "../../src/core/findings/evidence-record.ts";
import { History } from "../../src/core/findings/history.ts";
import { recordJobs } from "../../src/core/findings/jobs.ts";
import { findingsSchema } from "../../src/format/output/findings-schema.ts";
import { toFindingsJson } from "../../src/report/findings/json.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

export const FLAKE = "same-tree-flake";
export const DIVERGENCE = "execution-context-divergence";
export const SHA = "a".repeat(40);

const SCORES = { pass: 1, fail: 0, error: null };

export const buildWorktree = (worktree = "w") => ({
  components: { head: "h", index: "i", worktree },
  counts: { index_entries: 1, paths: 0 },
  bytes: 0,
});

/** A run without an evidence file. `outcomes` maps each case to pass, fail or error. */
export function createLegacyRun(outcomes, fields = {}) {
  const cases = Object.entries(outcomes).map(([id, outcome]) => [id, createVerdict(SCORES[outcome])]);
  return { run: buildRun(Object.fromEntries(cases), { git_commit: SHA, ...fields }), evidence: undefined };
}

/** A run with its evidence. */
export function createObservedRun(
  outcomes,
  { tree = buildWorktree(), launcher = "cli", concurrency = 1, ...fields } = {},
) {
  const { run } = createLegacyRun(outcomes, fields);
  const record = buildEvidenceRecord(run, {
    tree,
    elapsedMs: 1,
    launcher,
    concurrency,
    jobs: recordJobs(run, run.results),
  });
  return { run, evidence: { ...record, concurrency } };
}

/** The output of `findings --all --json` for `runs`, validated against its schema. */
export function buildFindingsJson(runs, { dirtyLegacy = false, ...filter } = {}) {
  const history = new History(dirtyLegacy);
  for (const { run, evidence } of runs) history.add(run, evidence);
  return findingsSchema.parse(toFindingsJson(runDetectors(history, filter), (...args) => `digline ${args.join(" ")}`));
}

export const summarizeDetectors = ({ detectors }) =>
  detectors.map(({ status, considered }) => `${status} ${considered}`);

export const listDifferingConditions = ({ basis }) => basis.differing_conditions.map(({ dimension }) => dimension);

/** A committed suite of cases a, b and c. Those that $RED names fail, and $DURING is code for the target to run. */
export function createRepository(files = {}, cases = `[{ id: "a" }, { id: "b" }, { id: "c" }]`) {
  const target = `({ id }) => { new Function("fs", "id", process.env.DURING ?? "")(fs, id); return process.env.RED?.includes(id) ? "no" : "ok"; }`;
  const fields = `cases: ${cases}, target: ${target}, assertions: [d.contains({ needle: "ok" })]`;
  const project = makeProject({ "suite.mjs": buildSuiteSource(fields, `import fs from "node:fs";`), ...files });
  project.git("init", "-q");
  project.git("add", "-A");
  project.git("commit", "-qm", "first");
  return {
    ...project,
    runWith: (env, ...args) => project.start(["run", ...args], env).done,
    findings: async (...args) => findingsSchema.parse((await project.digline("findings", "--json", ...args)).json()),
  };
}

export const getEvidenceFile = (key) => `.digline/acme/runs/support/.evidence/${key}.json`;
