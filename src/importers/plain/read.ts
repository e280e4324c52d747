import { createErrorScore } from "../../core/run/sampling.ts";
import { parseBooleanCell } from "../../format/parsers/boolean-cell.ts";
import { quoteList, quoteText, Refusal, withErrorContext } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { findClosestMatch } from "../../util/suggest.ts";
import {
  type Attempt,
  type FileRecord,
  type Grade,
  type Results,
  toImportedAnswer,
  toOptionalText,
  toSampleScore,
} from "../results.ts";

const REQUIRED = ["case", "check", "score"] as const;
const FIELDS = [...REQUIRED, "threshold", "reason", "error", "input", "output"] as const;
type Fields = Partial<Record<(typeof FIELDS)[number], unknown>>;

const SCORE_BY_KEYWORD = new Map([
  ["true", 1],
  ["pass", 1],
  ["yes", 1],
  ["false", 0],
  ["fail", 0],
  ["no", 0],
]);

interface Row {
  readonly name: string;
  readonly grade: Grade;
  readonly input: unknown;
  readonly output: unknown;
}

export async function readPlainTable(text: string, location: string): Promise<Results> {
  const { header, rows } = (await import("../../format/parsers/csv.ts")).parseTable(text, location);
  const names = header.map(normalizeFieldName);
  const duplicateField = FIELDS.find((field) => names.indexOf(field) !== names.lastIndexOf(field));
  if (duplicateField)
    throw new Refusal("invalid_input", `two columns are named \`${duplicateField}\`.`, {
      location,
      remedy: "Rename or remove one of them.",
    });
  assertFields(header, location, "column");
  const records = rows.map(({ line, cells }) => ({
    position: `line ${line}`,
    value: Object.fromEntries(cells.map((cell, index) => [header[index], cell])),
  }));
  return readPlainRecords(records, location);
}

/** Expects one record per case and check. A repeated pair is another sample. */
export function readPlainRecords(records: readonly FileRecord[], location: string): Results {
  const ignored = new Set<string>();
  const rows = records.map(({ position, value }) => {
    if (!isRecord(value))
      throw new Refusal("invalid_input", "expected an object with the keys `case`, `check` and `score`.", {
        location: `${location}, ${position}`,
      });
    const keys = Object.keys(value);
    // A row that errored needs no score.
    assertFields(value.error ? [...keys, "score"] : keys, `${location}, ${position}`, "key");
    for (const key of keys) if (key && !FIELDS.some((field) => field === normalizeFieldName(key))) ignored.add(key);
    const fields = Object.fromEntries(keys.map((key) => [normalizeFieldName(key), value[key]]));
    return withErrorContext(`${location}, ${position}`, () => parseRow(fields));
  });
  return {
    format: "plain",
    attempts: [...Map.groupBy(rows, ({ name }) => name).values()].flatMap(toAttempts),
    rows: rows.length,
    truncationWarning: "A plain table has no end marker",
    warnings: ignored.size > 0 ? [`Ignored ${quoteList([...ignored])}: only ${FIELDS.join(", ")} are read.`] : [],
  };
}

function normalizeFieldName(name: string): string {
  return name.trim().toLowerCase();
}

function assertFields(rawNames: readonly string[], location: string, kind: "column" | "key"): void {
  const names = rawNames.map(normalizeFieldName);
  const missing = REQUIRED.find((field) => !names.includes(field));
  if (missing === undefined) return;
  const closestName =
    rawNames.find((name) => normalizeFieldName(name).includes(missing)) ?? findClosestMatch(missing, rawNames);
  throw new Refusal("invalid_input", `the ${kind} \`${missing}\` is missing.`, {
    location,
    remedy: [
      ...(closestName === undefined
        ? []
        : [`Rename ${quoteText(closestName)} to \`${missing}\` if it is that ${kind}.`]),
      "digline imports its own runs, the results of promptfoo, evalite and vitest-evals, and tables of case, check and score.",
    ],
  });
}

function parseRow(fields: Fields): Row {
  const getText = (field: keyof Fields): string => toOptionalText(fields[field])?.trim() ?? "";
  for (const field of ["case", "check"] as const)
    if (getText(field) === "") throw new Refusal("invalid_input", `\`${field}\` is empty.`);
  const error = getText("error") && parseBooleanCell(getText("error")) !== false ? getText("error") : "";
  const sampleScore = error
    ? createErrorScore(error)
    : toSampleScore(parseUnitInterval(getText("score"), "score"), getText("reason"));
  return {
    name: getText("case"),
    grade: {
      check: getText("check"),
      score: sampleScore,
      threshold: parseUnitInterval(getText("threshold"), "threshold"),
    },
    input: fields.input || undefined,
    output: fields.output === "" ? undefined : fields.output,
  };
}

/** Parses a number from 0 to 1. It has no thousands separator, so a comma is the decimal separator. */
function parseUnitInterval(text: string, field: string): number | undefined {
  if (/^(?:|nan|null|none|n\/?a)$/i.test(text)) return undefined;
  const [, digits, percent] = /^\+?((?:\d*[.,])?\d+(?:e[-+]?\d+)?)\s*(%?)$/i.exec(text) ?? [];
  const value = SCORE_BY_KEYWORD.get(text.toLowerCase()) ?? Number(digits?.replace(",", ".")) / (percent ? 100 : 1);
  if (value <= 1) return value;
  throw new Refusal(
    "invalid_input",
    `the ${field} ${quoteText(text.slice(0, 40))} is not a number from 0 to 1, a percentage, pass or fail.`,
  );
}

/** The nth row of each check belongs to the case's nth attempt. */
function toAttempts(rows: readonly Row[]): Attempt[] {
  const samples: Row[][] = [];
  for (const checkRows of Map.groupBy(rows, ({ grade }) => grade.check).values()) {
    for (const [index, row] of checkRows.entries()) {
      samples[index] ??= [];
      samples[index].push(row);
    }
  }
  const input = rows.find((row) => row.input !== undefined)?.input;
  return samples.map((sample) => ({
    name: rows[0]?.name,
    data: input ?? null,
    answer: toImportedAnswer(sample.find(({ output }) => output != null)?.output, input),
    grades: sample.map(({ grade }) => grade),
  }));
}
