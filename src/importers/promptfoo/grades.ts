import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { toText } from "../../util/json.ts";
import { toShortName } from "../naming.ts";
import { type Grade, toSampleScore } from "../results.ts";
import type { Component, Row } from "./schema.ts";

/** promptfoo scores these 0, and only `reason` shows that the check itself threw. */
const CHECK_ERROR_PATTERN =
  /^(?:Custom function threw error|(?:Python|Ruby) code execution failed|Scoring function error|Assertion aggregation error)/;

/** Assertion types whose `threshold` is negated, or applies to something other than the score. */
const NON_SCORE_THRESHOLD_TYPES = /^(?:cost|latency|levenshtein|perplexity|similar:euclidean|not-.*)$/;

/** A grade for each assertion of a graded row. */
export function extractGrades(row: Row): Grade[] {
  const components = row.gradingResult?.componentResults ?? [];
  const names = components.map(getCheckName);
  const grades = components.map((component, index): Grade => {
    const name = names[index] as string;
    const isDuplicateName = names.indexOf(name) !== names.lastIndexOf(name);
    return {
      check: isDuplicateName ? getQualifiedCheckName(component) : name,
      score: getScore(component),
      threshold: getThreshold(component),
      failed: !component.pass,
    };
  });
  const { threshold, assertScoringFunction } = row.testCase;
  const hasOwnRule = threshold != null || assertScoringFunction != null;
  const matchesComponents = components.length > 0 && (row.success || components.some(({ pass }) => !pass));
  if (matchesComponents && !hasOwnRule) return grades;

  const errorScore = grades.find(({ score }) => score.score === null)?.score;
  const overall = { pass: row.success, score: Number(row.success), reason: row.gradingResult?.reason };
  return [...grades, { check: "overall", score: errorScore ?? getScore(overall), threshold: 1 }];
}

/** The result of an `assert-set` has no assertion of its own. */
function getAssertion({ assertion, metadata }: Component): NonNullable<Component["assertion"]> {
  return assertion ?? metadata?.assertionSet ?? {};
}

function getCheckName(component: Component): string {
  const { metric, type } = getAssertion(component);
  return metric || type || "assert-set";
}

/** Disambiguates assertions that share a name by `type` and `value`, so that their order does not matter. */
function getQualifiedCheckName(component: Component): string {
  const { metric, type, value } = getAssertion(component);
  return [metric, type, value != null && toShortName(value)].filter(Boolean).join(": ") || getCheckName(component);
}

function getScore(component: Component): SampleScore {
  const { pass, score, reason } = component;
  const judgeFailed = [component, ...(component.componentResults ?? [])].some(({ metadata }) => metadata?.graderError);
  if (judgeFailed || (!pass && CHECK_ERROR_PATTERN.test(toText(reason)))) return createErrorScore(toText(reason));
  // A failed assertion with score 1 becomes 0, because no threshold fails a score of 1.
  return toSampleScore(!pass && score === 1 ? 0 : score, reason);
}

function getThreshold(component: Component): number | undefined {
  const { type, threshold } = getAssertion(component);
  return threshold == null || threshold < 0 || threshold > 1 || NON_SCORE_THRESHOLD_TYPES.test(type ?? "")
    ? undefined
    : threshold;
}
