import * as z from "zod/mini";
import { UNJUDGED_CAUSES } from "../../core/compare/exit-code.ts";
import { OUTCOMES } from "../../core/compare/row.ts";
import {
  configDeltaSchema,
  falseAlarmsSchema,
  intervalSchema,
  noiseSchema,
  scopeSchema,
  shapeSchema,
} from "./compare-schema.ts";

// The schema of `explain --json`. The builder imports only its types.

const [flag, count, text] = [z.boolean(), z.int(), z.string()];
const nullableNumber = z.nullable(z.number());

const runFactSchema = z.strictObject({
  about: z.literal("run"),
  kind: z.enum([
    "unreconciled",
    "reference_unreconciled",
    "calibration",
    "comparability",
    "rejudged",
    "cases",
    "checks",
    "misnamed",
    "unjudged",
    "suspended",
    "on_the_line",
    "denominator_moved",
    "within_noise",
    "suite_config",
    "echoed",
    "canary",
    "shape",
  ]),
  count,
  state: z.nullable(flag),
  shape: z.optional(shapeSchema),
});

const { outcome, before, after } = configDeltaSchema.shape;
const settingFactSchema = z.strictObject({
  about: z.literal("setting"),
  kind: z.enum(["artifact", "target", "judge", "rule"]),
  name: text,
  outcome: z.nullable(outcome),
  before,
  after,
  withheld: flag,
  added: count,
  removed: count,
  direction: z.optional(z.enum(["loosened", "tightened"])),
  expansion: z.optional(z.enum(["new_group", "now_grouped"])),
});

const checkFactSchema = z.extend(noiseSchema, {
  about: z.literal("check"),
  kind: z.enum([...OUTCOMES, "within_noise", "failing", "suspended"]),
  scope: scopeSchema,
  case_id: text,
  assertion: text,
  assertion_id: text,
  before: nullableNumber,
  after: nullableNumber,
  delta: nullableNumber,
  threshold: nullableNumber,
  before_interval: intervalSchema,
  denominator_moved: flag,
  noise_source: z.enum(["reference", "run", ""]),
});

export const explainSchema = z.strictObject({
  output_version: count,
  scope: z.enum(["comparison", "run"]),
  exit_code: z.literal([0, 1, 2]),
  note: text,
  run_key: text,
  baseline_key: z.optional(text),
  unjudged_causes: z.optional(z.array(z.enum(UNJUDGED_CAUSES))),
  false_alarms: z.optional(falseAlarmsSchema),
  facts: z.array(z.union([runFactSchema, settingFactSchema, checkFactSchema])),
});

export type ExplainJson = z.infer<typeof explainSchema>;
export type RunFact = z.infer<typeof runFactSchema>;
export type SettingFact = z.infer<typeof settingFactSchema>;
export type CheckFact = z.infer<typeof checkFactSchema>;
