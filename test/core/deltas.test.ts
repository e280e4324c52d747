import { describe, expect, test } from "vitest";
import { compare, exitCode } from "../../src/core/index.ts";
import { buildRun, createVerdict } from "../support/documents.ts";

const compareOverrides = (before, after, score = 1) =>
  compare(buildRun({ a: createVerdict(score) }, after), buildRun({ a: createVerdict(1) }, before));

describe("pins", () => {
  const buildArtifacts = (shas, ...pinned) => ({
    artifacts: Object.fromEntries(
      Object.entries(shas).map(([path, sha]) => [path, sha ? { sha, text: sha } : { withheld: true }]),
    ),
    pinned,
  });
  const none = { drifted: [], unchecked: [], unreferenced: [], withdrawn: [], gone: [], lost: false };
  const pinnedX = buildArtifacts({ x: "1" }, "x");
  const renamed = { unreferenced: ["y"], withdrawn: ["x"], gone: ["x"], lost: true };

  test.each([
    ["an unchanged pin", pinnedX, pinnedX, {}, []],
    ["a changed pin", pinnedX, buildArtifacts({ x: "2" }, "x"), { drifted: ["x"] }, ["pinned_drifted"]],
    ["a changed file that is not pinned", buildArtifacts({ x: "1" }), buildArtifacts({ x: "2" }), {}, []],
    ["a pin moved and changed", pinnedX, buildArtifacts({ y: "2" }, "y"), renamed, ["pinned_lost"]],
    ["a pin moved and not changed", pinnedX, buildArtifacts({ y: "1" }, "y"), renamed, ["pinned_lost"]],
    ["a pin added with a new file", buildArtifacts({}), pinnedX, { unreferenced: ["x"] }, []],
    ["a pin withdrawn with its file", pinnedX, buildArtifacts({}), { withdrawn: ["x"], gone: ["x"] }, []],
    ["a pin withdrawn while its file stays and changes", pinnedX, buildArtifacts({ x: "2" }), { withdrawn: ["x"] }, []],
    [
      "a pin withdrawn while its file stays, and another added",
      pinnedX,
      buildArtifacts({ x: "1", y: "2" }, "y"),
      { withdrawn: ["x"], unreferenced: ["y"] },
      [],
    ],
    [
      "an unpinned file gone and a pin added",
      buildArtifacts({ x: "1" }),
      buildArtifacts({ y: "2" }, "y"),
      { unreferenced: ["y"] },
      [],
    ],
    ["a pin withheld in the run", pinnedX, buildArtifacts({ x: null }, "x"), { unchecked: ["x"] }, []],
    [
      "a pin withheld in the baseline",
      buildArtifacts({ x: null }, "x"),
      buildArtifacts({ x: "2" }, "x"),
      { unchecked: ["x"] },
      [],
    ],
    [
      "a move where the new side is withheld",
      pinnedX,
      buildArtifacts({ y: null }, "y"),
      { unchecked: ["y"], withdrawn: ["x"], gone: ["x"] },
      [],
    ],
    [
      "a move where the old side is withheld",
      buildArtifacts({ x: null }, "x"),
      buildArtifacts({ y: "2" }, "y"),
      { unreferenced: ["y"], withdrawn: ["x"] },
      [],
    ],
  ])("%s", (_, before, after, expectedPins, causes) => {
    const comparison = compareOverrides(before, after);
    expect(comparison.pins).toEqual({ ...none, ...expectedPins });
    expect(comparison.unjudgedCauses).toEqual(causes);
    expect(exitCode(comparison)).toBe(causes.length > 0 ? 2 : 0);
  });

  test("a regression takes precedence over a lost pin", () => {
    expect(exitCode(compareOverrides(pinnedX, buildArtifacts({ y: "2" }, "y"), 0.9))).toBe(1);
  });
});

describe("configuration", () => {
  const toRows = (deltas) => deltas.map(({ field, outcome, before, after }) => [field, outcome, before, after]);
  const compareTargets = (before, after) =>
    toRows(compareOverrides({ target_config: { values: before } }, { target_config: { values: after } }).targetConfig);
  const compareJudges = (before, after) =>
    toRows(compareOverrides({ judge_config: before }, { judge_config: after }).judgeConfig);

  test("lists each changed field, and treats true as equal to 1", () => {
    expect(compareTargets({ model: "a", seed: 1, json_mode: true }, { model: "b", top_k: 2, json_mode: 1 })).toEqual([
      ["json_mode", "same", true, 1],
      ["model", "changed", "a", "b"],
      ["seed", "missing", 1, null],
      ["top_k", "new", null, 2],
    ]);
  });

  test("is unknown where a side recorded nothing, and absent where neither did", () => {
    expect(compareTargets({}, { model: "b" })).toEqual([["model", "unknown", null, "b"]]);
    expect(compareTargets({ model: "a" }, {})).toEqual([["model", "unknown", "a", null]]);
    expect(compareTargets({}, {})).toEqual([]);
  });

  test("withholds base_url, and with it the resolved model and the prices", () => {
    const buildPrivateConfig = (host) => ({
      base_url: host,
      resolved_model: host,
      input_per_mtok: 1,
      fingerprint: host,
    });
    expect(compareTargets(buildPrivateConfig("one"), buildPrivateConfig("two"))).toEqual(
      ["base_url", "fingerprint", "input_per_mtok", "resolved_model"].map((field) => [field, "unknown", null, null]),
    );
    expect(compareTargets({ resolved_model: "a" }, { resolved_model: "b" })).toEqual([
      ["resolved_model", "changed", "a", "b"],
    ]);
  });

  test("lists judges first, and their settings only when each side has one", () => {
    const buildJudgeConfig = (model) => ({ identities: [`p/${model}`], values: { model } });
    expect(compareJudges(buildJudgeConfig("a"), buildJudgeConfig("b"))).toEqual([
      ["judge", "missing", "p/a", null],
      ["judge", "new", null, "p/b"],
      ["model", "changed", "a", "b"],
    ]);
    expect(compareJudges(buildJudgeConfig("a"), { identities: ["p/a", "p/b"] })).toEqual([
      ["judge", "same", "p/a", "p/a"],
      ["judge", "new", null, "p/b"],
    ]);
    expect(compareJudges({ identities: ["p/a", "p/b"] }, buildJudgeConfig("a")).length).toBe(2);
  });
});

describe("rules", () => {
  const listRuleChanges = (before, after, overrides = {}) =>
    compare(buildRun(after, overrides.now), buildRun(before, overrides.then)).rules.map((rule) => [
      rule.rule,
      rule.outcome,
      rule.field,
      rule.before,
      rule.after,
      rule.direction,
    ]);
  const withSampleCount = (count) => ({ metadata: { samples: count } });
  const withRate = (value) => ({ metadata: { false_alarm_rate: value } });

  test.each([
    [{ threshold: 0.7 }, { threshold: 0.6 }, "threshold", 0.7, 0.6],
    [{ tolerance: 0 }, { tolerance: 0.1 }, "tolerance", 0, 0.1],
    [withSampleCount(5), {}, "samples", 5, 1],
    [{}, { floor_standard_errors: 2 }, "floor_standard_errors", null, 2],
    [{ floor_standard_errors: 1 }, { floor_standard_errors: 2 }, "floor_standard_errors", 1, 2],
    [{}, withRate(0.05), "false_alarm_rate", null, 0.05],
    [withRate(0.05), withRate(0.01), "false_alarm_rate", 0.05, 0.01],
  ])("%j to %j is loosened, and the reverse tightened", (strict, loose, field, from, to) => {
    const [before, after] = [{ a: createVerdict(1, strict) }, { a: createVerdict(1, loose) }];
    expect(listRuleChanges(before, after)).toEqual([["quality", "changed", field, from, to, "loosened"]]);
    expect(listRuleChanges(after, before)).toEqual([["quality", "changed", field, to, from, "tightened"]]);
  });

  test("an added check tightens, and a removed one loosens", () => {
    expect(listRuleChanges({ a: createVerdict(1, { name: "old" }) }, { a: createVerdict(1, { name: "new" }) })).toEqual(
      [
        ["new", "new", "", null, null, "tightened"],
        ["old", "missing", "", null, null, "loosened"],
      ],
    );
  });

  test("a value that is inconsistent or absent on one side is unknown", () => {
    const mixed = { a: createVerdict(1), b: createVerdict(1, { threshold: 0.6, floor_standard_errors: 1 }) };
    expect(listRuleChanges({ a: createVerdict(1) }, mixed)).toEqual([
      ["quality", "unknown", "threshold", 0.5, null, ""],
      ["quality", "unknown", "floor_standard_errors", null, null, ""],
    ]);
    expect(listRuleChanges({ a: createVerdict(null) }, { a: createVerdict(1) })).toEqual([
      ["quality", "unknown", "samples", null, 1, ""],
    ]);
    expect(listRuleChanges({ a: createVerdict(1) }, { a: createVerdict(1), b: createVerdict(null) })).toEqual([]);
  });

  test("per-case rules are not compared when a run has no case verdict", () => {
    expect(listRuleChanges({ a: createVerdict(1) }, {})).toEqual([]);
    expect(listRuleChanges({}, { a: createVerdict(1) })).toEqual([]);
  });

  test("min_agreement is unknown when config_hash changed and a side is sampled", () => {
    const [sampledCases, after] = [{ a: createVerdict(1, withSampleCount(3)) }, { config_hash: "other" }];
    expect(listRuleChanges(sampledCases, sampledCases, { now: after })).toEqual([
      ["min_agreement", "unknown", "", null, null, ""],
    ]);
    expect(listRuleChanges(sampledCases, sampledCases)).toEqual([]);
    expect(listRuleChanges({ a: createVerdict(1) }, { a: createVerdict(1) }, { now: after })).toEqual([]);
  });

  test("distinguishes new_group from now_grouped", () => {
    const buildAggregateRun = (...names) =>
      buildRun({ a: createVerdict(1) }, { aggregate: names.map((name) => createVerdict(1, { name })) });
    const listExpansions = (before) =>
      compare(buildAggregateRun("f1", "f1[group=a]", "f1[group=b]", "recall"), before).rules.map(
        (rule) => rule.expansion,
      );
    expect(listExpansions(buildAggregateRun("f1"))).toEqual(["now_grouped", "now_grouped", ""]);
    expect(listExpansions(buildAggregateRun("f1", "f1[group=a]"))).toEqual(["new_group", ""]);
  });
});

test("cases are counted as added, removed and edited", () => {
  const buildRunWithDigests = (cases) =>
    buildRun(Object.fromEntries(Object.keys(cases).map((id) => [id, createVerdict(1)])), {
      metadata: { digline: { cases } },
    });
  const run = buildRunWithDigests({ same: "1", edited: "2", added: "1" });
  const baseline = buildRunWithDigests({ same: "1", edited: "1", removed: "1" });
  expect(compare(run, baseline).cases).toEqual({ added: ["added"], removed: ["removed"], edited: ["edited"] });
  expect(compare(run, { ...baseline, metadata: {} }).cases.edited).toEqual([]);
});

test("edited cases are sorted, and a run without digests shows none", () => {
  const buildSide = (cases) =>
    buildRun({ b: createVerdict(1), a: createVerdict(1) }, { metadata: { digline: { cases } } });
  expect(compare(buildSide({ a: "2", b: "2" }), buildSide({ a: "1", b: "1" })).cases.edited).toEqual(["a", "b"]);
  expect(compare(buildSide({}), buildSide({ a: "1" })).cases.edited).toEqual([]);
  expect(compareOverrides({}, {}).pins.withdrawn).toEqual([]);
});

test("every price is withheld when base_url is set, even if base_url is itself withheld", () => {
  const values = { output_per_mtok: 1, cache_read_per_mtok: 2, cache_write_per_mtok: 3 };
  const side = { target_config: { values, withheld: ["base_url"] } };
  expect(compareOverrides(side, side).targetConfig.map(({ after }) => after)).toEqual([null, null, null, null]);
  const [hidden, open] = [{ target_config: { withheld: ["base_url"] } }, { target_config: { values: { model: "m" } } }];
  expect(compareOverrides(hidden, open).targetConfig.map(({ outcome }) => outcome)).toEqual(["unknown", "new"]);
});

describe("a rule is one check, in one scope, at one occurrence", () => {
  const describeRules = (run, baseline) =>
    compare(run, baseline).rules.map((rule) =>
      `${rule.scope} ${rule.rule} ${rule.field} ${rule.after} ${rule.direction}`.trim(),
    );

  test("and they are listed in that order", () => {
    const buildSide = (isChanged) => {
      const createCheckVerdict = (name, threshold) =>
        createVerdict(1, { name, threshold: isChanged ? threshold : 0.5 });
      return buildRun(
        {
          a: createCheckVerdict("z", 0.9),
          b: [createCheckVerdict("m", 0.6), createCheckVerdict("m", 0.7), createCheckVerdict("m", 0.8)],
        },
        { aggregate: [createCheckVerdict("m", 0.1), createCheckVerdict("m", 0.2), createCheckVerdict("a", 0.3)] },
      );
    };
    expect(describeRules(buildSide(true), buildSide(false))).toEqual([
      "case m threshold 0.6 tightened",
      "case m threshold 0.7 tightened",
      "case m threshold 0.8 tightened",
      "case z threshold 0.9 tightened",
      "run a threshold 0.3 loosened",
      "run m threshold 0.1 loosened",
      "run m threshold 0.2 loosened",
    ]);
  });

  test.each([
    ["threshold", createVerdict(1, { threshold: 0.6 })],
    ["tolerance", createVerdict(1, { tolerance: 0.1 })],
    ["samples", createVerdict([1, 1])],
    ["floor_standard_errors", createVerdict(1, { floor_standard_errors: 2 })],
    ["false_alarm_rate", createVerdict(1, { metadata: { false_alarm_rate: 0.05 } })],
  ])("a %s that differs in one case among many is unknown", (field, outlier) => {
    const buildSide = (c) => buildRun({ a: createVerdict(1), b: createVerdict(1), c, d: createVerdict(1) });
    expect(compare(buildSide(outlier), buildSide(createVerdict(1))).rules).toMatchObject([
      { field, outcome: "unknown" },
    ]);
  });

  test("an error in the first case does not hide how many samples the others took", () => {
    const buildSide = (a) => buildRun({ a, b: createVerdict(1) });
    expect(compare(buildSide(createVerdict(null)), buildSide(createVerdict(1))).rules).toEqual([]);
  });

  test("an aggregate's rules need no case verdict, and its samples have no direction", () => {
    const buildSide = (cases, samples) => buildRun(cases, { aggregate: [createVerdict(samples, { name: "f1" })] });
    expect(describeRules(buildSide({}, [1, 1]), buildSide({ a: createVerdict(1) }, 1))).toEqual(["run f1 samples 2"]);
  });

  test("a per-case check is never a group, and one sampled check makes min_agreement unknown", () => {
    const run = buildRun(
      { a: [createVerdict(1), createVerdict([1, 1], { name: "q[group=a]" })] },
      { config_hash: "other" },
    );
    expect(compare(run, buildRun({ a: createVerdict(1) })).rules).toMatchObject([
      { outcome: "new", expansion: "" },
      { rule: "min_agreement", checkId: "", scope: "run", expansion: "" },
    ]);
  });

  test("an optional field that is inconsistent in the baseline is unknown", () => {
    const mixed = buildRun({ a: createVerdict(1), b: createVerdict(1, { floor_standard_errors: 1 }) });
    expect(compare(buildRun({ a: createVerdict(1) }), mixed).rules).toMatchObject([{ outcome: "unknown" }]);
  });
});
