import { expect, test } from "vitest";
import { getOutputKind } from "../../src/core/run/case.ts";
import { formatTimestamp, parseKeyTimestamp } from "../../src/core/run/key.ts";
import { redact } from "../../src/core/run/redact.ts";
import { computeDigest, serializePythonJson, toFloat, toPlainJson } from "../../src/python-compat/json.ts";
import { roundTo6Decimals } from "../../src/python-compat/rounding.ts";
import { compareCodePoints } from "../../src/python-compat/text.ts";
import { getOwnProperty, mapValues } from "../../src/util/collections.ts";
import { isRecord, toText } from "../../src/util/json.ts";
import { buildRun } from "../support/documents.ts";

test("a digest is a prefix of the SHA-256 of the Python JSON serialization", () => {
  expect(computeDigest({})).toBe("44136fa355b3678a");
  expect(computeDigest([toFloat(1)])).not.toBe(computeDigest([1]));
});

test("values that JSON cannot represent are serialized as by JSON.stringify", () => {
  expect(serializePythonJson([Number.NaN, undefined, new Date(0), 1e-5, "1.5"])).toBe(
    '[null,null,"1970-01-01T00:00:00.000Z",1e-05,"1.5"]',
  );
});

test("toPlainJson converts every Float to a number", () => {
  expect(toPlainJson({ a: [toFloat(1), toFloat(0.5), { b: toFloat(2) }], c: undefined, d: "", e: null })).toEqual({
    a: [1, 0.5, { b: 2 }],
    c: null,
    d: "",
    e: null,
  });
  expect(toFloat(0.5)).toBe(0.5);
});

test("toText converts any value, regardless of its keys", () => {
  const values = ["a", 1, null, undefined, [1], { toString: 1 }];
  expect(values.map(toText)).toEqual(["a", "1", "null", "undefined", "[1]", '{"toString":1}']);
});

test("a user-supplied key finds only own properties", () => {
  const record = JSON.parse('{"__proto__": 1}');
  expect([
    getOwnProperty(record, "__proto__"),
    getOwnProperty(record, "constructor"),
    getOwnProperty(undefined, "a"),
  ]).toEqual([1, undefined, undefined]);
  expect(Object.entries(mapValues(record, (value, key) => key + value))).toEqual([["__proto__", "__proto__1"]]);
  expect([{}, [], null, "a"].map(isRecord)).toEqual([true, false, false, false]);
});

test("a timestamp keeps its microseconds, and only a UTC key parses to one", () => {
  expect(formatTimestamp(1_000_005)).toBe("1970-01-01T00:00:01.000005+00:00");
  expect(parseKeyTimestamp("1970-01-01T00-00-01-000005-00-00-h")).toBe(1_000_005);
  for (const key of ["notes", "1970-01-01T00-00-01-02-00-h", "old-1970-01-01T00-00-01-00-00-h"])
    expect(parseKeyTimestamp(key), key).toBeNaN();
});

test("a Float from another copy of the package is recognized", () => {
  expect(serializePythonJson({ [Symbol.for("digline.float")]: 1 })).toBe("1.0");
});

test("a prefix sorts first, and a large number rounds by its exact value", () => {
  expect([compareCodePoints("a", "a\0"), compareCodePoints("a\0", "a")].map(Math.sign)).toEqual([-1, 1]);
  expect(roundTo6Decimals(10000000000.123457)).toBe(10000000000.123457);
});

test("an output is text, a conversation or a structure", () => {
  expect(["a", [], {}].map(getOutputKind)).toEqual(["text", "conversation", "structured"]);
});

test("redaction keeps imported_from, and omits metadata.digline when no public key remains", () => {
  const redactMetadata = (digline) =>
    redact(buildRun({}, { metadata: { digline } }), { runMetadata: ["digline"] }).metadata;
  expect(redactMetadata({ imported_from: "promptfoo" })).toEqual({ digline: { imported_from: "promptfoo" } });
  expect(redactMetadata({ cases: { a: "digest" }, target: undefined })).toStrictEqual({});
});
