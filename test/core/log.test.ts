import { describe, expect, test } from "vitest";
import { compare } from "../../src/core/compare/compare.ts";
import { buildHistory } from "../../src/core/history/log.ts";
import { collectLoggedRuns } from "../../src/core/history/logged-run.ts";
import { getModelIdentity } from "../../src/core/history/model-identity.ts";
import { buildRegisterEntry } from "../../src/core/history/register.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const UNBOUNDED_WINDOW = { since: null, until: null };
const buildModelConfig = (answered, extra) => ({
  values: { provider: "p", model: "m", resolved_model: answered, ...extra },
});
const buildRunAt = (time, overrides) =>
  buildRun({ a: createVerdict(1) }, { created_at: time, config_hash: "h", ...overrides });
const buildLog = (runs, baseline, { entries = [], torn = false, window = UNBOUNDED_WINDOW } = {}) =>
  buildHistory(collectLoggedRuns(runs.toReversed()), baseline, { entries, torn }, window);
const undeclared = { provider: "", sent: [], answered: null, absence: "declared_nothing" };

test.each([
  [{}, {}, undeclared],
  [{ identities: ["p/b", "p/a"] }, {}, { ...undeclared, sent: ["p/a", "p/b"], absence: "several_judges" }],
  [buildModelConfig("m-1"), { projected: true }, { ...undeclared, absence: "projected" }],
  [{ ...buildModelConfig("m-1"), identities: ["p/m"] }, {}, { answered: "m-1", absence: null }],
  [buildModelConfig("m"), {}, { absence: "echoed" }],
  [buildModelConfig("m-1", { base_url: "host" }), {}, { absence: "withheld" }],
  [buildModelConfig(null), { digline_version: "1" }, { absence: "not_reported" }],
  [{ values: { seed: 1 } }, {}, { provider: "", sent: [""], absence: "not_recorded" }],
])("the model identity of %j in %j", (config, overrides, identity) => {
  const expected = { provider: "p", sent: ["m"], answered: null, ...identity };
  expect(getModelIdentity(buildRunAt("1", { judge_config: config, ...overrides }), "judge")).toEqual(expected);
});

test("an empty log", () => {
  expect(buildLog([])).toEqual({
    window: UNBOUNDED_WINDOW,
    runs: 0,
    first: null,
    last: null,
    spans: [],
    rolls: [],
    spread: [],
    spread_absence: { no_runs: 0 },
    replays: [],
    on_record_not_read: [],
    reference: null,
    register: [],
    register_torn: false,
  });
});

describe("the model timeline", () => {
  const buildAnsweredRun = (time, answered, overrides) =>
    buildRunAt(time, { target_config: buildModelConfig(answered), ...overrides });
  const buildEntry = (time) => ({ recorded_at: time, run: { created_at: time } });

  test("has spans and model changes, and counts unidentified and unread runs", () => {
    const runs = [
      buildAnsweredRun("0", "m"),
      buildAnsweredRun("1", "m-1"),
      buildAnsweredRun("3", "m-1", { environment: "prod" }),
      buildAnsweredRun("4", "m"),
      buildAnsweredRun("5", "m"),
      buildAnsweredRun("8", "m-2"),
    ];
    const log = buildLog(runs, buildAnsweredRun("2", "m-1", { promoted_at: "noon" }), {
      entries: ["3", "6", "7", "9"].map(buildEntry),
    });
    const identity = { provider: "p", sent: ["m"], answered: "m-1", absence: null };
    expect(log).toMatchObject({ runs: 6, first: "0", last: "8", on_record_not_read: ["2", "6", "7", "9"] });
    expect(log.reference).toEqual({
      key: "2-h",
      created_at: "2",
      promoted_at: "noon",
      target: identity,
      judge: undeclared,
    });
    expect(log.spans.map((span) => [span.side, span.runs, span.unread_on_record])).toEqual([
      ["target", 1, 0],
      ["target", 2, 1],
      ["target", 2, 0],
      ["target", 1, 0],
      ["judge", 6, 3],
    ]);
    expect(log.spans[1]).toMatchObject({
      ...identity,
      first_seen: "1",
      last_seen: "3",
      environments: ["prod", "test"],
    });
    expect(log.rolls).toEqual([
      {
        side: "target",
        provider: "p",
        sent: "m",
        before: "m-1",
        after: "m-2",
        last_before: "3",
        first_after: "8",
        silent_between: 2,
        unread_on_record: 2,
      },
    ]);
  });

  test("has no change when another model was requested, or the resolved model is the same", () => {
    const otherModelRun = buildRunAt("2", { target_config: buildModelConfig("n-1", { model: "n" }) });
    expect(buildLog([buildAnsweredRun("1", "m-1"), otherModelRun, buildAnsweredRun("3", "m-1")]).rolls).toEqual([]);
  });

  test("uses a rejudged run for the judge only", () => {
    const replay = buildAnsweredRun("2", "m-2", { rejudged_from: "1-h", judge_config: buildModelConfig("j-2") });
    expect(buildLog([buildAnsweredRun("1", "m-1", { judge_config: buildModelConfig("j-1") }), replay])).toMatchObject({
      rolls: [{ side: "judge", before: "j-1", after: "j-2" }],
      replays: [{ key: "2-h", created_at: "2", source: "1-h" }],
    });
  });

  test("filters decisions by the time window, but not the baseline", () => {
    const options = { entries: ["1", "3"].map(buildEntry), torn: true, window: { since: "2", until: "4" } };
    expect(buildLog([buildRunAt("2")], buildRunAt("0"), options)).toMatchObject({
      runs: 1,
      register: [{ recorded_at: "3" }],
      register_torn: true,
      on_record_not_read: ["3"],
      reference: { key: "0-h", promoted_at: null },
    });
  });
});

describe("an aggregate's spread", () => {
  const createRecall = (score) => createVerdict(score, { name: "recall" });
  const buildRecallRun = (time, score, overrides) =>
    buildRunAt(time, { aggregate: [createRecall(score)], target_config: buildModelConfig("m-1"), ...overrides });
  const withSingleCase = (overrides, score = 1) => ({ results: [buildCase("a", [createVerdict(score)], overrides)] });
  const band = { calibration: { assertion_id: "id-quality", low: 0.9, high: 1 } };

  test("is its range over earlier repeats", () => {
    const runs = [
      buildRecallRun("1", 0.9, { git_commit: "a", digline_version: "2" }),
      buildRecallRun("2", 0.6, { git_commit: "a", digline_version: "1" }),
      buildRecallRun("3", 0.7, { aggregate: [createVerdict(1), createRecall(0.7)] }),
      buildRecallRun("4", 1, { aggregate: [] }),
      buildRecallRun("5", [0.5, 0.6]),
    ];
    const { spread, spread_absence } = buildLog(
      runs,
      buildRunAt("0", { aggregate: [createVerdict(0), createRecall(0.8)] }),
    );
    expect(spread_absence).toEqual({});
    expect(spread).toEqual([
      {
        name: "recall",
        latest: 0.55,
        reference: 0.8,
        low: 0.6,
        high: 0.9,
        runs: 3,
        excluded: {},
        unidentified: 0,
        commits: 1,
        versions: ["1", "2"],
        within_run_low: 0.5,
        within_run_high: 0.6,
      },
    ]);
  });

  test.each([
    ["rejudged", { rejudged_from: "0-h" }],
    ["unjudged", { results: [buildCase("a", [createVerdict(null)]), buildCase("b", [createVerdict(1)])] }],
    ["scale_lost", { results: [buildCase("a", [createVerdict(0)], band), buildCase("b", [createVerdict(1)])] }],
    ["config_hash", { config_hash: "other" }],
    ["population", withSingleCase({ case_id: "b" })],
    ["population", withSingleCase({ suspended: true })],
    ["population", withSingleCase({ canary: true })],
    ["population", withSingleCase(band)],
    ["population", { results: [] }],
    ["artifacts", { artifacts: { x: { sha: "2" } } }],
    ["target_config", { target_config: buildModelConfig("m-1", { seed: 1 }) }],
    ["target_config", { metadata: { digline: { target: "small" } } }],
    ["judge_config", { judge_config: { identities: ["p/j"] } }],
  ])("excludes a run with reason %s (%#)", (reason, change) => {
    const files = { artifacts: { x: { sha: "1" } } };
    const [spread] = buildLog([buildRecallRun("1", 1, { ...files, ...change }), buildRecallRun("2", 1, files)]).spread;
    expect(spread.excluded).toEqual({ [reason]: 1 });
    expect(spread).toMatchObject({ runs: 0, low: null, high: null, reference: null, within_run_low: null });
  });

  test("excludes a run in which one case of several changed its role", () => {
    const buildSide = (time, overrides) =>
      buildRecallRun(time, 1, {
        results: [buildCase("a", [createVerdict(1)]), buildCase("b", [createVerdict(1)], overrides)],
      });
    expect(buildLog([buildSide("1", { canary: true }), buildSide("2")]).spread[0].excluded).toEqual({ population: 1 });
  });

  test("distinguishes named targets, and counts the commits of its repeats", () => {
    const buildTargetRun = (time, target, git_commit) =>
      buildRecallRun(time, 1, { git_commit, metadata: { digline: { target } } });
    const runs = [
      buildTargetRun("1", "large", "a"),
      buildTargetRun("2", "small", "b"),
      buildTargetRun("3", "small", "c"),
      buildTargetRun("4", "small", null),
    ];
    expect(buildLog([...runs, buildTargetRun("5", "small", "d")]).spread).toMatchObject([
      { excluded: { target_config: 1 }, runs: 3, commits: 2 },
    ]);
  });

  test("stops at a change of model, though not at a rejudged run of another", () => {
    const getExclusions = (overrides) =>
      buildLog([
        buildRecallRun("1", 1),
        buildRecallRun("2", 1, { target_config: buildModelConfig("m-2"), ...overrides }),
        buildRecallRun("3", 1),
      ]).spread[0].excluded;
    expect(getExclusions({})).toEqual({ identity: 1, target_config: 1 });
    expect(getExclusions({ rejudged_from: "0-h" })).toEqual({ rejudged: 1 });
  });

  test("ignores the order of cases and artifacts, and private settings", () => {
    const buildOrderedRun = (time, names) =>
      buildRecallRun(time, 1, {
        results: names.map((id) => buildCase(id, [createVerdict(1)])),
        artifacts: Object.fromEntries(names.map((path) => [path, { sha: "1" }])),
        target_config: buildModelConfig("m", { fingerprint: time }),
      });
    expect(buildLog([buildOrderedRun("1", ["a", "b"]), buildOrderedRun("2", ["b", "a"])]).spread).toMatchObject([
      { runs: 1, unidentified: 1 },
    ]);
  });

  test.each([
    [{ declares_none: 0 }, buildRunAt("1"), undefined],
    [{ scoreless: 1 }, buildRecallRun("1", null), undefined],
    [{ projected: 1 }, buildRecallRun("1", 1), buildRecallRun("0", 1, { projected: true })],
    [{ flipped: 1 }, buildRecallRun("1", 0), buildRecallRun("0", 1)],
  ])("is absent: %j", (absence, run, baseline) => {
    const { spread, spread_absence } = buildLog([run], baseline);
    expect([spread, spread_absence]).toEqual([[], absence]);
  });
});

describe("a register entry", () => {
  const buildComparedEntry = (run, baseline) =>
    buildRegisterEntry(compare(run, baseline), { disposition: "rejected", note: "why" }, "noon", "2.0");
  const createNoisyVerdicts = (score, overrides) => [createVerdict(score, { floor_standard_errors: 2, ...overrides })];

  test("excludes calibration cases from within_noise", () => {
    const buildSide = (samples) => buildRun([buildCase("scale", createNoisyVerdicts(samples), { calibration: {} })]);
    expect(buildComparedEntry(buildSide([0.4, 0.9]), buildSide([0.6, 0.9])).outcome.within_noise).toBe(0);
  });

  test("records the comparison's results", () => {
    const buildSide = (time, score, samples, extra, overrides) =>
      buildRunAt(time, {
        results: [
          buildCase("falls", [createVerdict(score)]),
          buildCase("noisy", createNoisyVerdicts(samples)),
          buildCase("scale", createNoisyVerdicts(samples), { calibration: {} }),
          ...extra,
        ],
        artifacts: { same: { sha: "0" }, edited: { sha: time } },
        target_config: buildModelConfig(time),
        judge_config: buildModelConfig(time),
        ...overrides,
      });
    const extra = [buildCase("aside", [], { suspended: true }), buildCase("errors", [createVerdict(null)])];
    const run = buildSide("2", 0.9, [0.4, 0.9], extra, {
      config_hash: "g",
      rejudged_from: "0-h",
      digline_version: "1.0",
    });
    expect(buildComparedEntry(run, buildSide("1", 1, [0.6, 0.9], [], { promoted_at: "dawn" }))).toEqual({
      register_version: 1,
      recorded_at: "noon",
      digline_version: "2.0",
      disposition: "rejected",
      note: "why",
      exit_code: 1,
      run: {
        key: "2-g",
        created_at: "2",
        config_hash: "g",
        environment: "test",
        digline_version: "1.0",
        rejudged: true,
      },
      baseline: { key: "1-h", config_hash: "h", promoted_at: "dawn" },
      outcome: {
        regressed: 1,
        improved: 0,
        unchanged: 1,
        new: 1,
        missing: 0,
        errored: 0,
        unjudged: 1,
        suspended: 1,
        within_noise: 1,
        on_the_line: 1,
        worse: true,
        canary_moved: false,
        config_changed: true,
        artifacts_changed: true,
        target_config_changed: true,
        judge_config_changed: true,
        rejudged: true,
        nothing_judged: false,
      },
    });
  });

  test("does not flag an equal or unknown value as changed", () => {
    const overrides = {
      artifacts: { same: { sha: "0" }, hidden: { withheld: true } },
      target_config: buildModelConfig("m-1"),
    };
    const { run, baseline, outcome } = buildComparedEntry(buildRunAt("2", overrides), buildRunAt("1", overrides));
    expect([run.digline_version, baseline.promoted_at]).toEqual(["", null]);
    expect(Object.entries(outcome).filter(([, value]) => value)).toEqual([["unchanged", 1]]);
  });
});
