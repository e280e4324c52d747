import type { Answer } from "../core/run/case.ts";
import type { SampleScore } from "../core/run/sampling.ts";
import type { Check } from "./check.ts";

/** By class name, the parameter that lists the tool calls that a check requires. */
const REQUIRED_CALLS_PARAMETER: Readonly<Record<string, string>> = {
  ToolsCalled: "expected",
  Subsequence: "tools",
  ToolCalledWith: "tool",
};
/** Checks that, once failed, cannot pass with additional calls. */
const UPPER_BOUND_CLASSES = ["Never", "MaxSteps"];

/**
 * Finds two tool checks that no answer can pass together. Ignores checks with a `threshold` below 1, vars, repeats or
 * `atLeast`.
 */
export function findContradiction(checks: readonly Check[]): [Check, Check] | undefined {
  const strictChecks = checks.filter(
    (check) =>
      check.reads === "tools" && check.threshold === 1 && !check.assertApplicable && !check.repeats && !check.atLeast,
  );
  for (const first of strictChecks) {
    const other = strictChecks.find((check) => isContradictory(first, check));
    if (other) return [first, other];
  }
  return undefined;
}

function isContradictory({ className, parameters }: Check, other: Check): boolean {
  if (className === "Before")
    return other.parameters.first === parameters.then && other.parameters.then === parameters.first;
  const parameterName = REQUIRED_CALLS_PARAMETER[className];
  if (parameterName === undefined || (className !== "ToolsCalled" && !UPPER_BOUND_CLASSES.includes(other.className)))
    return false;
  const tools = [parameters[parameterName]].flat() as string[];
  if (other.className === "ToolCalledWith") return !tools.includes(other.parameters.tool as string);
  // A tool check's `evaluate` is synchronous and reads only the answer.
  return (other.evaluate as (answer: Answer) => SampleScore)({ output: "", tools }).score === 0;
}
