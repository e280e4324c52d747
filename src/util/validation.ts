import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { getOwnProperty } from "./collections.ts";
import { Refusal } from "./errors.ts";
import { isRecord } from "./json.ts";
import { formatSuggestion } from "./suggest.ts";

/**
 * Throws a `Refusal` that names the first invalid field unless `value` matches `schema`. `value` is not copied, so
 * `schema` must have no defaults or transforms.
 */
export function assertShape<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  location: string,
): asserts value is z.input<Schema> {
  if (z.validate(schema, value)) return;
  const issues = z.safeParse(schema, value, { error: formatIssue, reportInput: true }).error?.issues ?? [];
  // A mistyped key also leaves the real one missing, and the typo is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const field = issue?.path.length ? `\`${z.core.toDotPath(issue.path)}\` ` : "";
  throw new Refusal("invalid_input", `${field}${issue?.message ?? "is not valid"}`, { location });
}

function formatIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const knownKeys = Object.keys((issue.inst as z.ZodMiniObject).shape);
    return `has an unknown key \`${key}\`.${formatSuggestion(key, knownKeys) || ` Known keys: \`${knownKeys.join("`, `")}\`.`}`;
  }
  if (issue.input === undefined) return "is missing";
  if (issue.code === "too_small" && issue.origin !== "number" && issue.minimum === 1) return "must not be empty";
  const defaultMessage = english().localeError(issue);
  return `is not valid (${typeof defaultMessage === "string" ? defaultMessage : defaultMessage?.message})`;
}

/** Calls `build` on first use and caches the result. Schemas are immutable, and slower to build than to apply. */
export function memoizeValue<Value>(build: () => Value): () => Value {
  let built: Value | undefined;
  return () => (built ??= build());
}

/** Compiling a schema takes as long as validating this many items without it, and then makes validation far faster. */
const MIN_ITEMS_TO_COMPILE = 200;

/** Returns a getter of the schema that is to validate `itemCount` items: the compiled one if that repays compiling it. */
export function createSchemaGetter<Schema extends z.ZodMiniType>(build: () => Schema): (itemCount: number) => Schema {
  const getSchema = memoizeValue(build);
  const getCompiledSchema = memoizeValue(() => z.compile(getSchema()));
  return (itemCount) => (itemCount >= MIN_ITEMS_TO_COMPILE ? getCompiledSchema() : getSchema());
}

export const getNonEmptySchema = memoizeValue((): z.ZodMiniString<string> => z.string().check(z.minLength(1)));

export const getUnitIntervalSchema = memoizeValue((): z.ZodMiniNumber<number> => z.number().check(z.gte(0), z.lte(1)));

export const buildMinimumSchema = (minimum: number): z.ZodMiniNumber<number> => z.number().check(z.gte(minimum));

export const getPositiveSchema = memoizeValue((): z.ZodMiniNumber<number> => z.number().check(z.gt(0)));

export const buildIntegerSchema = (minimum: number): z.ZodMiniNumberFormat => z.int().check(z.gte(minimum));

export const getObjectSchema = memoizeValue(
  (): z.ZodMiniObject<Record<never, never>, z.core.$loose> => z.looseObject({}),
);

/** A record with user-supplied keys. `z.record` alone skips `__proto__`, which is a valid JSON key. */
export function buildRecordSchema<Value>(
  valueSchema: z.ZodMiniType<Value, Value>,
): z.ZodMiniType<Record<string, Value>, Record<string, Value>> {
  const hasValidProtoKey = (fields: unknown): boolean =>
    !isRecord(fields) ||
    !Object.hasOwn(fields, "__proto__") ||
    z.validate(valueSchema, getOwnProperty(fields, "__proto__"));
  const protoKeySchema = z.custom<Record<string, Value>>(hasValidProtoKey, "has a `__proto__` that is not valid");
  return z.pipe(protoKeySchema, z.record(z.string(), valueSchema));
}

export const buildFunctionSchema = (): z.ZodMiniCustom =>
  z.custom((value) => typeof value === "function", "must be a function");
