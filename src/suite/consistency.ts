import { parseVote } from "../checks/aggregate-samples.ts";
import { findContradiction } from "../checks/contradictions.ts";
import type { Calibration, Case } from "../core/run/case.ts";
import { isOrdinary } from "../core/run/run.ts";
import { quoteText, Refusal, withErrorContext } from "../util/errors.ts";
import { findClosestMatch, formatSuggestion } from "../util/suggest.ts";
import type { Suite, SuiteCheck } from "./suite.ts";

/** Refuses a suite whose parts are individually valid but mutually inconsistent. */
export function assertConsistentSuite(suite: Suite): void {
  assertChecks(suite);
  for (const { name, over } of suite.aggregates)
    withErrorContext(`${name}: \`over\``, () => getCheckByName(over, suite));
  if (suite.commitAnswers && !suite.recordResponses) {
    throw new Refusal(
      "invalid_input",
      "`commitAnswers` requires `recordResponses`: without it a run has no answers to commit.",
      { remedy: "Set `recordResponses` to true, or remove `commitAnswers`." },
    );
  }
  for (const testCase of suite.cases)
    withErrorContext(`case ${quoteText(testCase.id)}`, () => assertCase(testCase, suite));
}

function assertChecks({ checks, aggregates, samples }: Suite): void {
  if (checks.length === 0)
    throw new Refusal("invalid_input", "`assertions` must contain at least one check that is not an aggregate.");
  // Verdicts are paired by id, so a run with duplicate ids could not be compared or promoted.
  for (const [, duplicate] of Map.groupBy([...checks, ...aggregates], ({ id }) => id).values()) {
    if (duplicate)
      throw new Refusal("invalid_input", `two ${quoteText(duplicate.name)} checks have the same id.`, {
        remedy: "Give each a distinct `name`.",
      });
  }
  for (const { name, atLeast, repeats = 1 } of checks) {
    if (atLeast === undefined || parseVote(atLeast).total === samples * repeats) continue;
    throw new Refusal(
      "invalid_input",
      `\`atLeast\` counts ${parseVote(atLeast).total} judgings, but each case gets ${samples * repeats} (the suite's \`samples\` times any repeats).`,
      { location: name, remedy: `Set \`atLeast\` to "k/${samples * repeats}", or change \`samples\`.` },
    );
  }
  const pair = findContradiction(checks)?.map(({ name }) => quoteText(name));
  if (pair)
    throw new Refusal(
      "invalid_input",
      `the checks ${pair.join(" and ")} contradict each other: no sequence of tool calls passes both.`,
      { remedy: "Change or remove one of them." },
    );
}

function getCheckByName(name: string, { checks }: Suite): SuiteCheck {
  const [check, duplicate] = checks.filter((check) => check.name === name);
  if (duplicate)
    throw new Refusal("invalid_input", `several checks are named ${quoteText(name)}.`, {
      remedy: "Give each a distinct `name`.",
    });
  if (check) return check;
  const names = checks.map((check) => check.name);
  throw new Refusal(
    "invalid_input",
    `no check is named ${quoteText(name)}.${formatSuggestion(name, names) || ` The checks are ${names.join(", ")}.`}`,
  );
}

function assertCase(testCase: Case, suite: Suite): void {
  if (!isOrdinary(testCase)) assertMonitoringCase(testCase, suite);
  else if (suite.aggregates.length > 0) assertLabel(testCase.label);
  const { calibration, suspended } = testCase;
  const applicableChecks = calibration
    ? [withErrorContext("`calibration`", () => getCalibratedCheck(calibration, suite))]
    : suite.checks;
  for (const { name, assertApplicable } of suspended ? [] : applicableChecks) {
    if (assertApplicable) withErrorContext(`check ${quoteText(name)}`, () => assertApplicable(testCase));
  }
}

function assertLabel(label: string | undefined): void {
  if (label === undefined)
    throw new Refusal("invalid_input", "`label` is missing, and aggregates require it on each case.", {
      remedy: 'Set `label` to "positive" or "negative".',
    });
  if (label !== "positive" && findClosestMatch(label, ["positive"])) {
    throw new Refusal(
      "invalid_input",
      `the \`label\` ${quoteText(label)} would count as negative. Did you mean "positive"?`,
    );
  }
}

/** A canary monitors the model and a calibration case the judge; neither measures the feature. */
function assertMonitoringCase({ canary, calibration, group }: Case, { samples }: Suite): void {
  const role = canary ? "`canary`" : "`calibration`";
  if (canary && calibration)
    throw new Refusal("invalid_input", "`canary` and `calibration` are mutually exclusive.", {
      remedy: "Remove one of them.",
    });
  if (group !== undefined)
    throw new Refusal("invalid_input", `${role} excludes the case from aggregates, so it cannot have a \`group\`.`, {
      remedy: "Remove `group`.",
    });
  if (samples < 2)
    throw new Refusal(
      "invalid_input",
      `${role} requires the suite's \`samples\` to be 2 or more, to distinguish a change from noise; received ${samples}.`,
      { remedy: "Increase `samples`." },
    );
}

function getCalibratedCheck({ check: name, low, high }: Calibration, suite: Suite): SuiteCheck {
  if (low > high) throw new Refusal("invalid_input", `\`low\` ${low} is greater than \`high\` ${high}.`);
  const check = getCheckByName(name, suite);
  if (!check.judged)
    throw new Refusal("invalid_input", `${quoteText(name)} is not a judged check, so it cannot be calibrated.`);
  if (check.atLeast)
    throw new Refusal(
      "invalid_input",
      `${quoteText(name)} cannot be calibrated: with \`atLeast\`, its score is a pass count and not the judge's score.`,
    );
  return check;
}
