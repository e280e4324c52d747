// The fixture was written by commit 0d2f492 and is never regenerated: schema 21, journal 3, register 1, evidence 1.
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseRun, serializeRun } from "../../src/index.ts";
import { makeProject, REPO } from "../support/project.ts";

const FIXTURE = join(REPO, "test/fixtures/released-project");
const RUNS = ".digline/acme/runs/support";
const [APPROVED, REPEATED, ERRORED] = fs
  .globSync("*.json", { cwd: join(FIXTURE, "store/acme/runs/support") })
  .sort()
  .map((name) => name.replace(".json", ""));

function openFixture() {
  const project = makeProject();
  fs.cpSync(FIXTURE, project.root, { recursive: true });
  fs.renameSync(project.path("store"), project.path(".digline"));
  /** Runs a command that must succeed, and returns the stored run with the ids that the target was called for. */
  const measure = async (...args) => {
    const { code, stdout, stderr } = await project.write({ "calls.log": "" }).start(args, { CALL_LOG: "calls.log" })
      .done;
    expect(code, stderr).toBe(0);
    const key = stdout.trim();
    return { key, run: project.storedRun(key), calls: project.read("calls.log").match(/\w+/g) ?? [] };
  };
  return { ...project, measure };
}

const listVerdicts = (run) => [...run.results.flatMap(({ verdicts }) => verdicts), ...run.aggregate];

test("every document is read and written back byte for byte", () => {
  const project = openFixture();
  const paths = [
    ...[APPROVED, REPEATED, ERRORED].map((key) => `${RUNS}/${key}.json`),
    ".digline/acme/baselines/support.json",
  ];
  for (const path of paths) expect(serializeRun(parseRun(project.read(path)))).toBe(project.read(path));
});

test("a new run has the same check ids, config_hash, case digests and verdicts", async () => {
  const project = openFixture();
  const { run } = await project.measure("run");
  const approved = project.storedRun(APPROVED);
  expect(run).toMatchObject({ config_hash: approved.config_hash, metadata: approved.metadata });
  expect(listVerdicts(run)).toEqual(listVerdicts(approved));
  expect((await project.digline("compare", "--json")).json()).toMatchObject({ exit_code: 0, baseline_key: APPROVED });
});

test("the runs, the register and the evidence open", async () => {
  const project = openFixture();
  const list = (await project.digline("list", "--json")).json();
  expect(list.runs.map(({ key }) => key)).toEqual([ERRORED, REPEATED, APPROVED]);
  expect([list.unfinished.length, list.unreadable]).toEqual([1, []]);
  expect((await project.digline("register", "--list")).stdout).toContain("No change.");
  const { runs } = (await project.digline("findings", "--json")).json();
  expect(runs).toEqual({ total: 3, current: 2, legacy: 0, excluded: { "no-git": 1 } });
});

test("the journal resumes under its key, and only its unfinished case is called", async () => {
  const project = openFixture();
  const { unfinished } = (await project.digline("list", "--json")).json();
  const { key, run, calls } = await project.measure("run", "--resume");
  expect([key, calls]).toEqual([unfinished[0], ["password", "password"]]);
  expect(listVerdicts(run)).toEqual(listVerdicts(project.storedRun(APPROVED)));
  expect(run.usage).toEqual(project.storedRun(APPROVED).usage);
});

test("the journal does not resume once a case is edited", async () => {
  const project = openFixture();
  project.write({ "suite.mjs": project.read("suite.mjs").replace("30 days", "60 days") });
  expect(await project.digline("run", "--resume")).toMatchObject({
    code: 64,
    stderr: expect.stringContaining("cases_digest"),
  });
});

test("the errored run is retried", async () => {
  const project = openFixture();
  const { run, calls } = await project.measure("run", "--retry-errors", ERRORED);
  expect(calls).toEqual(["shipping", "shipping"]);
  expect(listVerdicts(run)).toEqual(listVerdicts(project.storedRun(APPROVED)));
});

test("the recorded answers are rejudged to the same verdicts", async () => {
  const project = openFixture();
  const { run, calls } = await project.measure("rejudge", "--run", APPROVED);
  expect([calls, listVerdicts(run)]).toEqual([[], listVerdicts(project.storedRun(APPROVED))]);
});

test("the committed answers are shown without their run, and a promotion writes the same ones", async () => {
  const project = openFixture();
  const readAnswers = () => JSON.parse(project.read(".digline/acme/answers/support.json")).cases;
  const committed = readAnswers();
  fs.rmSync(project.path(RUNS), { recursive: true });
  expect((await project.digline("show", "refund", "--run", "baseline")).stdout).toContain("30 days, please");
  const { key } = await project.measure("run");
  expect((await project.digline("promote", "--run", key, "--replacing", APPROVED)).code).toBe(0);
  expect(readAnswers()).toEqual(committed);
});

test("a check that reads metadata, which these runs lack, errors on a rejudge and does not fail", async () => {
  const project = openFixture();
  const check = 'custom({ name: "source", score: ({ answer }) => answer.metadata?.source === "faq" }),';
  project.write({ "suite.mjs": project.read("suite.mjs").replace("assertions: [", `assertions: [${check}`) });
  const { key } = await project.measure("rejudge", "--run", APPROVED);
  const { run } = await project.measure("rejudge", "--run", key);
  expect(run.results[0].verdicts[0]).toMatchObject({
    status: "error",
    reason: expect.stringContaining("did not record"),
  });
});

test("cases that a journal holds without a call to the target, as after a killed rejudge, are measured", async () => {
  const project = openFixture();
  const journal = `${RUNS}/.pending/${fs.readdirSync(project.path(`${RUNS}/.pending`))[0]}`;
  project.write({ [journal]: project.read(journal).replaceAll('"usage":{"calls":2', '"usage":{"calls":0') });
  expect((await project.measure("run", "--resume")).calls).toHaveLength(6);
});
