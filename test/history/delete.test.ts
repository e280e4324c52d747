import fs from "node:fs";
import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";

const RUNS_DIRECTORY = ".digline/acme/runs/support";
const buildPassingRun = (fields = {}) => buildRun({ a: createVerdict(1) }, fields);
const runDelete = (project, key) => project.digline("delete", "--suite", "support", "--tenant", "acme", "--run", key);

test("removes the run, its journal, its evidence and its chain of replays in the tenant, and nothing else", async () => {
  const [unrelated, run] = [buildPassingRun(), buildPassingRun()];
  const key = keyOf(run);
  const replay = buildPassingRun({ rejudged_from: key, suite: "strict" });
  const project = makeProject().store({
    runs: [unrelated, buildPassingRun({ tenant: "other", rejudged_from: key })],
    baseline: unrelated,
  });
  const before = project.snapshot();
  project.store({ runs: [run, replay, buildPassingRun({ rejudged_from: keyOf(replay) })] }).write({
    [`${RUNS_DIRECTORY}/.pending/${key}.1.jsonl`]: "",
    [`${RUNS_DIRECTORY}/.pending/${key}.2.jsonl`]: "",
    [`${RUNS_DIRECTORY}/.evidence/${key}.json`]: {},
    [`.digline/acme/runs/strict/.evidence/${keyOf(replay)}.json`]: {},
  });
  const { code, stdout } = await runDelete(project, key);
  expect(code).toBe(0);
  expect(stdout).toContain(`Deleted run ${key}\nDeleted ${keyOf(replay)}, its replay in suite strict`);
  expect(project.snapshot()).toEqual(before);
  expect(await runDelete(project, key)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Nothing to delete"),
  });
});

test("refuses `latest`, the baseline's run and a key that resolves outside the store", async () => {
  const run = buildPassingRun();
  const project = makeProject().store({ runs: [run], baseline: run });
  const before = project.snapshot();
  for (const key of ["latest", keyOf(run), "../../baselines/support"])
    expect((await runDelete(project, key)).code).toBe(64);
  expect(project.snapshot()).toEqual(before);
});

test("removes an unreadable run, so that `latest` resolves again", async () => {
  const [baseline, run, unreadable] = [buildPassingRun(), buildPassingRun(), buildPassingRun()];
  const project = makeProject({ [`${RUNS_DIRECTORY}/${keyOf(unreadable)}.json`]: "{" }).store({
    runs: [run],
    baseline,
  });
  expect((await project.digline("compare")).code).toBe(64);
  expect((await runDelete(project, keyOf(unreadable))).code).toBe(0);
  expect((await project.digline("compare")).code).toBe(0);
});

test("removes a partial run and an unfinished one, and names a file that might be a replay", async () => {
  const [partial, unfinished, unreadable] = [buildPassingRun(), buildPassingRun(), buildPassingRun()].map(keyOf);
  const project = makeProject({
    [`${RUNS_DIRECTORY}/.partial/${partial}.json`]: {},
    [`${RUNS_DIRECTORY}/.partial/.evidence/${partial}.json`]: {},
    [`${RUNS_DIRECTORY}/.pending/${unfinished}.1.jsonl`]: "",
    [`${RUNS_DIRECTORY}/${unreadable}.json`]: "{",
  });
  expect((await runDelete(project, partial)).stdout).toContain(`${unreadable}.json cannot be read`);
  expect((await runDelete(project, unfinished)).stdout).toContain(`unfinished run ${unfinished}`);
  expect(Object.keys(project.snapshot(RUNS_DIRECTORY))).toEqual([`${unreadable}.json`]);
});

test("removes a symbolic link, never its target", async () => {
  const key = keyOf(buildPassingRun());
  const project = makeProject({ "target.json": "{}" }).store({ runs: [buildPassingRun()] });
  fs.symlinkSync(project.path("target.json"), project.path(`${RUNS_DIRECTORY}/${key}.json`));
  expect((await runDelete(project, key)).code).toBe(0);
  expect([project.exists(`${RUNS_DIRECTORY}/${key}.json`), project.exists("target.json")]).toEqual([false, true]);
});
