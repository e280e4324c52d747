import { extname } from "node:path";
import { parseJson, parseTypedJson, splitNonBlankLines } from "../../format/parsers/json.ts";
import { type TypedJson, toPlainJson } from "../../python-compat/json.ts";
import { readText } from "../../system/read-file.ts";
import { Refusal } from "../../util/errors.ts";
import { MAX_MB } from "../../util/limits.ts";
import type { ProjectFile } from "../origin.ts";
import { type CaseEntry, splitCaseList } from "./entry.ts";

/** The file extension selects the format; the default is JSON. Each parser is imported on demand. */
export async function readCaseFile({ path, relativePath }: ProjectFile): Promise<CaseEntry[]> {
  const format = extname(path).toLowerCase();
  if (/^\.(xlsx?|ods|numbers)$/.test(format))
    throw new Refusal("invalid_input", `${format} workbooks are not supported.`, {
      location: relativePath,
      remedy: "Save it as CSV UTF-8.",
    });
  const text = readText(path, relativePath, MAX_MB.cases);
  if (format === ".csv" || format === ".tsv") return (await import("./table.ts")).parseCaseTable(text, relativePath);
  if (format === ".jsonl" || format === ".ndjson") {
    return splitNonBlankLines(text).map(({ line, text }) => parseJsonEntry(text, `${relativePath}, line ${line}`));
  }
  if (format === ".yaml" || format === ".yml") {
    const written = (await import("./yaml.ts")).parseYamlCases(text, relativePath);
    return splitCaseList({ location: relativePath, data: toPlainJson(written), written });
  }
  return splitCaseList(parseJsonEntry(text, relativePath));
}

/**
 * `parseTypedJson` is several times slower, so it runs only if `JSON.parse` may have lost a whole-valued float or a
 * duplicate key.
 */
function parseJsonEntry(text: string, location: string): CaseEntry {
  const data = parseJson(text, location);
  const withoutStrings = text.replace(/\\./g, "").replace(/"[^"]*"/g, "");
  const mayContainWholeFloat = /\.0+(?!\d)|\d[eE]|\.\d{15}/.test(withoutStrings);
  const hasDuplicateKey = (withoutStrings.match(/:/g)?.length ?? 0) !== countKeys(data);
  return {
    location,
    data,
    written: mayContainWholeFloat || hasDuplicateKey ? parseTypedJson(text, location) : (data as TypedJson),
  };
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const items = Object.values(value);
  return items.reduce((count, item) => count + countKeys(item), Array.isArray(value) ? 0 : items.length);
}
