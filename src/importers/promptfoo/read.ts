import * as z from "zod/mini";
import { mergeSorted } from "../../python-compat/text.ts";
import { maskSecrets } from "../../system/secrets.ts";
import { isRecord } from "../../util/json.ts";
import { assertShape } from "../../util/validation.ts";
import { createSuffixCounter } from "../naming.ts";
import {
  type Attempt,
  createMissingAttempt,
  type FileRecord,
  type Results,
  toImportedAnswer,
  toNumberedRecords,
} from "../results.ts";
import { extractGrades } from "./grades.ts";
import { fileSchema, type PromptfooFile, type Row, rowSchema } from "./schema.ts";
import { describeShortfall } from "./shortfall.ts";

const TARGET_ERROR = 2;
const UUID_PATTERN = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

export function readPromptfooJson(document: unknown, location: string): Results {
  assertShape(fileSchema, document, `${location} is not a promptfoo result`);
  return readPromptfooRows(toNumberedRecords(document.results.results), location, document);
}

/** The retained fields of a row, so that the rest of a large file can be garbage-collected while it is read. */
interface Cell {
  /** A UUID that promptfoo generates for each result. */
  readonly id: string | undefined;
  readonly testIdx: number;
  readonly promptIdx: number;
  /** True if the test case sets its own `prompts` or `providers`. */
  readonly filtered: boolean;
  /** The row's `repeatGroupId`, unless the test case sets `options.repeat`. */
  readonly repeatGroup: unknown;
  readonly attempt: Attempt & { column?: readonly string[] };
}

/** `file` is undefined for JSONL, which contains only rows. */
export function readPromptfooRows(records: Iterable<FileRecord>, location: string, file?: PromptfooFile): Results {
  const schema = z.compile(rowSchema);
  const cells: Cell[] = [];
  const rowByPromptIndex = new Map<number, Row>();
  for (const { position, value } of records) {
    assertShape(schema, value, `${location}, ${position}`);
    const row: Row = value;
    const { testIdx, promptIdx, testCase } = row;
    const repeatGroup = isRecord(testCase.options) && testCase.options.repeat ? undefined : row.repeatGroupId;
    const filtered = Boolean(testCase.providers || testCase.prompts);
    const id = typeof row.id === "string" && UUID_PATTERN.test(row.id) ? row.id : undefined;
    cells.push({ id, testIdx, promptIdx, filtered, repeatGroup, attempt: toAttempt(row) });
    rowByPromptIndex.set(promptIdx, row);
  }
  // promptfoo writes rows in completion order.
  cells.sort((a, b) => a.testIdx - b.testIdx || a.promptIdx - b.promptIdx);
  const { columns, prompts } = buildColumns(rowByPromptIndex, file);
  for (const { attempt, promptIdx } of cells) attempt.column = columns.get(promptIdx);
  const attempts: Attempt[] = cells.map(({ attempt }) => attempt);

  const tests = [...Map.groupBy(cells, ({ testIdx }) => testIdx).values()];
  const interruption = detectInterruption(tests);
  if (interruption)
    attempts.push(createMissingAttempt("(unfinished tests)", `promptfoo did not finish: ${interruption}`));

  const providers = mergeSorted([...columns.values()].map(([provider]) => provider));
  return {
    format: "promptfoo",
    attempts,
    rows: cells.length,
    truncationWarning: file ? undefined : "promptfoo's JSONL has no end marker",
    shortfall: file && !interruption ? describeShortfall(file, tests) : undefined,
    sourceId: file?.evalId || cells.flatMap(({ id }) => id ?? []).join() || file?.results.timestamp || undefined,
    prompts,
    model: providers.join(", "),
  };
}

/** `tests` has the cells of each `testIdx`, in order. An interruption between two complete tests is undetectable. */
function detectInterruption(tests: readonly Cell[][]): string | undefined {
  const hasUnequalSizes = (groups: Iterable<Cell[]>): boolean =>
    new Set(Array.from(groups, ({ length }) => length)).size > 1;
  const skippedIndex = tests.findIndex((cells, index) => cells[0]?.testIdx !== index);
  if (skippedIndex >= 0) return `the file skips test ${skippedIndex + 1}`;
  if (hasUnequalSizes(tests.filter((cells) => !cells[0]?.filtered)))
    return "some tests lack a prompt or a provider that the others have";
  const repeated = tests.map((cells) => cells[0] as Cell).filter(({ repeatGroup }) => repeatGroup);
  const repeats = Map.groupBy(repeated, ({ repeatGroup }) => repeatGroup).values();
  return hasUnequalSizes(repeats) ? "some tests have fewer repeats than the others" : undefined;
}

function toAttempt(row: Row): Attempt {
  const measured = { costUsd: row.cost ?? undefined, latencyMs: row.latencyMs ?? undefined };
  // `error` is set on a failed assertion too.
  const errored = row.failureReason === TARGET_ERROR || row.gradingResult == null;
  return {
    name: row.testCase.description ?? undefined,
    data: row.testCase.vars ?? {},
    assertions: row.testCase.assert,
    column: undefined,
    answer: toImportedAnswer(row.response?.output, row.prompt.raw, measured),
    failure: errored ? row.error || "promptfoo did not grade it" : undefined,
    grades: errored ? [] : extractGrades(row),
  };
}

interface Columns {
  /** A provider and a prompt, by `promptIdx`. */
  readonly columns: Map<number, readonly [provider: string, prompt: string]>;
  readonly prompts: Map<string, string>;
}

function buildColumns(rows: ReadonlyMap<number, Row>, file: PromptfooFile | undefined): Columns {
  const result: Columns = { columns: new Map(), prompts: new Map() };
  const promptNames = new Map<string, string>();
  const [getPromptSuffix, getColumnSuffix] = [createSuffixCounter(), createSuffixCounter()];
  for (const [index, row] of [...rows].sort(([a], [b]) => a - b)) {
    const label = row.prompt.label ?? "";
    const { name, template } = parseLabel(label, row.prompt.raw);
    const prompt = promptNames.getOrInsertComputed(label, () => name + getPromptSuffix(name));
    const text = file?.results.prompts?.[index]?.raw ?? template;
    if (text !== undefined) result.prompts.set(prompt, text);
    // One provider may be listed twice, with different settings and no label.
    const provider = maskSecrets(row.provider.label || row.provider.id || "provider");
    result.columns.set(index, [provider + getColumnSuffix(`${provider}\n${prompt}`), prompt]);
  }
  return result;
}

/** An unnamed prompt's `label` is its template, prefixed with its file path if it has one. */
function parseLabel(label: string, rendered: string | null | undefined): { name: string; template?: string } {
  const [prefix, file] =
    /^(?:[^\n:{]{1,200}: )?(?:[A-Z]:)?([^\n:{]{1,500}\.(?:txt|md|j2|jsonl?|ya?ml|csv)): /.exec(label) ?? [];
  if (prefix && file) return { name: file.replace(/.*[/\\]/, ""), template: label.slice(prefix.length) };
  const isText = label === "" || label === rendered || /\{[{%]|\n/.test(label);
  return isText ? { name: "prompt", template: label } : { name: label };
}
