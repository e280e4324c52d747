import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import * as d from "../../src/checks/index.ts";
import { computeStatus, computeVerdict } from "./support.ts";

test.each([
  ["contains", d.contains({ needle: "Paris" }), "in Paris.", "in paris."],
  ["contains, folded", d.contains({ needle: "straße", caseSensitive: false }), "STRASSE 1", "Strase"],
  ["notContains", d.notContains({ needle: "sorry" }), "Sorry", "so sorry"],
  ["affix at the start", d.affix({ affix: "Dear" }), "Dear Ann", " Dear Ann"],
  ["affix at the end", d.affix({ affix: "BYE", at: "end", caseSensitive: false }), "so, bye", "bye\n"],
  ["length in code points", d.length({ maximum: 2 }), "😀😀", "abc"],
  ["length in words", d.length({ minimum: 2, unit: "words" }), "a\x1cb", "a\ufeffb"],
  ["isJson", d.isJson(), " 3 ", "NaN"],
  ["isJson of an object", d.isJson({ topLevel: "object" }), "{}", "[]"],
  ["a RegExp with flags", d.regex({ pattern: /^yes/gi }), "YES", "oh yes"],
])("%s passes one output repeatedly, and fails another", async (_, check, passingOutput, failingOutput) => {
  expect(await computeVerdict(check, [passingOutput, passingOutput])).toMatchObject({ status: "pass", score: 1 });
  expect(await computeVerdict(check, failingOutput)).toMatchObject({ status: "fail", score: 0 });
});

test("an output kind that a check does not accept is an error, not a pass", async () => {
  expect(await computeStatus(d.notContains({ needle: "x" }), { output: { text: "x" } })).toBe("error");
  expect(await computeStatus(d.notContains({ needle: "x", accepts: ["structured"] }), { output: { text: "x" } })).toBe(
    "fail",
  );
  expect(await computeStatus(d.length({ maximum: 5, accepts: ["structured"] }), { output: { text: "x" } })).toBe(
    "fail",
  );
});

test.each([
  ["Paris", "Paris", "pass"],
  ["Paris ", "Paris", "fail"],
  [{ b: [1], a: true }, { a: 1, b: [1] }, "pass"],
  [{ a: 1, b: null }, { a: 1 }, "fail"],
  [{ a: "1" }, { a: 1 }, "fail"],
  [{ a: Number.NaN }, { a: null }, "fail"],
  ['{"a":1}', { a: 1 }, "error"],
  ["Paris", undefined, "error"],
])("equals on %j, expecting %j, is %s", async (output, expected, status) => {
  expect(await computeStatus(d.equals(), { output }, { expected })).toBe(status);
});

describe("levenshtein", () => {
  const computeDistance = ([a, ...left], [b, ...right]) => {
    if (a === undefined || b === undefined) return [a, ...left, b, ...right].filter(Boolean).length;
    if (a === b) return computeDistance(left, right);
    return (
      1 +
      Math.min(computeDistance(left, right), computeDistance([a, ...left], right), computeDistance(left, [b, ...right]))
    );
  };

  test("counts edits of code points", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", "\0", "😀", "😁"), minLength: 1, maxLength: 6 });
    await fc.assert(
      fc.property(text, text, async (output, expected) => {
        const { metadata } = await computeVerdict(d.levenshtein(), output, { expected });
        const length = Math.max([...output].length, [...expected].length);
        expect(metadata).toEqual({ distance: computeDistance([...output], [...expected]), length });
      }),
    );
  });

  test("passes from 0.9, and errors on texts too long to compare", async () => {
    expect(await computeVerdict(d.levenshtein(), "0123456789", { expected: "012345678x" })).toMatchObject({
      score: 0.9,
      status: "pass",
    });
    expect(await computeStatus(d.levenshtein(), "a".repeat(1e6), { expected: "b".repeat(1e6) })).toBe("error");
  });
});

describe("budgets", () => {
  test.each([
    [0.0025, undefined, 0.8, "pass"],
    [0.01, undefined, 0.5, "pass"],
    [0.010001, undefined, 0.499975, "fail"],
    [0.009, 0.8, 0.8, "pass"],
    [0.02, 0.2, 0.199999, "fail"],
    [undefined, undefined, null, "error"],
    [-1, undefined, null, "error"],
  ])("a cost of %s at threshold %s scores %s", async (costUsd, threshold, score, status) => {
    const check = d.costBudget({ maxUsd: 0.01, tolerance: 0.05, threshold });
    expect(await computeVerdict(check, { output: {}, costUsd })).toMatchObject({ score, status });
  });

  test("latency is recorded with its budget and ratio", async () => {
    const { metadata } = await computeVerdict(d.latencyBudget({ maxMs: 300, tolerance: 0 }), {
      output: "",
      latencyMs: 100,
    });
    expect(metadata).toEqual({ latency_ms: 100, max_ms: 300, ratio: 0.333333 });
  });
});

describe("piiAbsent", () => {
  test.each([
    ["iban", "pay IT60 X054 2811 1010 0000 0123 456 now", "pay IT61 X054 2811 1010 0000 0123 456 now"],
    ["codice_fiscale", "rssmra85t10a562s", "RSSMRA85T10A562X"],
    ["partita_iva", "IT12345678903", "IT12345678904"],
    ["email", "write to ann@example.com.", "write to ann@localhost"],
    ["phone_it", "call +39 333 1234567", "order é3331234567"],
  ])("detects a valid %s, omits it from the reason, and passes a near match", async (kind, valid, nearMatch) => {
    const verdict = await computeVerdict(d.piiAbsent(), valid);
    expect(verdict).toMatchObject({ status: "fail", metadata: { [`pii_${kind}`]: 1, pii_total: 1 } });
    expect(verdict.reason).toBe(`the output holds 1 ${kind}`);
    expect(await computeStatus(d.piiAbsent(), nearMatch)).toBe("pass");
  });
});

describe("jsonSchema", () => {
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    required: ["name"],
    properties: { name: { type: "string", pattern: "^\\w+$", format: "email" } },
    additionalProperties: false,
    "x-note": "kept",
  };

  test.each([
    ['{"name": "Zoë"}', "pass", "the output fits the schema"],
    [{ name: 3 }, "fail", "/name must be string"],
    [{ name: "a", age: 1 }, "fail", 'the output must not have additional properties: "age"'],
    ["{name", "fail", "the output is not JSON"],
  ])("%j is %s", async (output, status, reason) => {
    expect(await computeVerdict(d.jsonSchema({ schema }), { output })).toMatchObject({ status, reason });
  });

  test("accepts the result of z.toJSONSchema", async () => {
    const check = d.jsonSchema({ schema: z.toJSONSchema(z.object({ mail: z.email(), id: z.uuid().optional() })) });
    expect(await computeStatus(check, { output: { mail: "ann@example.com" } })).toBe("pass");
    expect(await computeStatus(check, { output: { mail: "ann" } })).toBe("fail");
  });

  test.each([[{ $async: true, type: "string" }], [{ required: ["constructor"] }]])("%j can fail", async (schema) => {
    expect(await computeStatus(d.jsonSchema({ schema }), "{}")).toBe("fail");
  });

  test.each([
    [{ type: "strng" }, /`schema` is not valid: type must be/],
    [{ requried: ["a"] }, /Did you mean `required`/],
    [{ properties: { a: { min_length: 1 } } }, /Did you mean `minLength`/],
    [{ pattern: "a++" }, /possessive/],
    [{ $ref: "other.json" }, /other\.json/],
  ])("%j is refused when the check is opened", async (schema, message) => {
    await expect(d.jsonSchema({ schema }).open()).rejects.toThrow(message);
  });
});

test.each([
  [() => d.contains({ needle: "" }), /contains: `needle` must not be empty/],
  [() => d.contains({ nedle: "a" }), /Did you mean `needle`/],
  [() => d.contains("a"), /contains: /],
  [() => d.equals({ threshold: 1.5 }), /`threshold`/],
  [() => d.length({}), /`minimum`, `maximum` or both/],
  [() => d.length({ minimum: 3, maximum: 2 }), /`minimum` 3 is greater than `maximum` 2/],
  [() => d.costBudget({ maxUsd: 1 }), /`tolerance` is missing/],
  [() => d.jsonSchema({ schema: z.object({}) }), /toJSONSchema/],
  [() => d.equals({ atLeast: "2/3", falseAlarmRate: 0.05 }), /mutually exclusive/],
  [() => d.equals({ atLeast: "4/3" }), /`atLeast`/],
])("invalid options are refused: %s", (declare, message) => {
  expect(declare).toThrow(expect.objectContaining({ name: "Refusal", message: expect.stringMatching(message) }));
});
