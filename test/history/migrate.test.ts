import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const BASELINE_FILE = ".digline/acme/baselines/support.json";

function buildSchema7Run(fields = {}) {
  const { samples, sample_min, sample_max, ...sampled } = createVerdict([0.6, 0.8], { later: { x: 1 } });
  const { target_config, judge_config, projected, ...run } = buildRun(
    { a: sampled },
    { schema_version: 7, unknown_field: [1] },
  );
  return { ...run, ...fields };
}

test("a dry run writes nothing; a real run migrates, keeps unknown fields and is idempotent", async () => {
  const [old, newer] = [buildSchema7Run(), buildRun({ a: createVerdict(1) }, { schema_version: 24 })];
  const project = makeProject().store({ runs: [old, newer], baseline: old });
  const before = project.snapshot();
  expect((await project.digline("migrate", "--dry-run")).stdout).toContain("Would migrate 2 documents to schema 21.");
  expect(project.snapshot()).toEqual(before);

  expect(await project.digline("migrate")).toMatchObject({ code: 0, stdout: expect.stringContaining(BASELINE_FILE) });
  const expected = { ...old, schema_version: 21, projected: false, target_config: {}, judge_config: {} };
  expected.results = [{ ...old.results[0], verdicts: [createVerdict([0.6, 0.8], { later: { x: 1 } })] }];
  expect(project.storedRun(keyOf(old))).toEqual(expected);
  expect(JSON.parse(project.read(BASELINE_FILE))).toEqual(expected);
  const newerRunFile = `acme/runs/support/${keyOf(newer)}.json`;
  expect(project.snapshot()[newerRunFile]).toBe(before[newerRunFile]);
  expect((await project.digline("migrate")).stdout).toBe("Nothing to migrate. 3 already at schema 21 or newer.\n");
});

test("a refused document exits 64 and is unchanged, and the rest are written", async () => {
  const invalidVersionRuns = [26, "21", { toString: 1 }].map((schema_version) => buildSchema7Run({ schema_version }));
  const [validRun, ...invalidRuns] = [buildSchema7Run(), buildSchema7Run({ results: "none" }), ...invalidVersionRuns];
  const project = makeProject({ ".digline/acme/runs/support/notes.json": {} }).store({
    runs: [validRun, ...invalidRuns],
  });
  const { code, stderr } = await project.digline("migrate");
  expect(code).toBe(64);
  for (const name of [...invalidRuns.map(keyOf), "notes"]) expect(stderr).toContain(`${name}.json`);
  expect(invalidRuns.map((run) => project.storedRun(keyOf(run)))).toEqual(invalidRuns);
  expect(project.storedRun(keyOf(validRun)).schema_version).toBe(21);
});

const suite = buildSuiteSource(`cases: [{ id: "a" }], target: () => "hi", assertions: [d.contains({ needle: "hi" })]`);

test("a baseline that is migrated between compare and promote still promotes", async () => {
  const project = makeProject({ "suite.ts": suite }).store({ baseline: buildSchema7Run() });
  const key = await project.run();
  const { baseline_key: comparedKey } = (await project.digline("compare", "--json")).json();
  const bytes = project.read(BASELINE_FILE);
  await project.digline("migrate");
  expect(project.read(BASELINE_FILE)).not.toBe(bytes);
  expect((await project.digline("promote", "--run", key, "--replacing", comparedKey)).code).toBe(0);
});

test("a promotion that completes during the baseline's migration is not overwritten", async () => {
  const promoted = buildRun({ a: createVerdict(1) });
  const preloadSource = `const fs = require("node:fs");
const open = fs.openSync;
fs.openSync = (path, ...rest) => {
  if (String(path).includes(".staging") && fs.existsSync("promoted.json")) fs.renameSync("promoted.json", "${BASELINE_FILE}");
  return open(path, ...rest);
};`;
  const project = makeProject({ "concurrent-promotion.cjs": preloadSource, "promoted.json": promoted }).store({
    baseline: buildSchema7Run(),
  });
  expect((await project.start(["migrate"], { NODE_OPTIONS: "--require ./concurrent-promotion.cjs" }).done).code).toBe(
    0,
  );
  expect(JSON.parse(project.read(BASELINE_FILE))).toEqual(promoted);
});
