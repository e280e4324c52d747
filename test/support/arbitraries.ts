import * as fc from "fast-check";
import { buildCase, buildRun, createVerdict } from "./documents.ts";

export const anyScore = fc.oneof(
  fc.constantFrom(0, 0.5, 1),
  fc.integer({ min: 0, max: 1e6 }).map((micros) => micros / 1e6),
);
const anyId = fc.oneof(
  fc.constantFrom("a", "b", "__proto__", "10", "9", "\u{1f600}", "\uffff"),
  fc.string({ minLength: 1, unit: "binary" }),
);

const createVerdictArbitrary = (name, rule) =>
  fc
    .oneof(anyScore, fc.constant(null), fc.array(anyScore, { minLength: 2, maxLength: 5 }))
    .map((score) => createVerdict(score, { name, ...rule }));

const RULES = {
  strict: {},
  tolerant: { tolerance: 0.05 },
  floored: { floor_standard_errors: 2 },
  declared: { metadata: { false_alarm_rate: 0.05 } },
};

const anyCase = fc
  .tuple(
    anyId,
    fc
      .shuffledSubarray(Object.entries(RULES), { minLength: 1 })
      .chain((rules) => fc.tuple(...rules.map(([name, rule]) => createVerdictArbitrary(name, rule)))),
    fc.constantFrom({}, {}, {}, { canary: true }, { suspended: true, suspended_reason: "set aside", verdicts: [] }),
  )
  .map(([id, verdicts, overrides]) => buildCase(id, verdicts, overrides));

export const anyRun = fc
  .tuple(
    fc.uniqueArray(anyCase, { selector: (result) => result.case_id, maxLength: 8 }),
    fc.array(createVerdictArbitrary("recall", {}), { maxLength: 1 }),
  )
  .map(([cases, aggregate]) => buildRun(cases, { aggregate }));
