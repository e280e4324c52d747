import type { Answer, Output } from "../core/run/case.ts";
import { createErrorScore, type SampleScore } from "../core/run/sampling.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";
import { isRecord, toText } from "../util/json.ts";

/** One check's result for one answer. */
export interface Grade {
  readonly check: string;
  readonly score: SampleScore;
  /** The threshold in the imported file, if any. */
  readonly threshold?: number;
  /** True if the source tool reported a failure, regardless of `score`. */
  readonly failed?: boolean;
  /** True for the source tool's verdict on a whole test, to which the limit flags do not apply. */
  readonly strict?: boolean;
}

/** One sample of one case. */
export interface Attempt {
  /** If undefined, the case name is derived from `data`. */
  readonly name?: string;
  /** Hashed with `expected` to distinguish cases that share a name, and to detect edits. */
  readonly data: unknown;
  readonly expected?: unknown;
  /** The case's assertions. They distinguish only cases that are otherwise identical. */
  readonly assertions?: unknown;
  /** The variant under test, such as a provider and a prompt. */
  readonly column?: readonly string[];
  readonly answer?: Answer;
  /** The reason that the attempt has no scores. Each expected check becomes an error. */
  readonly failure?: string;
  readonly grades: readonly Grade[];
}

/** Another tool's results in a format-independent representation. */
export interface Results {
  readonly format: "promptfoo" | "evalite" | "vitest-evals" | "plain";
  readonly attempts: readonly Attempt[];
  /** The number of rows in the file. */
  readonly rows: number;
  /** Set if the file may be truncated, with the reason. */
  readonly truncationWarning?: string;
  /** Set if the file shows that tests are missing, as it does after an interruption or under a filter. */
  readonly shortfall?: string;
  /** Unique to one execution of the source tool. Undefined if the format has no such value. */
  readonly sourceId?: string;
  /** Prompt templates, by name. */
  readonly prompts?: ReadonlyMap<string, string>;
  /** The model or provider that produced the answers, if the file records it. */
  readonly model?: string;
  readonly warnings?: readonly string[];
}

/** One line or row of a file, not validated yet. */
export interface FileRecord {
  /** The position in the file, such as `line 3`. */
  readonly position: string;
  readonly value: unknown;
}

export function toNumberedRecords(values: readonly unknown[]): FileRecord[] {
  return values.map((value, index) => ({ position: `row ${index + 1}`, value }));
}

export function toSampleScore(score: unknown, reason: unknown): SampleScore {
  const reasonText = typeof reason === "string" ? reason : "";
  if (typeof score !== "number") return createErrorScore(reasonText ? `no score: ${reasonText}` : "no score");
  if (roundTo6Decimals(score) < 0 || roundTo6Decimals(score) > 1)
    return createErrorScore(`the score ${score} is outside 0 to 1`);
  return { score: roundTo6Decimals(score), reason: reasonText || "no reason given" };
}

/** Returns the reason in a scorer's `metadata`. */
export function findRationale(metadata: unknown): unknown {
  return isRecord(metadata) ? (metadata.rationale ?? metadata.reason ?? metadata.reasoning) : metadata;
}

export function toOptionalText(value: unknown): string | undefined {
  return value == null ? undefined : toText(value);
}

/** Other tools' tasks may return any value, so an array `output` is serialized and not treated as a conversation. */
export function toImportedAnswer(
  output: unknown,
  input: unknown,
  measured?: Pick<Answer, "costUsd" | "latencyMs">,
): Answer | undefined {
  if (output == null) return undefined;
  const { costUsd, latencyMs } = measured ?? {};
  return {
    output: (isRecord(output) ? output : toOptionalText(output)) as Output,
    input: toOptionalText(input),
    costUsd,
    latencyMs,
  };
}

/**
 * Represents an evaluation that the file shows did not run. It becomes an errored case, so that the run cannot pass.
 */
export function createMissingAttempt(name: string, failure: string): Attempt {
  return { name, data: null, failure, grades: [] };
}
