import { expect, test, vi } from "vitest";
import { keyOf } from "../../src/core/index.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";
import { createScoredProject } from "../support/scored-suite.ts";
import { buildSpyEnv } from "../support/spy.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
// Imported runs are promoted without loading a suite, which keeps the processes' start times close.
const buildImportedRun = () => buildRun({ a: createVerdict(1) }, { metadata: { digline: { imported_from: "csv" } } });
const readBaselineKey = (project) => keyOf(JSON.parse(project.read(".digline/acme/baselines/support.json")));
const buildPromoteArgs = (run, baseline) => ["promote", "--run", keyOf(run), "--replacing", baseline];

test.each([12, 32])(
  "of %i processes that promote over one baseline, exactly one succeeds, in every round",
  async (processCount) => {
    const project = makeProject();
    let currentKey = "none";
    for (let round = 0; round < (processCount === 12 ? ROUNDS : Math.ceil(ROUNDS / 3)); round++) {
      const runs = Array.from({ length: processCount }, buildImportedRun);
      const [until, readyFiles] = [project.path(`resume-${round}`), runs.map((_, index) => `ready-${round}-${index}`)];
      project.store({ runs });
      // Barrier: each process has read the old baseline and pauses before it stages the new one.
      const pendingResults = runs.map(
        (run, index) =>
          project.start(
            buildPromoteArgs(run, currentKey),
            buildSpyEnv({ pauses: [{ before: "^open .*\\.staging/", mark: project.path(readyFiles[index]), until }] }),
          ).done,
      );
      await vi.waitUntil(() => readyFiles.every(project.exists), 60_000);
      project.write({ [`resume-${round}`]: "" });
      const codes = (await Promise.all(pendingResults)).map(({ code }) => code);
      expect(codes.toSorted()).toEqual([0, ...Array(processCount - 1).fill(64)]);
      currentKey = keyOf(runs[codes.indexOf(0)]);
      expect(readBaselineKey(project)).toBe(currentKey);
    }
  },
  3_600_000,
);

test("a concurrent rename between staging and deleting the other staged files is detected", async () => {
  const [baseline, first, second] = [buildImportedRun(), buildImportedRun(), buildImportedRun()];
  const project = makeProject().store({ baseline, runs: [first, second] });
  const startPausedPromotion = async (run, before, name) => {
    const pauses = [{ before, mark: project.path(`${name}-paused`), until: project.path(`${name}-resume`) }];
    const { done } = project.start(buildPromoteArgs(run, keyOf(baseline)), buildSpyEnv({ pauses }));
    await vi.waitUntil(() => project.exists(`${name}-paused`), 30_000);
    return () => project.write({ [`${name}-resume`]: "" }) && done;
  };
  const finishFirst = await startPausedPromotion(first, "^rename .*baselines", "first");
  const finishSecond = await startPausedPromotion(second, "^readdir .*\\.staging", "second");
  expect([(await finishFirst()).code, (await finishSecond()).code]).toEqual([0, 64]);
  expect(readBaselineKey(project)).toBe(keyOf(first));
});

test("a paused promotion does not block another, and is refused when it resumes", async () => {
  const [baseline, slow, fast] = [buildImportedRun(), buildImportedRun(), buildImportedRun()];
  const project = makeProject().store({ baseline, runs: [slow, fast] });
  const pauses = [{ before: "^rename .*baselines", mark: project.path("paused"), until: project.path("resume") }];
  const { done } = project.start(buildPromoteArgs(slow, keyOf(baseline)), buildSpyEnv({ pauses }));
  await vi.waitUntil(() => project.exists("paused"), 30_000);
  expect((await project.digline(...buildPromoteArgs(fast, keyOf(baseline)))).code).toBe(0);
  project.write({ resume: "" });
  expect([(await done).code, readBaselineKey(project)]).toEqual([64, keyOf(fast)]);
});

test("32 runs that start at the same timestamp get 32 distinct keys", async () => {
  const project = createScoredProject({ a: 0.9 });
  const results = await Promise.all(
    Array.from({ length: 32 }, () => project.start(["run"], buildSpyEnv({ now: 1.8e12 })).done),
  );
  const keys = new Set(results.map(({ stdout }) => stdout.trim()));
  expect(keys.size).toBe(32);
  expect(new Set((await project.digline("list", "--json")).json().runs.map(({ key }) => key))).toEqual(keys);
});

test("after the clock moves backwards, the newest run is still latest", async () => {
  const project = createScoredProject({ a: 0.9 });
  await project.approve();
  await project.run();
  const { stdout } = await project.rescore({ a: 0.75 }).start(["run"], buildSpyEnv({ now: 1e12 })).done;
  expect((await project.digline("compare", "--json")).json()).toMatchObject({ run_key: stdout.trim(), exit_code: 1 });
});
