import * as fc from "fast-check";
import { expect, test } from "vitest";
import { classifyPins, computeArtifactDeltas } from "../../src/core/compare/artifacts.ts";
import { computeLineEndingDigests } from "../../src/core/run/line-endings.ts";
import { computeSha256 } from "../../src/util/hash.ts";
import { buildRun } from "../support/documents.ts";
import { createScoredProject } from "../support/scored-suite.ts";

test.each(["", ` sk-${"a1B2".repeat(12)}`])(
  "converted line endings are no drift of a pin, and an edit is (%#)",
  async (secret) => {
    const project = createScoredProject({ a: 0.9 }, `pinned: ["prompt.md"]`).write({
      "prompt.md": `Be brief.${secret}\n`,
    });
    const key = await project.approve();
    expect((await project.write({ "prompt.md": `Be terse.${secret}\r\n` }).digline("gate")).code).toBe(2);
    expect((await project.write({ "prompt.md": `Be brief.${secret}\r\n` }).digline("gate")).code).toBe(0);
    expect((await project.digline("promote", "--run", "latest", "--replacing", key)).code).toBe(0);
  },
);

const STORED_TEXT = {
  whole: (text) => text,
  masked: (text) => text.replace(/key-\d/, "***"),
  omitted: () => undefined,
};

function buildPinnedRun({ prefix, secret, ending, storage }, recordsDigests) {
  const text = ["Be brief.", secret, ""].join(ending);
  const sha = computeSha256(prefix + text);
  const pinned = ["prompt.md"];
  const digests = computeLineEndingDigests({ pinned, artifacts: { "prompt.md": { sha, text } } });
  const metadata = recordsDigests ? { digline: { line_ending_digests: digests } } : {};
  return buildRun({}, { pinned, metadata, artifacts: { "prompt.md": { sha, text: STORED_TEXT[storage](text) } } });
}

test("a pin drifts exactly when more than its line endings changed, whether its text is masked or omitted", async () => {
  const file = fc.record({
    prefix: fc.constantFrom("", "\ufeff"),
    secret: fc.constantFrom("key-1", "key-2"),
    ending: fc.constantFrom("\n", "\r\n", "\r"),
    storage: fc.constantFrom(...Object.keys(STORED_TEXT)),
  });
  await fc.assert(
    fc.property(file, file, fc.boolean(), (before, after, baselineRecordsDigests) => {
      const [baseline, run] = [buildPinnedRun(before, baselineRecordsDigests), buildPinnedRun(after, true)];
      const isEdited = before.secret !== after.secret || before.prefix !== after.prefix;
      const { drifted } = classifyPins(computeArtifactDeltas(baseline, run), baseline, run);
      expect(drifted).toEqual(isEdited ? ["prompt.md"] : []);
    }),
    { numRuns: 500 },
  );
});
