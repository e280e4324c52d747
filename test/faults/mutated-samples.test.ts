// The inputs that a new run is built from without calling the target: the `.samples` file and recorded responses.
import { expect, test, vi } from "vitest";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { assertCondition, CAMPAIGN_TIMEOUT_MS, runCampaign, storeAndCompare } from "./campaign.ts";
import { runOrThrow } from "./in-process.ts";

// Spawning git would take longer than the command itself.
vi.mock("../../src/system/git.ts", () => import("./git-mock.ts"));

const RUNS = ".digline/acme/runs/support";
const CAMPAIGN_OPTIONS = { timeout: CAMPAIGN_TIMEOUT_MS };
const PLACEHOLDER = "placeholder for the mutant";

// The stored fields cannot reproduce these answers, so each response has `answer_json`. The answer of case "oversize" is
// too long to record, so its response has `scores` instead. OUTAGE fails one call to the target and some to the judge.
const SUITE = buildSuiteSource(
  `samples: 2, minAgreement: 1, recordResponses: true, retries: 0,
  cases: ["plain", "judge-error", "target-error", "oversize"].map((id) => ({ id, label: "positive" })),
  target({ id, sample }) {
    if (process.env.OUTAGE && id === "target-error" && sample === 1) throw new Error("the target is down");
    return {
      output: [process.env.SCORE ?? 0.9, id === "oversize" ? "x".repeat(70_000) : id].join(" "),
      input: "Why?", costUsd: 0.001234567, latencyMs: 1.23456789, usage: { input_tokens: 3, output_tokens: 4 },
      config: { provider: "p", model: "m" }, metadata: { confidence: 0.8 },
      toolCalls: [{ tool: "find", arguments: { query: id, limit: 1 } }],
    };
  },
  assertions: [
    d.llmRubric({ name: "tone", rubric: "Kind?", judge, threshold: 0.7, tolerance: 0.05 }),
    d.custom({ name: "confident", score: ({ answer }) => answer.metadata.confidence, threshold: 0.5 }),
    d.toolCalledWith({ tool: "find", arguments: { limit: 1 }, match: "subset" }),
    d.costBudget({ maxUsd: 0.01, tolerance: 0.1 }),
    d.latencyBudget({ maxMs: 1000, tolerance: 0.1 }),
    d.accuracy({ over: "tone", threshold: 0.5, tolerance: 0 }),
  ],`,
  `function judge({ output }) {
    const [score, text] = output.split(" ");
    if (process.env.OUTAGE && text === "judge-error") throw new Error("the judge is down");
    return { score: Number(score), reason: "Kind enough." };
  }`,
);

/** Creates a baseline, then a run under `env` in which every case regresses. */
async function createRegressedRun(env = {}) {
  const project = makeProject({ "suite.mjs": SUITE });
  await runOrThrow(project, "promote", "--run", await runOrThrow(project, "run"), "--replacing", "none");
  for (const [name, value] of Object.entries({ SCORE: "0.2", ...env })) vi.stubEnv(name, value);
  const key = await runOrThrow(project, "run");
  // The target recovers, so only the stored samples show the regression.
  for (const name of ["SCORE", ...Object.keys(env)]) vi.stubEnv(name, undefined);
  return { project, key };
}

/** Returns a `checkMutant` that builds a new run with `args`, and asserts that it is readable, complete and not green. */
function createMutantCheck(project, ...args) {
  return async ({ digline, random, isOneEdit }) => {
    const stored = await storeAndCompare(digline, project, ...args);
    if (stored === undefined) return false;
    const caseIds = stored.run.results.map((result) => result.case_id).join();
    assertCondition(caseIds === "plain,judge-error,target-error,oversize", `the run has the cases ${caseIds}`);
    assertCondition(stored.code !== 0 || !isOneEdit, "false green: every case got worse");
    if (random.chance(0.1)) await digline("report", "--run", stored.key);
    return true;
  };
}

/**
 * Mutates `metadata` alone, or the JSON text in its `answer_json`, which a mutation of the whole file rarely reaches.
 * `writeDocument` must write its argument, as JSON text, to the file that the product reads.
 */
function runMetadataCampaign({ project, metadata, field, writeDocument, checkMutant }) {
  const isNested = field === "answer_json";
  expect(metadata).toHaveProperty(isNested ? "answer_json" : "scores");
  project.write({ "mutant.json": isNested ? metadata.answer_json : metadata });
  return runCampaign({ subject: "response metadata", share: 0.02, project, file: "mutant.json" }, (mutant) => {
    writeDocument(isNested ? JSON.stringify({ ...metadata, answer_json: mutant.text }) : mutant.text);
    return checkMutant(mutant);
  });
}

const replacePlaceholder = (text, json) => text.replace(JSON.stringify(PLACEHOLDER), () => json);

test("a mutated .samples file, then run --retry-errors", CAMPAIGN_OPTIONS, async () => {
  const { project, key } = await createRegressedRun({ OUTAGE: "1" });
  await runCampaign(
    { subject: "retry samples", share: 0.05, project, file: `${RUNS}/.samples/${key}.jsonl` },
    createMutantCheck(project, "run", "--retry-errors", key),
  );
});

test("a mutated answer_json in a .samples file, then run --retry-errors", CAMPAIGN_OPTIONS, async () => {
  const { project, key } = await createRegressedRun({ OUTAGE: "1" });
  const file = `${RUNS}/.samples/${key}.jsonl`;
  const lines = project
    .read(file)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { response } = lines.find((line) => line.kind === "sample" && line.case_id === "judge-error");
  const { metadata } = response;
  response.metadata = PLACEHOLDER;
  const template = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  await runMetadataCampaign({
    project,
    metadata,
    field: "answer_json",
    writeDocument: (json) => project.write({ [file]: replacePlaceholder(template, json) }),
    checkMutant: createMutantCheck(project, "run", "--retry-errors", key),
  });
});

test.each([
  ["answer_json", "plain"],
  ["scores", "oversize"],
])("a response with mutated %s in its metadata, then rejudge", CAMPAIGN_OPTIONS, async (field, caseId) => {
  const { project, key } = await createRegressedRun();
  const run = project.storedRun(key);
  const [response] = run.results.find((result) => result.case_id === caseId).responses;
  const { metadata } = response;
  response.metadata = PLACEHOLDER;
  await runMetadataCampaign({
    project,
    metadata,
    field,
    writeDocument: (json) => project.write({ [`${RUNS}/${key}.json`]: replacePlaceholder(JSON.stringify(run), json) }),
    checkMutant: createMutantCheck(project, "rejudge", "--run", key),
  });
});
