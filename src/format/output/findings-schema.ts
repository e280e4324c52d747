import * as z from "zod/mini";
import { MAX_LABELS } from "../../core/findings/basis.ts";
import { DETECTOR_IDS, DETECTOR_STATUSES } from "../../core/findings/detectors.ts";
import { BASES } from "../../core/findings/history.ts";

// The schema of `findings --json`. The builder imports only its types, so printing never loads it.

const [count, text] = [z.int(), z.string()];
const detector = z.enum(DETECTOR_IDS);
const subject = z.strictObject({ case_id: text, assertion_id: text, occurrence: count });
const outcomeCounts = { red: count, green: count, excluded: count };
const contexts = z.array(z.strictObject({ label: text, ...outcomeCounts })).check(z.maxLength(MAX_LABELS));
const evidence = z.strictObject({ runs: count, ...outcomeCounts, contexts: count });

const condition = z
  .strictObject({
    dimension: text,
    values: z.array(text).check(z.maxLength(MAX_LABELS)),
    distinct: count,
    omitted: count,
  })
  .check(
    z.refine(
      ({ values, distinct, omitted }) => distinct === values.length + omitted,
      "`distinct` must equal `values.length` plus `omitted`",
    ),
  );

const basis = z.strictObject({
  kind: z.enum(BASES),
  coverage: z.strictObject({ comparable: count, denominator: count, unit: text }),
  validation_state: z.strictObject({ version: z.nullable(count), complete: z.boolean() }),
  matched_conditions: z.array(condition),
  differing_conditions: z.array(condition),
  legacy_events: count,
  excluded_events: count,
  limitations: z.array(text),
  values: z.record(z.keyof(evidence), z.strictObject({ value: count, kind: z.enum(["observed", "estimated"]) })),
});

const finding = z
  .strictObject({ detector, subject, summary: text, next_step: text, contexts, evidence, basis: z.optional(basis) })
  .check(
    z.refine(
      (item) =>
        Object.entries(item.basis?.values ?? {}).every(([key, { value }]) => item.evidence[key as "runs"] === value),
      "`basis.values` must agree with `evidence`",
    ),
  );

export const findingsSchema = z.strictObject({
  output_version: count,
  findings_total: count,
  runs: z.strictObject({ total: count, current: count, legacy: count, excluded: z.record(text, count) }),
  detectors: z.array(
    z.strictObject({ id: detector, status: z.enum(DETECTOR_STATUSES), considered: count, findings: count }),
  ),
  findings: z.array(finding),
  /** `tallies` and `tallies_total` are present only with `--case` or `--check`. */
  tallies: z.optional(z.array(z.strictObject({ subject, basis: z.enum(BASES), where: text, contexts, evidence }))),
  tallies_total: z.optional(count),
});

export type FindingsJson = z.infer<typeof findingsSchema>;
export type FindingJson = z.infer<typeof finding>;
