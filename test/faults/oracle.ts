// A naive reference comparison of two stored documents. It shares no code with the product.

const EPSILON = 2e-6;

/** Indexes the verdicts by case id, check id and occurrence. */
function indexVerdicts({ results = [], aggregate = [] }) {
  const verdictsByKey = new Map();
  for (const caseResult of [...results, { verdicts: aggregate }]) {
    for (const verdict of caseResult.verdicts) {
      let key = JSON.stringify([caseResult.case_id, verdict.assertion_id]);
      while (verdictsByKey.has(key)) key += "+";
      verdictsByKey.set(key, { ...verdict, caseResult });
    }
  }
  return verdictsByKey;
}

/** A drop is allowed only by noise that a check declares, or that an aggregate's samples show. */
const allowsNoise = (before, after) =>
  after.metadata.false_alarm_rate !== undefined ||
  (before.samples !== undefined &&
    (after.floor_standard_errors !== undefined || after.caseResult.case_id === undefined));

/** The reason that `run` must fail against `baseline`, or undefined if this oracle finds none. */
export function findFailureReason(run, baseline) {
  const [runVerdicts, baselineVerdicts] = [indexVerdicts(run), indexVerdicts(baseline)];
  if (![...runVerdicts.values()].some(({ caseResult }) => caseResult.case_id !== undefined)) return "it judges no case";
  for (const [key, after] of runVerdicts) {
    if (after.caseResult.case_id !== undefined && typeof after.score !== "number") return `${key} has no score`;
    if (!baselineVerdicts.has(key) && !after.caseResult.calibration && after.status === "fail")
      return `${key} is new and fails`;
  }
  for (const [key, before] of baselineVerdicts) {
    const after = runVerdicts.get(key);
    const isSuspended = run.results.some((result) => result.case_id === before.caseResult.case_id && result.suspended);
    if (after === undefined && !isSuspended) return `${key} is missing`;
    if (after?.score == null || before.score === null || after.caseResult.calibration) continue;
    if (after.metadata.false_alarm_rate === undefined && before.status === "pass" && after.status !== "pass")
      return `${key} no longer passes`;
    const hasDropped = before.score - after.score > after.tolerance + EPSILON;
    if (hasDropped && !allowsNoise(before, after) && before.metadata.considered === after.metadata.considered)
      return `${key} fell from ${before.score} to ${after.score}`;
  }
}

/** Whether anything at all could make `run` worse than `baseline`. */
export function canRegress(run, baseline) {
  const baselineVerdicts = indexVerdicts(baseline);
  return [...indexVerdicts(run)].some(([key, after]) => {
    const before = baselineVerdicts.get(key);
    if (before === undefined) return false;
    const hasChanged = before.score !== after.score || before.status !== after.status;
    return (
      after.score < before.score ||
      (hasChanged && (after.caseResult.canary || after.status === "fail")) ||
      (after.metadata.false_alarm_rate !== undefined && String(after.samples) !== String(before.samples))
    );
  });
}
