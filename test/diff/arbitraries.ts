import * as fc from "fast-check";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const anyScore = fc.constantFrom(0, 0.2, 0.45, 0.5, 0.55, 0.6, 0.9, 1);
const anyScoreOrSamples = fc.oneof(
  { weight: 4, arbitrary: anyScore },
  { weight: 4, arbitrary: fc.array(anyScore, { minLength: 2, maxLength: 4 }) },
  { weight: 1, arbitrary: fc.constant(null) },
);

const createVerdictsArbitrary = (names) =>
  fc.array(
    fc
      .tuple(
        anyScoreOrSamples,
        fc.constantFrom(...names),
        fc.constantFrom(0, 0.05, 0.1),
        fc.constantFrom(0.5, 0.5, 0.5, 0.6),
      )
      .map(([value, name, tolerance, threshold]) => createVerdict(value, { name, tolerance, threshold })),
    { maxLength: 3 },
  );

const createPartialRecordArbitrary = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });

const anyArtifact = fc.oneof(
  fc
    .array(fc.constantFrom("be brief", "be kind", "cite"), { maxLength: 5 })
    .map((lines) => ({ sha: `sha of ${lines}`, text: lines.map((line) => `${line}\n`).join("") })),
  fc.constant({ withheld: true }),
);

const anyConfig = fc.oneof(
  fc.constant({}),
  fc
    .tuple(
      fc.constantFrom("m1", "m2"),
      createPartialRecordArbitrary({ temperature: fc.constantFrom(0, 0.7), base_url: fc.constant("host") }),
    )
    .map(([model, overrides]) => ({ values: { provider: "p", model, ...overrides } })),
);

/** Runs of one suite under one set of rules, with duplicate checks, errors, aggregates and mixed sample counts. */
export const anyRun = fc
  .record({
    cases: createPartialRecordArbitrary({
      a: createVerdictsArbitrary(["q", "q", "r"]),
      b: createVerdictsArbitrary(["q"]),
      "😀": createVerdictsArbitrary(["q"]),
    }),
    aggregate: createVerdictsArbitrary(["accuracy"]),
    artifacts: createPartialRecordArbitrary({ "prompt.md": anyArtifact, "tools.json": anyArtifact }),
    target_config: anyConfig,
    metadata: createPartialRecordArbitrary({
      digline: createPartialRecordArbitrary({ target: fc.constantFrom("small", "large") }),
    }),
  })
  .map(({ cases, ...overrides }) =>
    buildRun(
      Object.entries(cases).map(([id, verdicts]) => buildCase(id, verdicts)),
      overrides,
    ),
  );
