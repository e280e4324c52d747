import { type Answer, type Case, getOutputKind } from "../core/run/case.ts";
import { createErrorScore, type SampleScore } from "../core/run/sampling.ts";
import { getErrorMessage } from "../util/errors.ts";
import type { Check, CheckContext } from "./check.ts";

/** Scores one answer. An exception or an out-of-range score becomes an error, never a numeric score. */
export async function applyCheck(
  check: Check,
  answer: Answer,
  testCase: Case,
  context: CheckContext,
): Promise<SampleScore> {
  const kind = getOutputKind(answer.output);
  if (check.reads === undefined && !check.accepts.includes(kind)) {
    return createErrorScore(`the output is ${kind}, and this check reads ${check.accepts.join(" or ")}`);
  }
  try {
    const sampleScore = await check.evaluate(answer, testCase, context);
    const { score } = sampleScore;
    if (score === null || (typeof score === "number" && score >= 0 && score <= 1)) return sampleScore;
    return createErrorScore(`the score is ${String(score)}, not a number from 0 to 1`);
  } catch (error) {
    return createErrorScore(`the check failed: ${getErrorMessage(error)}`);
  }
}
