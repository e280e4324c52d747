import type { ConfigValues } from "./run.ts";

// A function that returns AI SDK results may choose a model for each case, so these settings describe a run as a set.

/** Marks a `config` that was read from an AI SDK result, which the target did not declare. */
export const SDK_CONFIG_MARKER = { model_source: "ai_sdk" } as const;
const SEPARATOR = ", ";

export function isSdkConfig(config: ConfigValues | undefined): boolean {
  return config?.model_source === SDK_CONFIG_MARKER.model_source;
}

/** Gives each field the sorted, distinct values that it has in `configs`, which may be merged already. */
export function mergeSdkConfigs(configs: readonly ConfigValues[]): ConfigValues {
  const valuesByField = new Map<string, Set<string>>();
  for (const [field, value] of configs.flatMap((config) => Object.entries(config)))
    for (const name of String(value).split(SEPARATOR)) valuesByField.getOrInsert(field, new Set()).add(name);
  return Object.fromEntries([...valuesByField].map(([field, names]) => [field, [...names].sort().join(SEPARATOR)]));
}

/** The one `config` that replaces those read from AI SDK results: a declared one if there is any, else their merge. */
export function resolveSdkConfig(configs: readonly ConfigValues[]): ConfigValues {
  return configs.find((config) => !isSdkConfig(config)) ?? mergeSdkConfigs(configs);
}
