import { type ModelOptions, parseModelName } from "../checks/judge/model.ts";
import type { ConfigValues } from "../core/run/run.ts";
import { maskSecrets } from "../system/secrets.ts";
import { mapValues } from "../util/collections.ts";
import type { Scalar } from "../util/json.ts";
import { toStoredRates } from "./pricing.ts";

/** The model configuration that a run records before the first response. */
export function buildModelConfig({
  model,
  maxTokens,
  temperature,
  region,
  baseUrl,
  pricing,
}: ModelOptions): ConfigValues {
  return dropNullValues({
    ...parseModelName(model),
    max_tokens: maxTokens,
    temperature,
    region,
    base_url: baseUrl && parseHost(baseUrl),
    ...(pricing && { pricing: "declared", ...toStoredRates(pricing) }),
  });
}

export function dropNullValues(values: Readonly<Record<string, Scalar | undefined>>): ConfigValues {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value != null)) as ConfigValues;
}

/** Returns `host[:port]`, since the rest of `url` may contain a key. An explicit port is kept, even the default one. */
export function parseHost(url: string): string | null {
  const authority = url.replace(/^[a-z][a-z\d+.-]*:\/\//i, "").replace(/[/?#].*/s, "");
  const host = authority.slice(authority.lastIndexOf("@") + 1).toLowerCase();
  return /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/.test(host) ? host : null;
}

export function normalizeConfig(config: ConfigValues): ConfigValues {
  return dropNullValues(
    mapValues(config, (value, field) => {
      if (typeof value !== "string") return value;
      return field === "base_url" ? parseHost(value) : maskSecrets(value);
    }),
  );
}
