import { mapValues } from "../util/collections.ts";
import { computeSha256 } from "../util/hash.ts";
import { isRecord, type Json } from "../util/json.ts";
import { roundTo6Decimals } from "./rounding.ts";
import { compareCodePoints } from "./text.ts";

// A registered symbol, because a suite may be built by one copy of this module and run by another.
const FLOAT: unique symbol = Symbol.for("digline.float");

/** A number that is a float in Python: `800.0` and `800` differ in hashes and in request bodies. */
export interface Float {
  readonly [FLOAT]: number;
}

/** JSON that preserves number types: a whole number is an integer unless it is a `Float`. */
export type TypedJson =
  null | boolean | number | string | Float | readonly TypedJson[] | { readonly [key: string]: TypedJson | undefined };

export function toFloat(value: number): Float | number {
  return Number.isInteger(value) ? { [FLOAT]: value } : value;
}

export function isFloat(value: unknown): value is Float {
  return typeof value === "object" && value !== null && FLOAT in value;
}

/** Converts every `Float` in `value` to a plain number, and `undefined` to null. */
export function toPlainJson(value: TypedJson | undefined): Json {
  if (isFloat(value)) return value[FLOAT];
  if (Array.isArray(value)) return value.map(toPlainJson);
  return isRecord(value) ? mapValues(value, (item) => toPlainJson(item as TypedJson)) : ((value ?? null) as Json);
}

/** Python's `repr` of a float: `1.0`, `1e-05`, `1e+16`. */
export function formatPythonFloat(value: number): string {
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const magnitude = Math.abs(value);
  if (magnitude < 1e-4 || magnitude >= 1e16) return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

interface SerializeOptions {
  /** `", "` and `": "` as separators. */
  readonly spaced?: boolean;
  /** Do not escape non-ASCII characters. */
  readonly unicode?: boolean;
  /** Round floats to six decimals. */
  readonly rounded?: boolean;
}

/** Python's `json.dumps` with sorted keys. */
export function serializePythonJson(value: TypedJson, options: SerializeOptions = {}): string {
  const [comma, colon] = options.spaced ? [", ", ": "] : [",", ":"];
  const formatFloat = (number: number): string =>
    formatPythonFloat(options.rounded ? roundTo6Decimals(number) : number);
  const serializeValue = (item: TypedJson | undefined): string => {
    if (isFloat(item)) return formatFloat(item[FLOAT]);
    if (typeof item === "number" && Number.isFinite(item) && !Number.isInteger(item)) return formatFloat(item);
    if (Array.isArray(item)) return `[${item.map(serializeValue).join(comma)}]`;
    if (!isRecord(item) || item instanceof Date) return JSON.stringify(item) ?? "null";
    const fields = item as Record<string, TypedJson | undefined>;
    const keys = Object.keys(fields).filter((key) => fields[key] !== undefined);
    const members = keys
      .sort(compareCodePoints)
      .map((key) => JSON.stringify(key) + colon + serializeValue(fields[key]));
    return `{${members.join(comma)}}`;
  };
  return options.unicode ? serializeValue(value) : serializeValue(value).replace(/[\x7f-\uffff]/g, escapeCodeUnit);
}

export function escapeCodeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** The 16-hex-digit hash used for check ids, `config_hash` and price digests. */
export function computeDigest(value: TypedJson, options?: SerializeOptions): string {
  return computeSha256(serializePythonJson(value, options)).slice(0, 16);
}
