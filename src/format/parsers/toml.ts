import { parse, TomlError } from "smol-toml";
import { isFloat, type TypedJson, toFloat } from "../../python-compat/json.ts";
import { mapValues } from "../../util/collections.ts";
import { isRefusal, Refusal, withErrorContext } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { toSnakeCaseKey } from "../../util/key-case.ts";
import { assertDepth, assertNoMergeConflict, parseExactNumber } from "./json.ts";

export type Table = { readonly [key: string]: TypedJson };

export function isTable(value: unknown): value is Table {
  return isRecord(value) && !isFloat(value);
}

/** Parses TOML, keeping `1` and `1.0` distinct because they hash differently. */
export function parseToml(text: string, location: string): Table {
  // Normalize line endings, or a multi-line rubric would hash differently in a Windows checkout.
  const document = parseOrRefuse(text.replace(/\r\n?/g, "\n"), location);
  assertDepth(document, location);
  return withErrorContext(location, () => toTypedJson(document, "") as Table);
}

function parseOrRefuse(text: string, location: string): unknown {
  try {
    return parse(text, { integersAsBigInt: true });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    assertNoMergeConflict(text, location);
    // Drop the source excerpt from the message: it may contain a credential.
    const problem = error.message.replace(/^Invalid TOML document: |\n.*/gs, "");
    const hasTypographicCharacter = /[\xa0‘’“”]/.test(text.split("\n")[error.line - 1] ?? "");
    const remedy = hasTypographicCharacter
      ? `Replace the curly quote or no-break space on line ${error.line} with its ASCII form.`
      : [];
    throw new Refusal("invalid_input", `not valid TOML at line ${error.line}, column ${error.column}: ${problem}`, {
      location,
      remedy,
    });
  }
}

function toTypedJson(value: unknown, path: string): TypedJson {
  if (typeof value === "bigint") return withErrorContext(`\`${path}\``, () => parseExactNumber(String(value)));
  if (typeof value === "number" && Number.isFinite(value)) return toFloat(value);
  if (typeof value === "number")
    throw new Refusal("invalid_input", `\`${path}\` must be a finite number; received ${value}.`);
  if (value instanceof Date)
    throw new Refusal("invalid_input", `\`${path}\` is a date, which JSON cannot represent.`, {
      remedy: "Put it in quotes.",
    });
  if (Array.isArray(value)) return value.map((item, index) => toTypedJson(item, `${path}[${index}]`));
  return isRecord(value)
    ? mapValues(value, (item, key) => toTypedJson(item, path ? `${path}.${key}` : key))
    : (value as TypedJson);
}

/** Converts the top-level keys of `table` from snake_case to camelCase. */
export function toCamelCaseKeys<Value>(table: Readonly<Record<string, Value>>): Record<string, Value> {
  const invalidKey = Object.keys(table).find((key) => /[A-Z]/.test(key));
  if (invalidKey)
    throw new Refusal("invalid_input", `\`${invalidKey}\` is not a valid key.`, {
      remedy: "Write TOML keys in snake_case.",
    });
  const toCamelCase = (key: string): string => key.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [toCamelCase(key), value]));
}

/** Converts the backquoted keys in a refusal to snake_case. Any other error is returned unchanged. */
export function convertErrorKeys(error: unknown): unknown {
  if (!isRefusal(error)) return error;
  const convertKeys = (text: string): string => text.replace(/`[a-z][\w.[\]]*`/g, toSnakeCaseKey);
  const { code, reason, location, remedy } = error;
  return new Refusal(code, convertKeys(reason), {
    location: location && convertKeys(location),
    remedy: remedy.map(convertKeys),
  });
}
