import type { LanguageModel } from "ai";
import { type ModelOptions, parseModelName } from "../checks/judge/model.ts";
import { assertEnvUrl, getEnvVariable, requireEnvVariable, requireSecret } from "../system/environment.ts";
import { registerUrlSecrets } from "../system/secrets.ts";
import type { JsonObject } from "../util/json.ts";
import { createSdkFetch } from "./sdk-fetch.ts";
import { loadPackage } from "./sdk-packages.ts";

export type ProviderOptions = ModelOptions & { readonly responseFormat?: JsonObject };

/** `label` names the model in a refusal. */
type ModelFactory = (model: string, options: ProviderOptions, label: string) => LanguageModel;

// Passed explicitly: without `baseURL`, the SDK reads the environment variable itself and throws if it is blank.
const OPENAI_API_URL = "https://api.openai.com/v1";
const ANTHROPIC_API_URL = "https://api.anthropic.com/v1";

/** Creates the AI SDK model for `options`. Throws a `Refusal` for a missing package or key, before any call. */
export function createLanguageModel(options: ProviderOptions, label: string): LanguageModel {
  if (typeof options.model !== "string") return options.model as LanguageModel;
  const { provider, model } = parseModelName(options.model);
  const factories = { openai: createOpenAiModel, anthropic: createAnthropicModel, bedrock: createBedrockModel };
  return factories[provider as keyof typeof factories](model, options, label);
}

/** Returns the query string separately, because the SDKs append their path to `baseURL`. */
function resolveEndpoint(
  { baseUrl }: ModelOptions,
  variableName: string,
): { baseURL: string | undefined; query: string } {
  const declaredUrl = baseUrl ?? getEnvVariable(variableName);
  if (declaredUrl === undefined) return { baseURL: undefined, query: "" };
  assertEnvUrl(variableName, declaredUrl);
  registerUrlSecrets(declaredUrl);
  const url = new URL(declaredUrl);
  const query = url.search;
  return { baseURL: Object.assign(url, { search: "", hash: "" }).href, query };
}

const createOpenAiModel: ModelFactory = (model, options, label) => {
  const { baseURL = OPENAI_API_URL, query } = resolveEndpoint(options, "OPENAI_BASE_URL");
  const fetch = createSdkFetch(query, (body) => buildOpenAiBody(body, options));
  const keyName = options.apiKeyEnv ?? "OPENAI_API_KEY";
  if (options.baseUrl === undefined) {
    const { createOpenAI } = loadPackage("@ai-sdk/openai", label);
    return createOpenAI({ baseURL, apiKey: requireSecret(keyName, label), fetch }).chat(model);
  }
  const { createOpenAICompatible } = loadPackage("@ai-sdk/openai-compatible", label);
  // A local server needs no key.
  const apiKey = options.apiKeyEnv || getEnvVariable(keyName) ? requireSecret(keyName, label) : undefined;
  return createOpenAICompatible({ name: "openai", baseURL, apiKey, fetch }).chatModel(model);
};

function buildOpenAiBody(body: JsonObject, options: ProviderOptions): JsonObject {
  const { maxTokens, tokenParam = "auto", baseUrl, responseFormat, extraBody } = options;
  const { max_tokens: _maxTokens, max_completion_tokens: _maxCompletionTokens, ...rest } = body;
  const defaultTokenParam = baseUrl === undefined ? "max_completion_tokens" : "max_tokens";
  return {
    ...rest,
    ...(maxTokens && { [tokenParam === "auto" ? defaultTokenParam : tokenParam]: maxTokens }),
    ...(responseFormat && { response_format: responseFormat }),
    ...extraBody,
  };
}

const createAnthropicModel: ModelFactory = (model, options, label) => {
  const { createAnthropic } = loadPackage("@ai-sdk/anthropic", label);
  const { baseURL = ANTHROPIC_API_URL, query } = resolveEndpoint(options, "ANTHROPIC_BASE_URL");
  const apiKey = requireSecret(options.apiKeyEnv ?? "ANTHROPIC_API_KEY", label);
  // Anthropic's own SDKs take the base URL without /v1, and the AI SDK with it.
  return createAnthropic({ baseURL: baseURL.replace(/(?:\/v1)?\/?$/, "/v1"), apiKey, fetch: createSdkFetch(query) })(
    model,
  );
};

/** Credentials come from the environment alone: no profile is read, and the instance metadata service is not queried. */
const createBedrockModel: ModelFactory = (model, options, label) => {
  const { createAmazonBedrock } = loadPackage("@ai-sdk/amazon-bedrock", label);
  const { baseURL } = resolveEndpoint(options, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME");
  const region =
    options.region ??
    getEnvVariable("AWS_REGION") ??
    getEnvVariable("AWS_DEFAULT_REGION") ??
    requireEnvVariable("AWS_REGION", `${label}, having no \`region\`,`);
  const keyName = options.apiKeyEnv ?? "AWS_BEARER_TOKEN_BEDROCK";
  const credentials =
    options.apiKeyEnv || getEnvVariable(keyName)
      ? { apiKey: requireSecret(keyName, label) }
      : {
          accessKeyId: requireSecret("AWS_ACCESS_KEY_ID", `${label}, having no ${keyName},`),
          secretAccessKey: requireSecret("AWS_SECRET_ACCESS_KEY", label),
          sessionToken: getEnvVariable("AWS_SESSION_TOKEN"),
        };
  return createAmazonBedrock({ baseURL, region, ...credentials, fetch: createSdkFetch("") })(model);
};
