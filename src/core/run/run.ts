import { isRecord, type JsonObject, type Scalar } from "../../util/json.ts";
import type { SystemContent } from "./content.ts";

// These types are the stored documents themselves, hence snake_case. A document is read and written without
// conversion, which also keeps the fields that this release does not know.

export type Status = "pass" | "fail" | "error";

export interface Verdict {
  readonly assertion: string;
  readonly assertion_id: string;
  /** Null exactly when the status is `error`. */
  readonly score: number | null;
  readonly status: Status;
  readonly threshold: number;
  readonly tolerance: number;
  readonly metadata: JsonObject;
  /** Absent in a redacted document. */
  readonly reason?: string;
  readonly samples?: readonly number[];
  readonly sample_min?: number;
  readonly sample_max?: number;
  /** Each entry of `samples` is the mean of a `repeated` check's scores. */
  readonly sample_means?: boolean;
  readonly judged?: boolean;
  readonly floor_standard_errors?: number;
}

export interface Tokens {
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_read_tokens?: number;
  readonly cache_write_tokens?: number;
  readonly thinking_tokens?: number;
}

export interface StoredToolCall {
  readonly tool?: string;
  readonly tool_absence?: string;
  readonly arguments?: string;
  readonly result?: string;
  readonly result_absence?: string;
  readonly status?: string;
}

export type OutputKind = "text" | "structured" | "conversation";

/** One recorded answer. An output that is not text is held as compact JSON. */
export interface StoredResponse {
  readonly output?: string;
  readonly kind?: OutputKind;
  readonly input?: string;
  readonly cost_usd?: number;
  readonly latency_ms?: number;
  readonly usage?: Tokens;
  readonly tool_calls?: readonly StoredToolCall[];
  /** The Python tool ignores this field. */
  readonly model_steps?: number;
  readonly withheld?: boolean;
  readonly oversize?: boolean;
  readonly metadata?: ReplayMetadata;
}

/** What a replay needs beyond the other fields of a response. The Python tool ignores it. */
export interface ReplayMetadata {
  /** Masking or a size limit changed the answer, or only its `metadata`. */
  readonly altered?: "answer" | "metadata";
  /** The fields of the answer that the other fields do not reproduce. It is text, so that the key order survives. */
  readonly answer_json?: string;
  /** The run that first stored the answer did not record the target's `metadata`. */
  readonly metadata_unknown?: boolean;
  /** The scores of an altered answer, by check id. */
  readonly scores?: Readonly<Record<string, CheckScore>>;
}

/** One check's score of one sample. A null `score` is an error. */
export interface CheckScore {
  readonly score: number | null;
  readonly reason: string;
  readonly metadata?: JsonObject;
  readonly samples?: readonly number[];
  /** The individual scores of a `repeated` check, errors omitted. */
  readonly judgings?: readonly number[];
  /** Each round of a `repeated` check, kept only if one errored, so that a retry repeats only those. */
  readonly rounds?: readonly CheckScore[];
  /** The score is to be completed: see `markErrorsForRetry`. */
  readonly retry?: boolean;
  /** Every score under `rejudge --judge-samples`; null for an error. */
  readonly judge_samples?: readonly (number | null)[];
}

export interface CalibrationBand {
  readonly check: string;
  readonly assertion_id: string;
  readonly low: number;
  readonly high: number;
}

export interface CaseResult {
  readonly case_id: string;
  readonly suspended: boolean;
  readonly suspended_reason?: string;
  readonly verdicts: readonly Verdict[];
  readonly responses?: readonly StoredResponse[];
  readonly canary?: boolean;
  readonly calibration?: CalibrationBand;
  readonly error_kind?: "raised" | "shape";
  /** A person's review, which later releases of the Python tool record. */
  readonly reviewed?: JsonObject;
}

export interface Artifact {
  readonly sha?: string;
  readonly text?: string;
  readonly withheld?: boolean;
}

export type ConfigValues = Readonly<Record<string, Scalar>>;

export interface SystemConfig {
  readonly values?: ConfigValues;
  readonly identities?: readonly string[];
  readonly withheld?: readonly string[];
}

export interface UsageTotals {
  readonly calls: number;
  readonly counted: number;
  readonly spent_usd: number;
  readonly tokens?: Tokens;
  readonly every_call_seen?: boolean;
  readonly every_cost_known?: boolean;
}

export interface Usage {
  readonly target: UsageTotals;
  readonly judge: UsageTotals;
}

/** A run, or a baseline: the same document without its answers, plus `promoted_at`. */
export interface Run {
  readonly schema_version: number;
  readonly tenant: string;
  readonly environment: string;
  readonly suite: string;
  readonly config_hash: string;
  readonly created_at: string;
  readonly redacted: boolean;
  readonly projected: boolean;
  readonly git_commit: string | null;
  readonly metadata: JsonObject;
  readonly results: readonly CaseResult[];
  readonly aggregate: readonly Verdict[];
  readonly artifacts: Readonly<Record<string, Artifact>>;
  readonly target_config: SystemConfig;
  readonly judge_config: SystemConfig;
  readonly digline_version?: string;
  readonly pinned?: readonly string[];
  readonly rejudged_from?: string;
  readonly judge_samples?: number;
  readonly resumed_at?: readonly string[];
  readonly usage?: Usage;
  readonly modules_unchecked?: readonly string[];
  readonly promoted_at?: string;
}

/** The fields under `metadata.digline`. The Python tool preserves them and does not read them. */
export interface RunMetadata {
  /** A digest of each case's data, by case id. */
  readonly cases?: Readonly<Record<string, string>>;
  /** A digest of each case's inputs, by case id, if the responses are recorded. Never in a baseline. */
  readonly case_inputs?: Readonly<Record<string, string>>;
  /** Never in a baseline. */
  readonly content?: SystemContent;
  /** Which of the suite's named targets answered. */
  readonly target?: string;
  /** `config_hash` without the target's declared price, where it has one. */
  readonly rules_hash?: string;
  /** The suite's file, relative to the root, if it is inside the root. */
  readonly suite_file?: string;
  /** The format of another tool's results, for a run that no suite file describes. */
  readonly imported_from?: string;
  /** The responses hold the target's `metadata`, where it had any. */
  readonly records_answer_metadata?: boolean;
  /** By a pinned file's `sha`: its digests with each kind of line ending. */
  readonly line_ending_digests?: Readonly<Record<string, readonly string[]>>;
  /** The run was over the size limit with its responses. */
  readonly responses_omitted?: boolean;
  /** Set on a subset or a shard, which is never gated or promoted. */
  readonly partial?: { readonly shard?: number; readonly of?: number };
  /** For an import: a digest of the stamp that the other tool gave that execution. */
  readonly source_id?: string;
  /** The suite's `minAgreement`, if it takes several samples. */
  readonly min_agreement?: number;
  /** By check id: a digest of its function's source, and of its judge's settings. */
  readonly scorers?: Readonly<Record<string, { readonly source?: string; readonly judge?: string }>>;
  readonly aggregates?: AggregateInputs;
  /** Only in a run, never in a baseline. */
  readonly confirmations?: Confirmations;
  /** Only in a baseline: the last approved verdicts of each suspended case, by case id. */
  readonly suspended_verdicts?: Readonly<Record<string, readonly Verdict[]>>;
}

/** What `compare` needs to recompute the aggregates over other cases. */
export interface AggregateInputs {
  /** By aggregate id. `cases` lists the ids of a group's cases. */
  readonly rules: Readonly<
    Record<string, { readonly metric: Metric; readonly over: string; readonly cases?: readonly string[] }>
  >;
  /** The ids of the cases labelled positive. */
  readonly positive: readonly string[];
}

export const METRICS = ["Precision", "Recall", "Accuracy", "F1"] as const;
export type Metric = (typeof METRICS)[number];

/** The scores of the extra samples of cases that looked broken, by case id and check id. Null is an error. */
export type Confirmations = Readonly<Record<string, Readonly<Record<string, readonly (number | null)[]>>>>;

export function getRunMetadata(run: Pick<Run, "metadata">): RunMetadata {
  return isRecord(run.metadata.digline) ? (run.metadata.digline as RunMetadata) : {};
}

/** A copy of a run's `metadata` whose `digline` key is `runMetadata`. */
export function withRunMetadata(metadata: JsonObject, runMetadata: RunMetadata): JsonObject {
  return { ...metadata, digline: runMetadata as JsonObject[string] };
}

export function isOrdinary(result: Pick<CaseResult, "canary"> & { readonly calibration?: unknown }): boolean {
  return !result.canary && result.calibration === undefined;
}

/** Whether the target was called for this case, and answered. */
export function hasTargetAnswer({ suspended, calibration, error_kind: errorKind }: CaseResult): boolean {
  return !suspended && !calibration && !errorKind;
}

export function isErrored(result: CaseResult): boolean {
  return result.verdicts.some(({ status }) => status === "error");
}

/** `samples` if present, else `[score]`, or an empty list for an error. */
export function getScores(verdict: Verdict): readonly number[] {
  return verdict.samples ?? (verdict.score === null ? [] : [verdict.score]);
}

export interface Interval {
  readonly min: number;
  readonly max: number;
  readonly samples: number;
}

export function getSampleRange(verdict: Verdict | undefined): Interval | undefined {
  if (verdict?.samples === undefined) return undefined;
  return { max: verdict.sample_max as number, min: verdict.sample_min as number, samples: verdict.samples.length };
}

export function getIntegerField(metadata: JsonObject, key: string): number | undefined {
  const value = metadata[key];
  return Number.isInteger(value) ? (value as number) : undefined;
}

/** The name of an aggregate's verdict for one group. */
export function formatGroupedName(name: string, group: string): string {
  return `${name}[group=${group}]`;
}

/** The aggregate's name in a name from `formatGroupedName`, or undefined for any other name. */
export function parseGroupedName(name: string): string | undefined {
  return /^(.+?)\[group=.+\]$/s.exec(name)?.[1];
}

/** Recorded responses by case id. */
export type Answers = ReadonlyMap<string, readonly StoredResponse[]>;

export function getRecordedAnswers({ results }: Run): Answers {
  return new Map(results.flatMap(({ case_id, responses }) => (responses?.length ? [[case_id, responses]] : [])));
}
