import { parse as parseWithNumbers } from "lossless-json";
import { type TypedJson, toFloat } from "../../python-compat/json.ts";
import { getErrorMessage, prefixLocation, Refusal } from "../../util/errors.ts";
import { MAX_DEPTH } from "../../util/limits.ts";

/** Parses machine-generated JSON. Refuses an integer that JavaScript would round, and nesting over `MAX_DEPTH`. */
export function parseJson(text: string, location: string): unknown {
  const value: unknown = parseOrRefuse(text, location, JSON.parse);
  // Only the source literal distinguishes a rounded integer from a large float.
  if (hasLargeNumber(value, location)) parseTypedJson(text, location);
  return value;
}

/** Parses hand-written JSON: `1.0` stays a float, and a duplicate key with a different value is refused. */
export function parseTypedJson(text: string, location: string): TypedJson {
  assertDepth(parseOrRefuse(text, location, JSON.parse), location);
  return parseOrRefuse(text, location, (json) => parseWithNumbers(json, null, parseExactNumber)) as TypedJson;
}

/** Parses a JSON number `literal`. Refuses one that JavaScript cannot represent. */
export function parseExactNumber(literal: string): TypedJson {
  const value = Number(literal);
  if (!Number.isFinite(value))
    throw new Refusal("limit_exceeded", `the number ${literal.slice(0, 40)} is too large for a 64-bit float.`);
  if (/[.eE]/.test(literal)) return toFloat(value);
  if (Number.isSafeInteger(value) || String(value) === literal) return value;
  throw new Refusal("limit_exceeded", `the integer ${literal.slice(0, 40)} is past 2^53 and would be rounded.`, {
    remedy: "Write it as a string.",
  });
}

export function assertDepth(value: unknown, location: string): void {
  hasLargeNumber(value, location);
}

export function createDepthRefusal(location: string): Refusal {
  return new Refusal("limit_exceeded", `nested more than ${MAX_DEPTH} levels deep.`, { location });
}

function hasLargeNumber(value: unknown, location: string, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return isLargeNumber(value);
  if (depth >= MAX_DEPTH) throw createDepthRefusal(location);
  let found = false;
  // Recursing only into objects, and not into scalars, halves the traversal time.
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const item: unknown = value[index];
      if (typeof item === "object" ? hasLargeNumber(item, location, depth + 1) : isLargeNumber(item)) found = true;
    }
  } else {
    for (const key in value) {
      const item: unknown = value[key as keyof object];
      if (typeof item === "object" ? hasLargeNumber(item, location, depth + 1) : isLargeNumber(item)) found = true;
    }
  }
  return found;
}

function isLargeNumber(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

function parseOrRefuse(text: string, location: string, parse: (json: string) => unknown): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof Refusal) throw prefixLocation(location, error);
    assertNoMergeConflict(text, location);
    if (text.trim() === "") throw new Refusal("invalid_input", "the file is empty.", { location });
    const problem = getErrorMessage(findPositionedError(text) ?? error)
      .replace(/(?: in JSON)? at position (\d+).*/s, (_, offset) => ` at ${formatPosition(text, Number(offset))}`)
      .replace(/ is not valid JSON$/, "")
      .replace(/\s+/g, " ");
    throw new Refusal("invalid_input", `not valid JSON: ${problem}`, { location });
  }
}

/** Reparses `text` to get an error with a position, which the message of `JSON.parse` often lacks. */
function findPositionedError(text: string): SyntaxError | undefined {
  try {
    parseWithNumbers(text, null, { parseNumber: Number, onDuplicateKey: () => undefined });
    return undefined;
  } catch (error) {
    return error instanceof SyntaxError ? error : undefined;
  }
}

/** The line number of the first git conflict marker in `text`, if any. */
export function findConflictLine(text: string): number | undefined {
  const offset = text.search(/^<{7} /m);
  return offset < 0 ? undefined : getLineNumber(text, offset);
}

export function assertNoMergeConflict(text: string, location: string): void {
  const line = findConflictLine(text);
  if (line === undefined) return;
  // For a single JSONL line, `location` already has the line number.
  const position = text.includes("\n") ? ` at line ${line}` : "";
  throw new Refusal("merge_conflict", `unresolved merge conflict${position}.`, { location });
}

/** A single JSONL line gets a column, because `location` already has its line number. */
function formatPosition(text: string, offset: number): string {
  return text.includes("\n") ? `line ${getLineNumber(text, offset)}` : `column ${offset + 1}`;
}

function getLineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** The non-blank lines of `text`, each with its 1-based line number. */
export function splitNonBlankLines(text: string): { readonly line: number; readonly text: string }[] {
  return text.split(/\r\n?|\n/).flatMap((text, index) => (text.trim() ? { line: index + 1, text } : []));
}
