import type { Case } from "../core/run/case.ts";
import { getOwnProperty, mapValues } from "../util/collections.ts";
import { quoteText, Refusal } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";
import { MAX_DEPTH } from "../util/limits.ts";
import { formatSuggestion } from "../util/suggest.ts";

// `Symbol.for`, because the suite and the runner may use different copies of this module.
const FROM_VAR: unique symbol = Symbol.for("digline.fromVar");

/** A reference to a key of each case's `vars`. A check's id hashes the key, not its values. */
export type FromVar = { readonly [FROM_VAR]: true; readonly var: string };

/** A constant, or a reference to a case's var. */
export type PerCase<Value> = Value | FromVar;

/** A check's options with each `fromVar` resolved. */
export type ResolvedOptions<Options> = { [Key in keyof Options]: ResolvedValue<Options[Key]> };

type ResolvedValue<Value> = Value extends FromVar
  ? never
  : Value extends readonly (infer Item)[]
    ? readonly ResolvedValue<Item>[]
    : Value;

export function fromVar(name: string): FromVar {
  if (typeof name === "string" && name !== "") return { [FROM_VAR]: true, var: name };
  throw new Refusal("invalid_input", "`name` must be a non-empty string.", {
    location: "fromVar",
    remedy: 'Pass a key of `vars`, such as fromVar("keyword").',
  });
}

export function isFromVar(value: unknown): value is FromVar {
  return isRecord(value) && FROM_VAR in value;
}

/** True for a class instance, such as a model or an SDK client, whose properties are not options. */
export function isInstance(value: unknown): boolean {
  const prototype = isRecord(value) ? Object.getPrototypeOf(value) : null;
  return prototype !== null && Object.getPrototypeOf(prototype) !== null;
}

export function usesVars(value: unknown, depth = 0): boolean {
  if (isFromVar(value)) return true;
  if (typeof value !== "object" || value === null || isInstance(value)) return false;
  if (depth >= MAX_DEPTH)
    throw new Refusal("limit_exceeded", `a check's options are nested more than ${MAX_DEPTH} levels deep.`);
  return Object.values(value).some((item) => usesVars(item, depth + 1));
}

/** Returns `value` with each `fromVar` replaced by its value in `testCase.vars`. */
export function fillVars(value: unknown, testCase: Case): unknown {
  if (isFromVar(value)) {
    const varValue: unknown = getOwnProperty(testCase.vars, value.var);
    if (varValue !== undefined) return varValue;
    throw new Refusal(
      "invalid_input",
      `\`vars\` has no key ${quoteText(value.var)}.${formatSuggestion(value.var, Object.keys(testCase.vars))}`,
    );
  }
  if (!usesVars(value)) return value;
  const fillItem = (item: unknown): unknown => fillVars(item, testCase);
  return Array.isArray(value) ? value.map(fillItem) : mapValues(value as Record<string, unknown>, fillItem);
}
