// Derives this tool's expected results from the reference's results and the input documents, never from `src`.
import { isDeepStrictEqual } from "node:util";
import { roundTo6Decimals } from "../../src/python-compat/rounding.ts";
import { recordDeparture } from "./departures.ts";
import { BASELINE_FILE, SUITE_CONFIG_HASH } from "./documents.ts";
import {
  isCounted,
  isMovedCanary,
  isRegression,
  isScored,
  isUnapprovedFailure,
  listExpectedPairs,
} from "./restated-runs.ts";

function hasFewerSamples({ caseId, before, after }) {
  if (caseId === undefined || !isScored(before) || !isScored(after)) return false;
  // A repeated check has `sample_means` only for several answers. Without it, `samples` counts one answer's judgings.
  const isRepeated = before.sample_means || after.sample_means;
  const countAnswers = (verdict) =>
    (isRepeated && !verdict.sample_means) || !Number.isInteger(verdict.metadata?.samples)
      ? 1
      : verdict.metadata.samples;
  return countAnswers(after) < countAnswers(before);
}

function hasOtherJudge({ judge_config: before }, { judge_config: after }) {
  if (after?.identities?.length > 0 && before.identities?.some((identity) => !after.identities.includes(identity)))
    return true;
  if (!before.values || !after?.values) return false;
  const isChanged = (field) => (before.values[field] ?? null) !== (after.values[field] ?? null);
  const isDisclosed = (field) => ![before, after].some(({ withheld }) => withheld?.includes(field));
  return (
    ["provider", "model", "temperature"].filter(isDisclosed).some(isChanged) ||
    Boolean(before.values.resolved_model && after.values.resolved_model && isChanged("resolved_model"))
  );
}

/** The causes of exit 2 that the reference lacks, in reporting order. A departure is named after its cause. */
const CAUSE_PREDICATES = {
  approved_missing: (pairs) => pairs.some(({ after, result }) => !after && !result?.suspended),
  unapproved_failure: (pairs) => pairs.some(isUnapprovedFailure),
  newly_suspended: (pairs) => pairs.some(({ before, result }) => before && result?.suspended),
  fewer_samples: (pairs) => pairs.some(hasFewerSamples),
  judge_changed: (_, { baseline, run }) => hasOtherJudge(baseline, run),
  aggregate_lost: (pairs) =>
    pairs.some(({ caseId, before, after }) => caseId === undefined && isScored(before) && after?.status === "error"),
};

/** Returns the expected `pairs`, the additional `causes`, and the names of the `departures` that apply to either. */
export function findDepartures(scenario) {
  const pairs = listExpectedPairs(scenario);
  const causes = Object.keys(CAUSE_PREDICATES).filter((cause) => CAUSE_PREDICATES[cause](pairs, scenario));
  const rowDepartures = new Set(pairs.flatMap(({ departure }) => departure ?? []));
  return { pairs, causes, departures: [...causes.map((cause) => cause.replace("_", "-")), ...rowDepartures] };
}

const OUTCOME_ORDER = ["regressed", "errored", "new", "missing", "improved", "unchanged"];

/** Returns the expected exit `code`, the additional `causes` and, if rules differ, the expected rows and their totals. */
function deriveVerdict(referenceCode, scenario) {
  if (!scenario.run || !scenario.baseline) return { code: referenceCode, causes: [], pairs: [] };
  const { pairs, causes, departures } = findDepartures(scenario);
  for (const name of departures) recordDeparture(name);
  // The code starts from the reference's, so a departure can only turn 0 into 2, or either into 1.
  const code = referenceCode === 0 && causes.length > 0 ? 2 : referenceCode;
  if (!scenario.restatedRows) return { code, causes, pairs };
  const rows = pairs.map(({ row }) => row);
  if (pairs.every(({ departure }) => !departure)) return { code, causes, pairs, rows };

  const countRows = (predicate) => rows.filter(predicate).length;
  const countOutcome = (outcome) => countRows((row) => isCounted(row) && row.outcome === outcome);
  const totals = {
    counts: Object.fromEntries(OUTCOME_ORDER.map((outcome) => [outcome, countOutcome(outcome)])),
    worse: rows.some(isRegression),
    canary_moved: rows.some(isMovedCanary),
    within_noise: countRows((row) => row.within_noise && !row.calibration),
    denominator_moved: countRows((row) => row.denominator_moved && !row.calibration),
  };
  // The reference takes a canary with an equal score for moved if it passes a lowered threshold.
  const hasSteadyCanary = pairs.some(
    ({ departure, row }) => departure === "lowered-threshold" && row.canary && row.delta === 0,
  );
  const unmovedCode = hasSteadyCanary ? (scenario.restatedRows.isUnjudged || causes.length > 0 ? 2 : 0) : code;
  return { code: totals.worse || totals.canary_moved ? 1 : unmovedCode, causes, pairs, rows, totals };
}

/** Returns `facts` with those that depend on row outcomes rebuilt from `pairs`. */
function rebuildRowFacts(facts, { pairs, rows, totals }) {
  const isReported = ({ row, after }) =>
    row.calibration ? after?.status === "error" : row.outcome !== "unchanged" || row.before !== row.after;
  const checkFacts = OUTCOME_ORDER.flatMap((outcome) =>
    pairs.filter((pair) => pair.row.outcome === outcome && isReported(pair)),
  ).map(({ checkId, after, row: { outcome, within_noise, canary, calibration, decided_by, ...fields } }) => ({
    ...fields,
    about: "check",
    kind: within_noise ? "within_noise" : outcome,
    assertion_id: checkId,
    threshold: after ? roundTo6Decimals(after.threshold) : null,
    noise_source: fields.noise_min === null ? "" : "reference",
  }));
  const countFacts = ["denominator_moved", "within_noise"]
    .map((kind) => ({ about: "run", kind, count: rows.filter((row) => row[kind]).length, state: null }))
    .filter(({ count }) => count > 0);
  const canaryFacts = totals.canary_moved ? [{ about: "run", kind: "canary", count: 0, state: true }] : [];

  const isRebuilt = ({ about, kind }) =>
    about === "check" ? kind !== "suspended" : ["denominator_moved", "within_noise", "canary"].includes(kind);
  const rebuilt = facts.filter((fact) => !isRebuilt(fact));
  const findLastIndex = (...kinds) => rebuilt.findLastIndex(({ kind }) => kinds.includes(kind));
  rebuilt.splice(findLastIndex("suite_config", "echoed") + 1, 0, ...canaryFacts);
  rebuilt.splice(findLastIndex("suite_config"), 0, ...countFacts);
  return rebuilt.toSpliced(rebuilt.findLastIndex(({ about }) => about !== "check") + 1, 0, ...checkFacts);
}

/** Returns `row.case_id` with the escapes decoded that JSON output uses for control and format characters. */
export const getCaseId = (row) =>
  row.case_id.replace(/\\(u\w{4}|U\w{8})/g, (_, code) => String.fromCodePoint(Number.parseInt(code.slice(1), 16)));

function isDuplicateCheck(fact, pairs) {
  if (fact.about !== "check") return false;
  const caseId = fact.scope === "run" ? undefined : getCaseId(fact);
  return pairs.filter((pair) => pair.caseId === caseId && pair.checkId === fact.assertion_id).length > 1;
}

/** `compare` is asked for `latest`, which has other rules than the suite, or rejudges answers older than `earlierRun`. */
function isStaleLatest({ run, earlierRun, commands: [compareCommand] }) {
  if (!run || !compareCommand.includes("latest")) return false;
  return run.config_hash !== SUITE_CONFIG_HASH || Boolean(run.rejudged_from && !earlierRun.rejudged_from);
}

/** Adds to a newly promoted baseline the replaced baseline's verdicts of the cases that the run suspends. */
function addSuspendedVerdicts(promoted, { run, baseline }) {
  if (!baseline || promoted.created_at !== run.created_at || baseline.redacted !== run.redacted) return promoted;
  const isSuspended = (caseId) => run.results.some((result) => result.case_id === caseId && result.suspended);
  // Both tools round a verdict's numbers when they read it.
  const roundNumber = (_, value) => (typeof value === "number" ? roundTo6Decimals(value) : value);
  const entries = JSON.parse(JSON.stringify(baseline.results), roundNumber)
    .filter(({ case_id: caseId, verdicts }) => isSuspended(caseId) && verdicts.length > 0)
    .map(({ case_id: caseId, verdicts }) => [caseId, verdicts]);
  if (entries.length === 0) return promoted;
  recordDeparture("suspended-scores");
  const digline = { suspended_verdicts: Object.fromEntries(entries) };
  return { ...promoted, metadata: { ...promoted.metadata, digline } };
}

/** By command name, the function that derives this tool's expected result from the reference's result. */
export const EXPECTED_RESULT_BUILDERS = {
  compare({ code: referenceCode, json }, scenario) {
    const isStale = isStaleLatest(scenario);
    if (isStale) recordDeparture("stale-run");
    const { code, causes, pairs, rows, totals } = deriveVerdict(isStale ? referenceCode || 2 : referenceCode, scenario);
    const deltas = json.deltas.map((row, index) => {
      if (pairs[index]?.departure) return rows[index];
      if (!rows?.[index].decided_by) return row;
      recordDeparture("added-keys");
      return { ...row, decided_by: rows[index].decided_by };
    });
    const unjudgedCauses = [...json.unjudged_causes, ...causes, ...(isStale ? ["stale_run"] : [])];
    return { code, json: { ...json, ...totals, deltas, exit_code: code, unjudged_causes: unjudgedCauses } };
  },
  explain({ code: referenceCode, json }, scenario, actual) {
    const verdict = deriveVerdict(referenceCode, scenario);
    const facts = (verdict.totals ? rebuildRowFacts(json.facts, verdict) : json.facts).map((fact, index) => {
      const actualInterval = actual.json?.facts[index]?.before_interval;
      if (isDeepStrictEqual(fact.before_interval, actualInterval) || !isDuplicateCheck(fact, verdict.pairs))
        return fact;
      recordDeparture("twin-checks");
      return { ...fact, before_interval: actualInterval };
    });
    return { code: verdict.code, json: { ...json, exit_code: verdict.code, facts } };
  },
  diff(referenceResult, { run, earlierRun }) {
    if (run?.projected === earlierRun?.projected) return referenceResult;
    recordDeparture("projected-diff");
    return { code: 64, json: null };
  },
  store({ json: { documents, register } }, scenario) {
    const adjustEntry = (entry) => {
      const { code, totals } = deriveVerdict(entry.exit_code, scenario);
      const values = { ...totals, ...totals?.counts };
      const outcome = Object.entries(entry.outcome).map(([key, value]) => [key, values[key] ?? value]);
      return { ...entry, exit_code: code, outcome: Object.fromEntries(outcome) };
    };
    const promoted = documents[BASELINE_FILE];
    return {
      json: {
        documents: { ...documents, ...(promoted && { [BASELINE_FILE]: addSuspendedVerdicts(promoted, scenario) }) },
        register: register.map(adjustEntry),
      },
    };
  },
};
