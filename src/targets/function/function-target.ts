import * as z from "zod/mini";
import type { Pricing } from "../../checks/judge/model.ts";
import { readPricing } from "../../checks/judge/model-options.ts";
import type { Answer, AnyVars } from "../../core/run/case.ts";
import { computeCost } from "../../models/pricing.ts";
import { isSdkResult, readSdkResult } from "../../models/sdk-result.ts";
import { invalidateEnvironmentSecrets } from "../../system/secrets.ts";
import { getErrorMessage } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { toCamelCaseKey } from "../../util/key-case.ts";
import { assertShape, buildFunctionSchema, getNonEmptySchema } from "../../util/validation.ts";
import { type RawAnswer, readAnswer } from "../answer.ts";
import { type GeneratedText, ShapeError, type Target, type TargetFunction } from "../target.ts";

const ANSWER_FIELDS = "output input costUsd latencyMs usage tools toolCalls modelSteps config metadata".split(" ");

export interface FunctionTargetOptions<Vars = AnyVars> {
  readonly answer: TargetFunction<Vars>;
  /** Files that only this target's runs record, relative to the suite file. */
  readonly artifacts?: readonly string[];
}

/** Declares a function target with its own `artifacts`, as in an A/B test. Without artifacts, pass the bare function. */
export function functionTarget<Vars = AnyVars>(options: FunctionTargetOptions<Vars>): Target {
  const shape = { answer: buildFunctionSchema(), artifacts: z.optional(z.array(getNonEmptySchema())) };
  assertShape(z.strictObject(shape), options as unknown, "functionTarget");
  const { answer, artifacts } = options as FunctionTargetOptions;
  return {
    kind: "target",
    artifacts,
    async open() {
      invalidateEnvironmentSecrets();
      return {
        call: async ({ id, vars, context, metadata, expected, label, group, canary }, { sample, signal }) =>
          toAnswer(await answer({ id, vars, context, metadata, expected, label, group, canary, sample, signal })),
      };
    },
  };
}

/** Converts a `generateText` result to an answer, with `costUsd` computed from `pricing`. */
export function priced(result: GeneratedText, pricing: Pricing): Answer {
  const answer = toAnswer(result);
  return { ...answer, costUsd: computeCost(answer.usage, readPricing(pricing, "priced", toCamelCaseKey)) };
}

function toAnswer(reply: unknown): Answer {
  if (typeof reply === "string") return { output: reply };
  try {
    return readAnswer(toRawAnswer(reply), (field) => `its \`${field}\``);
  } catch (error) {
    throw new ShapeError(getErrorMessage(error));
  }
}

function toRawAnswer(reply: unknown): RawAnswer {
  if (isRecord(reply) && isSdkResult(reply)) {
    if ("textStream" in reply) throw new Error("it returned a stream. Return its awaited `text`, or use generateText");
    return readSdkResult(reply);
  }
  if (!isRecord(reply) || reply.output == null) {
    throw new Error("it returned neither a string nor an object with an `output`");
  }
  // Unknown keys are ignored, except a case variant of an answer field, whose value would be silently lost.
  for (const key of Object.keys(reply)) {
    const intendedField = ANSWER_FIELDS.find((field) => field.toLowerCase() === key.replaceAll("_", "").toLowerCase());
    if (intendedField && !(intendedField in reply))
      throw new Error(`it returned \`${key}\`. Did you mean \`${intendedField}\`?`);
  }
  return reply;
}
