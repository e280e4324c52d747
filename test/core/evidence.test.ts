// Building evidence records, and loading them into a `History`.
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { listConditions, listLimitations, selectShownContexts } from "../../src/core/findings/basis.ts";
import { runDetectors, truncateFindings } from "../../src/core/findings/detectors.ts";
import { buildEvidenceRecord } from "../../src/core/findings/evidence-record.ts";
import { History } from "../../src/core/findings/history.ts";
import { recordJobs } from "../../src/core/findings/jobs.ts";
import { keyOf } from "../../src/core/run/key.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const hashScoped = (purpose, text) => createHash("sha256").update(`digline/${purpose}/1\0${text}`).digest("hex");
const TREE = { components: { head: "h", index: "i", worktree: "w" }, counts: { index_entries: 1, paths: 0 }, bytes: 0 };
const UNRECORDED_CONDITIONS = ["ignored-files", "env-vars", "provider", "randomness", "case-order", "other-processes"];
const withRunMetadata = (digline) => ({ metadata: { digline } });
const buildScoredRun = (ids, score = 1, overrides = {}) =>
  buildRun(
    [...ids].map((id) => buildCase(id, [createVerdict(score)])),
    overrides,
  );

const buildEvidence = (run, options) =>
  buildEvidenceRecord(run, {
    tree: TREE,
    elapsedMs: 1.6,
    launcher: "cli",
    concurrency: 1,
    jobs: recordJobs(run, run.results),
    ...options,
  });

/** Each entry is a run, or `[run, evidence]`. */
function buildTestHistory(...entries) {
  const history = new History();
  for (const entry of entries) history.add(...(Array.isArray(entry) ? entry : [entry, buildEvidence(entry)]));
  return history;
}

describe("an evidence file", () => {
  test("holds digests of the tree, the rules and the setup", () => {
    const run = buildScoredRun("a", 1, { artifacts: { x: { sha: "1" } }, target_config: { values: { model: "m" } } });
    const setup =
      '{"artifacts":{"x":"1"},"environment":"test","judge_config":[{},[]],"target_config":[{"model":"m"},[]]}';
    const complete = { version: 1, complete: true, incomplete: [] };
    expect(buildEvidence(run, { jobs: [] })).toEqual({
      version: 1,
      run_key: keyOf(run),
      state: {
        ...complete,
        ...TREE,
        digest: hashScoped("state", "hiw"),
        capture: "after-load",
        elapsed_ms: 2,
        exclusions: UNRECORDED_CONDITIONS,
      },
      execution: complete,
      writer: { implementation: "digline-ts", release: "0.0.0" },
      config_digest: hashScoped("config", run.config_hash),
      setup_digest: hashScoped("setup", setup),
      mode: "cli/full",
      concurrency: 1,
      jobs: [],
    });
  });

  test.each([
    ["no-git", []],
    ["resumed", ["resumed"]],
    ["imported", ["imported"]],
  ])("has no state digest when incomplete: %s", (tree, executionReasons) => {
    const run = buildScoredRun("a");
    const evidence = buildEvidence(run, { tree });
    expect(evidence).toMatchObject({
      state: { complete: false, incomplete: [tree] },
      execution: { incomplete: executionReasons },
    });
    expect(evidence.state.digest).toBeUndefined();
    expect(buildTestHistory([run, evidence]).excluded).toEqual([tree]);
  });

  test("records the selection and the effective concurrency", () => {
    const getMode = (partial) =>
      buildEvidence(buildScoredRun("a", 1, withRunMetadata({ partial })), { launcher: "mcp" }).mode;
    expect([{}, { shard: 1, of: 2 }].map(getMode)).toEqual(["mcp/subset", "mcp/shard"]);
    const getConcurrency = (run) => buildEvidence(run, { concurrency: 8 }).concurrency;
    const withSuspended = buildRun([...buildScoredRun("ab").results, buildCase("c", [], { suspended: true })]);
    expect([buildScoredRun("abcdefghi"), withSuspended, buildScoredRun("")].map(getConcurrency)).toEqual([8, 2, 1]);
  });

  test("has a job per check and case, defined by the case digest, threshold and tolerance", () => {
    const cases = [
      buildCase("a", [
        createVerdict(1),
        createVerdict(0, { threshold: 0.6 }),
        createVerdict(null, { threshold: 0.6, tolerance: 0.1 }),
      ]),
      buildCase("b", [createVerdict(1, { name: "other" }), createVerdict(1, { status: undefined })], { canary: true }),
      buildCase("c", [createVerdict(1)], { calibration: {} }),
    ];
    const buildJob = (caseId, check, occurrence, kind, caseDigest, limits, outcome) => ({
      id: `${hashScoped("case", caseId).slice(0, 16)}.id-${check}.${occurrence}`,
      stage: "case",
      kind,
      definition_digest: `${caseDigest}.${hashScoped("check", `id-${check} ${limits}`).slice(0, 16)}`,
      outcome,
    });
    expect(recordJobs(buildRun(cases, withRunMetadata({ cases: { a: "data" } })), cases)).toEqual([
      buildJob("a", "quality", 0, "check", "data", "0.5 0", "pass"),
      buildJob("a", "quality", 1, "check", "data", "0.6 0", "fail"),
      buildJob("a", "quality", 2, "check", "data", "0.6 0.1", "unavailable"),
      buildJob("b", "other", 0, "canary", "", "0.5 0", "pass"),
      buildJob("b", "quality", 0, "canary", "", "0.5 0", "skipped"),
      buildJob("c", "quality", 0, "calibration", "", "0.5 0", "pass"),
    ]);
  });
});

describe("evidence that is read back", () => {
  const run = buildRun({
    a: [createVerdict(1), createVerdict(1), createVerdict(1, { name: "other" })],
    b: createVerdict(1),
    spared: [],
    idle: [],
  });
  const appendJob = (jobs, outcome, id = "spared") => [
    ...jobs,
    { ...buildEvidence(buildScoredRun([id])).jobs[0], outcome },
  ];
  const swapJobs = (firstIndex, secondIndex) => (jobs) =>
    jobs.with(firstIndex, jobs[secondIndex]).with(secondIndex, jobs[firstIndex]);
  const DISAGREES = ["disagrees-with-run"];

  test.each([
    ["a job that was skipped", (jobs) => appendJob(jobs, "skipped"), []],
    ["a pass that the run lacks", (jobs) => appendJob(appendJob(jobs, "skipped"), "pass", "idle"), DISAGREES],
    ["a failure that the run lacks", (jobs) => appendJob(jobs, "fail"), DISAGREES],
    ["a case that no run had", (jobs) => appendJob(jobs, "skipped", "unknown"), DISAGREES],
    ["another outcome", (jobs) => jobs.with(1, { ...jobs[1], outcome: "fail" }), DISAGREES],
    ["a missing job", (jobs) => jobs.slice(0, -1), DISAGREES],
    ["occurrences out of order", swapJobs(0, 1), DISAGREES],
    ["checks out of order", swapJobs(0, 2), DISAGREES],
    ["cases out of order", swapJobs(0, 3), DISAGREES],
    ["a duplicate job", (jobs) => appendJob(jobs, "skipped", "b"), ["duplicate-job"]],
  ])("with %s", (_, change, excluded) => {
    const evidence = buildEvidence(run);
    expect(buildTestHistory(run, [run, { ...evidence, jobs: change(evidence.jobs) }]).excluded).toEqual(excluded);
  });

  test("is counted by exclusion reason, and a corrupt file never makes a run legacy", () => {
    const committed = buildScoredRun("a", 1, { git_commit: "abc" });
    const entries = [
      [committed, buildEvidence(buildScoredRun("a"))],
      [committed, "corrupt"],
      [committed, undefined],
      committed,
    ];
    expect(runDetectors(buildTestHistory(...entries)).runs).toEqual({
      total: 4,
      current: 1,
      legacy: 1,
      excluded: [
        ["corrupt", 1],
        ["disagrees-with-run", 1],
      ],
    });
  });

  test.each([
    ["a whole run", "a", {}, "cli", []],
    ["a shard", "a", withRunMetadata({ partial: { shard: 2, of: 3 } }), "cli", ["--shard", "2/3"]],
    ["five cases", "abcde", withRunMetadata({ partial: {} }), "cli", [..."abcde"].flatMap((id) => ["--case", id])],
    ["six cases", "abcdef", withRunMetadata({ partial: {} }), "cli", undefined],
    ["a replay", "a", { rejudged_from: "earlier" }, "cli", undefined],
    ["a run by vitest", "a", {}, "vitest", undefined],
  ])("gives the rerun options for %s, if the CLI can reproduce it", (_, ids, overrides, launcher, selection) => {
    const sourceRun = buildScoredRun(ids, 1, overrides);
    const [{ rerunOptions }] = buildTestHistory([sourceRun, buildEvidence(sourceRun, { launcher })]).observed;
    expect(rerunOptions).toEqual(selection && { selection, concurrency: 1 });
  });
});

describe("a finding's basis", () => {
  const getMatchedConditions = (finding) =>
    Object.fromEntries(listConditions(finding).matched.map(({ dimension, values }) => [dimension, values.join()]));
  const shortDigest = expect.stringMatching(/^[0-9a-f]{12}$/);

  test("lists the matched conditions and the unrecorded ones", () => {
    const [finding] = runDetectors(buildTestHistory(buildScoredRun("a", 1), buildScoredRun("a", 0))).findings;
    expect(getMatchedConditions(finding)).toEqual({
      evidence_version: "1",
      state_version: "1",
      state: hashScoped("state", "hiw").slice(0, 12),
      execution_version: "1",
      writer: "digline-ts 0.0.0",
      config: shortDigest,
      setup: shortDigest,
      job: expect.stringMatching(/\.id-quality\.0 case check$/),
      definition: expect.stringMatching(/^\.[0-9a-f]{16}$/),
      capture: "after-load",
      mode: "cli/full",
      concurrency: "1",
      siblings: expect.stringMatching(/^1 job in plan [0-9a-f]{12}$/),
    });
    expect(listLimitations(finding)).toEqual(UNRECORDED_CONDITIONS.map((name) => `${name}-unrecorded`));
    expect(
      getMatchedConditions(runDetectors(buildTestHistory(buildScoredRun("ab", 1), buildScoredRun("ab", 0))).findings[0])
        .siblings,
    ).toMatch(/^2 jobs/);
  });

  test.each([
    [{}, "live"],
    [{ rejudged_from: "earlier" }, "replay of earlier"],
  ])("has fewer conditions without evidence files: %j", (overrides, mode) => {
    const fields = { git_commit: "abc", target_config: { withheld: ["fingerprint"] }, ...overrides };
    const [finding] = runDetectors(
      buildTestHistory([buildScoredRun("a", 1, fields)], [buildScoredRun("a", 0, fields)]),
    ).findings;
    expect(getMatchedConditions(finding)).toEqual({
      commit: "abc",
      mode,
      config: "0123456789abcdef",
      setup: shortDigest,
      job: '["a","id-quality",0]',
    });
    expect(listLimitations(finding)).toEqual(
      ["job-definitions", "launcher", "concurrency", "selection"].map((name) => `${name}-unrecorded`),
    );
  });

  test.each([
    ["withheld", { projected: true }],
    ["withheld", { judge_config: { withheld: ["fingerprint", "base_url"] } }],
    ["withheld", { artifacts: { x: { sha: "1" }, y: { withheld: true } } }],
    ["dirty-legacy", { git_commit: "abc-dirty", artifacts: { x: { sha: "1" } } }],
  ])("never includes a run excluded as %s: %j", (reason, overrides) => {
    expect(buildTestHistory([buildScoredRun("a", 1, { git_commit: "abc", ...overrides })]).excluded).toEqual([reason]);
  });
});

describe("findings", () => {
  test("record the newest run and the newest failing run", () => {
    const runs = [0, 0, 1].map((score) =>
      buildScoredRun("a", score, { git_commit: "abc", ...withRunMetadata({ target: "small" }) }),
    );
    const { newest, findings, groups } = runDetectors(buildTestHistory(runs[1], runs[2], runs[0]));
    expect(newest).toMatchObject({ key: keyOf(runs[2]), commit: "abc", target: "small" });
    expect(findings[0].contexts).toMatchObject([{ run: newest, newestFailureKey: keyOf(runs[1]) }]);
    expect(groups).toBeUndefined();
  });

  test("can be filtered by check name or id, newest group first", () => {
    const buildTwoCheckRun = (id, overrides) =>
      buildRun({ [id]: [createVerdict(1), createVerdict(1, { name: "other" })] }, overrides);
    const history = buildTestHistory(
      buildTwoCheckRun("a"),
      buildTwoCheckRun("b", { config_hash: "other" }),
      buildTwoCheckRun("c", { config_hash: "third" }),
      buildTwoCheckRun("c"),
      buildTwoCheckRun("b"),
    );
    const listGroups = (filter) =>
      runDetectors(history, filter).groups.map(({ job }) => `${job.caseId} ${job.checkId}`);
    expect(listGroups({ check: "other" })).toEqual([..."bccba"].map((id) => `${id} id-other`));
    expect(listGroups({ check: "id-other", case: "a" })).toEqual(["a id-other"]);
    expect(listGroups({ case: "a" })).toEqual(["a id-other", "a id-quality"]);
  });

  test("are truncated to 20 per detector, with unchanged totals", () => {
    const ids = "utsrqponmlkjihgfedcba";
    const [passing, failing] = [
      buildScoredRun("z", 1, { config_hash: "other" }),
      buildScoredRun("z", 0, { config_hash: "other" }),
    ];
    const history = buildTestHistory(buildScoredRun(ids, 1), buildScoredRun(ids, 0), passing, [
      failing,
      buildEvidence(failing, { launcher: "mcp" }),
    ]);
    const { findings, groups, groupsTotal, detectors } = truncateFindings(runDetectors(history, { check: "quality" }));
    expect(findings.map(({ job }) => job.caseId).join("")).toBe("abcdefghijklmnopqrstz");
    expect([groups.length, groupsTotal, detectors.map((detector) => detector.findings)]).toEqual([20, 22, [21, 1]]);
    expect(truncateFindings(runDetectors(history)).groups).toBeUndefined();
  });
});

test("a divergence lists its contexts in order, and always includes a passing one", () => {
  const buildEntry = (concurrency, score) => {
    const run = buildScoredRun("a", score);
    return [run, { ...buildEvidence(run), concurrency }];
  };
  const failingEntries = Array.from({ length: 17 }, (_, index) => buildEntry(26 - index, 0));
  const [finding] = runDetectors(buildTestHistory(buildEntry(99, 1), buildEntry(99, 1), ...failingEntries)).findings;
  const shown = selectShownContexts(finding).map(({ run }) => run.rerunOptions.concurrency);
  expect([shown.length, shown[0], shown.at(-1)]).toEqual([16, 10, 99]);
  expect(listLimitations(finding)[0]).toBe("single-observation");
  expect(listConditions(finding).matched.map(({ dimension }) => dimension)).not.toContain("concurrency");
});
