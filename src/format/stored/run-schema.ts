import * as z from "zod/mini";
import type { CheckScore } from "../../core/run/run.ts";
import { METRICS } from "../../core/run/run.ts";
import { isRecord, type JsonObject } from "../../util/json.ts";
import {
  buildIntegerSchema,
  buildMinimumSchema,
  buildRecordSchema,
  getNonEmptySchema,
  getPositiveSchema,
  getUnitIntervalSchema,
} from "../../util/validation.ts";

// The schema of a stored run. Documents are validated in place, so unknown fields are kept.

const optional = z.optional;
const anyObject = z.object({});
const stringArray = z.array(z.string());
const optionalBoolean = optional(z.boolean());
const count = buildIntegerSchema(0);
const score = getUnitIntervalSchema();
const nonNegativeNumber = buildMinimumSchema(0);

const verdictSchema = z.object({
  assertion: getNonEmptySchema(),
  assertion_id: getNonEmptySchema(),
  score: z.nullable(score),
  status: z.enum(["pass", "fail", "error"]),
  threshold: score,
  tolerance: nonNegativeNumber,
  metadata: anyObject,
  reason: optional(getNonEmptySchema()),
  samples: optional(z.array(score).check(z.maxLength(10_000))),
  sample_min: optional(score),
  sample_max: optional(score),
  sample_means: optionalBoolean,
  judged: optionalBoolean,
  floor_standard_errors: optional(getPositiveSchema()),
});

const tokensSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_tokens: optional(count),
  cache_write_tokens: optional(count),
  thinking_tokens: optional(count),
});

const checkScoreSchema: z.ZodMiniType<CheckScore, CheckScore> = z.object({
  score: z.nullable(score),
  reason: z.string(),
  // The verdict sets `false_alarm_rate` from its check.
  metadata: optional(z.custom<JsonObject>((value) => isRecord(value) && !("false_alarm_rate" in value))),
  samples: optional(z.array(score).check(z.minLength(1), z.maxLength(10_000))),
  judgings: optional(z.array(score)),
  judge_samples: optional(z.array(z.nullable(score))),
  // `z.lazy` would keep `z.compile` from compiling any schema that contains this one.
  rounds: optional(z.array(z.custom<CheckScore>((round) => z.validate(checkScoreSchema, round)))),
});

export const checkScoresSchema = buildRecordSchema(checkScoreSchema);

export const responseSchema = z.object({
  output: optional(z.string()),
  kind: optional(z.enum(["text", "structured", "conversation"])),
  input: optional(z.string()),
  cost_usd: optional(z.number()),
  latency_ms: optional(z.number()),
  usage: optional(tokensSchema),
  tool_calls: optional(z.array(z.object({ tool: optional(z.string()), arguments: optional(z.string()) }))),
  model_steps: optional(count),
  withheld: optionalBoolean,
  oversize: optionalBoolean,
  metadata: optional(
    z.object({
      altered: optional(z.enum(["answer", "metadata"])),
      answer_json: optional(z.string()),
      scores: optional(checkScoresSchema),
    }),
  ),
});

export const caseResultSchema = z.object({
  case_id: getNonEmptySchema(),
  suspended: z.boolean(),
  suspended_reason: optional(z.string()),
  verdicts: z.array(verdictSchema),
  responses: optional(z.array(responseSchema)),
  canary: optionalBoolean,
  calibration: optional(z.object({ check: z.string(), assertion_id: z.string(), low: score, high: score })),
  error_kind: optional(z.enum(["raised", "shape"])),
  reviewed: optional(anyObject),
});

const artifactSchema = z.object({
  sha: optional(getNonEmptySchema()),
  text: optional(z.string()),
  withheld: optionalBoolean,
});

export const configValuesSchema = buildRecordSchema(z.union([z.string(), z.number(), z.boolean(), z.null()]));

export const configSchema = z.object({
  values: optional(configValuesSchema),
  identities: optional(stringArray),
  withheld: optional(stringArray),
});

export const totalsSchema = z.object({
  calls: count,
  counted: count,
  spent_usd: nonNegativeNumber,
  tokens: optional(tokensSchema),
  every_call_seen: optionalBoolean,
  every_cost_known: optionalBoolean,
});

export const extraScoresSchema = buildRecordSchema(z.array(z.nullable(score)));

export const contentSchema = z.object({
  loaded: buildRecordSchema(z.string()),
  tracked: optional(
    z.object({
      repository: z.string().check(z.regex(/^(?:\.\.(?:\/\.\.)*)?$/)),
      base: z.string().check(z.regex(/^[\da-f]+$/)),
      changed: buildRecordSchema(z.nullable(z.string())),
      digest: z.string(),
      untracked: stringArray,
    }),
  ),
});

const runMetadataSchema = z.object({
  case_inputs: optional(anyObject),
  content: optional(contentSchema),
  cases: optional(anyObject),
  target: optional(z.string()),
  rules_hash: optional(z.string()),
  suite_file: optional(z.string()),
  imported_from: optional(z.string()),
  partial: optional(z.object({ shard: optional(buildIntegerSchema(1)), of: optional(buildIntegerSchema(1)) })),
  source_id: optional(z.string()),
  min_agreement: optional(score),
  scorers: optional(buildRecordSchema(z.object({ source: optional(z.string()), judge: optional(z.string()) }))),
  aggregates: optional(
    z.object({
      rules: buildRecordSchema(z.object({ metric: z.enum(METRICS), over: z.string(), cases: optional(stringArray) })),
      positive: stringArray,
    }),
  ),
  confirmations: optional(buildRecordSchema(extraScoresSchema)),
  suspended_verdicts: optional(buildRecordSchema(z.array(verdictSchema))),
});

export const runSchema = z.object({
  tenant: getNonEmptySchema(),
  environment: getNonEmptySchema(),
  suite: getNonEmptySchema(),
  config_hash: getNonEmptySchema(),
  created_at: getNonEmptySchema(),
  redacted: z.boolean(),
  projected: z.boolean(),
  git_commit: z.nullable(z.string()),
  metadata: z.object({ digline: optional(runMetadataSchema) }),
  results: z.array(caseResultSchema),
  aggregate: z.array(verdictSchema),
  artifacts: buildRecordSchema(artifactSchema),
  target_config: configSchema,
  judge_config: configSchema,
  digline_version: optional(z.string()),
  pinned: optional(stringArray),
  rejudged_from: optional(z.string()),
  judge_samples: optional(buildIntegerSchema(2)),
  resumed_at: optional(stringArray),
  usage: optional(z.object({ target: totalsSchema, judge: totalsSchema })),
  modules_unchecked: optional(stringArray),
  promoted_at: optional(z.string()),
});
