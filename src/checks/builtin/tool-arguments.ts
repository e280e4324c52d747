import * as z from "zod/mini";
import type { ToolCall } from "../../core/run/case.ts";
import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { isRecord, type JsonObject } from "../../util/json.ts";
import { toJsonValue } from "../../util/to-json-value.ts";
import { getNonEmptySchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { createBinaryScore, declareCheck } from "../declare.ts";
import type { PerCase } from "../from-var.ts";
import { isEqualJson } from "../values.ts";
import { tryParseJson } from "./is-json.ts";
import { describeToolCheck } from "./tool-order.ts";

export interface ToolCalledWithOptions extends CheckOptions {
  readonly tool: PerCase<string>;
  /** Any value in it may be a `fromVar`. */
  readonly arguments: PerCase<Readonly<Record<string, unknown>>>;
  /** `"exact"` by default. `"subset"` allows additional top-level arguments. */
  readonly match?: "exact" | "subset";
}

/** At least one call to `tool` had these `arguments`. */
export function toolCalledWith(options: ToolCalledWithOptions): Check {
  const isNonEmptyRecord = (value: unknown): boolean => isRecord(value) && Object.keys(value).length > 0;
  return declareCheck(options, {
    type: "tool_called_with",
    className: "ToolCalledWith",
    shape: {
      tool: getNonEmptySchema(),
      arguments: z.custom(isNonEmptyRecord, "must be an object with at least one key"),
      match: z.optional(z.enum(["exact", "subset"])),
    },
    describe: ({ tool, arguments: expected, match = "exact" }) =>
      describeToolCheck({ tool, arguments: toJsonValue(expected), match }),
    prepare:
      ({ tool, arguments: expected, match = "exact" }) =>
      ({ toolCalls }) =>
        toolCalls === undefined
          ? createErrorScore("the target does not report the arguments of its tool calls")
          : scoreToolCalls(toolCalls, tool, toJsonValue(expected, roundTo6Decimals) as JsonObject, match === "exact"),
  });
}

function scoreToolCalls(calls: readonly ToolCall[], tool: string, expected: JsonObject, exact: boolean): SampleScore {
  const keys = Object.keys(expected);
  const candidates = calls.filter((call) => call.tool === tool || call.tool === null).map(parseCallArguments);
  const parsedCalls = candidates.filter((actual) => actual !== undefined);
  const [closest] = parsedCalls
    .map((actual) => ({
      wrong: keys.filter((key) => !isEqualJson(expected[key], getOwnProperty(actual, key))),
      extra: exact ? Object.keys(actual).filter((key) => !Object.hasOwn(expected, key)) : [],
    }))
    .sort((a, b) => a.wrong.length - b.wrong.length || a.extra.length - b.extra.length);
  const { wrong: mismatchedKeys, extra: extraKeys } = closest ?? { wrong: keys, extra: [] };
  const metadata = { arguments_expected: keys.length, arguments_matched: keys.length - mismatchedKeys.length };
  if (mismatchedKeys.length + extraKeys.length === 0)
    return createBinaryScore(true, `${tool} was called with the expected arguments`, metadata);
  if (parsedCalls.length < candidates.length) {
    return createErrorScore(
      `no readable call to ${tool} matches, and a call lacks its name or has arguments that are not JSON`,
    );
  }
  // Omit the actual values from `reason`, which is committed with the baseline.
  const mismatches = mismatchedKeys.map((key) => `${key} = ${JSON.stringify(expected[key])}`);
  const detail =
    mismatches.length > 0 ? `without ${mismatches.join(", ")}` : `with the extra arguments ${extraKeys.join(", ")}`;
  return createBinaryScore(false, closest ? `${tool} was called ${detail}` : `${tool} was not called`, metadata);
}

/** Returns undefined if the call has no tool name or its arguments are not a JSON object. */
function parseCallArguments({ tool, arguments: actual }: ToolCall): JsonObject | undefined {
  const value = typeof actual === "string" ? tryParseJson(actual) : (actual ?? {});
  return tool !== null && isRecord(value) ? (toJsonValue(value, roundTo6Decimals) as JsonObject) : undefined;
}
