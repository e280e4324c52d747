import * as z from "zod/mini";
import { tryParseJson } from "../checks/builtin/is-json.ts";
import type { Check } from "../checks/check.ts";
import { type Answer, getOutputKind, type Output, type ToolCall } from "../core/run/case.ts";
import type { ReplayMetadata, StoredResponse, StoredToolCall } from "../core/run/run.ts";
import { normalizeTokens } from "../core/run/usage.ts";
import { configValuesSchema } from "../format/stored/run-schema.ts";
import { sortKeys } from "../format/stored/sort-keys.ts";
import { serializePythonJson, type TypedJson } from "../python-compat/json.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";
import { countCodePoints } from "../python-compat/text.ts";
import { MASK } from "../system/secrets.ts";
import { readAnswer } from "../targets/answer.ts";
import { isRecord } from "../util/json.ts";
import { assertShape, memoizeValue } from "../util/validation.ts";
import { maskJson } from "./masking.ts";

const MAX_RECORDED_CHARACTERS = 65_536;

function throwUnknownMetadata(): never {
  throw new Error("it reads the answer's `metadata`, which the source run did not record");
}

/** Errors only a check that reads it, which would otherwise score the missing fields as a regression. */
const UNKNOWN_METADATA = new Proxy(
  {},
  { get: throwUnknownMetadata, has: throwUnknownMetadata, ownKeys: throwUnknownMetadata },
);

const getAnswerFieldsSchema = memoizeValue(() => z.looseObject({ config: z.optional(configValuesSchema) }));

/**
 * The masked record of `answer`. The Python tool's fields round costs, sort keys, store tool arguments as text and omit
 * `metadata`, so whatever they cannot reproduce goes into the response's own `metadata`.
 */
export function recordAnswer(answer: Answer): StoredResponse {
  const { metadata, ...fields } = answer;
  const masked = maskJson(fields);
  const response = toStoredFields(masked);
  if (response.oversize || masked !== fields) return withReplayMetadata(response, { altered: "answer" });
  const decoded = fromStoredFields(response);
  const lostFields = Object.entries(fields).filter(
    ([field, value]) => JSON.stringify(value) !== JSON.stringify(decoded[field as keyof Answer]),
  );
  const isMetadataKept = metadata === undefined || isStorableJson(metadata);
  if (metadata !== undefined && isMetadataKept) lostFields.push(["metadata", metadata]);
  // Without `metadata`, a response that contains the mask is taken for a masked one: see `getAlteration`.
  if (lostFields.length === 0 && isMetadataKept && !containsMask(response)) return response;
  return withReplayMetadata(response, {
    altered: isMetadataKept ? undefined : "metadata",
    answer_json: JSON.stringify(Object.fromEntries(lostFields)),
  });
}

/** The answer as the checks first saw it, provided that `canReplay` holds. Throws if `response` is corrupt. */
export function replayAnswer(response: StoredResponse): Answer {
  const answerJson = response.metadata?.answer_json;
  if (response.metadata?.metadata_unknown) return { ...fromStoredFields(response), metadata: UNKNOWN_METADATA };
  if (answerJson === undefined) return fromStoredFields(response);
  const fields = tryParseJson(answerJson) ?? answerJson;
  assertShape(getAnswerFieldsSchema(), fields, "`answer_json`");
  const answer = { ...fromStoredFields(response), ...fields };
  // Only validates: its normalization would not be what the checks saw. A model's `config` holds just the observed part.
  readAnswer({ ...answer, config: undefined }, (field) => `\`answer_json.${field}\``);
  return answer as Answer;
}

/** Whether `response` holds everything that `check` can read, exactly as the target returned it. */
export function canReplay(response: StoredResponse, check: Pick<Check, "readsMetadata">): boolean {
  const alteration = getAlteration(response);
  return alteration === undefined || (alteration === "metadata" && !check.readsMetadata);
}

/** Runs stored before `altered` existed show masking only by the mask itself. */
export function getAlteration(response: StoredResponse): ReplayMetadata["altered"] {
  if (response.metadata) return response.metadata.altered;
  return response.oversize || containsMask(response) ? "answer" : undefined;
}

export function withReplayMetadata(response: StoredResponse, metadata: ReplayMetadata): StoredResponse {
  return sortKeys({ ...response, metadata: { ...response.metadata, ...metadata } }) as StoredResponse;
}

function containsMask({ output, input, tool_calls: toolCalls }: StoredResponse): boolean {
  return [output, input, JSON.stringify(toolCalls)].some((text) => text?.includes(MASK));
}

function isTooLong(text = ""): boolean {
  return text.length > MAX_RECORDED_CHARACTERS && countCodePoints(text) > MAX_RECORDED_CHARACTERS;
}

/** Whether `value` survives a JSON round trip, fits the size limit and holds no credential. */
function isStorableJson(value: unknown): boolean {
  let isLossless = true;
  try {
    const text = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
      const original = this[key];
      isLossless &&= isPlainValue(original) && (original !== undefined || !Array.isArray(this));
      return isLossless ? item : undefined;
    });
    return isLossless && !isTooLong(text) && maskJson(value) === value;
  } catch {
    // A cycle, or a getter that throws.
    return false;
  }
}

function isPlainValue(value: unknown): boolean {
  if (isRecord(value)) return Object.getPrototypeOf(value) === Object.prototype;
  if (typeof value === "number") return Number.isFinite(value);
  return value == null || Array.isArray(value) || typeof value === "string" || typeof value === "boolean";
}

function toStoredText(value: unknown): string | undefined {
  if (value == null) return undefined;
  return typeof value === "string" ? value : serializePythonJson(value as TypedJson, { unicode: true });
}

/** An oversize answer keeps only its measurements. */
function toStoredFields(answer: Answer): StoredResponse {
  const [output, input] = [toStoredText(answer.output), toStoredText(answer.input)];
  const toolCalls = answer.toolCalls?.map(toStoredToolCall);
  const cost_usd = answer.costUsd && roundTo6Decimals(answer.costUsd);
  const latency_ms = answer.latencyMs && roundTo6Decimals(answer.latencyMs);
  const usage = sortKeys(answer.usage) as Answer["usage"];
  if ([output, input, JSON.stringify(toolCalls)].some(isTooLong))
    return { cost_usd, latency_ms, oversize: true, usage };
  // The keys are in stored order, so that the writer need not sort them.
  return {
    cost_usd,
    input,
    kind: getOutputKind(answer.output),
    latency_ms,
    model_steps: answer.modelSteps,
    output,
    tool_calls: toolCalls,
    usage,
  };
}

function toStoredToolCall({ tool, arguments: args, result, resultAbsence, status }: ToolCall): StoredToolCall {
  return {
    arguments: toStoredText(args),
    result: toStoredText(result),
    result_absence: result == null ? resultAbsence : undefined,
    status: status === "success" ? undefined : status,
    tool: tool ?? undefined,
    tool_absence: tool === null ? "not_reported" : undefined,
  };
}

function fromStoredFields(response: StoredResponse): Answer {
  const { output = "", kind = "text", input, usage } = response;
  const toolCalls = response.tool_calls?.map((call) => ({
    tool: call.tool ?? null,
    arguments: parseStoredText(call.arguments),
    result: parseStoredText(call.result),
    resultAbsence: call.result_absence as ToolCall["resultAbsence"],
    status: (call.status ?? "success") as ToolCall["status"],
  }));
  return {
    output: kind === "text" ? output : (JSON.parse(output) as Output),
    input,
    costUsd: response.cost_usd,
    usage: usage && normalizeTokens(usage),
    latencyMs: response.latency_ms,
    tools: toolCalls?.map(({ tool }) => tool),
    toolCalls,
    modelSteps: response.model_steps,
  };
}

/** The inverse of `toStoredText` for objects and arrays, which tool arguments and results usually are. */
function parseStoredText(text: string | undefined): unknown {
  return (text !== undefined && /^[{[]/.test(text) && tryParseJson(text)) || text;
}
