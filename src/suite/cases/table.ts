import leven from "leven";
import { parseBooleanCell } from "../../format/parsers/boolean-cell.ts";
import { parseTable } from "../../format/parsers/csv.ts";
import { parseJson } from "../../format/parsers/json.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { quoteList, quoteText, Refusal, withErrorContext } from "../../util/errors.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import type { CaseEntry } from "./entry.ts";
import { parseSuspendedCell } from "./suspended.ts";

const trimCell = (cell: string): string => cell.trim();
const parseJsonCell = (cell: string): unknown => parseJson(cell, "the cell");

/** The parser of a non-blank cell, by case field. */
const FIELD_PARSERS: Readonly<Record<string, (cell: string) => unknown>> = {
  id: trimCell,
  expected: String,
  context: (cell) => (/^\s*\[\s*["\]]/.test(cell) ? parseJsonCell(cell) : [cell]),
  label: trimCell,
  group: trimCell,
  suspended: parseSuspendedCell,
  canary(cell) {
    const isCanary = parseBooleanCell(cell);
    if (isCanary !== undefined) return isCanary;
    throw new Refusal("invalid_input", `${quoteText(cell)} is neither true nor false.`);
  },
  vars: parseJsonCell,
  metadata: parseJsonCell,
  calibration: parseJsonCell,
};

interface Column {
  /** A case field; `vars` or `metadata` if `key` is set. */
  readonly field: string;
  readonly key?: string;
}

/** Parses one case per row. A column named after a case field sets that field; any other column is a var. */
export function parseCaseTable(text: string, location: string): CaseEntry[] {
  const { header, rows } = parseTable(text, location);
  const columns = header.map(parseColumnName);
  withErrorContext(location, () => assertColumns(header, columns));
  return rows.map(({ line, cells }) => {
    const rowLocation = `${location}, line ${line}`;
    const data: Record<string, unknown> = {};
    const entriesByField: Record<string, [string, string][]> = { vars: [], metadata: [] };
    columns.forEach(({ field, key }, index) => {
      const cell = cells[index] as string;
      if (key) entriesByField[field]?.push([key, cell]);
      else if (cell.trim())
        data[field] = withErrorContext(`${rowLocation}, \`${field}\``, () => FIELD_PARSERS[field]?.(cell));
    });
    for (const [field, entries] of Object.entries(entriesByField)) data[field] ??= Object.fromEntries(entries);
    return { location: rowLocation, data };
  });
}

function parseColumnName(name: string): Column {
  if (getOwnProperty(FIELD_PARSERS, name.toLowerCase())) return { field: name.toLowerCase() };
  const [, field = "vars", key = name] = /^(vars|metadata)\.(.+)$/is.exec(name) ?? [];
  return { field: field.toLowerCase(), key };
}

function assertColumns(header: readonly string[], columns: readonly Column[]): void {
  const presentFields = new Set(columns.flatMap(({ field, key }) => (key === undefined ? field : [])));
  if (!presentFields.has("id")) {
    throw new Refusal("invalid_input", `no column is named \`id\`. The columns are ${quoteList(header)}.`, {
      remedy: "Add an `id` column: comparisons pair cases by id.",
    });
  }
  const seen = new Set<string>();
  for (const [index, { field, key }] of columns.entries()) {
    const name = header[index] as string;
    if (name === "") continue;
    if (seen.has(`${field}.${key}`) || (key && presentFields.has(field))) {
      throw new Refusal(
        "invalid_input",
        `the column ${quoteText(name)} and another column both set \`${key ? `${field}.${key}` : field}\`.`,
        { remedy: "Rename or remove one of them." },
      );
    }
    seen.add(`${field}.${key}`);
    const intendedField =
      key === name &&
      Object.keys(FIELD_PARSERS).find((known) => !presentFields.has(known) && isLikelyTypo(name.toLowerCase(), known));
    if (intendedField) {
      throw new Refusal(
        "invalid_input",
        `the column ${quoteText(name)} is not a case field.${formatSuggestion(name, [intendedField])}`,
        { remedy: `For a var, name it \`vars.${name}\`.` },
      );
    }
  }
}

/**
 * True for one deletion, insertion or transposition. A substitution counts only in a `field` of over 7 characters,
 * because in a shorter one it may be another word (`content` for `context`).
 */
function isLikelyTypo(name: string, field: string): boolean {
  const distance = leven(name, field, { maxDistance: 3 });
  if (distance === 1) return name.length !== field.length || field.length > 7;
  return distance === 2 && [...name].sort().join() === [...field].sort().join();
}
