import type { CallCost } from "../../core/run/case.ts";
import type { ConfigValues } from "../../core/run/run.ts";
import { type TypedJson, toPlainJson } from "../../python-compat/json.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { Refusal } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { type KeyCase, toCamelCaseKey, toSnakeCaseKey } from "../../util/key-case.ts";
import { readOptions } from "../../util/options.ts";
import { isSdkModel, type ModelOptions, parseModelName, type SdkModel } from "./model.ts";
import { buildModelShape, resolveModelOptions } from "./model-options.ts";

/** `score` asks how well a rubric is met; `claims` asks how many claims the context supports. */
export type JudgeTask = "score" | "claims";

export interface JudgeRequest {
  readonly task: JudgeTask;
  readonly rubric?: string;
  readonly context: readonly string[];
  readonly input?: string;
  /** The text to judge. A conversation comes as `role: content` lines. */
  readonly output: string;
}

export type JudgeReply = CallCost &
  (
    | { readonly score: number; readonly reason: string }
    | { readonly supported: number; readonly total: number; readonly reason: string }
    | { readonly abstain: true; readonly reason: string }
  );

export type JudgeFunction = (
  request: JudgeRequest & {
    /** The whole request as one prompt that asks for JSON, with the judged text delimited as data. */
    readonly prompt: string;
    readonly signal: AbortSignal;
  },
) => JudgeReply | Promise<JudgeReply>;

export interface JudgeResult extends CallCost {
  /** Not validated: the check decides whether it is a verdict. */
  readonly reply: unknown;
  /** The reason that a billed call produced no usable reply. */
  readonly failure?: string;
  /** Model properties reported in the response, such as `resolved_model`. */
  readonly observed?: ConfigValues;
}

/** Makes one attempt. Retries are the runner's responsibility. */
export type JudgeClient = (request: JudgeRequest, signal: AbortSignal) => Promise<JudgeResult>;

/** `"provider/model"`, the same with settings, or an AI SDK model. Declaring one loads nothing. */
export type ModelJudge = string | ModelOptions | SdkModel;

export type Judge = JudgeFunction | ModelJudge;

export function assertJudge(value: unknown): asserts value is Judge {
  readJudge(value, toCamelCaseKey);
}

/** Parses a TOML check's `judge` key: a model name, or a table with snake_case keys. */
export function parseJudgeTable(table: TypedJson | undefined): Judge {
  return readJudge(toPlainJson(table), toSnakeCaseKey);
}

function readJudge(value: unknown, formatKey: KeyCase): Judge {
  if (typeof value === "function") return value as JudgeFunction;
  if (typeof value !== "string" && !isRecord(value)) {
    throw new Refusal(
      "invalid_input",
      `\`judge\` ${value == null ? "is missing" : `must be a string, an object or a function; received ${Array.isArray(value) ? "an array" : `a ${typeof value}`}`}.`,
      { remedy: 'Set `judge` to "provider/model".' },
    );
  }
  const options = readOptions<ModelOptions>(
    toModelOptions(value as ModelJudge),
    buildModelShape(),
    "`judge`",
    formatKey,
  );
  return resolveModelOptions(options, "`judge`", formatKey);
}

export function toModelOptions(judge: ModelJudge): ModelOptions {
  return typeof judge === "string" || isSdkModel(judge) ? { model: judge } : judge;
}

/** The prefix of the Python tool's judge class names, by provider. */
const CLASS_PREFIXES = { openai: "OpenAI", anthropic: "Anthropic", bedrock: "Bedrock" };

/** The string hashed into a check's id for `judge`. It excludes the model, which is recorded in `judge_config`. */
export function getJudgeIdentity(judge: Judge, task: JudgeTask): string {
  if (typeof judge === "function") return "<function>";
  const prefix = getOwnProperty(CLASS_PREFIXES, parseModelName(toModelOptions(judge).model).provider) ?? "Model";
  return `<${prefix}${task === "claims" ? "Claim" : ""}Judge>`;
}
