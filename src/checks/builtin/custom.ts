import * as z from "zod/mini";
import type { Answer, AnyVars, Case, Message } from "../../core/run/case.ts";
import type { OutputKind } from "../../core/run/run.ts";
import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { isRecord } from "../../util/json.ts";
import { toJsonValue } from "../../util/to-json-value.ts";
import { buildFunctionSchema, getNonEmptySchema } from "../../util/validation.ts";
import type { CheckOptions, InferredCheck } from "../check.ts";
import { ALL_KINDS, declareCheck } from "../declare.ts";

interface OutputByKind {
  readonly text: string;
  readonly structured: AnyVars;
  readonly conversation: readonly Message[];
  readonly undeclared: AnyVars[string];
}

/** The case and the answer to it. `metadata` is the case's; the target's is in `answer`. */
export type ScoreRequest<Vars = AnyVars, Kind extends keyof OutputByKind = "undeclared"> = Omit<Case<Vars>, "written"> &
  Omit<Answer, "output" | "metadata"> & {
    readonly output: OutputByKind[Kind];
    readonly answer: Answer;
    /** Aborts on a timeout or an interruption. */
    readonly signal: AbortSignal;
  };

/** A score from 0 to 1, where true is 1. */
export type ScoreReply =
  | number
  | boolean
  | {
      readonly score: number | boolean;
      readonly reason?: string;
      readonly metadata?: Readonly<Record<string, unknown>>;
    };

export interface CustomOptions<Vars = AnyVars, Kind extends keyof OutputByKind = "undeclared"> extends CheckOptions {
  /** `name` and `accepts` alone identify the check: the function's code is not hashed. */
  readonly name: string;
  /** Every kind by default. Listing kinds narrows the type of `output`. */
  readonly accepts?: readonly (Kind & OutputKind)[];
  /** True if a model produces the score, so that the check can be calibrated. */
  readonly judged?: boolean;
  readonly score: (request: ScoreRequest<Vars, Kind>) => ScoreReply | Promise<ScoreReply>;
}

/** Your own function as a check. */
export function custom<Vars = AnyVars, Kind extends keyof OutputByKind = "undeclared">(
  options: CustomOptions<Vars, Kind>,
): InferredCheck<Vars> {
  return declareCheck(options as unknown as CustomOptions, {
    type: "custom",
    className: "Custom",
    shape: { name: getNonEmptySchema(), score: buildFunctionSchema(), judged: z.optional(z.boolean()) },
    describe: ({ judged, score }) => ({ accepts: ALL_KINDS, judged, scorer: score, readsMetadata: true }),
    prepare:
      ({ score }) =>
      async (answer, { written: _written, ...testCase }, { runUserCode }) =>
        parseScoreReply(await runUserCode((signal) => score({ ...answer, ...testCase, answer, signal }))),
  }) as InferredCheck<Vars>;
}

/** The keys of a verdict's metadata that digline sets and acts on. A user's key of such a name gets the prefix `user_`. */
const CONTROL_KEY =
  /^(?:samples|scores|agreement|spread|reasons|repeated|false_alarm_rate|unreconciled|misnamed|mean_score|judgement_threshold|at_least(?:_of)?|max_(?:usd|ms)|errored_(?:samples|judgings|(?:share_)?at_\d+)|judge_(?:samples|errored|min|max|answer))$/;

/** Validates the value that user code returned, and converts it to a `SampleScore`. */
export function parseScoreReply(reply: unknown): SampleScore {
  const { score, reason, metadata } = isRecord(reply) ? reply : ({ score: reply } as Record<string, unknown>);
  const reasonText = typeof reason === "string" && reason.trim() !== "" ? reason : undefined;
  if (typeof score !== "number" && typeof score !== "boolean") {
    const received = score == null ? "no score" : `a score of type ${typeof score}, not a number or a boolean`;
    return createErrorScore(`the check returned ${received}${reasonText ? `: ${reasonText}` : ""}`);
  }
  const jsonMetadata = toJsonValue(metadata ?? {});
  if (!isRecord(jsonMetadata)) return createErrorScore("the check returned `metadata` that is not an object");
  const entries = Object.entries(jsonMetadata).map(([key, value]) => [
    CONTROL_KEY.test(key) ? `user_${key}` : key,
    value,
  ]);
  const displayScore = typeof score === "number" ? roundTo6Decimals(score) : score;
  return {
    score: Number(score),
    reason: reasonText ?? `the check returned ${displayScore}`,
    metadata: Object.fromEntries(entries),
  };
}
