import { expect, test } from "vitest";
import { compare } from "../../src/core/index.ts";
import { describeContentChange, findLoadedChange, mergeLoadedFiles } from "../../src/core/run/content.ts";
import { createNameRedactor } from "../../src/core/run/imported-names.ts";
import { computeLineEndingDigests, differsOnlyInLineEndings } from "../../src/core/run/line-endings.ts";
import { resolveSdkConfig, SDK_CONFIG_MARKER } from "../../src/core/run/sdk-models.ts";
import { computeSha256 } from "../../src/util/hash.ts";
import { assertDocumentSize, isSizeRefusal, limitDocumentSize, MEGABYTE } from "../../src/util/limits.ts";
import { buildRun } from "../support/documents.ts";

test("a loaded file changed only if both records have it", () => {
  const before = { loaded: { b: "1", a: "1", gone: "1", same: "1" } };
  const change = findLoadedChange(before, { loaded: { a: "2", b: "2", same: "1", added: "1" } });
  expect(describeContentChange(change)).toBe('"a", "b" changed');
  expect(findLoadedChange(before, { loaded: { same: "1" } })).toBeUndefined();
  expect(describeContentChange({ paths: [] })).toBe("tracked files changed");
  expect(mergeLoadedFiles({ loaded: { a: "2" } }, [{ loaded: { a: "1", b: "1" } }]).loaded).toEqual({ a: "2", b: "1" });
});

test.each([
  ["a\nb\n", "a\r\nb\r\n", true],
  ["a\rb", "a\nb", true],
  ["\ufeffa\n", "\ufeffa\r\n", true],
  ["a\nb\n", "a\r\nc\r\n", false],
  ["a\n", "a\n\n", false],
])("%j and %j differ only in line endings: %s, with or without their text", (before, after, expected) => {
  const buildFiles = (content) => ({
    pinned: ["p"],
    artifacts: { p: { sha: computeSha256(content), text: content.replace("\ufeff", "") } },
  });
  const buildMasked = (content) => ({
    artifacts: { p: { sha: computeSha256(content), text: "***" } },
    metadata: { digline: { line_ending_digests: computeLineEndingDigests(buildFiles(content)) } },
  });
  for (const build of [buildFiles, buildMasked])
    expect(differsOnlyInLineEndings(build(before), build(after), "p")).toBe(expected);
  expect(computeLineEndingDigests({ pinned: ["p"], artifacts: {} })).toBeUndefined();
});

test("the models of AI SDK results merge as a set, and a declared model wins", () => {
  const configs = ["b", "a, c", "b"].map((model) => ({ ...SDK_CONFIG_MARKER, model }));
  expect(resolveSdkConfig(configs)).toEqual({ model_source: "ai_sdk", model: "a, b, c" });
  expect(resolveSdkConfig([...configs, { model: "declared" }])).toEqual({ model: "declared" });
});

test.each([
  ["evalite", "What is my balance?", true],
  ["promptfoo", "question=balance", true],
  ["promptfoo", "refund", false],
  ["plain", "a=b", false],
  [undefined, "a=b", false],
])("a case of %s named %j is redacted: %s", (format, caseId, isRedacted) => {
  const names = createNameRedactor(buildRun({}, { metadata: { digline: { imported_from: format } } }));
  const redacted = names.redactCaseId(caseId);
  expect(redacted).toEqual(isRedacted ? expect.stringMatching(/^case-[\da-f]{16}$/) : caseId);
  expect(names.redactCaseId(redacted)).toBe(redacted);
  expect(names.redactCheckName("contains: secret")).toMatch(
    format === "promptfoo" ? /^contains #[\da-f]{8}$/ : /^contains: secret$/,
  );
});

test("a document is refused one byte past the size limit", () => {
  expect(() => assertDocumentSize(400 * MEGABYTE, "run.json")).not.toThrow();
  expect(() => assertDocumentSize(400 * MEGABYTE + 1, "run.json")).toThrow(expect.toSatisfy(isSizeRefusal));
  expect([...limitDocumentSize(["a", "b"], "run.json")]).toEqual(["a", "b"]);
  const throwAfterChunk = function* (error) {
    yield "a";
    throw error;
  };
  const consume = (error) => () => [...limitDocumentSize(throwAfterChunk(error), "run.json")];
  expect(consume(new RangeError("Invalid string length"))).toThrow(/run\.json.*over the limit of 400 MB/);
  expect(consume(new RangeError("other"))).toThrow("other");
});

test.each([
  ["a\r\n", []],
  ["b\n", ["p"]],
])("a pin that goes from one line to %j drifts %j", (content, drifted) => {
  const buildSide = (text) => buildRun({}, { pinned: ["p"], artifacts: { p: { sha: computeSha256(text), text } } });
  expect(compare(buildSide(content), buildSide("a\n")).pins.drifted).toEqual(drifted);
});
