import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assertCompleteRun } from "../../src/app/commands/compare.ts";
import { compare } from "../../src/core/compare/compare.ts";
import { diff } from "../../src/core/compare/diff.ts";
import { exitCode } from "../../src/core/compare/exit-code.ts";
import { redact } from "../../src/core/run/redact.ts";
import { parseRun, serializeRun } from "../../src/format/stored/run-document.ts";
import { summarizeDiff } from "../../src/report/summary/diff.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { anyRun } from "./arbitraries.ts";

const config = {
  values: { provider: "p", model: "m", base_url: "SECRET", fingerprint: "SECRET", resolved_model: "SECRET" },
};
const metadata = { false_alarm_rate: 0.05, ok: true, quote: "SECRET quote", reasons: ["SECRET"], deep: { n: 1 } };
const unredacted = buildRun(
  [
    buildCase("a", [createVerdict([1, 0.5], { reason: "SECRET", metadata })], {
      responses: [{ output: "SECRET", kind: "text", input: "SECRET", tool_calls: [{ tool: "SECRET" }] }],
    }),
    buildCase("b", [], { suspended: true, suspended_reason: "SECRET" }),
  ],
  {
    aggregate: [createVerdict(1, { name: "recall", reason: "SECRET" })],
    artifacts: { "prompt.md": { sha: "SECRET sha", text: "SECRET prompt" } },
    pinned: ["prompt.md"],
    target_config: config,
    judge_config: { ...config, identities: ["p/m"] },
    metadata: {
      ticket: "SECRET ticket",
      digline: {
        cases: { a: "SECRET" },
        suspended_verdicts: { b: [createVerdict(1, { reason: "SECRET" })] },
        scorers: { c: { source: "SECRET" } },
        min_agreement: 0.6,
        later_note: "SECRET",
        target: "small",
        rules_hash: "abc",
        partial: {},
      },
    },
  },
);

test("redaction removes all text, and leaves a valid run with its numbers", () => {
  const text = serializeRun(redact(unredacted));
  expect(text).not.toContain("SECRET");
  const run = parseRun(text);
  expect(run.results[0].verdicts[0].metadata).toEqual({ false_alarm_rate: 0.05, ok: true, samples: 2 });
  expect(run.results[0]).toMatchObject({ responses: [{ withheld: true }], verdicts: [{ samples: [1, 0.5] }] });
  expect(run.metadata).toEqual({ digline: { min_agreement: 0.6, target: "small", rules_hash: "abc", partial: {} } });
  expect(() => assertCompleteRun(run)).toThrow("only some");
});

test("an unknown field is removed at every depth", () => {
  const totals = { calls: 1, counted: 1, spent_usd: 0, tokens: { input_tokens: 1, output_tokens: 1 } };
  const addUnknownField = (value, key) =>
    value?.constructor !== Object || key === "artifacts" ? value : { ...value, unknown: "SECRET" };
  const document = { ...unredacted, usage: { target: totals, judge: totals } };
  const run = redact(JSON.parse(JSON.stringify(document, (key, value) => addUnknownField(value, key))));
  expect(JSON.stringify(run)).not.toContain("SECRET");
  expect(parseRun(serializeRun(run)).usage).toEqual(document.usage);
});

test("only known settings are kept, while an unredacted comparison still shows the others", () => {
  const buildSide = (prompt) => ({
    ...unredacted,
    target_config: { values: { provider: "p", model: "m", temperature: 0.2, prompt, response_format: `{${prompt}}` } },
  });
  expect(redact(buildSide("SECRET")).target_config).toEqual({
    values: { provider: "p", model: "m", temperature: 0.2 },
    withheld: ["prompt", "response_format"],
  });
  expect(compare(buildSide("new"), buildSide("old")).targetConfig).toContainEqual(
    expect.objectContaining({ field: "prompt", outcome: "changed" }),
  );
});

test("a disclosure keeps the listed fields, but never the case digests", () => {
  const run = redact(unredacted, { artifacts: true, scoreMetadata: ["quote"], runMetadata: ["ticket", "digline"] });
  expect(
    serializeRun(run)
      .match(/SECRET[^"]*/g)
      .sort(),
  ).toEqual(["prompt", "quote", "sha", "ticket"].map((name) => `SECRET ${name}`));
});

test("redaction is idempotent, and changes no outcome", async () => {
  await fc.assert(
    fc.property(anyRun, anyRun, (baseline, run) => {
      const redacted = parseRun(serializeRun(redact(run)));
      expect(redact(redacted)).toEqual(redacted);
      const [original, afterRedaction] = [compare(run, baseline), compare(redacted, redact(baseline))];
      expect([exitCode(afterRedaction), afterRedaction.counts]).toEqual([exitCode(original), original.counts]);
      expect(diff(redact(baseline), redacted).counts).toEqual(diff(baseline, run).counts);
    }),
  );
});

test("the joint test gives the same result on redacted runs", () => {
  const buildSide = (samples) => {
    const declared = { false_alarm_rate: 0.05, errored_samples: 1, errored_at_1: true };
    return buildRun(Array.from("abcdefgh", (id) => buildCase(id, [createVerdict(samples, { metadata: declared })])));
  };
  const [baseline, run] = [buildSide([0.9, 1, 0.8]), buildSide([0.6, 0.7, 0.5])];
  const { falseAlarms } = compare(run, baseline);
  expect(falseAlarms.worse).toBe(true);
  expect(compare(redact(run), redact(baseline)).falseAlarms).toEqual(falseAlarms);
});

test("a withheld file or setting is never reported as changed, nor as the same", async () => {
  await fc.assert(
    fc.property(anyRun, anyRun, (left, right) => {
      const result = diff(left, redact(right));
      const files = result.artifacts.filter(({ path }) => path in right.artifacts);
      const endpoint = result.targetConfig.filter(({ field }) => field === "base_url");
      const { systems } = summarizeDiff(result, "en");
      for (const { outcome, path, field } of [...files, ...endpoint]) {
        expect(outcome).toBe("unknown");
        expect(systems.remarks.find((remark) => remark.startsWith("Withheld"))).toContain(path ?? field);
        expect(JSON.stringify([systems.files, systems.settings])).not.toContain(path ?? field);
      }
    }),
  );
});
