import { isRecord, type Json, toText } from "./json.ts";

/** Well below the nesting limit of a stored document. */
const MAX_VALUE_DEPTH = 100;
/** Bounds the traversal of an object graph with exponentially many paths. */
const MAX_CONTAINERS = 200_000;

/** Converts `root` to JSON with sorted keys, and never throws. Unrepresentable values become descriptive strings. */
export function toJsonValue(root: unknown, convertNumber: (value: number) => number = Number): Json {
  const ancestors: object[] = [];
  let containerCount = 0;
  const convertValue = (value: unknown): Json => {
    if (typeof value === "number") return Number.isFinite(value) ? convertNumber(value) : formatNonFinite(value);
    if (typeof value !== "object" || value === null) return convertScalar(value);
    if (ancestors.includes(value)) return "<cycle>";
    if (ancestors.length >= MAX_VALUE_DEPTH || ++containerCount > MAX_CONTAINERS) return "<too large>";
    ancestors.push(value);
    try {
      const data = unwrapObject(value);
      if (Array.isArray(data)) return Array.from(data, convertValue);
      if (!isRecord(data)) return convertValue(data);
      const fields: [string, Json][] = [];
      for (const key of Object.keys(data).sort())
        if (data[key] !== undefined) fields.push([key, convertValue(data[key])]);
      return Object.fromEntries(fields);
    } catch {
      return "<unreadable>";
    } finally {
      ancestors.pop();
    }
  };
  return convertValue(root);
}

function formatNonFinite(value: number): string {
  return String(value).toLowerCase().replace("infinity", "inf");
}

function convertScalar(value: unknown): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "function" || typeof value === "symbol") return `<${typeof value}>`;
  return (value ?? null) as Json;
}

function unwrapObject(value: object): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("hex");
  if (value instanceof Set) return [...value].map(toText).sort();
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [toText(key), item]));
  if (value instanceof RegExp || value instanceof Error) return String(value);
  return "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
}
