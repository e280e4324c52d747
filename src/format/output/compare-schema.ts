import * as z from "zod/mini";
import { UNJUDGED_CAUSES } from "../../core/compare/exit-code.ts";
import { OUTCOMES } from "../../core/compare/row.ts";

// The schema of `compare --json`. The builders import only its types, so printing never loads it.

const [flag, count, text] = [z.boolean(), z.int(), z.string()];
const nullableNumber = z.nullable(z.number());
const scalar = z.union([text, z.number(), flag, z.null()]);
const changeOutcome = z.enum(["same", "changed", "new", "missing", "unknown"]);

export const scopeSchema = z.enum(["case", "run"]);
export const intervalSchema = z.nullable(z.strictObject({ min: z.number(), max: z.number(), samples: count }));
export const configDeltaSchema = z.strictObject({
  field: text,
  outcome: changeOutcome,
  before: scalar,
  after: scalar,
  withheld: flag,
});

const subjectSchema = z.strictObject({ case_id: text, assertion: text, assertion_id: text });
const scoredSubjectSchema = z.extend(subjectSchema, { before: nullableNumber, after: nullableNumber });
const meanIntervalSchema = z.nullable(z.strictObject({ low: z.number(), high: z.number() }));

export const falseAlarmsSchema = z.strictObject({
  rate: z.number(),
  worse: flag,
  deep: flag,
  checks: z.array(
    z.strictObject({
      assertion: text,
      assertion_id: text,
      cases: count,
      mean_change: z.number(),
      interval: meanIntervalSchema,
      fell: flag,
      needs: z.nullable(z.strictObject({ cases: count, samples: z.nullable(count) })),
    }),
  ),
  responsible: z.array(scoredSubjectSchema),
  unconfirmed: z.array(scoredSubjectSchema),
});

export const compareSchema = z.strictObject({
  output_version: count,
  exit_code: z.literal([0, 1, 2]),
  sentence: text,
  note: text,
  run_key: text,
  baseline_key: text,
  worse: flag,
  canary_moved: flag,
  unjudged_causes: z.array(z.enum(UNJUDGED_CAUSES)),
  stale: z.array(
    z.enum([
      "is_baseline",
      "old_rules",
      "unfinished_run",
      "other_commit",
      "changed_files",
      "changed_cases",
      "old_answers",
    ]),
  ),
  counts: z.record(z.enum(OUTCOMES), count),
  standing: z.record(z.enum(["held", "unconfirmed", "tolerated", "still_failing"]), count),
  cases_added: count,
  cases_removed: count,
  cases_edited: count,
  unjudged: count,
  suspended: count,
  scale_lost: flag,
  nothing_judged: flag,
  config_changed: flag,
  artifacts_changed: flag,
  target_config_changed: flag,
  judge_config_changed: flag,
  pinned_drifted: flag,
  pinned_lost: flag,
  pinned_unchecked: count,
  pinned_unreferenced: count,
  pinned_withdrawn: count,
  rejudged: flag,
  reasons_available: flag,
  target_echoed: flag,
  within_noise: count,
  denominator_moved: count,
  on_the_line: count,
  unreconciled: count,
  reference_unreconciled: count,
  misnamed: count,
  false_alarms: z.optional(falseAlarmsSchema),
  known_flakes: z.optional(z.array(subjectSchema)),
  modules_unchecked: z.nullable(count),
});

export const noiseSchema = z.strictObject({
  noise_min: nullableNumber,
  noise_max: nullableNumber,
  noise_samples: count,
  noise_width: nullableNumber,
  noise_sd: nullableNumber,
  noise_judged: z.array(z.number()),
});

const deltaSchema = z.extend(noiseSchema, {
  case_id: text,
  scope: scopeSchema,
  assertion: text,
  outcome: z.enum(OUTCOMES),
  before: nullableNumber,
  after: nullableNumber,
  delta: nullableNumber,
  within_noise: flag,
  before_interval: intervalSchema,
  canary: flag,
  calibration: flag,
  denominator_moved: flag,
  decided_by: z.optional(z.enum(["baseline", "run", "both"])),
  common_cases: z.optional(z.int()),
  broken: z.optional(z.enum(["confirmed", "pending"])),
});

const ruleSchema = z.strictObject({
  rule: text,
  assertion_id: text,
  scope: scopeSchema,
  outcome: changeOutcome,
  direction: z.enum(["loosened", "tightened", ""]),
  field: text,
  before: nullableNumber,
  after: nullableNumber,
  expansion: z.enum(["new_group", "now_grouped", ""]),
});

const distributionSchema = z.record(
  z.enum(["scores", "extremes", "single_claim", "claims_unrecorded", "sample_means"]),
  count,
);
export const shapeSchema = z.strictObject({
  check: text,
  assertion_id: text,
  run: distributionSchema,
  reference: z.nullable(distributionSchema),
});

export const compareFullSchema = z.extend(compareSchema, {
  deltas: z.array(deltaSchema),
  target_config_deltas: z.array(configDeltaSchema),
  judge_config_deltas: z.array(configDeltaSchema),
  suite_deltas: z.array(ruleSchema),
  shape: z.array(shapeSchema),
});

export type CompareJson = z.infer<typeof compareSchema>;
export type CompareFullJson = z.infer<typeof compareFullSchema>;
export type DeltaJson = z.infer<typeof deltaSchema>;
export type SubjectJson = z.infer<typeof subjectSchema>;
export type ScoredSubjectJson = z.infer<typeof scoredSubjectSchema>;
export type NoiseJson = z.infer<typeof noiseSchema>;
