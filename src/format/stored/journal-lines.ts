import * as z from "zod/mini";
import type { RunFingerprint } from "../../core/run/fingerprint.ts";
import type { CaseResult, UsageTotals } from "../../core/run/run.ts";
import type { MeasuredCase, Sample } from "../../core/run/sample.ts";
import { escapeCodeUnit } from "../../python-compat/json.ts";
import { Refusal } from "../../util/errors.ts";
import { MAX_SAMPLES } from "../../util/limits.ts";
import { assertShape, buildIntegerSchema, buildRecordSchema, getNonEmptySchema } from "../../util/validation.ts";
import { parseJson } from "../parsers/json.ts";
import { findCaseInconsistency } from "./run-consistency.ts";
import {
  caseResultSchema,
  checkScoresSchema,
  configSchema,
  configValuesSchema,
  extraScoresSchema,
  responseSchema,
  totalsSchema,
} from "./run-schema.ts";

/** Version 3 has no `sample` lines, and its `cases_digest` depends on the order of the cases. */
export const JOURNAL_VERSION = 4;
const NEWLINE = 0x0a;

export interface HeaderLine extends RunFingerprint {
  readonly kind: "header";
  readonly journal_version: number;
  readonly digline_version: string;
  readonly record_responses: boolean;
  /** The number of the segment that this line starts. */
  readonly leg: number;
  readonly created_at: string;
  readonly started_at: string;
  readonly pid: number;
  readonly host: string;
  readonly metadata?: Readonly<Record<string, string>>;
}

interface LineUsage {
  /** What the calls to the target used. */
  readonly usage?: UsageTotals;
  readonly judge_usage?: UsageTotals;
}

/** An update of one sample, which `mergeSample` applies. */
export interface SampleLine extends Sample, LineUsage {
  readonly kind: "sample";
  readonly case_id: string;
  readonly index: number;
  /** It is one of the samples that confirm a break, and `index` counts only those. */
  readonly extra?: boolean;
}

/** A case that is carried over whole from a finished run. */
export interface CaseLine extends MeasuredCase, LineUsage {
  readonly kind: "case";
}

/** The usage that is carried over from a finished run. */
interface UsageLine extends LineUsage {
  readonly kind: "usage";
}

export type MeasurementLine = SampleLine | CaseLine | UsageLine;

/** Only the Python tool writes `observed` lines. */
export type JournalLine = HeaderLine | MeasurementLine | { readonly kind: "observed" };

/** ASCII only, so that a truncated write never splits a character. */
export function formatJournalLine(line: JournalLine): string {
  return `${JSON.stringify(line).replace(/[\x7f-\uffff]/g, escapeCodeUnit)}\n`;
}

/** Decodes line by line, because a journal can exceed the maximum string length. A truncated last line is ignored. */
export function parseJournal(bytes: Uint8Array, location: string): JournalLine[] {
  const schema = buildLineSchema();
  const decoder = new TextDecoder();
  const lines: JournalLine[] = [];
  for (let start = 0, end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
    const lineLocation = `${location}, line ${lines.length + 1}`;
    const line = parseJson(decoder.decode(bytes.subarray(start, end)), lineLocation);
    assertShape(schema, line, lineLocation);
    // A run that held such a case could be written, but never read.
    const inconsistency = line.kind === "case" && findCaseInconsistency(line.case as CaseResult, false);
    if (inconsistency) throw new Refusal("invalid_input", `${inconsistency}.`, { location: lineLocation });
    lines.push(line as unknown as JournalLine);
  }
  return lines;
}

function buildLineSchema(): z.ZodMiniType<Record<string, unknown>, Record<string, unknown>> {
  const configs = { target_config: configSchema, judge_config: configSchema };
  const usage = { usage: z.optional(totalsSchema), judge_usage: z.optional(totalsSchema) };
  const configList = z.optional(z.array(configValuesSchema));
  const measurement = { ...usage, target_seen: configList, judge_seen: configList };
  return z.discriminatedUnion("kind", [
    z.looseObject({
      kind: z.literal("header"),
      journal_version: z.literal([3, JOURNAL_VERSION]),
      created_at: z.string(),
      git_commit: z.nullish(z.string()),
      metadata: z.optional(buildRecordSchema(z.string())),
      ...configs,
    }),
    z.looseObject({ kind: z.literal("observed"), ...configs }),
    z.looseObject({ kind: z.literal("usage"), ...usage }),
    z.looseObject({
      kind: z.literal("case"),
      case: caseResultSchema,
      extra_scores: z.optional(extraScoresSchema),
      ...measurement,
    }),
    z.looseObject({
      kind: z.literal("sample"),
      case_id: getNonEmptySchema(),
      index: buildIntegerSchema(0).check(z.lt(MAX_SAMPLES)),
      extra: z.optional(z.boolean()),
      failure: z.optional(z.object({ kind: z.enum(["raised", "shape"]), reason: z.string() })),
      response: z.optional(responseSchema),
      scores: z.optional(checkScoresSchema),
      ...measurement,
    }),
  ]);
}
