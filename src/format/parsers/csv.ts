import { CsvError, type Options, parse } from "csv-parse/sync";
import { countMatches } from "../../util/collections.ts";
import { Refusal } from "../../util/errors.ts";

interface TableRow {
  /** The 1-based line number at which the row starts. */
  readonly line: number;
  readonly cells: readonly string[];
}

interface Table {
  /** Trimmed column names. A column with an empty name has only blank cells. */
  readonly header: readonly string[];
  /** Each row has `header.length` cells. */
  readonly rows: readonly TableRow[];
  readonly delimiter: string;
}

const DELIMITERS = [",", ";", "\t", "|"];
/** The number of leading rows searched for the header. */
const MAX_HEADER_SEARCH_ROWS = 10;

/**
 * Parses CSV or TSV exported by a spreadsheet. Cells stay strings; blank rows and a title above the header are skipped.
 */
export function parseTable(source: string, location: string): Table {
  const text = source.replace(/\r\n?/g, "\n");
  const { delimiter, header } = findHeader(text);
  if (header === undefined) throw new Refusal("invalid_input", "the file is empty.", { location });
  // If a space follows every delimiter in the header, treat it as padding and trim all cells.
  const trim = header.cells.length > 1 && header.cells.slice(1).every((cell) => cell.startsWith(" "));
  const allRows = readRows(text, location, { delimiter, trim });
  const conflict = allRows.find(({ cells }) => /^<{7} .*$/.test(cells[0] ?? ""));
  if (conflict)
    throw new Refusal("merge_conflict", `unresolved merge conflict at line ${conflict.line}.`, { location });
  const [headerRow, ...rows] = allRows.filter(({ line }) => line >= header.line);
  const names = (headerRow?.cells ?? []).map((name) => name.trim());
  const width = names.findLastIndex(Boolean) + 1;
  for (const { line, cells } of rows) {
    if (cells.length >= width && !cells.some((cell, index) => !names[index] && cell.trim())) continue;
    const problem =
      cells.length < width ? `only ${cells.length} of the ${width} columns` : "a cell in a column with no name";
    throw new Refusal("invalid_input", `the row has ${problem}.`, {
      location: `${location}, line ${line}`,
      remedy: "Quote any cell that contains a line break or the delimiter.",
    });
  }
  const truncatedRows = rows.map(({ line, cells }) => ({ line, cells: cells.slice(0, width) }));
  return { header: names.slice(0, width), rows: truncatedRows, delimiter };
}

/** The header is the first row that a delimiter splits into several names, or the first row of a one-column table. */
function findHeader(text: string): { delimiter: string; header: TableRow | undefined } {
  const declaredDelimiter = /^"?sep=(.)"?[,;]*$/i.exec(text.split("\n", 1).join(""))?.[1];
  const countNonBlankCells = ({ cells }: TableRow): number => countMatches(cells, (cell) => cell.trim());
  const candidates = (declaredDelimiter ? [declaredDelimiter] : DELIMITERS).map((delimiter) => {
    const lenientOptions = { delimiter, to: MAX_HEADER_SEARCH_ROWS, relax_quotes: true, skip_records_with_error: true };
    const leadingRows = readRows(text, "", lenientOptions).slice(declaredDelimiter ? 1 : 0);
    return { delimiter, leadingRows, header: leadingRows.find((row) => countNonBlankCells(row) > 1) };
  });
  // A title may contain a delimiter, so deprioritize a candidate whose next row has a single cell.
  const [best] = candidates
    .flatMap(({ delimiter, leadingRows, header }) => {
      const nextRow = header && leadingRows[leadingRows.indexOf(header) + 1];
      return header ? { delimiter, header, titlePenalty: Number(nextRow?.cells.length === 1) } : [];
    })
    .sort(
      (a, b) =>
        a.titlePenalty - b.titlePenalty ||
        a.header.line - b.header.line ||
        countNonBlankCells(b.header) - countNonBlankCells(a.header),
    );
  return best ?? { delimiter: declaredDelimiter ?? ",", header: candidates[0]?.leadingRows[0] };
}

function readRows(text: string, location: string, options: Options): TableRow[] {
  const rows: TableRow[] = [];
  let line = 1;
  const collectRow = (cells: string[], { lines }: { lines: number }): string[] => {
    if (cells.some((cell) => cell.trim())) rows.push({ line, cells });
    line = lines + 1;
    return [];
  };
  try {
    parse(text, { ...options, record_delimiter: "\n", relax_column_count: true, on_record: collectRow });
    return rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Refusal(
      "invalid_input",
      `${error.code === "CSV_QUOTE_NOT_CLOSED" ? "unterminated" : "unexpected"} quote.`,
      {
        location: `${location}, line ${line}`,
        remedy: 'Quote the whole cell, and double each quote inside it: "a 5"" nail".',
      },
    );
  }
}
