import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { History } from "../../src/core/findings/history.ts";
import { findingsSchema } from "../../src/format/output/findings-schema.ts";
import { formatJson } from "../../src/format/output/json-output.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import {
  buildFindingsJson,
  buildWorktree,
  createLegacyRun,
  createObservedRun,
  DIVERGENCE,
  FLAKE,
  listDifferingConditions,
  SHA,
  summarizeDetectors,
} from "./support.ts";

const observeAtConcurrency = (concurrency, outcome) => createObservedRun({ a: outcome }, { concurrency });

describe("same-tree-flake", () => {
  test("fail, pass and error are one flake that covers two of three", () => {
    const { findings } = buildFindingsJson([
      observeAtConcurrency(1, "fail"),
      observeAtConcurrency(1, "pass"),
      observeAtConcurrency(1, "error"),
    ]);
    expect(findings).toMatchObject([
      {
        detector: FLAKE,
        subject: { case_id: "a", assertion_id: "id-quality", occurrence: 0 },
        evidence: { runs: 3, red: 1, green: 1, excluded: 1, contexts: 1 },
        basis: {
          kind: "complete-validation-state",
          coverage: { comparable: 2, denominator: 3 },
          validation_state: { version: 1, complete: true },
          differing_conditions: [],
          legacy_events: 0,
          excluded_events: 1,
        },
      },
    ]);
  });

  test("an error is neither a pass nor a failure, and one run is insufficient", () => {
    expect(
      summarizeDetectors(buildFindingsJson([observeAtConcurrency(1, "pass"), observeAtConcurrency(1, "error")])),
    ).toEqual(["quiet 2", "insufficient-evidence 0"]);
    expect(summarizeDetectors(buildFindingsJson([observeAtConcurrency(1, "fail")]))).toEqual([
      "insufficient-evidence 0",
      "insufficient-evidence 0",
    ]);
  });

  test("jobs that flip oppositely are two findings, and different jobs never pair", () => {
    const { findings } = buildFindingsJson([
      createObservedRun({ a: "pass", b: "fail" }),
      createObservedRun({ a: "fail", b: "pass" }),
    ]);
    expect(findings.map(({ subject }) => subject.case_id)).toEqual(["a", "b"]);
    expect(buildFindingsJson([createObservedRun({ a: "pass" }), createObservedRun({ b: "fail" })]).findings).toEqual(
      [],
    );
  });

  test("a check given twice is two jobs, and an aggregate is none", () => {
    const buildDuplicateCheckRun = (second) => ({
      run: buildRun(
        { a: [createVerdict(1), createVerdict(second)] },
        { git_commit: SHA, aggregate: [createVerdict(second)] },
      ),
    });
    expect(buildFindingsJson([buildDuplicateCheckRun(0), buildDuplicateCheckRun(0)]).findings).toEqual([]);
    expect(buildFindingsJson([buildDuplicateCheckRun(0), buildDuplicateCheckRun(1)]).findings).toMatchObject([
      { subject: { occurrence: 1 } },
    ]);
  });

  test("findings with more verdicts come first", () => {
    const runs = [
      createObservedRun({ a: "pass", b: "pass" }),
      createObservedRun({ a: "fail", b: "fail" }),
      createObservedRun({ a: "error", b: "fail" }),
    ];
    expect(buildFindingsJson(runs).findings.map(({ subject }) => subject.case_id)).toEqual(["b", "a"]);
  });
});

describe("execution-context-divergence", () => {
  test("a pass at 1 and a failure at 8 differ only in concurrency", () => {
    const [finding, ...others] = buildFindingsJson([
      observeAtConcurrency(1, "pass"),
      observeAtConcurrency(8, "fail"),
    ]).findings;
    expect(others).toEqual([]);
    expect(finding.detector).toBe(DIVERGENCE);
    expect(finding.basis.differing_conditions).toEqual([
      { dimension: "concurrency", values: ["1", "8"], distinct: 2, omitted: 0 },
    ]);
    expect(finding.basis.limitations).toContain("single-observation");
    expect(finding.next_step).toContain("digline run --concurrency 8 --repeat 5");
  });

  test("a pass in a subset and a failure in a full run differ in mode and siblings", () => {
    const observeSubsetRun = () => createObservedRun({ a: "pass" }, { metadata: { digline: { partial: {} } } });
    const observeFullRun = (concurrency) => createObservedRun({ a: "fail", b: "pass" }, { concurrency });
    expect(buildFindingsJson([observeSubsetRun(), observeFullRun(1)]).findings.map(listDifferingConditions)).toEqual([
      ["mode", "siblings"],
    ]);

    const [repeated] = buildFindingsJson([
      observeSubsetRun(),
      observeSubsetRun(),
      observeFullRun(8),
      observeFullRun(8),
    ]).findings;
    expect(repeated.basis.limitations).not.toContain("single-observation");
    expect(repeated.next_step).toContain("Change only the concurrency: digline run --concurrency 1 --repeat 5");
  });

  test("a context with a pass and a failure yields only the flake", () => {
    const result = buildFindingsJson([
      observeAtConcurrency(1, "pass"),
      observeAtConcurrency(8, "fail"),
      observeAtConcurrency(8, "pass"),
    ]);
    expect(result.findings.map(({ detector }) => detector)).toEqual([FLAKE]);
    expect(summarizeDetectors(result)).toEqual(["fired 2", "quiet 3"]);
  });

  test("a context of errors is dropped, and an error beside a verdict is kept", () => {
    const result = buildFindingsJson([
      observeAtConcurrency(1, "pass"),
      observeAtConcurrency(8, "fail"),
      observeAtConcurrency(8, "error"),
      observeAtConcurrency(4, "error"),
    ]);
    expect(result.findings).toMatchObject([
      { evidence: { contexts: 2 }, basis: { coverage: { comparable: 2, denominator: 3 } } },
    ]);
    expect(
      summarizeDetectors(buildFindingsJson([observeAtConcurrency(1, "pass"), observeAtConcurrency(4, "error")]))[1],
    ).toBe("insufficient-evidence 0");
  });

  test("17 plans give 16 labels and 16 contexts, including the failing one", () => {
    for (const red of [0, 5, 16]) {
      const runs = Array.from({ length: 17 }, (_, index) =>
        createObservedRun({ a: index === red ? "fail" : "pass", [`s${index}`]: "pass" }),
      );
      const [{ basis, contexts, evidence }] = buildFindingsJson(runs).findings;
      expect(basis.differing_conditions).toMatchObject([{ dimension: "siblings", distinct: 17, omitted: 1 }]);
      expect(basis.differing_conditions[0].values).toHaveLength(16);
      expect([contexts.length, evidence.contexts, contexts.filter((context) => context.red).length]).toEqual([
        16, 17, 1,
      ]);
    }
  });
});

describe("what is compared", () => {
  const buildModelConfig = (values) => ({ values: { provider: "p", model: "m", ...values } });

  test.each([
    { tree: buildWorktree("edited") },
    { config_hash: "fedcba9876543210" },
    { environment: "production" },
    { target_config: buildModelConfig({ resolved_model: "m-2" }) },
    { judge_config: { identities: ["p/other"] } },
    { artifacts: { "prompt.md": { sha: "0", text: "" } } },
    { rejudged_from: "another" },
    { metadata: { digline: { target: "cheap" } } },
    { metadata: { digline: { cases: { a: "edited" } } } },
  ])("nothing, across %j", (change) => {
    const same = { target_config: buildModelConfig({}) };
    const result = buildFindingsJson([
      createObservedRun({ a: "pass" }, same),
      createObservedRun({ a: "fail" }, { ...same, ...change }),
    ]);
    expect(summarizeDetectors(result)).toEqual(["insufficient-evidence 0", "insufficient-evidence 0"]);
  });

  test("a provider's fingerprint does not split a group", () => {
    const runs = ["pass", "fail"].map((a) =>
      createObservedRun({ a }, { target_config: buildModelConfig({ fingerprint: a }) }),
    );
    expect(buildFindingsJson(runs).findings).toMatchObject([{ detector: FLAKE }]);
  });

  test("a filter keeps the siblings, and counts every context", () => {
    const runs = [
      createObservedRun({ a: "pass", b: "pass" }),
      createObservedRun({ a: "fail" }),
      createObservedRun({ a: "error" }, { concurrency: 4 }),
    ];
    const result = buildFindingsJson(runs, { case: "a", check: "quality" });
    expect(result.findings.map(listDifferingConditions)).toEqual([["siblings"]]);
    expect(result.tallies).toMatchObject([{ evidence: { runs: 3, red: 1, green: 1, excluded: 1, contexts: 3 } }]);
    expect(buildFindingsJson(runs, { case: "b" })).toMatchObject({ findings: [], tallies_total: 1 });
  });
});

describe("runs without an evidence file", () => {
  const dirty = { git_commit: `${SHA}-dirty`, artifacts: { "prompt.md": { sha: "0", text: "" } } };
  const createLegacyPair = (fields) => [createLegacyRun({ a: "pass" }, fields), createLegacyRun({ a: "fail" }, fields)];

  test("a clean pair is a flake on a weaker basis", () => {
    const result = buildFindingsJson(createLegacyPair());
    expect(result.findings).toMatchObject([
      {
        detector: FLAKE,
        basis: { kind: "legacy-clean-start", legacy_events: 2, validation_state: { version: null, complete: false } },
      },
    ]);
    expect(result.findings[0].basis.limitations).toContain("job-definitions-unrecorded");
    expect(result.findings[0].summary).not.toMatch(/same tree/);
    expect(summarizeDetectors(result)).toEqual(["fired 2", "insufficient-evidence 0"]);
  });

  test("a dirty pair is counted, and fires only on request", () => {
    expect(buildFindingsJson(createLegacyPair(dirty))).toMatchObject({
      findings: [],
      runs: { total: 2, excluded: { "dirty-legacy": 2 } },
    });
    const [{ basis }] = buildFindingsJson(createLegacyPair(dirty), { dirtyLegacy: true }).findings;
    expect(basis.kind).toBe("legacy-dirty-artifacts");
    expect(basis.limitations).toEqual(
      expect.arrayContaining(["index-worktree-split-unknown", "untracked-files-unknown"]),
    );
  });

  test.each([
    ["no-commit", { git_commit: null }],
    ["duplicate-job", { results: [buildCase("a", [createVerdict(1)]), buildCase("a", [createVerdict(0)])] }],
    ["resumed", { resumed_at: ["2026-01-01T00:00:00+00:00"] }],
    ["withheld", { artifacts: { "prompt.md": { withheld: true } } }],
    ["withheld", { target_config: { withheld: ["base_url"] } }],
    ["imported", { metadata: { digline: { imported_from: "promptfoo" } } }],
    ["dirty-no-artifacts", { git_commit: dirty.git_commit }],
  ])("are excluded as %s", (reason, fields) => {
    expect(buildFindingsJson(createLegacyPair(fields), { dirtyLegacy: true }).runs).toEqual({
      total: 2,
      current: 0,
      legacy: 0,
      excluded: { [reason]: 2 },
    });
  });

  test("bases, commits and replays never mix", () => {
    const { artifacts } = dirty;
    const others = [
      createLegacyRun({ a: "fail" }, dirty),
      createObservedRun({ a: "fail" }, { artifacts }),
      createLegacyRun({ a: "fail" }, { artifacts, git_commit: "b".repeat(40) }),
      createLegacyRun({ a: "fail" }, { artifacts, rejudged_from: "another" }),
    ];
    const result = buildFindingsJson([createLegacyRun({ a: "pass" }, { artifacts }), ...others], { dirtyLegacy: true });
    expect(summarizeDetectors(result)).toEqual(["insufficient-evidence 0", "insufficient-evidence 0"]);
  });
});

test("`values` inconsistent with `evidence`, or an unlisted field, fails validation", () => {
  const valid = buildFindingsJson([observeAtConcurrency(1, "pass"), observeAtConcurrency(1, "fail")]);
  const corruptions = [
    (finding) => finding.basis.values.red.value++,
    (finding) => delete finding.basis.values.red,
    (finding) => Object.assign(finding.basis, { confidence: 0.9 }),
  ];
  for (const corrupt of corruptions) {
    const copy = structuredClone(valid);
    corrupt(copy.findings[0]);
    expect(findingsSchema.safeParse(copy).success).toBe(false);
  }
});

describe("properties", () => {
  const outcome = fc.constantFrom("pass", "fail", "error");
  const anyRunSpec = fc.record({
    outcomes: fc.record({ a: outcome, b: outcome }, { requiredKeys: ["a"], noNullPrototype: true }),
    concurrency: fc.constantFrom(1, 8),
    tree: fc.constantFrom("one", "two").map(buildWorktree),
  });
  const anyHistory = fc
    .array(anyRunSpec, { maxLength: 14 })
    .map((items) => items.map(({ outcomes, ...options }) => createObservedRun(outcomes, options)));
  const buildTestHistory = (runs) => {
    const history = new History();
    for (const { run, evidence } of runs) history.add(run, evidence);
    return history;
  };

  test("the order of runs changes nothing", async () => {
    const shuffled = anyHistory.chain((runs) =>
      fc.tuple(fc.constant(runs), fc.shuffledSubarray(runs, { minLength: runs.length })),
    );
    await fc.assert(
      fc.property(shuffled, fc.constantFrom({}, { case: "a" }), ([runs, others], filter) => {
        expect(formatJson(buildFindingsJson(others, filter))).toBe(formatJson(buildFindingsJson(runs, filter)));
      }),
    );
  });

  test("an outcome never enters a key", async () => {
    const listKeys = (outcomes, options) => {
      const [{ fixed, context, jobs }] = buildTestHistory([createObservedRun(outcomes, options)]).observed;
      return [...fixed, ...context, ...jobs].map(({ key }) => key);
    };
    await fc.assert(
      fc.property(anyRunSpec, outcome, ({ outcomes, ...options }, otherOutcome) => {
        const changed = Object.fromEntries(Object.keys(outcomes).map((id) => [id, otherOutcome]));
        expect(listKeys(changed, options)).toEqual(listKeys(outcomes, options));
      }),
    );
  });

  test("a population yields flakes, or a divergence, exactly as a naive count says, and never both", async () => {
    await fc.assert(
      fc.property(anyHistory, (runs) => {
        const observations = runs.flatMap(({ run, evidence }) =>
          run.results.map(({ case_id, verdicts: [{ status }] }) => ({
            population: `${case_id} ${evidence.state.digest.slice(0, 12)}`,
            context: `${evidence.concurrency} ${run.results.length}`,
            status,
          })),
        );
        const isMixed = (subset) =>
          ["pass", "fail"].every((expectedStatus) => subset.some(({ status }) => status === expectedStatus));
        const expected = [...new Set(observations.map(({ population }) => population))].flatMap((population) => {
          const items = observations.filter((observation) => observation.population === population);
          const contexts = [...new Set(items.map(({ context }) => context))];
          const flakes = contexts.filter((context) =>
            isMixed(items.filter((observation) => observation.context === context)),
          );
          return flakes.length > 0
            ? flakes.map(() => `${population} ${FLAKE}`)
            : isMixed(items)
              ? [`${population} ${DIVERGENCE}`]
              : [];
        });
        const actual = buildFindingsJson(runs).findings.map(({ subject, basis, detector }) => {
          const state = basis.matched_conditions.find(({ dimension }) => dimension === "state");
          return `${subject.case_id} ${state.values[0]} ${detector}`;
        });
        expect(actual.sort()).toEqual(expected.sort());
      }),
    );
  });

  test("100 runs of one plan share one plan object, and job order does not affect the context", () => {
    const cases = Array.from({ length: 200 }, (_, index) => [`case-${index}`, "pass"]);
    const { observed: runs } = buildTestHistory(
      Array.from({ length: 100 }, () => createObservedRun(Object.fromEntries(cases))),
    );
    expect(new Set(runs.map(({ jobs }) => jobs)).size).toBe(1);
    const [reversed] = buildTestHistory([createObservedRun(Object.fromEntries(cases.toReversed()))]).observed;
    expect(reversed.context).toEqual(runs[0].context);
  });
});
