import type { Case } from "../core/run/case.ts";
import type { TypedJson } from "../python-compat/json.ts";
import { getOwnProperty } from "../util/collections.ts";
import { formatSuggestion } from "../util/suggest.ts";

/** Returns `field` with the number types of the case file, in which `1.0` differs from `1`. */
export function getCaseField(testCase: Case, field: keyof Case): TypedJson {
  return (getOwnProperty(testCase.written, field) ?? testCase[field] ?? null) as TypedJson;
}

export function getCaseEntry(testCase: Case, field: "vars" | "metadata", key: string): TypedJson {
  const entries = getCaseField(testCase, field) as Record<string, TypedJson>;
  const value = getOwnProperty(entries, key);
  if (value === undefined)
    throw new Error(`the case has no \`${field}.${key}\`.${formatSuggestion(key, Object.keys(entries))}`);
  return value;
}
