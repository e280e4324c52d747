import { isRecord, type JsonObject } from "../../util/json.ts";

// Model declarations, shared by judges and targets.

/** A language model of the AI SDK, such as `google("gemini-2.5-flash")`. */
export interface SdkModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
}

/** USD per million tokens. */
export interface Pricing {
  readonly inputPerMtok: number;
  readonly outputPerMtok: number;
  readonly cacheReadPerMtok?: number;
  readonly cacheWritePerMtok?: number;
}

export interface ModelOptions {
  /** `"openai/…"`, `"anthropic/…"`, `"bedrock/…"`, or any AI SDK model. */
  readonly model: string | SdkModel;
  readonly maxTokens?: number;
  readonly temperature?: number;
  /** Without it, the cost is unknown. */
  readonly pricing?: Pricing;
  /** Overrides the provider's API URL. With `openai/…`, any OpenAI-compatible server. */
  readonly baseUrl?: string;
  /** The environment variable that contains the API key, instead of the provider's default. */
  readonly apiKeyEnv?: string;
  /** `openai/…`: the request field that carries `maxTokens`. */
  readonly tokenParam?: "auto" | "max_tokens" | "max_completion_tokens";
  /** `openai/…`: additional fields for each request body. */
  readonly extraBody?: JsonObject;
  /** `bedrock/…`: the AWS region. */
  readonly region?: string;
  /** `bedrock/…`: model-specific request fields. */
  readonly additionalRequestFields?: JsonObject;
}

export function isSdkModel(value: unknown): value is SdkModel {
  return isRecord(value) && typeof value.modelId === "string" && typeof value.provider === "string";
}

/** Splits a name at its first slash. The AI SDK's `openai.chat` and `amazon-bedrock` map to `openai` and `bedrock`. */
export function parseModelName(declared: string | Pick<SdkModel, "provider" | "modelId">): {
  provider: string;
  model: string;
} {
  if (typeof declared !== "string") {
    return { provider: declared.provider.replace(/^amazon-|\..*/g, ""), model: declared.modelId };
  }
  const [provider = "", ...model] = declared.split("/");
  return { provider, model: model.join("/") };
}
