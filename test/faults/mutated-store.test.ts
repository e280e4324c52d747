import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject, REPO } from "../support/project.ts";
import { assertCondition, assertTrueVerdict, CAMPAIGN_TIMEOUT_MS, runCampaign } from "./campaign.ts";
import { createEchoProject, readBaselineKey } from "./fixtures.ts";
import { runInProcess, runOrThrow } from "./in-process.ts";
import { findFailureReason } from "./oracle.ts";

// Spawning git would take longer than the command itself.
vi.mock("../../src/system/git.ts", () => import("./git-mock.ts"));

const BASELINE = ".digline/acme/baselines/support.json";
const RUNS = ".digline/acme/runs/support";

const ALL_FEATURES_SUITE = buildSuiteSource(
  `samples: 3, minAgreement: "2/3", recordResponses: true, commitAnswers: true,
  artifacts: ["prompt.md"], pinned: ["prompt.md"],
  cases: [
    { id: "a", label: "positive", group: "g", vars: { q: 1 } },
    { id: "b", label: "negative", canary: false },
    { id: "bird", canary: true },
    { id: "off", suspended: "later", label: "positive" },
    { id: "half", calibration: { check: "tone", input: "", output: "0.5", low: 0.3, high: 0.7 } },
  ],
  target: ({ id, sample }) => ({
    output: String((id === "a" ? Number(process.env.SCORE ?? 0.9) : 0.8) + sample / 100), input: "Why?", costUsd: 0.01,
    usage: { input_tokens: 3, output_tokens: 4 }, config: { provider: "p", model: "m" },
    toolCalls: [{ tool: "find", arguments: { id }, status: "success" }],
  }),
  assertions: [
    d.llmRubric({ name: "tone", rubric: "Kind?", judge, threshold: 0.7, tolerance: 0.05 }),
    d.custom({ name: "floored", score: () => 0.8, threshold: 0.5, floorStandardErrors: 2 }),
    d.accuracy({ over: "tone", threshold: 0, tolerance: 1 }),
  ],`,
  `const judge = ({ output }) => ({ score: Number(output), reason: "Kind enough." });`,
);

let cachedStore = null;

/**
 * Creates a store from real runs: a baseline, an equal run, a run with a drop that still passes, and a run with a
 * failure.
 */
async function createFullStore() {
  if (cachedStore === null) {
    const project = makeProject({ "suite.ts": ALL_FEATURES_SUITE, "prompt.md": "Be kind.\n" });
    const commit = () => [project.git("add", "-A"), project.git("commit", "-m", "work")];
    project.git("init");
    commit();
    await project.approve();
    commit();
    const green = await project.run();
    const runWithScore = async (SCORE) => (await project.start(["run"], { SCORE }).done).stdout.trim();
    const [dropped, red] = [await runWithScore("0.8"), await runWithScore("0.6")];
    await project.digline("register", "--run", green, "--disposition", "accepted", "--note", "fine");
    await project.digline("register", "--run", red, "--disposition", "rejected");
    cachedStore = { files: Object.entries(project.snapshot()), green, dropped, red };
  }
  return {
    ...cachedStore,
    ...makeProject(Object.fromEntries(cachedStore.files.map(([name, text]) => [`.digline/${name}`, text]))),
  };
}

/** The commands that read run `key` and the baseline. `explain` and `report` must exit as `compare` does. */
const listReadCommands = (key, project) => [
  ["explain", "--run", key],
  ["explain", "--run", key, "--json"],
  ["report", "--run", key],
  ["report", "--run", key, "--redacted", "--locale", "it"],
  ["compare", "--run", key, "--markdown", project.path("out.md"), "--junit", project.path("out.xml")],
  ["diff", "baseline", key, "--all", "--html", project.path("out.html"), "--markdown", project.path("out.md")],
  ["diff", "baseline", key, "--json", "full", "--redacted"],
  ["stats", key],
  ["stats", "baseline", key, "--json"],
  ["show", "a", "--run", key],
  ["log"],
  ["log", "--json"],
  ["list"],
  ["status"],
  ["findings", "--all"],
  ["register", "--run", key, "--disposition", "unsure"],
  ["migrate"],
];

/** Mutates one side of a pair. */
function runPairCampaign(project, key, side, subject, share) {
  const runFile = `${RUNS}/${key}.json`;
  const file = side === "run" ? runFile : BASELINE;
  return runCampaign({ subject, share, project, file }, async ({ digline, random }) => {
    const { code } = await digline("compare", "--run", key, ...random.pick([], ["--json", "full"]));
    assertTrueVerdict(code, project.read(runFile), project.read(BASELINE));
    for (const args of random.some(listReadCommands(key, project), code === 64 ? Number(random.chance(0.3)) : 2)) {
      const result = await digline(...args);
      const isGating = /^(explain|report|compare)$/.test(args[0]);
      assertCondition(!isGating || result.code === code, `${args[0]} exited ${result.code}, and compare ${code}`);
      if (args[0] === "register")
        assertCondition((await digline("register", "--list")).code === 0, "the register is unreadable");
    }
    return code !== 64;
  });
}

test("the naive oracle distinguishes the pairs, and rejects a wrong exit code", async () => {
  const project = await createFullStore();
  const [green, red] = [project.green, project.red].map((key) => project.read(`${RUNS}/${key}.json`));
  const baseline = project.read(BASELINE);
  expect(findFailureReason(JSON.parse(green), JSON.parse(baseline))).toBeUndefined();
  expect(() => assertTrueVerdict(0, red, baseline)).toThrow(/false green: .* no longer passes/);
  expect(() => assertTrueVerdict(0, project.read(`${RUNS}/${project.dropped}.json`), baseline)).toThrow("fell from");
  expect(() => assertTrueVerdict(1, green, baseline)).toThrow("false alarm");
  expect((await runInProcess(project, "compare", "--run", project.green)).code).toBe(0);
  expect((await runInProcess(project, "compare", "--run", project.red, "--json")).json().counts.regressed).toBe(1);
});

test.each([
  ["green", "run"],
  ["dropped", "run"],
  ["red", "run"],
  ["green", "baseline"],
  ["dropped", "baseline"],
])("a %s pair with its %s mutated", { timeout: CAMPAIGN_TIMEOUT_MS }, async (runName, side) => {
  const project = await createFullStore();
  await runPairCampaign(project, project[runName], side, `${side}s`, 0.032);
});

test.each(["0.1.0", "0.15.3", "0.34.0"])(
  "a store of Python release %s, mutated",
  { timeout: CAMPAIGN_TIMEOUT_MS },
  async (release) => {
    const project = makeProject();
    cpSync(join(REPO, "test/fixtures/stores", release), project.path(".digline"), { recursive: true });
    const [{ key }] = JSON.parse(await runOrThrow(project, "list", "--json")).runs;
    for (const side of ["run", "baseline"]) await runPairCampaign(project, key, side, `${side}s`, 0.02);
  },
);

test("a pair under a false-alarm rate, with its run mutated", { timeout: CAMPAIGN_TIMEOUT_MS }, async () => {
  const createSampledVerdict = (mean) =>
    createVerdict([mean - 0.05, mean, mean + 0.05], { metadata: { false_alarm_rate: 0.05 } });
  const [baseline, run] = [0.9, 0.7].map((mean) =>
    buildRun(Object.fromEntries([..."abcdef"].map((id) => [id, createSampledVerdict(mean)]))),
  );
  const project = makeProject().store({ baseline, runs: [run] });
  expect((await runInProcess(project, "compare")).code).toBe(1);
  await runPairCampaign(project, keyOf(run), "run", "runs", 0.02);
});

test("what is promoted or rejudged from a mutated run is readable", { timeout: CAMPAIGN_TIMEOUT_MS }, async () => {
  const project = await createEchoProject({ cases: 2, settings: "record_responses = true\ncommit_answers = true" });
  const key = await runOrThrow(project, "run");
  const file = `${RUNS}/${key}.json`;
  await runCampaign({ subject: "runs", share: 0.04, project, file }, async ({ digline, random }) => {
    if (random.chance(0.3) && (await digline("rejudge", "--run", key)).code !== 64)
      assertCondition(
        (await digline("list", "--json")).json().unreadable.length === 0,
        "rejudge stored an unreadable run",
      );
    const { code } = await digline("promote", "--run", key, "--replacing", "none");
    assertCondition(
      readBaselineKey(project) === (code === 0 ? key : "none"),
      `promote exited ${code}, which contradicts the baseline file`,
    );
    if (code !== 0) return false;
    const selfComparison = await digline("compare", "--run", key);
    assertCondition(
      selfComparison.code === 0,
      `a run does not pass against itself: ${selfComparison.stdout}${selfComparison.stderr}`,
    );
    rmSync(project.path(file));
    const shown = await digline("show", "case-0", "--run", "baseline");
    assertCondition(!shown.stderr.includes("answers/"), `the committed answers are unreadable: ${shown.stderr}`);
    return true;
  });
});

test("a mutated register", { timeout: CAMPAIGN_TIMEOUT_MS }, async () => {
  const project = await createFullStore();
  const file = ".digline/acme/register/support.jsonl";
  await runCampaign({ subject: "registers", share: 0.08, project, file }, async ({ digline, random, text }) => {
    const listed = await digline("register", "--list", "--json");
    const entries = listed.code === 0 ? listed.json().register : undefined;
    const lines = new Set(text.split("\n").flatMap((line) => line.trim() || []));
    if (entries)
      assertCondition(entries.length + Number(listed.json().register_torn) === lines.size, "a line was skipped");
    if (random.chance(0.3)) await digline(...random.pick(["log"], ["log", "--json"], ["register", "--list"]));
    // An unterminated last line makes a writer wait for a concurrent append; kills.test.ts covers that.
    if (!text.endsWith("\n") || random.chance(0.9)) return entries;
    const { code } = await digline("register", "--run", "latest", "--disposition", "unsure");
    assertCondition(project.read(file).startsWith(text), "an earlier line changed");
    if (code === 0) {
      const entriesAfter = (await digline("register", "--list", "--json")).json().register;
      assertCondition(entriesAfter.length === entries.length + 1, "the decision was lost");
    }
    return entries;
  });
});

test("mutated evidence and answers never change a verdict", { timeout: CAMPAIGN_TIMEOUT_MS }, async () => {
  const project = await createFullStore();
  const evidence = { subject: "evidence", share: 0.05, file: `${RUNS}/.evidence/${project.red}.json` };
  await runCampaign({ ...evidence, project }, async ({ digline, random }) => {
    const found = await digline("findings", ...random.pick([], ["--json"], ["--case", "a"]));
    assertCondition(found.code === 0, "findings refused");
    if (random.chance(0.2)) assertCondition((await digline("compare", "--run", project.red)).code === 1, "false green");
    return !/corrupt|unknown.version|damaged/.test(found.stdout);
  });
  rmSync(project.path(`${RUNS}/${readBaselineKey(project)}.json`));
  const answers = { subject: "answers", share: 0.02, file: ".digline/acme/answers/support.json" };
  await runCampaign({ ...answers, project }, async ({ digline, random }) => {
    if (random.chance(0.5)) assertCondition((await digline("report", "--run", project.red)).code === 1, "false green");
    return (await digline("show", "a", "--run", project.red)).code === 0;
  });
});
