// Coverage of a scenario, derived from the reference's results and the input documents, never from `src`.
import { findDepartures, getCaseId } from "./expected-results.ts";

const addPrefix = (prefix, names) => names.split(" ").map((name) => `${prefix} ${name}`);
const CONFIG_OUTCOMES = "same changed new missing unknown";
const HEADLINE_FLAGS =
  `worse canary_moved config_changed artifacts_changed target_config_changed judge_config_changed rejudged
  target_echoed pinned_unchecked pinned_unreferenced pinned_withdrawn suspended on_the_line unreconciled
  reference_unreconciled misnamed modules_unchecked`.split(/\s+/);
const RULES = [
  "new",
  "missing",
  "errored",
  "pass to fail",
  "fail to pass",
  "denominator",
  "tolerance",
  "floor",
  "moved",
];

export const MUST_REACH = [
  ...RULES.map((rule) => `rule ${rule}`),
  ...addPrefix("compare exit", "0 1 2 64"),
  ...addPrefix("exit 1 by", "worse canary_moved"),
  ...addPrefix("exit 2 by", "unjudged scale_lost pinned_drifted pinned_lost nothing_judged"),
  ...addPrefix("departure", "approved-rules lowered-threshold approved-missing unapproved-failure"),
  ...addPrefix("departure", "newly-suspended fewer-samples judge-changed aggregate-lost"),
  ...HEADLINE_FLAGS.map((flag) => `headline ${flag}`),
  ...addPrefix("row", "aggregate aggregate_floor canary calibration on_floor_edge on_tolerance_edge"),
  ...addPrefix("config", CONFIG_OUTCOMES),
  ...addPrefix("suite rule", "new missing unknown new_group now_grouped min_agreement"),
  ...["threshold", "tolerance", "samples", "floor_standard_errors"].flatMap((field) =>
    addPrefix(field, "loosened tightened"),
  ),
  ...addPrefix("shape", "extremes single_claim claims_unrecorded sample_means"),
  ...addPrefix("input", "rounding_tie outside_bmp duplicate_check mixed_sample_counts projected"),
  ...addPrefix("withheld", "run baseline"),
  ...addPrefix("diff exit", "0 64"),
  ...addPrefix("diff", "same differs errored only_left only_right flipped intervals_overlap intervals_disjoint"),
  ...addPrefix("explain", "run comparison"),
  ...addPrefix("log", "rolls replays spread register register_torn register_unreadable unreadable refused"),
  ...addPrefix("log absence", "declared_nothing several_judges withheld not_reported not_recorded echoed"),
  ...["register", "promote", "delete"].flatMap((commandName) => addPrefix(`${commandName} exit`, "0 64")),
];

const listTruthyKeys = (prefix, flags) =>
  Object.keys(flags).flatMap((name) => (flags[name] ? `${prefix} ${name}` : []));

const COVERAGE_EXTRACTORS = {
  compare: (json, scenario) => [
    ...(json.exit_code === 1 ? [`exit 1 by ${json.worse ? "worse" : "canary_moved"}`] : []),
    ...(json.exit_code === 2 ? [`exit 2 by ${json.unjudged_causes[0]}`] : []),
    ...listTruthyKeys("headline", json),
    ...json.deltas.flatMap((row) => listRowItems(row, scenario)),
    ...[...json.target_config_deltas, ...json.judge_config_deltas].map(({ outcome }) => `config ${outcome}`),
    ...json.suite_deltas.flatMap(({ rule, outcome, expansion, field, direction }) => [
      ...addPrefix("suite rule", `${rule} ${outcome} ${expansion}`),
      `${field} ${direction}`,
    ]),
    ...json.shape.flatMap(({ run }) => listTruthyKeys("shape", run)),
    ...listInputItems(scenario),
    ...findDepartures(scenario).departures.map((name) => `departure ${name}`),
  ],
  diff: (json) => json.checks.flatMap((row) => [`diff ${row.outcome}`, ...listTruthyKeys("diff", row)]),
  explain: (json) => [`explain ${json.scope}`],
  log: (json) => [
    ...Object.keys(json).flatMap((key) => ((json[key]?.length ?? json[key]) ? `log ${key}` : [])),
    ...json.spans.map(({ absence }) => `log absence ${absence}`),
  ],
};

const getVerdicts = (run, id) => run.results.find((result) => result.case_id === id)?.verdicts ?? run.aggregate;

function listRowItems(row, { run, baseline }) {
  const [before, after] = [baseline, run].map((document) =>
    getVerdicts(document, getCaseId(row)).find(({ assertion }) => assertion === row.assertion),
  );
  const flags = {
    aggregate: row.scope === "run",
    aggregate_floor: row.scope === "run" && row.within_noise,
    canary: row.canary,
    calibration: row.calibration,
    on_floor_edge: row.within_noise && [row.noise_min, row.noise_max].includes(row.after),
    on_tolerance_edge: row.delta && Math.abs(row.delta) === after.tolerance,
  };
  return [`rule ${getDecidingRule(row, before, after)}`, ...listTruthyKeys("row", flags)];
}

function getDecidingRule(row, before, after) {
  if (row.delta === null) return row.outcome;
  if (before.status !== after.status) return `${before.status} to ${after.status}`;
  if (row.denominator_moved) return "denominator";
  if (row.outcome === "unchanged") return row.within_noise ? "floor" : "tolerance";
  return "moved";
}

function listInputItems({ run, baseline }) {
  const verdicts = run.results.flatMap((result) => result.verdicts.map((verdict) => ({ ...verdict, result })));
  const findBaselineVerdict = ({ result, assertion_id: id }) =>
    getVerdicts(baseline, result.case_id).find((verdict) => verdict.assertion_id === id);
  return [
    ...listTruthyKeys("withheld", { run: run.redacted, baseline: baseline.redacted }),
    ...listTruthyKeys("input", {
      rounding_tie: verdicts.some(({ score }) => (score * 128) % 2 === 1),
      outside_bmp: run.results.some(({ case_id: id }) => /^[\u{10000}-\u{10ffff}]/u.test(id)),
      duplicate_check: run.results.some(
        (result) => new Set(result.verdicts.map((verdict) => verdict.assertion_id)).size < result.verdicts.length,
      ),
      mixed_sample_counts: verdicts.some(
        (verdict) => verdict.samples?.length < findBaselineVerdict(verdict)?.samples?.length,
      ),
      projected: run.projected,
    }),
  ];
}

/** Returns the items of `MUST_REACH` that `scenario` covers. */
export function listCoveredItems(scenario, referenceResults) {
  const coveredItems = scenario.commands.flatMap(([commandName], index) => {
    const { code, json } = referenceResults[index];
    return [`${commandName} exit ${code}`, ...(json ? COVERAGE_EXTRACTORS[commandName](json, scenario) : [])];
  });
  return MUST_REACH.filter((item) => coveredItems.includes(item));
}
