import type { Answer, Case } from "../core/run/case.ts";
import type { UsageTotals } from "../core/run/run.ts";
import type { Sample } from "../core/run/sample.ts";
import { FAILED_CALL, toCallTotals } from "../core/run/usage.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";
import type { OpenTarget } from "../targets/target.ts";
import { getErrorMessage } from "../util/errors.ts";
import type { ExecutionContext } from "./execution-context.ts";
import { SkippedCallError } from "./failures/hang-breaker.ts";
import { MAX_REASON_LENGTH, toStoredReason } from "./masking.ts";

/** The outcome of one call to the target, unmasked. It has either `answer` or `failure`. */
export interface SampleRecord extends Pick<Sample, "failure"> {
  readonly answer?: Answer;
  readonly usage?: UsageTotals;
}

/** Calls the target once, with retries. Never rejects: an error becomes `failure`. */
export async function generateSample(testCase: Case, index: number, context: ExecutionContext): Promise<SampleRecord> {
  const { calibration } = testCase;
  if (calibration) return { answer: { output: calibration.output, input: calibration.input } };
  try {
    const target = context.target as OpenTarget;
    const { value, latencyMs } = await context.targetExecutor.execute((signal) =>
      target.call(testCase, { sample: index, signal }),
    );
    // Rounded as it will be stored, so that a replay sees the same value.
    const answer = Object.assign({}, value, { latencyMs: value.latencyMs ?? roundTo6Decimals(latencyMs) });
    return { answer, usage: toCallTotals(answer) };
  } catch (error) {
    const kind = error instanceof Error && error.name === "ShapeError" ? "shape" : "raised";
    const reason = toStoredReason(`the target failed: ${getErrorMessage(error)}`, MAX_REASON_LENGTH.error);
    return { failure: { kind, reason }, usage: error instanceof SkippedCallError ? undefined : FAILED_CALL };
  }
}
