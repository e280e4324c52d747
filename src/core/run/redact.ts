import { mapValues } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import { toPublicConfig } from "./config.ts";
import { createNameRedactor, type NameRedactor } from "./imported-names.ts";
import { type CaseResult, getRunMetadata, type Run, type SystemConfig, type UsageTotals, type Verdict } from "./run.ts";

/** What a redacted document may keep. */
export interface Disclosure {
  readonly artifacts?: boolean;
  readonly scoreMetadata?: readonly string[];
  readonly runMetadata?: readonly string[];
}

const WITHHELD = { withheld: true } as const;

/** The fields that a redacted document copies, by object type. Any other field, known or not, is removed. */
const PUBLIC_FIELDS = {
  run: "schema_version tenant environment suite config_hash created_at projected git_commit digline_version pinned rejudged_from judge_samples resumed_at modules_unchecked promoted_at",
  // `cases` is excluded: a short case can be guessed from its digest.
  metadata: "target rules_hash imported_from source_id min_agreement",
  partial: "shard of",
  case: "suspended canary error_kind",
  calibration: "check assertion_id low high",
  verdict:
    "assertion_id score status threshold tolerance samples sample_min sample_max sample_means judged floor_standard_errors",
  artifact: "sha text withheld",
  config: "values identities withheld",
  usage: "calls counted spent_usd every_call_seen every_cost_known",
  tokens: "input_tokens output_tokens cache_read_tokens cache_write_tokens thinking_tokens",
};
const PUBLIC_FIELD_SETS = mapValues(PUBLIC_FIELDS, (fields) => new Set(fields.split(" ")));

/** A copy of `run` that may leave its tenant: names and numbers are kept, and text not in `disclosure` is removed. */
export function redact(run: Run, disclosure: Disclosure = {}): Run {
  return redactRun(run, disclosure, createNameRedactor(run));
}

/** `redact`, with `names` shared between the runs of one comparison. */
export function redactRun(run: Run, disclosure: Disclosure, names: NameRedactor): Run {
  const { artifacts = false, runMetadata = [] } = disclosure;
  const metadata = getRunMetadata(run);
  const publicMetadata = {
    ...pickPublicFields(metadata, "metadata"),
    ...(metadata.partial && { partial: pickPublicFields(metadata.partial, "partial") }),
  };
  return {
    ...pickPublicFields(run, "run"),
    redacted: true,
    metadata: {
      ...filterEntries(run.metadata, (key) => key !== "digline" && runMetadata.includes(key)),
      ...(Object.keys(publicMetadata).length > 0 && { digline: publicMetadata as JsonObject }),
    },
    results: run.results.map((result) => redactCase(result, disclosure, names)),
    aggregate: run.aggregate.map((verdict) => redactVerdict(verdict, disclosure, names)),
    artifacts: mapValues(run.artifacts, (artifact) => (artifacts ? pickPublicFields(artifact, "artifact") : WITHHELD)),
    target_config: redactSystemConfig(run.target_config),
    judge_config: redactSystemConfig(run.judge_config),
    ...(run.usage && { usage: { target: redactUsage(run.usage.target), judge: redactUsage(run.usage.judge) } }),
  };
}

export function redactVerdict(verdict: Verdict, { scoreMetadata = [] }: Disclosure, names: NameRedactor): Verdict {
  return {
    ...pickPublicFields(verdict, "verdict"),
    assertion: names.redactCheckName(verdict.assertion),
    metadata: filterEntries(
      verdict.metadata,
      (key, value) => typeof value === "number" || typeof value === "boolean" || scoreMetadata.includes(key),
    ),
  };
}

function redactCase(result: CaseResult, disclosure: Disclosure, names: NameRedactor): CaseResult {
  return {
    ...pickPublicFields(result, "case"),
    case_id: names.redactCaseId(result.case_id),
    verdicts: result.verdicts.map((verdict) => redactVerdict(verdict, disclosure, names)),
    ...(result.responses && { responses: result.responses.map(() => WITHHELD) }),
    ...(result.calibration && { calibration: pickPublicFields(result.calibration, "calibration") }),
    // The presence of a review affects the exit code.
    ...(result.reviewed && { reviewed: {} }),
  };
}

function redactSystemConfig(config: SystemConfig): SystemConfig {
  return toPublicConfig(pickPublicFields(config, "config"));
}

function redactUsage(totals: UsageTotals): UsageTotals {
  return {
    ...pickPublicFields(totals, "usage"),
    ...(totals.tokens && { tokens: pickPublicFields(totals.tokens, "tokens") }),
  };
}

/** The caller adds each required field of `Value` that is not public. */
function pickPublicFields<Value extends object>(value: Value, type: keyof typeof PUBLIC_FIELDS): Value {
  return filterEntries(value, (key) => PUBLIC_FIELD_SETS[type]?.has(key) === true) as Value;
}

function filterEntries(record: object, predicate: (key: string, value: unknown) => boolean): JsonObject {
  return Object.fromEntries(
    Object.entries(record).filter(([key, value]) => value !== undefined && predicate(key, value)),
  );
}
