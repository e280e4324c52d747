import type { Output } from "../core/run/case.ts";
import { serializePythonJson, type TypedJson } from "../python-compat/json.ts";
import { getOwnProperty } from "../util/collections.ts";
import { isRecord, type Json } from "../util/json.ts";

/** Python's `==` on JSON, where `true` equals `1`. */
export function isEqualJson(left: Json | undefined, right: Json | undefined): boolean {
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => isEqualJson(item, right[index]));
  }
  if (isRecord(left) && isRecord(right)) {
    const keys = Object.keys(left);
    return (
      keys.length === Object.keys(right).length &&
      keys.every((key) => isEqualJson(left[key], getOwnProperty(right, key)))
    );
  }
  const coerceBoolean = (value: Json | undefined): unknown => (typeof value === "boolean" ? Number(value) : value);
  return coerceBoolean(left) === coerceBoolean(right);
}

/** Round-trips `value` through JSON. Throws if it is not serializable. */
export function toWireJson(value: unknown): Json {
  // Stringify non-finite numbers; otherwise NaN would serialize as null and compare equal to it.
  return JSON.parse(
    JSON.stringify(value, (_, item) => (typeof item === "number" && !Number.isFinite(item) ? String(item) : item)),
  );
}

/** Formats `output` for a text check: an object as JSON, a conversation as `role: content` lines. */
export function formatOutputText(output: Output): string {
  if (Array.isArray(output)) return output.map(({ role, content }) => `${role}: ${content}`).join("\n");
  return typeof output === "string"
    ? output
    : serializePythonJson(output as TypedJson, { spaced: true, unicode: true });
}
