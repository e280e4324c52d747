import * as z from "zod/mini";
import type { Answer, CallCost, Output, ToolCall } from "../core/run/case.ts";
import { normalizeTokens } from "../core/run/usage.ts";
import { assertDepth } from "../format/parsers/json.ts";
import { normalizeConfig } from "../models/model-config.ts";
import { isRecord } from "../util/json.ts";
import { toJsonValue } from "../util/to-json-value.ts";
import { assertShape, buildIntegerSchema, buildMinimumSchema, getNonEmptySchema } from "../util/validation.ts";

// Every target's answer is validated here, so that a stored run is also valid for the Python tool.

/** The unvalidated fields of an answer. `null` is equivalent to `undefined`. */
export type RawAnswer = { readonly [Field in keyof Answer]?: unknown };

/** Returns the name of `field` to use in an error message. */
export type FieldNamer = (field: keyof Answer) => string;

export function buildConfigShape(): z.core.$ZodLooseShape {
  const setting = z.nullish(z.union([z.string(), z.number(), z.boolean()], "must be text, a number or a boolean"));
  const settings = "max_tokens temperature top_p top_k seed region base_url response_format json_mode".split(" ");
  return {
    provider: getNonEmptySchema(),
    model: getNonEmptySchema(),
    ...Object.fromEntries(settings.map((name) => [name, setting])),
  };
}

function buildFieldSchemas(): Record<Exclude<keyof Answer, "output">, z.ZodMiniType> {
  const [count, toolName] = [buildIntegerSchema(0), z.nullable(getNonEmptySchema())];
  const tokens = z.strictObject({
    input_tokens: count,
    output_tokens: count,
    cache_read_tokens: z.nullish(count),
    cache_write_tokens: z.nullish(count),
    thinking_tokens: z.nullish(count),
  });
  const toolCall = z.looseObject({
    tool: toolName,
    status: z.optional(z.enum(["success", "error", "not_reported"])),
    resultAbsence: z.nullish(z.enum(["not_reported", "not_recorded"])),
  });
  return {
    input: z.string(),
    costUsd: buildMinimumSchema(0),
    latencyMs: buildMinimumSchema(0),
    usage: tokens.check(
      z.refine((usage) => (usage.thinking_tokens ?? 0) <= usage.output_tokens, "has more thinking than output tokens"),
    ),
    tools: z.array(toolName),
    toolCalls: z.array(toolCall),
    modelSteps: count,
    config: z
      .looseObject({ provider: getNonEmptySchema(), model: getNonEmptySchema() })
      .check(z.refine((config) => Object.values(config).every(isSetting), "must hold only text, numbers and booleans")),
    metadata: z.looseObject({}),
  };
}

let fieldSchemas: ReturnType<typeof buildFieldSchemas> | undefined;

function isSetting(value: unknown): boolean {
  return value == null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

function readField<Field extends keyof ReturnType<typeof buildFieldSchemas>>(
  rawAnswer: RawAnswer,
  field: Field,
  getFieldName: FieldNamer,
): Answer[Field] | undefined {
  const value = rawAnswer[field];
  if (value == null) return undefined;
  fieldSchemas ??= buildFieldSchemas();
  assertShape(fieldSchemas[field], value, getFieldName(field));
  return value as Answer[Field];
}

export function readCallCost(rawAnswer: RawAnswer, getFieldName: FieldNamer): CallCost {
  const usage = readField(rawAnswer, "usage", getFieldName);
  return { costUsd: readField(rawAnswer, "costUsd", getFieldName), usage: usage && normalizeTokens(usage) };
}

/** Validates and normalizes `rawAnswer`. The thrown error names the invalid field. */
export function readAnswer(rawAnswer: RawAnswer, getFieldName: FieldNamer): Answer {
  const toolCalls = readField(rawAnswer, "toolCalls", getFieldName)?.map(readToolCall);
  const calledTools = toolCalls?.map(({ tool }) => tool);
  const tools = readField(rawAnswer, "tools", getFieldName) ?? calledTools;
  if (calledTools && JSON.stringify(calledTools) !== JSON.stringify(tools)) {
    throw new Error(`${getFieldName("tools")} and ${getFieldName("toolCalls")} name different tools`);
  }
  const config = readField(rawAnswer, "config", getFieldName);
  return {
    output: readOutput(rawAnswer.output, getFieldName("output")),
    input: readField(rawAnswer, "input", getFieldName),
    ...readCallCost(rawAnswer, getFieldName),
    latencyMs: readField(rawAnswer, "latencyMs", getFieldName),
    tools,
    toolCalls,
    modelSteps: readField(rawAnswer, "modelSteps", getFieldName),
    config: config && normalizeConfig(config),
    metadata: readField(rawAnswer, "metadata", getFieldName),
  };
}

function readOutput(rawOutput: unknown, location: string): Output {
  if (typeof rawOutput === "string") return rawOutput;
  const output = cloneAsJson(rawOutput, location);
  const isMessage = (item: unknown): boolean =>
    isRecord(item) && typeof item.role === "string" && typeof item.content === "string";
  if (isRecord(output) || (Array.isArray(output) && output.every(isMessage))) return output as Output;
  const received = Array.isArray(output) ? "a list of other things" : String(output);
  throw new Error(`${location} must be text, an object or a list of { role, content } messages, and is ${received}`);
}

function readToolCall({ tool, arguments: args, result, resultAbsence, status }: ToolCall): ToolCall {
  const absence = result == null ? (resultAbsence ?? undefined) : undefined;
  const toOptionalJson = (value: unknown): unknown => (value === undefined ? undefined : toJsonValue(value));
  return { tool, arguments: toOptionalJson(args), result: toOptionalJson(result), resultAbsence: absence, status };
}

/** Copies `value` through JSON, as `rejudge` will read it. Throws on a value that serialization would silently lose. */
function cloneAsJson(value: unknown, location: string): unknown {
  const text = JSON.stringify(value, (_key, item: unknown) => {
    const type = Object.prototype.toString.call(item).slice(8, -1);
    const isUnserializable =
      type === "Number" ? !Number.isFinite(item) : /^(?:Map|Set|Promise|Response|BigInt)$/.test(type);
    if (isUnserializable)
      throw new Error(`${location} holds ${type === "Number" ? item : `a ${type}`}, which is not JSON`);
    return item;
  });
  const copy: unknown = JSON.parse(text ?? "null");
  assertDepth(copy, location);
  return copy;
}
