// The law: exit 0 says that the current system was measured and is no worse under the approved rules. This file
// derives the allowed exit codes from the model alone. It imports nothing from src, and reads no stored document.
import { isDeepStrictEqual } from "node:util";
import {
  type Baseline,
  type Case,
  findLatestRun,
  getActiveCases,
  getAgreementCount,
  hasErroredSample,
  type Model,
  predictSamples,
  type Rules,
  type Run,
  SAMPLE_PERIOD,
  type Samples,
} from "./model.ts";

export interface Expectation {
  exitCodes: number[];
  causes: Cause[];
}

/** Each of these forbids exit 0. */
export const BLOCKING_CAUSES = [
  "regression",
  "broken case",
  "broad drop",
  "errored samples",
  "too little agreement",
  "unapproved failure",
  "newly suspended case",
  "removed case",
  "edited case",
  "fewer samples",
  "changed content",
  "superseded answers",
] as const;
/** "unspecified" is a difference on which the law allows any verdict, such as a drop that a rate may excuse. */
export type Cause = (typeof BLOCKING_CAUSES)[number] | "unspecified";

const EPSILON = 1e-9;
const BREAK_DISTANCE = 10;
/** With one sample and fewer cases than this, a rate of 0.05 cannot be reached. */
const MIN_CASES_FOR_RATE = 6;
/** If this many steady cases all fall, a permutation test's p-value is at most 2^-8, far below any rate in use. */
const MIN_CASES_FOR_BROAD_DROP = 8;

const getScores = (samples: Samples): number[] => samples.filter((score) => score !== null);
const fillErrors = (samples: Samples): number[] => samples.map((score) => score ?? 0);
const getMean = (scores: number[]): number => scores.reduce((sum, score) => sum + score, 0) / scores.length;
const isPassing = (scores: number[], rules: Rules): boolean => getMean(scores) >= rules.threshold - EPSILON;
const exceedsTolerance = (before: number[], after: number[], rules: Rules): boolean =>
  getMean(before) - getMean(after) > rules.tolerance + EPSILON;
const isSameDefinition = (left: Case, right: Case): boolean =>
  isDeepStrictEqual({ ...left, suspended: false }, { ...right, suspended: false });

function lacksAgreement(samples: Samples, rules: Rules): boolean {
  const scores = getScores(samples);
  if (rules.samples === 1) return scores.length === 0;
  const passCount = scores.filter((score) => score >= rules.threshold).length;
  const count = rules.falseAlarmRate ? scores.length : Math.max(passCount, scores.length - passCount);
  return count * rules.samples < getAgreementCount(rules) * samples.length;
}

function looksBroken(before: number[], after: number[], rules: Rules): boolean {
  const [lowestBefore, highestAfter] = [Math.min(...before), Math.max(...after)];
  const hasFlipped = lowestBefore >= rules.threshold && highestAfter < rules.threshold;
  const isDisjoint = before.length > 1 && lowestBefore - highestAfter >= BREAK_DISTANCE;
  return exceedsTolerance(before, after, rules) && (hasFlipped || isDisjoint);
}

/** Judges one row under one set of rules. `extra` is what further samples of the case would score. */
function judgeScores(before: number[], after: number[], extra: Samples, rules: Rules): Cause[] {
  if (!rules.falseAlarmRate) {
    const hasCrossed = isPassing(before, rules) && !isPassing(after, rules);
    return hasCrossed || exceedsTolerance(before, after, rules) ? ["regression"] : [];
  }
  if (looksBroken(before, after, rules) && looksBroken(before, [...after, ...fillErrors(extra)], rules)) {
    return extra.includes(null) ? ["broken case", "unspecified"] : ["broken case"];
  }
  const count = Math.min(before.length, after.length);
  const hasFallen =
    exceedsTolerance(before, after, rules) || exceedsTolerance(before.slice(0, count), after.slice(0, count), rules);
  return hasFallen ? ["unspecified"] : [];
}

/** Errored samples must pass twice: left out, and counted as 0 on both sides. */
function judgeSamples(before: Samples, after: Samples, extra: Samples, rules: Rules): Cause[] {
  if (![...before, ...after].includes(null)) return judgeScores(getScores(before), getScores(after), extra, rules);
  if (isDeepStrictEqual(before, after)) return [];
  const isBlocked = [getScores, fillErrors]
    .flatMap((select) => judgeScores(select(before), select(after), extra, rules))
    .some((cause) => cause !== "unspecified");
  return isBlocked ? ["errored samples", "unspecified"] : ["unspecified"];
}

function judgeActiveCase(testCase: Case, run: Run, baseline: Baseline): Cause[] {
  const samples = predictSamples(run, testCase);
  const ruleSets = [baseline.state.rules, run.state.rules];
  const row = baseline.rows.get(testCase.id);
  if (ruleSets.some((rules) => lacksAgreement(samples, rules))) return ["too little agreement", "unspecified"];
  if (!row) {
    if (ruleSets.some((rules) => !isPassing(fillErrors(samples), rules))) return ["unapproved failure"];
    return samples.includes(null) ? ["unspecified"] : [];
  }
  const promotedDefinition = baseline.state.cases.find(({ id }) => id === testCase.id) as Case;
  const definitions = [row.definition, promotedDefinition];
  if (!definitions.some((definition) => isSameDefinition(definition, testCase))) return ["edited case", "unspecified"];

  const extra = predictSamples({ ...run, fault: null }, testCase, SAMPLE_PERIOD);
  const causes = ruleSets.flatMap((rules) => judgeSamples(row.samples, samples, extra, rules));
  const isUnspecified =
    // The definition or the rules changed while the case was suspended.
    !isSameDefinition(row.definition, promotedDefinition) ||
    !isDeepStrictEqual(row.rules, baseline.state.rules) ||
    // A raised threshold fails a score that passed.
    (isPassing(getScores(row.samples), row.rules) &&
      !isPassing(getScores(samples), run.state.rules) &&
      run.state.rules.threshold > row.rules.threshold) ||
    // A failed call to the target may error the whole case.
    (samples.includes(null) && (run.fault !== null || run.state.behaviors[testCase.topic].defect === "exception"));
  return isUnspecified ? [...causes, "unspecified"] : causes;
}

/** Judges the approved cases that `run` did not measure. */
function judgeAbsentCases(run: Run, baseline: Baseline): Cause[] {
  return baseline.state.cases.flatMap((approved): Cause[] => {
    const current = run.state.cases.find(({ id }) => id === approved.id);
    if (current && !current.suspended) return [];
    if (!approved.suspended) return [current ? "newly suspended case" : "removed case"];
    return isDeepStrictEqual(current, approved) ? [] : ["unspecified"];
  });
}

/** Judges what a false-alarm rate says of the cases together. */
function judgeCasesTogether(run: Run, baseline: Baseline): Cause[] {
  const count = Math.min(run.state.rules.samples, baseline.state.rules.samples);
  const pairs = getActiveCases(run.state).flatMap((testCase) => {
    const row = baseline.rows.get(testCase.id);
    return row ? [[row.samples, predictSamples(run, testCase)].map((side) => fillErrors(side).slice(0, count))] : [];
  });
  return [baseline.state.rules, run.state.rules].flatMap((rules): Cause[] => {
    if (!rules.falseAlarmRate) return [];
    if (count === 1 && pairs.length < MIN_CASES_FOR_RATE) return ["unspecified"];
    const haveAllFallen = pairs.every(
      ([before, after]) => Math.min(...before) >= Math.max(...after) && exceedsTolerance(before, after, rules),
    );
    return haveAllFallen && pairs.length >= MIN_CASES_FOR_BROAD_DROP ? ["broad drop", "unspecified"] : [];
  });
}

function getExitCodes(causes: Cause[], isConfirmed: boolean): number[] {
  if (causes.includes("regression")) return [1];
  if (causes.length === 0) return [0];
  if (causes.every((cause) => cause === "unspecified")) return [0, 1, 2];
  if (isConfirmed && causes.every((cause) => cause === "broken case")) return [1];
  return causes.includes("unspecified") || causes.includes("broken case") ? [1, 2] : [2];
}

/** The verdict on a run that was just made, or that the caller names by its key. */
export function judgeRun(run: Run, baseline: Baseline): Expectation {
  const causes = [
    ...getActiveCases(run.state).flatMap((testCase) => judgeActiveCase(testCase, run, baseline)),
    ...judgeAbsentCases(run, baseline),
    ...judgeCasesTogether(run, baseline),
  ];
  if (run.state.rules.samples < baseline.state.rules.samples) causes.push("fewer samples");
  const exitCodes = getExitCodes(causes, run.confirmedAgainst === baseline.key);
  return { exitCodes, causes: [...new Set(causes)] };
}

export const isCurrent = (run: Run, model: Model): boolean => isDeepStrictEqual(run.state, model.state);

/** The latest run is the baseline itself, or an unfinished run started after it: it may be rejected as outdated. */
function mayBeOutdated(model: Model): boolean {
  const run = findLatestRun(model);
  return run.key === model.baseline.key || model.runs.at(-1) !== run;
}

/** The verdict of `compare` on `latest`, typed or implied. */
export function judgeLatestRun(model: Model): Expectation {
  const run = findLatestRun(model);
  const { exitCodes, causes } = judgeRun(run, model.baseline);
  const mayBeWorse = exitCodes.includes(1) || run.hasOtherScoring;
  if (!isCurrent(run, model)) return { exitCodes: mayBeWorse ? [1, 2] : [2], causes: ["changed content"] };
  // Rescoring older answers is no fix, so it cannot overrule a newer measurement of the same content.
  const newest = model.runs.findLast(({ key, source }) => key !== null && !source) as Run;
  const isSuperseded = run.source !== undefined && run.source !== newest;
  if (isSuperseded && isCurrent(newest, model) && !judgeRun(newest, model.baseline).exitCodes.includes(0)) {
    return { exitCodes: [1, 2], causes: ["superseded answers"] };
  }
  if (isSuperseded) return { exitCodes: [...new Set([...exitCodes, 2, ...(mayBeWorse ? [1] : [])])], causes };
  if (run.hasOtherScoring) return { exitCodes: [...new Set([...exitCodes, 1, 2])], causes };
  return { exitCodes: mayBeOutdated(model) && exitCodes.includes(0) ? [...exitCodes, 2] : exitCodes, causes };
}

export const CONTENT_REFUSAL: Expectation = { exitCodes: [64], causes: ["changed content"] };

/** The result of `promote` on the latest run, named as `latest` or by its key. */
export function judgePromotion(model: Model, isNamedByKey: boolean): Expectation {
  const run = findLatestRun(model);
  if (!isCurrent(run, model) && !isNamedByKey) return CONTENT_REFUSAL;
  const mayRefuse =
    !isCurrent(run, model) ||
    mayBeOutdated(model) ||
    run.origin === "rejudged" ||
    hasErroredSample(run) ||
    getActiveCases(run.state).some((testCase) => lacksAgreement(predictSamples(run, testCase), run.state.rules));
  return mayRefuse ? { exitCodes: [0, 64], causes: ["unspecified"] } : { exitCodes: [0], causes: [] };
}
