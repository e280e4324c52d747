// The expected rows of a run whose rules differ from the baseline's. The reference judges copies of the run that are
// restated under the baseline's rules, so no outcome or noise floor is computed here or taken from `src`.
import { keyOf } from "../../src/core/run/key.ts";
import { roundTo6Decimals } from "../../src/python-compat/rounding.ts";
import { getRunFile } from "./documents.ts";
import { runScenario } from "./tools.ts";

const compareBytes = (left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right));

/** Returns `{ caseId, checkId, before, after, result }` for each row, in the order of `deltas`. `result` is the run's. */
export function pairVerdicts({ run, baseline }) {
  const findCase = (document, caseId) => document.results.find((result) => result.case_id === caseId);
  const caseIds = new Set([...baseline.results, ...run.results].map((result) => result.case_id));
  return [...[...caseIds].sort(compareBytes), undefined].flatMap((caseId) => {
    const sides = [baseline, run].map(
      (document) => (caseId === undefined ? document.aggregate : findCase(document, caseId)?.verdicts) ?? [],
    );
    const checkIds = new Set(sides.flat().map((verdict) => verdict.assertion_id));
    return [...checkIds].sort(compareBytes).flatMap((checkId) => {
      const [before, after] = sides.map((verdicts) => verdicts.filter((verdict) => verdict.assertion_id === checkId));
      return Array.from({ length: Math.max(before.length, after.length) }, (_, index) => ({
        caseId,
        checkId,
        before: before[index],
        after: after[index],
        result: findCase(run, caseId),
      }));
    });
  });
}

export const isScored = (verdict) => typeof verdict?.score === "number";

const getRule = ({ threshold, tolerance, floor_standard_errors }) => ({ threshold, tolerance, floor_standard_errors });
const serializeRule = (verdict) => JSON.stringify(getRule(verdict));
const hasSameRule = (left, right) => serializeRule(left) === serializeRule(right);

function applyRule(verdict, rule) {
  const status = roundTo6Decimals(verdict.score) >= roundTo6Decimals(rule.threshold) ? "pass" : "fail";
  return { ...verdict, ...rule, status };
}

/** The verdict passes only because its threshold was lowered. */
const isPassWithoutGain = ({ before, after }) =>
  before?.status === "fail" && after?.status === "pass" && roundTo6Decimals(after.score - before.score) <= 0;

/** The run's verdict under the baseline's rule. A row without a baseline score takes its check's rule, if unique. */
function restateVerdict({ checkId, before, after }, pairs, { run, baseline }) {
  if (!isScored(after)) return after;
  if (isScored(before)) return hasSameRule(before, after) ? after : applyRule(after, getRule(before));
  if (run.config_hash === baseline.config_hash) return after;
  const approved = pairs.filter((pair) => pair.checkId === checkId && isScored(pair.before)).map((pair) => pair.before);
  const isUniqueRule = new Set(approved.map(serializeRule)).size === 1;
  return isUniqueRule && !hasSameRule(approved[0], after) ? applyRule(after, getRule(approved[0])) : after;
}

/**
 * Returns the reference's `deltas` under each side's rules, as `{ current, approved }`, and whether it has a cause
 * of exit 2, as `isUnjudged`. Returns undefined if no rule
 * differs, or if the reference refuses the documents.
 */
export async function judgeRestatedRuns(runReference, scenario) {
  if (!scenario.run || !scenario.baseline) return undefined;
  const pairs = pairVerdicts(scenario);
  if (pairs.every(({ before, after }) => !before || !after || hasSameRule(before, after))) {
    if (pairs.every((pair) => restateVerdict(pair, pairs, scenario) === pair.after)) return undefined;
  }
  async function judgeCopy(restate) {
    const replacements = new Map(pairs.filter(({ after }) => after).map((pair) => [pair.after, restate(pair)]));
    const text = JSON.stringify(scenario.run, (_, value) => replacements.get(value) ?? value);
    const [{ json }] = await runScenario(runReference, {
      files: { ...scenario.files, [getRunFile(scenario.run)]: text },
      commands: [["compare", "--run", keyOf(scenario.run), "--json", "full"]],
    });
    return json;
  }
  // With the baseline's threshold the status does not change, so the run's tolerance and floor decide.
  const current = await judgeCopy((pair) =>
    isPassWithoutGain(pair) && !(pair.result?.canary && roundTo6Decimals(pair.after.score - pair.before.score) < 0)
      ? applyRule(pair.after, { threshold: pair.before.threshold })
      : pair.after,
  );
  if (!current?.deltas) return undefined;
  const approved = await judgeCopy((pair) => restateVerdict(pair, pairs, scenario));
  return { current: current.deltas, approved: approved?.deltas, isUnjudged: current.unjudged_causes.length > 0 };
}

export const isCounted = (row) => !row.calibration && !row.denominator_moved;
export const isRegression = (row) => row.outcome === "regressed" && isCounted(row);
export const isMovedCanary = (row) => row.canary && ["regressed", "improved"].includes(row.outcome);

/** The verdict fails, and the baseline has no score for it. */
export const isUnapprovedFailure = ({ before, after, result }) =>
  after?.status === "fail" && !isScored(before) && !result?.calibration;

/** 2 for a row that gives exit 1, 1 for one that gives exit 2, and otherwise 0. */
function getSeverity(pair) {
  if (isRegression(pair.row) || isMovedCanary(pair.row)) return 2;
  return Number(isUnapprovedFailure(pair) || pair.after?.status === "error");
}

/**
 * Returns the pairs of `scenario`. If it has `restatedRows`, each pair also has the more severe of its two rows as
 * `row`, the verdict that gave it as `after`, and the name of the `departure` that applies to it, if any.
 */
export function listExpectedPairs(scenario) {
  const pairs = pairVerdicts(scenario);
  if (!scenario.restatedRows) return pairs;
  return pairs.map((pair, index) => {
    const departure = isPassWithoutGain(pair) ? "lowered-threshold" : undefined;
    const current = { ...pair, row: scenario.restatedRows.current[index], departure };
    // A canary whose status changed has moved in both tools. Only the direction differs.
    if (departure && current.row.canary && current.row.delta < 0)
      current.row = { ...current.row, outcome: "regressed" };
    const approved = {
      ...pair,
      row: scenario.restatedRows.approved[index],
      after: restateVerdict(pair, pairs, scenario),
    };
    const excessSeverity = getSeverity(approved) - getSeverity(current);
    if (excessSeverity > 0)
      return { ...approved, row: { ...approved.row, decided_by: "baseline" }, departure: "approved-rules" };
    if (
      getSeverity(current) === 0 ||
      !isScored(pair.before) ||
      !isScored(pair.after) ||
      hasSameRule(pair.before, pair.after)
    )
      return current;
    return { ...current, row: { ...current.row, decided_by: excessSeverity < 0 ? "run" : "both" } };
  });
}
