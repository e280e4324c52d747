import type { Run } from "../core/run/run.ts";
import { assertNoMergeConflict, parseJson, splitNonBlankLines } from "../format/parsers/json.ts";
import { toRun } from "../format/stored/run-document.ts";
import { Refusal, withDefaultRemedy } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";
import { readPlainRecords, readPlainTable } from "./plain/read.ts";
import { type FileRecord, type Results, toNumberedRecords } from "./results.ts";

/** Detects the format from `text` and reads it. Each tool's reader is imported on demand. */
export async function readImport(text: string, location: string): Promise<Run | Results> {
  const start = text.trimStart();
  if (start.startsWith("<")) {
    assertNoMergeConflict(text, location);
    const kind = /<testsuites?[\s>]/.test(start.slice(0, 1000))
      ? "a JUnit report, which has no scores for the tests that pass"
      : "XML or HTML, which has no scores to read";
    throw new Refusal("invalid_input", `the file is ${kind}.`, {
      location,
      remedy: "Import the tool's JSON output instead.",
    });
  }
  if (!/^(?:\{|\[\s*[{\]])/.test(start)) {
    // For example npm's banner. Inside a CSV cell, the quote would be doubled.
    if (/^\{\s*"[^"]/m.test(start.slice(0, 2000)))
      throw new Refusal("invalid_input", "the file has other text before its JSON.", {
        location,
        remedy: "Remove that text.",
      });
    return readPlainTable(text, location);
  }
  // A complete object on the first line followed by another object means JSONL.
  const [, firstLine] = /^(\{[^\r\n]*\})[ \t]*[\r\n]\s*\{/.exec(start) ?? [];
  if (firstLine) return readRecords(parseJsonLines(text, location), firstLine, location);

  const document = parseJson(text, location);
  if (Array.isArray(document)) return readPlainRecords(toNumberedRecords(document), location);
  const { schema_version: schema, results, run, evals, suites, testResults } = document as Record<string, unknown>;
  if (schema !== undefined) return toRun(document, location);
  if (isRecord(results)) return (await import("./promptfoo/read.ts")).readPromptfooJson(document, location);
  if (run && (evals || suites)) return (await import("./evalite/read.ts")).readEvalite(document, location);
  if (testResults) return (await import("./vitest-evals/read.ts")).readVitestEvals(document, location);
  return readRecords([{ position: "line 1", value: document }], text, location);
}

/** Parses lazily, so that a reader need not keep every record in memory. */
function* parseJsonLines(text: string, location: string): Generator<FileRecord> {
  const lines = splitNonBlankLines(text);
  for (const { line, text: json } of lines) {
    try {
      yield { position: `line ${line}`, value: parseJson(json, `${location}, line ${line}`) };
    } catch (error) {
      if (line !== lines.at(-1)?.line || text.endsWith("\n")) throw error;
      throw withDefaultRemedy(error, "The file appears to be truncated. Run the evaluation again, to completion.");
    }
  }
}

async function readRecords(records: Iterable<FileRecord>, firstRecordText: string, location: string): Promise<Results> {
  const isPromptfoo = /"testIdx": ?\d/.test(firstRecordText);
  return isPromptfoo
    ? (await import("./promptfoo/read.ts")).readPromptfooRows(records, location)
    : readPlainRecords([...records], location);
}
