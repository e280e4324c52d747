import { describe, expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { redact } from "../../src/core/run/redact.ts";
import { explainSchema } from "../../src/format/output/explain-schema.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";

const buildSystemFields = (model, text) => ({
  target_config: { values: { provider: "p", model, base_url: "private.example" } },
  artifacts: { "prompt.md": { sha: text, text } },
});
const baseline = buildRun(
  {
    broke: createVerdict(0.9),
    noisy: createVerdict([0.7, 0.8, 0.9, 0.8, 0.8], { name: "tone", floor_standard_errors: 1.9 }),
    steady: createVerdict(0.9),
    rose: createVerdict(0.6),
    gone: createVerdict(1),
  },
  buildSystemFields("m1", "You are support.\nBe brief.\n"),
);
const run = buildRun(
  [
    buildCase("broke", [createVerdict(0.1, { reason: "No deadline.\nRude, too." })]),
    buildCase("noisy", [createVerdict([0.7, 0.8, 0.7, 0.8, 0.75], { name: "tone", floor_standard_errors: 2 })]),
    buildCase("steady", [createVerdict(0.9)]),
    buildCase("rose", [createVerdict(0.8)]),
    buildCase("fresh", [createVerdict(1)]),
    buildCase("down", [createVerdict(null, { reason: "HTTP 500" })]),
    buildCase("parked", [], { suspended: true, suspended_reason: "vendor outage" }),
  ],
  buildSystemFields("m2", "You are support.\nBe thorough.\n"),
);

const runExplain = (documents, ...args) =>
  makeProject()
    .store(documents)
    .digline("explain", ...args);
const filterFacts = (json, about) => explainSchema.parse(json).facts.filter((fact) => fact.about === about);

describe("against a baseline", () => {
  test("it lists every changed row, the changed lines, the rules and the noise floor", async () => {
    const { code, stdout } = await runExplain({ runs: [run], baseline });
    expect(code).toBe(1);
    for (const expected of [
      "broke · quality  0.90 → 0.10  (now below 0.50)\n    threshold 0.50\n    │ No deadline.\n    │ Rude, too.",
      "Errored (1)\n  down · quality\n    │ HTTP 500",
      "Missing (1)\n  gone · quality",
      "rose · quality  0.60 → 0.80",
      "noisy · tone  0.80 → 0.75  (within noise)\n    threshold 0.50 · noise floor 0.710557 to 0.889443",
      "New, passing (1)\n  fresh · quality  1.00",
      "parked\n    │ vendor outage",
      "model m1 → m2",
      "tone floor_standard_errors 1.9 → 2 (loosened)",
      "  − Be brief.\n  + Be thorough.",
      "so not compared: base_url.",
      `digline show broke --run ${keyOf(run)}`,
    ]) {
      expect(stdout).toContain(expected);
    }
    expect(stdout).not.toMatch(/steady|private\.example/);
  });

  test("--json lists facts in their fixed order, without a reason", async () => {
    const { code, stdout, json } = await runExplain({ runs: [run], baseline }, "--json");
    expect(json()).toMatchObject({ scope: "comparison", exit_code: code, baseline_key: keyOf(baseline) });
    expect(filterFacts(json(), "run").map(({ kind, count, state }) => [kind, state ?? count])).toEqual([
      ["cases", 7],
      ["checks", 6],
      ["unjudged", 1],
      ["suspended", 1],
      ["within_noise", 1],
      ["suite_config", false],
    ]);
    expect(filterFacts(json(), "setting")).toMatchObject([
      { kind: "artifact", name: "prompt.md", added: 1, removed: 1 },
      { kind: "target", name: "base_url", outcome: "unknown", withheld: true },
      { kind: "target", name: "model", before: "m1", after: "m2" },
      { kind: "rule", name: "tone.floor_standard_errors", direction: "loosened" },
    ]);
    expect(filterFacts(json(), "check")).toMatchObject([
      { kind: "regressed", case_id: "broke", delta: -0.8, threshold: 0.5 },
      { kind: "new", case_id: "down" },
      { kind: "new", case_id: "fresh" },
      { kind: "missing", case_id: "gone" },
      { kind: "improved", case_id: "rose" },
      { kind: "within_noise", noise_source: "reference", noise_sd: 0.070711, before_interval: { samples: 5 } },
      { kind: "suspended", case_id: "parked" },
    ]);
    expect(stdout).not.toMatch(/deadline|outage|thorough/);
  });

  test("it renders in Italian, and reports a withheld file only as not compared", async () => {
    const { code, stdout } = await runExplain({ runs: [redact(run)], baseline }, "--locale", "it");
    expect(code).toBe(1);
    expect(stdout).toContain("In calo (1)\n  broke · quality  0.90 → 0.10  (ora sotto 0.50)\n    soglia 0.50\n");
    expect(stdout.match(/.*prompt\.md.*/g)).toEqual([expect.stringContaining("non confrontati: prompt.md")]);
  });

  test("it never truncates the rows", async () => {
    const buildLargeRun = (score) =>
      buildRun(Array.from({ length: 60 }, (_, index) => buildCase(`case-${index}`, [createVerdict(score)])));
    const { stdout } = await runExplain({ baseline: buildLargeRun(1), runs: [buildLargeRun(0)] });
    expect(stdout.match(/case-\d+ · quality/g)).toHaveLength(60);
  });

  test("a stale latest run is exit 2, as it is for compare, unless --run selects it", async () => {
    const documents = { runs: [baseline], baseline };
    expect((await runExplain(documents)).code).toBe(2);
    expect((await runExplain(documents, "--run", "baseline")).code).toBe(0);
  });

  test("it reports the result of the false-alarm test", async () => {
    const buildSampledRun = (samples) =>
      buildRun(
        Array.from("abcdefgh", (id) =>
          buildCase(id, [createVerdict(samples, { metadata: { false_alarm_rate: 0.05 } })]),
        ),
      );
    const documents = { baseline: buildSampledRun([0.9, 1, 0.8]), runs: [buildSampledRun([0.8, 0.6, 0.7])] };
    expect((await runExplain(documents)).stdout).toContain("quality: mean change");
    const { code, json } = await runExplain(documents, "--json");
    expect([code, explainSchema.parse(json()).false_alarms.worse]).toEqual([1, true]);
  });
});

describe("with no baseline", () => {
  test("an error is exit 2, and failures are listed", async () => {
    const { code, stdout } = await runExplain({ runs: [run] });
    expect(code).toBe(2);
    expect(stdout).toContain("Could not judge: 1 case errored.\nNo baseline yet: 4 of 6 checks passed, 1 failed.");
    expect(stdout).toContain("Failing (1)\n  broke · quality  0.10");
    expect(stdout).not.toContain("promote");

    const json = (await runExplain({ runs: [run] }, "--json")).json();
    expect(json).toMatchObject({ scope: "run", exit_code: 2 });
    expect(json).not.toHaveProperty("baseline_key");
    expect(filterFacts(json, "check").map(({ kind }) => kind)).toEqual(["failing", "errored", "suspended"]);
    expect(filterFacts(json, "setting").map(({ name }) => name)).toEqual([
      "prompt.md",
      "model",
      "provider",
      "base_url",
    ]);
  });

  test("a failure alone is exit 0, with the command that approves the run", async () => {
    const failing = buildRun({ a: createVerdict(0) });
    const { code, stdout } = await runExplain({ runs: [failing] });
    expect(code).toBe(0);
    expect(stdout).toContain(`digline promote --run ${keyOf(failing)} --replacing none`);
  });

  test("an unreadable baseline is refused, not treated as absent", async () => {
    const project = makeProject({ ".digline/acme/baselines/support.json": "{" }).store({ runs: [baseline] });
    expect((await project.digline("explain")).code).toBe(64);
  });
});
