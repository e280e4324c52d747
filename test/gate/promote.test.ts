import { describe, expect, test } from "vitest";
import { keyOf } from "../../src/core/index.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { buildScoredSource, createScoredProject } from "../support/scored-suite.ts";

const BASELINE = ".digline/acme/baselines/support.json";
const runPromote = (project, run, replacing, ...flags) =>
  project.digline("promote", "--run", run, "--replacing", replacing, ...flags);

async function expectRefusal(project, ...args) {
  const before = project.snapshot();
  const { code, stderr } = await runPromote(project, ...args);
  expect(code).toBe(64);
  expect(project.snapshot()).toEqual(before);
  return stderr;
}

describe("--replacing", () => {
  test("accepts the first of two promotions over one baseline, and names both keys to the second", async () => {
    const project = createScoredProject({ a: 0.9 });
    const first = await project.approve();
    const [losingKey, winningKey] = [await project.run(), await project.run()];
    expect((await runPromote(project, winningKey, first)).code).toBe(0);
    const message = await expectRefusal(project, losingKey, first);
    const { promoted_at } = JSON.parse(project.read(BASELINE));
    expect(message).toContain(`Run ${losingKey} was not promoted: you expected baseline ${first}`);
    expect(message).toContain(`now has ${winningKey} (promoted ${promoted_at})`);
    expect(message).toContain(`digline compare --run ${losingKey}`);
    expect(message).toContain(`--replacing ${winningKey}`);
  });

  test("none is refused when a baseline has appeared, and an undated one is given no date", async () => {
    const project = createScoredProject({ a: 0.9 });
    const baseline = buildRun({ a: createVerdict(1) });
    const message = await expectRefusal(project.store({ baseline }), await project.run(), "none");
    expect(message).toContain(`you expected no baseline (none), but suite "support" now has ${keyOf(baseline)}.`);
  });

  test("a key is refused when the baseline was deleted", async () => {
    const project = createScoredProject({ a: 0.9 });
    const key = await project.run();
    expect(await expectRefusal(project, key, "2026-old-key")).toMatch(
      /expected baseline 2026-old-key.*has none now.*git log -- \.digline/s,
    );
  });

  test("takes only the whole key, is required, and has no force", async () => {
    const project = createScoredProject({ a: 0.9 });
    const key = await project.approve();
    for (const inexactKey of [key.slice(0, -1), "latest", "baseline", "any", ""])
      await expectRefusal(project, key, inexactKey);
    expect(await expectRefusal(project, key, key, "--force")).toContain("unknown option '--force'");
    expect(await project.digline("promote", "--run", key)).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("--replacing is missing"),
    });
  });

  test("is explained with its guarantee and its limit in one sentence", async () => {
    const { stdout } = await createScoredProject({}).digline("promote", "--help");
    expect(stdout.replace(/\s+/g, " ")).toMatch(
      /never replaced silently, but it can still be replaced without a new comparison/,
    );
  });

  test("is checked after the run itself", async () => {
    const project = createScoredProject({ a: 0.9, b: 0.9 });
    await project.approve();
    const errored = await project.rescore({ a: 0.9, b: "throw" }).run();
    expect(await expectRefusal(project, errored, "none")).toContain('errored checks, in "b"');
  });
});

test("a run's own refusals come in a fixed order", async () => {
  const project = createScoredProject({ a: 0.9 });
  const { config_hash } = project.storedRun(await project.run());
  const band = { calibration: { check: "quality", assertion_id: "id-quality", low: 0.3, high: 0.7 } };
  const corruptions = [
    ["outside the project", (run) => ({ ...run, artifacts: { "docs/../../.ENV": { sha: "1", text: "" } } })],
    ["other rules", (run) => ({ ...run, config_hash: "other" })],
    ["only rescored", (run) => ({ ...run, rejudged_from: "another" })],
    [
      "unreconciled",
      (run) => ({
        ...run,
        results: [...run.results, buildCase("u", [createVerdict(null, { metadata: { unreconciled: true } })])],
      }),
    ],
    ["judged none", (run) => ({ ...run, results: run.results.filter((result) => result.case_id !== "a") })],
    ["errored checks", (run) => ({ ...run, aggregate: [createVerdict(null)] })],
    ["calibration band", (run) => ({ ...run, results: [...run.results, buildCase("c", [createVerdict(1)], band)] })],
    [
      "reviewed cases",
      (run) => ({ ...run, results: [...run.results, buildCase("r", [createVerdict(1)], { reviewed: {} })] }),
    ],
    ["not valid JSON", (run) => run],
  ];
  project.write({ [BASELINE]: "{" });
  for (const [index, [cause]] of corruptions.entries()) {
    const run = corruptions
      .slice(index)
      .reduce((corrupted, [, corrupt]) => corrupt(corrupted), buildRun({ a: createVerdict(1) }, { config_hash }));
    expect(await expectRefusal(project.store({ runs: [run] }), keyOf(run), "wrong")).toContain(cause);
  }
});

test("a changed or moved pin must be named, exactly, and only after --replacing is right", async () => {
  const project = createScoredProject({ a: 0.9 }, 'pinned: ["prompt.md"]');
  const first = await project.approve();
  expect(await expectRefusal(project, await project.run(), first, "--accepting-pin", "prompt.md")).toContain(
    "where no pin changed",
  );

  const drifted = await project.write({ "prompt.md": "Changed.\n" }).digline("gate");
  expect(drifted).toMatchObject({
    code: 2,
    stdout: expect.stringContaining(`--replacing ${first} --accepting-pin prompt.md`),
  });
  expect(await expectRefusal(project, "latest", "none")).toContain("you expected no baseline");
  expect(await expectRefusal(project, "latest", first)).toContain('"prompt.md"');

  project.write({
    "moved.md": "Changed.\n",
    "suite.ts": buildScoredSource('artifacts: ["moved.md"], pinned: ["moved.md"]'),
  });
  expect((await project.digline("gate", "--json")).json()).toMatchObject({
    exit_code: 2,
    pinned_lost: true,
    pinned_drifted: false,
    pinned_unreferenced: 1,
    pinned_withdrawn: 1,
    pinned_unchecked: 0,
  });
  expect(await expectRefusal(project, "latest", first, "--accepting-pin", "moved.md")).toContain('"prompt.md"');
  expect(
    (await runPromote(project, "latest", first, "--accepting-pin", "moved.md", "--accepting-pin", "prompt.md")).code,
  ).toBe(0);
});

test("the output lists what was approved", async () => {
  const project = createScoredProject({ a: 0.9, b: 0.9, c: 0.9 });
  const first = await project.approve();
  const loosened =
    'assertions: [d.llmRubric({ name: "helpful", rubric: "Is it helpful?", judge, threshold: 0.6, tolerance: 0.05 })]';
  await project
    .rescore({ a: 0.5, b: 0.9 })
    .write({ "suite.ts": buildScoredSource(loosened) })
    .run();
  const { stdout } = await runPromote(project, "latest", first);
  expect(stdout).toContain("1 of 2 checks fails");
  expect(stdout).toContain("1 regression, 1 removed case, 1 loosened rule");
  expect(stdout).toContain("helpful threshold 0.7 → 0.6 (loosened)");
});

test("the baseline is the run without its answers, with unknown fields and a newer schema kept", async () => {
  const project = createScoredProject({ a: 0.9 }, "recordResponses: true");
  const key = await project.run();
  const {
    results: [{ responses, ...result }],
    ...rest
  } = project.storedRun(key);
  const newerRun = { ...rest, schema_version: 24, novel: [1], results: [{ ...result, novel: { deep: true } }] };
  project.store({ runs: [{ ...newerRun, results: [{ ...newerRun.results[0], responses }] }] });
  expect(responses).toMatchObject([{ output: "0.9", kind: "text" }]);
  expect((await runPromote(project, key, "none")).code).toBe(0);
  for (const field of ["content", "case_inputs"]) delete newerRun.metadata.digline[field];
  expect(JSON.parse(project.read(BASELINE))).toEqual({ ...newerRun, promoted_at: expect.stringMatching(/\+00:00$/) });
});

test("a suite's name is not enough, since its rules must be checked", async () => {
  const project = createScoredProject({ a: 0.9 });
  expect(await expectRefusal(project, await project.run(), "none", "--suite", "support")).toContain("--suite FILE");
});
