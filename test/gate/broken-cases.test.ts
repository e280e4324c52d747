import { expect, test } from "vitest";
import { buildCasesSource, createApprovedProject } from "../support/gated-project.ts";

const buildSuite = (sampleCount, isFailing = "vars.index === 7") => `cases: ${buildCasesSource(100)},
  ${sampleCount > 1 ? `samples: ${sampleCount}, minAgreement: "1/${sampleCount}",` : ""}
  target: ({ id, vars, sample }) => (logCall(id), isBroken && ${isFailing} ? "no" : "yes"),
  assertions: [d.contains({ needle: "yes", threshold: 0.5, falseAlarmRate: 0.05 })]`;
const findBreaks = ({ deltas }) => deltas.filter(({ broken }) => broken).map((delta) => [delta.case_id, delta.broken]);

test.each([1, 2, 3])("one broken case of 100 is exit 1 at %i samples, within the plan's bound", async (sampleCount) => {
  const project = await createApprovedProject(buildSuite(sampleCount));
  expect((await project.gate()).exit_code).toBe(0);
  expect(project.takeCalls()).toHaveLength(100 * sampleCount);

  project.breakSystem();
  const { code, stdout, stderr } = await project.digline("gate");
  expect(code).toBe(1);
  expect(stdout).toContain("confirmed in");
  const calls = project.takeCalls();
  expect(new Set(calls.slice(100 * sampleCount))).toEqual(new Set(["c7"]));
  expect(calls.length - 100 * sampleCount).toBe(Number(/up to (\d+) more/.exec(stderr)[1]));
});

test("a case that fails by chance is cleared, and its extra samples enter neither its score nor the baseline", async () => {
  const project = await createApprovedProject(buildSuite(2, "vars.index === 7 && sample < 3"));
  project.breakSystem();
  const verdict = await project.gate();
  expect(verdict.exit_code).toBe(0);
  expect(verdict.deltas.find((delta) => delta.case_id === "c7").after).toBe(0);
  expect(project.takeCalls().length).toBeLessThanOrEqual(200 + 3);
  await project.promote(verdict);
  expect(project.read(".digline/acme/baselines/support.json")).not.toContain("confirmations");
});

test("several broken cases cost one confirmation", async () => {
  const project = await createApprovedProject(buildSuite(1, "vars.index < 3"));
  project.breakSystem();
  expect(findBreaks(await project.gate())).toEqual([
    ["c0", "confirmed"],
    ["c1", "pending"],
    ["c2", "pending"],
  ]);
  expect(project.takeCalls().length).toBeLessThan(100 + 100 + 2 * 10);
});

test("a verdict that is already 1 buys no extra sample", async () => {
  const project = await createApprovedProject(buildSuite(2, "vars.index < 30"));
  project.breakSystem();
  expect((await project.gate()).exit_code).toBe(1);
  expect(project.takeCalls()).toHaveLength(200);
});

test("run then compare equals gate, and so do shards", async () => {
  const project = await createApprovedProject(buildSuite(2));
  project.breakSystem();
  const compareLatest = async () => (await project.digline("compare", "--json", "full")).json();
  const { deltas } = await project.gate();
  await project.run();
  expect(await compareLatest()).toMatchObject({ exit_code: 1, deltas });
  for (const index of [1, 2]) await project.run("--shard", `${index}/2`, "--out", `shard-${index}.json`);
  expect((await project.digline("import", "shard-1.json", "shard-2.json")).code).toBe(0);
  expect(await compareLatest()).toMatchObject({ exit_code: 1, deltas });
});

test("a run that was made without the baseline is exit 2, with the command that gets the samples", async () => {
  const project = await createApprovedProject(buildSuite(2));
  const baseline = JSON.parse(project.read(".digline/acme/baselines/support.json"));
  project.breakSystem();
  await project.promote(await project.gate());
  await project.run();
  project.store({ baseline });
  const { code, stdout } = await project.digline("compare");
  expect(code).toBe(2);
  expect(stdout).toContain("1 check looks broken and needs more samples");
  expect((await project.digline(.../digline (gate.*)/.exec(stdout)[1].split(" "))).code).toBe(1);
});

test("an approved rate confirms a break after the suite replaces it with a looser rule", async () => {
  const project = await createApprovedProject(buildSuite(2));
  project.define(buildSuite(2).replace("threshold: 0.5, falseAlarmRate: 0.05", "threshold: 0, tolerance: 1"));
  expect((await project.gate()).exit_code).toBe(0);
  project.breakSystem();
  const verdict = await project.gate();
  expect([verdict.exit_code, findBreaks(verdict)]).toEqual([1, [["c7", "confirmed"]]]);
});

test.each([2, 3])("a canary that rises in every sample has moved, at %i samples", async (sampleCount) => {
  const project = await createApprovedProject(
    buildSuite(sampleCount)
      .replace("vars: { index }", "vars: { index }, canary: index === 7")
      .replace("isBroken &&", "!isBroken &&"),
  );
  expect((await project.gate()).exit_code).toBe(0);
  project.breakSystem();
  expect(await project.gate()).toMatchObject({ exit_code: 1, canary_moved: true, worse: false });
});
