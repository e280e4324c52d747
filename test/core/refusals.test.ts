// Parsing and validation of user input, and the resulting refusals.
import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { diff } from "../../src/core/compare/diff.ts";
import { assertReplaces } from "../../src/core/compare/promotion.ts";
import { isInWindow, parseTimeWindow } from "../../src/core/history/time-window.ts";
import { filterKeysByFragment, keyOf } from "../../src/core/run/key.ts";
import { parseAgreement } from "../../src/core/run/sampling.ts";
import { compilePythonRegex } from "../../src/python-compat/regex.ts";
import { getErrorMessage, isRefusal, quoteList, Refusal, withErrorContext } from "../../src/util/errors.ts";
import { findClosestMatch, formatSuggestion } from "../../src/util/suggest.ts";
import {
  assertShape,
  buildFunctionSchema,
  buildIntegerSchema,
  buildMinimumSchema,
  buildRecordSchema,
  createSchemaGetter,
  getNonEmptySchema,
  getObjectSchema,
  getPositiveSchema,
  getUnitIntervalSchema,
} from "../../src/util/validation.ts";
import { buildRun } from "../support/documents.ts";

const catchError = (operation) => {
  try {
    operation();
  } catch (error) {
    return error;
  }
};

test("a refusal is identified by its name, even from another copy of the package", () => {
  const foreign = Object.assign(new Error("no"), { name: "Refusal" });
  const errors = [new Refusal("invalid_input", "no"), foreign, new Error("no"), { name: "Refusal" }];
  expect(errors.map(isRefusal)).toEqual([true, true, false, false]);
});

test("withErrorContext adds a location to a refusal, and rethrows other errors unchanged", () => {
  const throwInContext = (error) =>
    catchError(() =>
      withErrorContext("suite.ts", () => {
        throw error;
      }),
    );
  const bug = new TypeError("oops");
  expect(String(throwInContext(new Refusal("invalid_input", "No.", { remedy: "Try this." })))).toBe(
    "Refusal: suite.ts: No.\nTry this.",
  );
  expect(throwInContext(bug)).toBe(bug);
  expect(withErrorContext("suite.ts", () => 7)).toBe(7);
});

describe("a refusal's code", () => {
  const run = buildRun({}, { artifacts: { x: { sha: "1" } }, pinned: ["x"] });
  const diffWith = (overrides) => diff(run, buildRun({}, overrides));
  const replaceBaseline = (current, expectedBaseline, acceptingPins = []) =>
    assertReplaces(run, current, { expectedBaseline, acceptingPins, baselinePath: "b.json", command: String });
  const editedRun = { ...run, artifacts: { x: { sha: "2" } } };

  test.each([
    ["another tenant", "incompatible", () => diffWith({ tenant: "other" })],
    ["a projected run", "incompatible", () => diffWith({ projected: true })],
    ["another suite", "incompatible", () => diffWith({ suite: "other" })],
    ["another config_hash", "incompatible", () => diffWith({ config_hash: "other" })],
    ["another judge", "incompatible", () => diffWith({ judge_config: { identities: ["p/j"] } })],
    ["the same run twice", "invalid_argument", () => diff(run, run)],
    ["a missing baseline", "conflict", () => replaceBaseline(undefined, "key")],
    ["an unexpected baseline", "conflict", () => replaceBaseline(run, null)],
    ["an unaccepted pin", "not_promotable", () => replaceBaseline(editedRun, keyOf(run))],
    ["an accepted pin that did not change", "invalid_argument", () => replaceBaseline(run, keyOf(run), ["x"])],
    ["an invalid --since", "invalid_argument", () => parseTimeWindow("soon", undefined)],
    ["an invalid minAgreement", "invalid_input", () => parseAgreement(0.5, 5)],
    ["an invalid pattern", "invalid_input", () => compilePythonRegex("(")],
    ["an invalid field", "invalid_input", () => assertShape(getNonEmptySchema(), "", "suite")],
  ])("for %s is %s", (_, code, operation) => {
    expect(catchError(operation).code).toBe(code);
  });
});

test("anything thrown has a message", () => {
  const thrown = [new Error("broke"), { message: "", code: "EPIPE" }, { message: 1 }, "text", null, undefined];
  expect(thrown.map(getErrorMessage)).toEqual(["broke", "EPIPE", "no message", "text", "null", "undefined"]);
});

test("a long list is truncated, and line breaks are escaped", () => {
  expect(quoteList(["a\nb", "c"], 2)).toBe('"a\\nb", "c"');
  expect(quoteList([..."abcdefg"])).toBe('"a", "b", "c", "d", "e" and 2 more');
});

test.each([
  ["treshold", ["thresholds", "threshold"], "threshold"],
  ["NAME", ["name"], "name"],
  ["name", ["NAME"], "NAME"],
  ["cat", ["bat", "hat"], "bat"],
  ["abcd", ["abxx"], "abxx"],
  ["abcd", ["axxx"], undefined],
  ["abcdefghijkl", ["abcdefghixxx"], "abcdefghixxx"],
  ["abcdefghijkl", ["abcdefghxxxx"], undefined],
])("the closest match for %s among %j is %s", (input, candidates, expected) => {
  expect(findClosestMatch(input, candidates)).toBe(expected);
  expect(formatSuggestion(input, candidates)).toBe(expected ? ` Did you mean \`${expected}\`?` : "");
});

describe("a value's shape", () => {
  const schema = z.strictObject({
    name: getNonEmptySchema(),
    checks: z.optional(z.array(z.object({ samples: buildIntegerSchema(1) }))),
  });
  const getValidationError = (value, valueSchema = schema) =>
    catchError(() => assertShape(valueSchema, value, "suite"))?.message;

  test.each([
    [{ name: "a" }, undefined],
    [{}, "suite: `name` is missing"],
    [{ name: "" }, "suite: `name` must not be empty"],
    [{ name: 1 }, "suite: `name` is not valid (Invalid input: expected string, received number)"],
    [{ nmae: "a" }, "suite: has an unknown key `nmae`. Did you mean `name`?"],
    [{ name: "a", zzzzzz: 1 }, "suite: has an unknown key `zzzzzz`. Known keys: `name`, `checks`."],
    [
      { name: "a", checks: [{ samples: 0 }] },
      "suite: `checks[0].samples` is not valid (Too small: expected number to be >=1)",
    ],
  ])("%j gives %s", (value, message) => {
    expect(getValidationError(value)).toBe(message);
  });

  test("a schema is built once, is compiled only for many items, and then reports the same errors", () => {
    let buildCount = 0;
    const getSchema = createSchemaGetter(() => ++buildCount && schema);
    expect(getSchema(1000)).not.toBe(schema);
    expect([getSchema(1) === schema, buildCount]).toEqual([true, 1]);
    expect([{ name: "a" }, { name: "" }].map((value) => getValidationError(value, getSchema(1000)))).toEqual([
      undefined,
      getValidationError({ name: "" }),
    ]);
  });

  test("a key named __proto__ is checked like any other", () => {
    const validateJson = (json) => getValidationError(JSON.parse(json), buildRecordSchema(getNonEmptySchema()));
    expect(validateJson('{ "__proto__": "a", "b": "c" }')).toBeUndefined();
    expect(validateJson('{ "__proto__": 1 }')).toBe("suite: has a `__proto__` that is not valid");
    expect(validateJson("null")).toContain("expected record");
  });

  test("a too-short string and a non-function get their own messages", () => {
    expect(getValidationError("a", z.string().check(z.minLength(2)))).toContain("Too small");
    expect(getValidationError(1, buildFunctionSchema())).toBe("suite: must be a function");
  });

  test.each([
    ["the unit interval", getUnitIntervalSchema, [0, 1], [-0.1, 1.1]],
    ["at least 2", () => buildMinimumSchema(2), [2, 2.5], [1.9]],
    ["positive", getPositiveSchema, [0.1], [0]],
    ["a non-negative integer", () => buildIntegerSchema(0), [0, 3], [-1, 0.5]],
    ["an object", getObjectSchema, [{ a: 1 }], [[], null]],
    ["a function", buildFunctionSchema, [String], [{}]],
  ])("%s", (_, getSchema, accepted, rejected) => {
    expect([...accepted, ...rejected].filter((value) => getValidationError(value, getSchema()) === undefined)).toEqual(
      accepted,
    );
  });
});

test("a key fragment matches with any timestamp separators", () => {
  const keys = ["2026-09-03T13-12-00-00-00-8a74", "2026-09-04T08-00-00-00-00-beef"];
  for (const input of ["8A74", " 74 ", "13:12", "2026-09-03 13:12", "03t13.12", "03 - 13", "12:00+00:00"]) {
    expect(filterKeysByFragment(input, keys), input).toEqual([keys[0]]);
  }
  for (const input of ["", " ", "-:", "1312", "tbeef"]) expect(filterKeysByFragment(input, keys), input).toEqual([]);
});

describe("a time window", () => {
  test.each([
    ["2026-09-14", "2026-09-14"],
    ["2026-09-14T08:00Z", "2026-09-14T08:00:00"],
    ["2026-09-14 08:00:30.25+02:00", "2026-09-14T06:00:30"],
    ["2026-09-14T00:00:30+0130", "2026-09-13T22:30:30"],
    ["2026-09-14T08:00-03", "2026-09-14T11:00:00"],
  ])("reads %s as %s", (input, bound) => {
    expect(parseTimeWindow(input, undefined)).toEqual({ since: bound, until: null });
    expect(parseTimeWindow("", input)).toEqual({ since: null, until: bound });
  });

  test.each(["soon", "2026-02-30", "2026-13-01", "x2026-09-14", "2026-09-14T08:00", "2026-09-14T25:00Z"])(
    "refuses %s",
    (input) => {
      expect(() => parseTimeWindow(input, undefined)).toThrow(
        `--since: "${input}" is neither a date nor a time with its zone.\nUse ISO 8601`,
      );
      expect(() => parseTimeWindow(undefined, input)).toThrow("--until");
    },
  );

  test("includes both bounds", () => {
    const times = ["2026-09-13T23:59:59", "2026-09-14T00:00:00", "2026-09-15T23:59:59.5", "2026-09-16T00:00:00"];
    const testWindow = (since, until) => times.map((time) => isInWindow({ since, until }, time));
    expect(testWindow("2026-09-14T00:00:00", "2026-09-15")).toEqual([false, true, true, false]);
    expect(testWindow(null, null)).toEqual([true, true, true, true]);
  });
});
