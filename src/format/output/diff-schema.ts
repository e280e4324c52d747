import * as z from "zod/mini";
import { DIFF_OUTCOMES, SIDES } from "../../core/compare/diff.ts";
import { configDeltaSchema, intervalSchema, scopeSchema } from "./compare-schema.ts";

// The schema of `diff --json`. It has no `worse` and no exit code, so that nothing can gate on it by mistake.

const [flag, count, text] = [z.boolean(), z.int(), z.string()];
const nullableNumber = z.nullable(z.number());

const sideSchema = z.strictObject({
  key: text,
  label: text,
  target: z.nullable(text),
  created_at: text,
  environment: text,
  note: text,
});

export const diffSchema = z.strictObject({
  output_version: count,
  tenant: text,
  suite: text,
  sentence: text,
  systems_differ: flag,
  artifacts_differ: flag,
  judges: z.array(text),
  runs: z.record(z.enum(SIDES), sideSchema),
  counts: z.strictObject({
    total: count,
    differing: count,
    favours_left: count,
    favours_right: count,
    within_tolerance: count,
    only_left: count,
    only_right: count,
    errored: count,
    interval_pairs: count,
    left_exceeds: count,
    right_exceeds: count,
  }),
});

const checkSchema = z.strictObject({
  case_id: text,
  scope: scopeSchema,
  assertion: text,
  outcome: z.enum(DIFF_OUTCOMES),
  favours: z.enum([...SIDES, "neither"]),
  left: nullableNumber,
  right: nullableNumber,
  delta: nullableNumber,
  tolerance: z.number(),
  flipped: flag,
  left_interval: intervalSchema,
  right_interval: intervalSchema,
  intervals_overlap: flag,
  intervals_disjoint: flag,
});

export const diffFullSchema = z.extend(diffSchema, {
  target_config_deltas: z.array(configDeltaSchema),
  checks: z.array(checkSchema),
});

export type DiffJson = z.infer<typeof diffSchema>;
export type DiffFullJson = z.infer<typeof diffFullSchema>;
export type DiffCheckJson = z.infer<typeof checkSchema>;
