import * as z from "zod/mini";
import type { Answer } from "../../core/run/case.ts";
import type { ConfigValues } from "../../core/run/run.ts";
import { assertDepth, parseJson } from "../../format/parsers/json.ts";
import { normalizeConfig } from "../../models/model-config.ts";
import { formatExcerpt } from "../../system/secrets.ts";
import { mapValues } from "../../util/collections.ts";
import { quoteList } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { assertShape } from "../../util/validation.ts";
import { buildConfigShape, type FieldNamer, readAnswer } from "../answer.ts";
import type { HttpTargetOptions } from "./options.ts";

const configSchema = z.strictObject(buildConfigShape());
const toolCallsSchema = z.array(z.looseObject({ status: z.enum(["success", "error", "not_reported"]) }));

/** Reads the answer from the JSON response `text`, at the paths that `options` declares. */
export function parseHttpAnswer(text: string, input: string, options: HttpTargetOptions): Answer {
  const paths: { [Field in keyof Answer]?: string } = {
    output: options.outputPath,
    costUsd: options.costPath,
    latencyMs: options.latencyFromResponse,
    usage: options.usagePath,
    tools: options.toolsPath,
    toolCalls: options.toolCallsPath,
    config: options.configPath,
  };
  const getFieldName: FieldNamer = (field) => `the reply's \`${paths[field]}\``;
  const responseBody = parseResponseBody(text);
  assertDepth(responseBody, "the reply");
  const { toolCalls, ...found } = mapValues(paths, (path) => path && getValueAtPath(responseBody, path));
  if (found.config !== undefined) assertShape(configSchema, found.config, getFieldName("config"));
  const calls = toolCalls === undefined ? undefined : toCamelCaseToolCalls(toolCalls, getFieldName("toolCalls"));
  const answer = readAnswer({ ...found, toolCalls: calls, input }, getFieldName);
  // An integer above 2^53 is an error only where a check can read it, and not in an unrelated field such as a trace id.
  if (/[:,[]-?(?:\d{16}|[\d.]+e\+)/.test(JSON.stringify([isRecord(answer.output) && answer.output, answer.toolCalls])))
    parseJson(text, "the reply");
  if (options.expectConfig) assertExpectedConfig(answer.config ?? {}, normalizeConfig(options.expectConfig));
  return answer;
}

function parseResponseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(text.trim() === "" ? "the reply is empty" : `the reply is not JSON: ${formatExcerpt(text)}`);
  }
}

function getValueAtPath(responseBody: unknown, path: string): unknown {
  let value = responseBody;
  for (const key of path.split(".")) {
    if (!isRecord(value) || !Object.hasOwn(value, key))
      throw new Error(`the reply has no \`${path}\`; ${describePathFailure(value)}`);
    value = value[key];
  }
  if (value === null) throw new Error(`the reply's \`${path}\` is null`);
  return value;
}

function describePathFailure(value: unknown): string {
  if (isRecord(value)) return `the keys there are ${quoteList(Object.keys(value), 12) || "none"}`;
  return Array.isArray(value) ? "a path cannot go into a list" : "there is no object on the way to it";
}

function toCamelCaseToolCalls(calls: unknown, location: string): unknown[] {
  assertShape(toolCallsSchema, calls, location);
  return calls.map((call) => ({ ...call, resultAbsence: call.result_absence }));
}

function assertExpectedConfig(reported: ConfigValues, expected: ConfigValues): void {
  const field = Object.keys(expected).find((key) => reported[key] !== expected[key]);
  if (field === undefined) return;
  const [found, expectedText] = [reported, expected].map((config) => JSON.stringify(config[field]) ?? "nothing");
  throw new Error(`it reports ${found} as its ${field}, and the suite expects ${expectedText}`);
}
