import fs from "node:fs";
import { expect, test } from "vitest";
import { parseTimeWindow } from "../../src/core/history/time-window.ts";
import { keyOf } from "../../src/core/run/key.ts";
import { logSchema } from "../../src/format/output/log-schema.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";

const buildTargetConfig = (model, extraValues = {}) => ({
  values: { provider: "acme", model: "small", resolved_model: model, ...extraValues },
});

function buildRunOnDay(day, model, accuracy, fields = {}) {
  return buildRun(
    { a: createVerdict(1) },
    {
      created_at: `2026-03-0${day}T10:00:00+00:00`,
      digline_version: "0.1.0",
      target_config: buildTargetConfig(model),
      aggregate: [createVerdict(accuracy, { name: "accuracy" })],
      ...fields,
    },
  );
}

const runs = [
  buildRunOnDay(1, "v1", 0.6),
  buildRunOnDay(2, undefined, 0.6),
  buildRunOnDay(3, "v2", 0.7),
  buildRunOnDay(4, "v2", 0.9),
  buildRunOnDay(5, "v2", 0.8),
];
const readLogJson = async (project, ...args) =>
  logSchema.parse((await project.digline("log", "--json", ...args)).json());

test("detects a model change, and computes an aggregate's range over comparable runs only", async () => {
  const project = makeProject().store({ runs, baseline: runs[0] });
  expect(await readLogJson(project)).toMatchObject({
    runs: 5,
    rolls: [{ before: "v1", after: "v2", last_before: runs[0].created_at, silent_between: 1 }],
    spread: [{ latest: 0.8, reference: 0.6, low: 0.7, high: 0.9, runs: 2, excluded: { target_config: 2 } }],
  });
  const { stdout } = await project.digline("log");
  expect(stdout).toContain("Another model answers as target acme/small: v1 → v2");
  expect(stdout).toContain("latest 0.80  baseline 0.60  0.70 to 0.90 in 2 earlier repeats");
  expect(stdout).not.toContain("judge");
  expect((await project.digline("log", "--locale", "it")).stdout).toContain("Un altro modello risponde");
});

test("runs of two named targets are not repeats of each other", async () => {
  const buildTargetRun = (day, target) => buildRunOnDay(day, "v1", 0.6, { metadata: { digline: { target } } });
  const log = await readLogJson(
    makeProject().store({ runs: [buildTargetRun(1, "a"), buildTargetRun(2, "b"), buildTargetRun(3, "a")] }),
  );
  expect(log.spread).toMatchObject([{ runs: 1, excluded: { target_config: 1 } }]);
});

test("never shows the model behind a private endpoint", async () => {
  const run = buildRunOnDay(1, "", 0.6, {
    target_config: buildTargetConfig("secret-tune", { base_url: "llm.example.com" }),
  });
  const project = makeProject().store({ runs: [run], baseline: run });
  for (const args of [[], ["--json"]]) {
    const { stdout } = await project.digline("log", ...args);
    expect(stdout).toContain("withheld");
    expect(stdout).not.toMatch(/secret-tune|example\.com/);
  }
});

test("a window includes both bounds", async () => {
  const log = await readLogJson(
    makeProject().store({ runs }),
    "--since",
    "2026-03-02T12:00+02:00",
    "--until",
    "2026-03-04",
  );
  expect(log).toMatchObject({ runs: 3, window: { since: "2026-03-02T10:00:00", until: "2026-03-04" } });
});

test.each(["2026-02-30", "2026-03-01T10:00", "2026-03-01T25:00Z", "yesterday", "01/03/2026"])("refuses %s", (input) => {
  expect(() => parseTimeWindow(input, undefined)).toThrow("neither a date nor a time with its zone");
});

test("names the files that it cannot read, and reads the rest", async () => {
  const getRunFile = (run) => `.digline/acme/runs/support/${keyOf(run)}.json`;
  const project = makeProject()
    .store({ runs })
    .write({
      [getRunFile(runs[0])]: "{",
      [getRunFile(runs[1])]: { ...runs[1], schema_version: 99 },
      [getRunFile(runs[2])]: { ...runs[2], redacted: "no" },
    });
  expect(await readLogJson(project)).toMatchObject({ runs: 2, unreadable: 1, skipped: { 99: 1 }, refused: 1 });
  const { stdout } = await project.digline("log");
  for (const run of runs.slice(0, 3)) expect(stdout).toContain(`! ${getRunFile(run)}`);
});

test("does not follow a symbolic link out of the store", async () => {
  const project = makeProject({ "outside.json": runs[1] }).store({ runs: [runs[0]] });
  fs.symlinkSync(project.path("outside.json"), project.path(`.digline/acme/runs/support/${keyOf(runs[1])}.json`));
  expect(await readLogJson(project)).toMatchObject({ runs: 1, unreadable: 1 });
});
