import type { ModelMessage, Warning } from "ai";
import { parseModelName } from "../checks/judge/model.ts";
import type { CallCost } from "../core/run/case.ts";
import type { ConfigValues } from "../core/run/run.ts";
import { createHttpClient } from "../system/http-client.ts";
import { assertReachable } from "../system/http-preflight.ts";
import { formatExcerpt, invalidateEnvironmentSecrets } from "../system/secrets.ts";
import { getErrorMessage } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";
import { normalizeConfig } from "./model-config.ts";
import { computeCost } from "./pricing.ts";
import { createLanguageModel, type ProviderOptions } from "./providers.ts";
import { loadPackage } from "./sdk-packages.ts";
import { type SdkResult, toTokens } from "./sdk-result.ts";

interface Prompt {
  readonly system?: string;
  readonly user: string;
  /** The prefix of the assistant message. */
  readonly prefill?: string;
}

export interface Completion {
  readonly result: SdkResult;
  readonly cost: CallCost;
  /** `resolved_model` and `fingerprint`, as the response reports them. */
  readonly observed: ConfigValues;
  /** OpenAI's `message.refusal`, which is separate from `message.content`. */
  readonly refusal: string | undefined;
}

type ModelCaller = (prompt: Prompt, signal: AbortSignal) => Promise<Completion>;

interface ChatBody {
  readonly system_fingerprint?: unknown;
  readonly choices?: readonly { readonly message?: { readonly refusal?: unknown } }[];
}

/** Returns a function that makes one model call, with no retry. */
export async function openModel(
  options: ProviderOptions,
  role: "target" | "judge",
  signal?: AbortSignal,
): Promise<ModelCaller> {
  invalidateEnvironmentSecrets();
  const { provider, model: name } = parseModelName(options.model);
  const label = `The ${role} ${provider}/${name}`;
  const model = createLanguageModel(options, label);
  const { generateText } = loadPackage("ai", label);
  const { maxTokens: maxOutputTokens, temperature, additionalRequestFields: fields, pricing } = options;
  const providerOptions = fields && { bedrock: { additionalModelRequestFields: fields } };
  // The SDK drops the raw response body by default. It never exposes `system_fingerprint` otherwise, and
  // @ai-sdk/openai-compatible exposes `refusal` only from 3.0.86.
  const include = { responseBody: true };
  // By default the SDK passes prompts and outputs to every integration that the suite's imports have registered.
  const telemetry = { isEnabled: false };
  const settings = { model, maxOutputTokens, temperature, providerOptions, include, telemetry, maxRetries: 0 };
  deduplicateSdkWarnings();
  if (options.baseUrl !== undefined) {
    const baseUrl = new URL(options.baseUrl);
    await assertReachable(createHttpClient(baseUrl), baseUrl, { label, signal });
  }

  return async ({ system, user, prefill }, abortSignal) => {
    const messages: ModelMessage[] = [{ role: "user", content: user }];
    if (prefill) messages.push({ role: "assistant", content: prefill });
    const result = await generateText({ ...settings, instructions: system, messages, abortSignal }).catch(
      rethrowApiError,
    );
    const usage = toTokens(result.finalStep.usage);
    const { response } = result.finalStep;
    const body = response.body as ChatBody | undefined;
    const fingerprint = toNonEmptyString(body?.system_fingerprint) ?? null;
    return {
      result,
      cost: { usage, costUsd: computeCost(usage, pricing) },
      observed: normalizeConfig({ resolved_model: response.modelId || null, fingerprint }),
      refusal: toNonEmptyString(body?.choices?.[0]?.message?.refusal),
    };
  };
}

function toNonEmptyString(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** Rethrows with the HTTP status and the provider's message. The runner reads `cause` to decide whether to retry. */
function rethrowApiError(error: unknown): never {
  if (!isRecord(error) || typeof error.statusCode !== "number") throw error;
  const body = toNonEmptyString(error.responseBody) ?? "";
  const succeeded = error.statusCode < 300;
  const message = succeeded
    ? `the reply is not in the provider's format: ${body}`
    : (toNonEmptyString(error.message) ?? body);
  // OpenAI also returns 429 for an exhausted quota, which is not transient.
  const cause = body.includes("insufficient_quota") ? undefined : error;
  throw new Error(`HTTP ${error.statusCode}: ${formatExcerpt(message) || getErrorMessage(error)}`, { cause });
}

/** By default the SDK repeats a warning, such as that a model ignores `temperature`, on every call. */
function deduplicateSdkWarnings(): void {
  const loggedWarnings = new Set<string>();
  globalThis.AI_SDK_LOG_WARNINGS ??= ({ warnings, model }) => {
    for (const warning of warnings) {
      const message = `${model ?? "AI SDK"}: ${formatWarning(warning)}`;
      if (!loggedWarnings.has(message)) console.warn(message);
      loggedWarnings.add(message);
    }
  };
}

function formatWarning(warning: Warning): string {
  switch (warning.type) {
    case "unsupported":
      return warning.details ?? `${warning.feature} is not supported`;
    case "compatibility":
      return warning.details ?? `${warning.feature} is used in a compatibility mode`;
    case "deprecated":
      return `${warning.setting} is deprecated. ${warning.message}`;
    default:
      return warning.message;
  }
}
