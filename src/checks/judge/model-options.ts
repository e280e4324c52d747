import * as z from "zod/mini";
import { quoteText, Refusal } from "../../util/errors.ts";
import type { KeyCase } from "../../util/key-case.ts";
import { buildHttpUrlSchema, buildVariableNameSchema, readOptions } from "../../util/options.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import { buildIntegerSchema, buildMinimumSchema, getNonEmptySchema, getObjectSchema } from "../../util/validation.ts";
import { isSdkModel, type ModelOptions, type Pricing, parseModelName } from "./model.ts";

/** Provider-specific options. An AI SDK model accepts none of them, since it is already configured. */
const PROVIDER_OPTIONS: Readonly<Record<string, readonly string[]>> = {
  openai: ["baseUrl", "apiKeyEnv", "tokenParam", "extraBody", "responseFormat"],
  anthropic: ["baseUrl", "apiKeyEnv", "prefill"],
  bedrock: ["baseUrl", "apiKeyEnv", "region", "additionalRequestFields"],
};

export function buildModelShape(): z.core.$ZodLooseShape {
  return {
    model: z.custom((value) => typeof value === "string" || isSdkModel(value), 'must be "provider/model"'),
    maxTokens: z.optional(buildIntegerSchema(1)),
    temperature: z.optional(buildMinimumSchema(0).check(z.lte(2))),
    pricing: z.optional(getObjectSchema()),
    baseUrl: z.optional(buildHttpUrlSchema()),
    apiKeyEnv: z.optional(buildVariableNameSchema()),
    tokenParam: z.optional(z.enum(["auto", "max_tokens", "max_completion_tokens"])),
    extraBody: z.optional(getObjectSchema()),
    region: z.optional(getNonEmptySchema()),
    additionalRequestFields: z.optional(getObjectSchema()),
  };
}

/**
 * Validates `options` beyond `buildModelShape`: the provider exists and supports every option, and `pricing` is
 * complete.
 */
export function resolveModelOptions<Options extends ModelOptions>(
  options: Options,
  location: string,
  formatKey: KeyCase,
): Options {
  const { provider, model } = parseModelName(options.model);
  const providers = Object.keys(PROVIDER_OPTIONS);
  const isModelName = typeof options.model === "string";
  if (isModelName && !(providers.includes(provider) && model)) {
    throw new Refusal(
      "invalid_input",
      `${quoteText(options.model)} is not openai/MODEL, anthropic/MODEL or bedrock/MODEL.${formatSuggestion(
        provider,
        providers.filter((name) => name !== provider),
      )}`,
      { location, remedy: `For an OpenAI-compatible server, use openai/MODEL and set \`${formatKey("baseUrl")}\`.` },
    );
  }
  const supportedOptions = isModelName ? (PROVIDER_OPTIONS[provider] ?? []) : [];
  const unsupportedOption = Object.values(PROVIDER_OPTIONS)
    .flat()
    .find((option) => option in options && !supportedOptions.includes(option));
  if (unsupportedOption)
    throw new Refusal(
      "invalid_input",
      `\`${formatKey(unsupportedOption)}\` is not supported by ${isModelName ? provider : "an AI SDK model"}.`,
      { location, remedy: `Remove \`${formatKey(unsupportedOption)}\`.` },
    );
  return options.pricing ? { ...options, pricing: readPricing(options.pricing, location, formatKey) } : options;
}

export function readPricing(input: unknown, location: string, formatKey: KeyCase): Pricing {
  const [rate, cacheRate] = [buildMinimumSchema(0), z.optional(buildMinimumSchema(0))];
  const shape = { inputPerMtok: rate, outputPerMtok: rate, cacheReadPerMtok: cacheRate, cacheWritePerMtok: cacheRate };
  return readOptions(input, shape, `${location}, \`pricing\``, formatKey);
}
