// Randomized stores and, for each write command, the invariants that must hold after it is interrupted.
import { mkdirSync, rmSync } from "node:fs";
import { expect } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { listDirectory } from "../../src/system/read-file.ts";
import { createRandom } from "../conformance/random.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { buildSpyEnv } from "../support/spy.ts";
import { runInProcess, runOrThrow } from "./in-process.ts";
import { buildList, SEED } from "./scale.ts";

const BASELINE = ".digline/acme/baselines/support.json";
const REGISTER = ".digline/acme/register/support.jsonl";
const RUNS = ".digline/acme/runs/support";
/** Later than any fixture run. With the clock fixed, a command writes the same bytes each time. */
const NOW = Date.now() + 86_400_000;

/** A project whose target is a loopback server that echoes the question. */
export async function createEchoProject({ cases = 3, settings = "record_responses = true", padding = 0 } = {}) {
  const server = await startServer(({ body }) => ({ reply: `Sì: ${JSON.parse(body).question}`, ms: 5 }));
  const project = makeProject({
    "cases.json": buildList(cases, (index) => ({
      id: `case-${index}`,
      vars: { question: `q${index}${"é".repeat(padding)}` },
    })),
    "suite.toml": `[suite]
tenant = "acme"
environment = "test"
name = "support"
cases = "cases.json"
${settings}

[target]
type = "http"
url = "${server.url}"
output_path = "reply"
latency_from_response = "ms"
body = { question = "case.vars.question" }

[[assertions]]
type = "contains"
needle = "Sì"
`,
  });
  return { ...project, requests: server.requests };
}

export const readBaselineKey = (project) =>
  project.exists(BASELINE) ? keyOf(JSON.parse(project.read(BASELINE))) : "none";
const buildPromoteArgs = (project, key) => ["promote", "--run", key, "--replacing", readBaselineKey(project)];
const readDecisions = async (project) => JSON.parse(await runOrThrow(project, "register", "--list", "--json"));

async function makeRuns(project, count, { approved }) {
  const keys = [];
  for (const _ of buildList(count)) keys.push(await runOrThrow(project, "run"));
  if (approved && count > 0) await runOrThrow(project, ...buildPromoteArgs(project, keys[0]));
  return keys;
}

/** The store's documents: everything except journals, evidence, temporary files, git's settings and the register. */
export const listDocuments = (project) =>
  Object.fromEntries(Object.entries(project.snapshot()).filter(([name]) => !/(^|\/)\.|\.jsonl$/.test(name)));

const stripPromotedAt = (documents) => JSON.stringify(documents).replace(/promoted_at\\": \\"[^\\]+/, "");

/** Each prepares its store, and returns the command's `args` and `recover`, which reruns it and checks the result. */
const SCENARIOS = {
  async run(project, random) {
    await makeRuns(project, random.below(3), { approved: random.chance(0.5) });
    return {
      args: ["run"],
      async recover({ before, after }) {
        const [name] = Object.keys(after).filter((file) => !(file in before));
        const uninterrupted = JSON.parse(after[name]);
        const journal = `${RUNS}/.pending/${keyOf(uninterrupted)}.1.jsonl`;
        const lineCount = project.exists(journal) ? project.read(journal).split("\n").length - 1 : 0;
        const canResume = lineCount > 0 && !project.exists(`.digline/${name}`);
        const requestCount = project.requests.length;
        const key = await runOrThrow(project, "run", ...(canResume ? ["--resume"] : []));
        expect(project.storedRun(key).results).toEqual(uninterrupted.results);
        // The first line is the header. No case with a line of its own is paid for again.
        expect(project.requests.length - requestCount).toBe(
          uninterrupted.results.length - (canResume ? lineCount - 1 : 0),
        );
      },
    };
  },

  async promote(project, random) {
    const key = (await makeRuns(project, 2 + random.below(2), { approved: random.chance(0.7) })).at(-1);
    // As in a store whose settings for git were never committed.
    if (random.chance(0.3)) rmSync(project.path(".digline/.gitignore"));
    return {
      args: buildPromoteArgs(project, key),
      async recover({ after }) {
        await runOrThrow(project, ...buildPromoteArgs(project, key));
        expect(stripPromotedAt(listDocuments(project))).toBe(stripPromotedAt(after));
      },
    };
  },

  async register(project, random) {
    await makeRuns(project, 2, { approved: true });
    const buildRegisterArgs = (note) => ["register", "--run", "latest", "--disposition", "accepted", "--note", note];
    const earlier = buildList(random.below(3), (index) => `earlier ${index}`);
    for (const note of earlier) await runOrThrow(project, ...buildRegisterArgs(note));
    if (earlier.length > 0 && random.chance(0.4))
      project.write({ [REGISTER]: `${project.read(REGISTER)}{"baseline":{"con` });
    const note = "è".repeat(200 + random.below(200));
    return {
      args: buildRegisterArgs(note),
      async recover() {
        const readNotes = async () => (await readDecisions(project)).register.map((entry) => entry.note).sort();
        const survivingNotes = await readNotes();
        expect([earlier, [...earlier, note]]).toContainEqual(survivingNotes);
        await runOrThrow(project, ...buildRegisterArgs("again"));
        expect(await readNotes()).toEqual(["again", ...survivingNotes]);
        expect((await readDecisions(project)).register_torn).toBe(false);
      },
    };
  },

  async migrate(project, random) {
    await makeRuns(project, 1 + random.below(4), { approved: true });
    for (const [name, text] of Object.entries(listDocuments(project))) {
      const older = `"schema_version": ${random.pick(18, 19, 20)}`;
      project.write({ [`.digline/${name}`]: text.replace('"schema_version": 21', older) });
    }
    return { args: ["migrate"], recover: createRerunCheck(project, ["migrate"]) };
  },

  async import(project, random) {
    const otherProject = await createEchoProject();
    const isDiglineFormat = random.chance(0.4);
    const files = buildList(1 + random.below(2), (index) => project.path(`results-${index}`));
    for (const [index, path] of files.entries()) {
      if (isDiglineFormat) await runOrThrow(otherProject, "run", "--out", path);
      else project.write({ [`results-${index}`]: `case,check,score\na,tone,0.${index + 5}\nb,tone,0.9\n` });
    }
    const args = ["import", ...files, "--suite", "support", "--tenant", "acme"];
    await makeRuns(project, random.below(2), { approved: isDiglineFormat });
    if (isDiglineFormat) return { args, recover: createRerunCheck(project, args) };
    return {
      args,
      async recover() {
        const keys = (await runOrThrow(project, ...args)).split("\n");
        expect(project.storedRun(keys.at(-1)).results[0].verdicts[0].score).toBe((files.length + 4) / 10);
        await runOrThrow(project, "promote", "--suite", "support", "--run", "latest", "--replacing", "none");
        expect(readBaselineKey(project)).toBe(keys.at(-1));
      },
    };
  },

  async delete(project, random) {
    const chain = (await makeRuns(project, 2, { approved: true })).slice(1);
    for (const _ of buildList(random.below(4)))
      chain.push(await runOrThrow(project, "rejudge", "--run", random.pick(...chain)));
    if (random.chance(0.5)) project.write({ [`${RUNS}/.pending/${chain[0]}.1.jsonl`]: "" });
    const args = ["delete", "--run", chain[0]];
    return {
      args,
      async recover(states) {
        await createRerunCheck(project, args)(states);
        expect(Object.keys(project.snapshot()).filter((name) => chain.some((key) => name.includes(key)))).toEqual([]);
      },
    };
  },
};

function createRerunCheck(project, args) {
  return async ({ after }) => {
    await runOrThrow(project, ...args);
    expect(listDocuments(project)).toEqual(after);
  };
}

export const WRITE_COMMANDS = Object.keys(SCENARIOS);

/**
 * Creates store number `index` for `command`, and runs the command once uninterrupted, to record its steps and its
 * result.
 */
export async function createFixture(command, index) {
  const random = createRandom(`${SEED} ${command} ${index}`);
  const commitSetting = `commit_answers = ${random.chance(0.5)}`;
  const settings = `record_responses = true\n${commitSetting}\nconcurrency = ${random.pick(1, 8)}`;
  const project = await createEchoProject({ cases: 1 + random.below(6), settings, padding: random.pick(0, 10, 5000) });
  const { args, recover } = await SCENARIOS[command](project, random);
  const [files, before] = [project.snapshot(), listDocuments(project)];
  const reset = () => {
    // The directory itself is kept, because a file system may be mounted on it.
    mkdirSync(project.path(".digline"), { recursive: true });
    for (const name of listDirectory(project.path(".digline")))
      rmSync(project.path(`.digline/${name}`), { recursive: true });
    project.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`.digline/${name}`, text])));
  };
  const start = (plan) => project.start(args, buildSpyEnv({ now: NOW, ...plan })).done;

  reset();
  const uninterrupted = await start({ log: project.path("steps.log") });
  expect(uninterrupted.code, uninterrupted.stderr).toBe(0);
  const [after, filesAfter] = [listDocuments(project), project.snapshot()];
  return {
    project,
    args,
    reset,
    start,
    steps: project.read("steps.log").replaceAll(`${project.root}/`, "").trim().split("\n"),
    changed: Object.keys({ ...files, ...filesAfter }).filter((name) => files[name] !== filesAfter[name]),
    /**
     * Asserts that every document is in its old or its new state, that the store is readable, and that `recover`
     * succeeds.
     */
    async expectIntact(label) {
      const current = listDocuments(project);
      for (const name of Object.keys({ ...before, ...after, ...current }))
        expect([before[name], after[name]], `${label}: ${name}`).toContain(current[name]);
      const listed = await runInProcess(project, "list", "--json");
      expect([listed.code, listed.json().unreadable], label).toEqual([0, []]);
      await recover({ before, after }).catch((error) => {
        throw Object.assign(error, { message: `${label}: ${error.message}` });
      });
    },
  };
}
