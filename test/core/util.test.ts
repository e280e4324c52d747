import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { formatShellCommand } from "../../src/util/command-line.ts";
import { prefixLocation, Refusal, tryCatchRefusal, withDefaultRemedy } from "../../src/util/errors.ts";
import { toCamelCaseKey, toSnakeCaseKey } from "../../src/util/key-case.ts";
import { computeLineDiff, countChanges, groupHunks, joinHunks } from "../../src/util/line-diff.ts";
import { buildHttpUrlSchema, buildVariableNameSchema, readOptions } from "../../src/util/options.ts";
import { toJsonValue } from "../../src/util/to-json-value.ts";
import { assertShape } from "../../src/util/validation.ts";

const throwError = (error) => {
  throw error;
};

test("formatShellCommand quotes only the arguments that need it", () => {
  expect(formatShellCommand(["--suite", "a/b.ts", "a b", "it's", ""])).toBe("--suite a/b.ts 'a b' 'it'\\''s' ''");
});

describe("refusal helpers", () => {
  const refusal = new Refusal("not_found", "No.", { location: "line 1" });
  const bug = new TypeError("bug");

  test("prefixLocation keeps the code and the inner location", () => {
    expect(prefixLocation("a.json", refusal)).toMatchObject({ code: "not_found", message: "a.json: line 1: No." });
  });

  test("withDefaultRemedy changes only a refusal without a remedy", () => {
    const withRemedy = withDefaultRemedy(refusal, "Retry.");
    expect(withRemedy).toMatchObject({ code: "not_found", message: "line 1: No.\nRetry." });
    expect(withDefaultRemedy(withRemedy, "Other.")).toBe(withRemedy);
    expect(withDefaultRemedy(bug, "Retry.")).toBe(bug);
  });

  test("tryCatchRefusal catches only refusals", () => {
    expect(tryCatchRefusal(() => 7)).toEqual({ result: 7 });
    expect(tryCatchRefusal(() => throwError(refusal))).toEqual({ refusalMessage: "line 1: No." });
    expect(() => tryCatchRefusal(() => throwError(bug))).toThrow(bug);
  });
});

describe("a line diff", () => {
  const PREFIXES = { added: "+", removed: "-", kept: " " };
  const formatLines = (lines) => lines.map(({ kind, text }) => PREFIXES[kind] + text);
  const buildText = (prefix, lineCount) =>
    Array.from({ length: lineCount }, (_, index) => `${prefix}${index}\n`).join("");

  test("ignores line endings and a missing final newline", () => {
    expect(formatLines(computeLineDiff("a\r\nb\r\nc", "a\nb\nc\n"))).toEqual([" a", " b", " c"]);
  });

  test("counts added and removed lines", () => {
    expect(countChanges(computeLineDiff("a\nb\nc\nd\n", "x\ny\nb\nc\nd\n"))).toEqual({ added: 2, removed: 1 });
  });

  test("reports the whole file as replaced above 2000 edits", () => {
    const lines = computeLineDiff(`same\n${buildText("a", 2001)}`, "same\r\n");
    expect(countChanges(lines)).toEqual({ added: 1, removed: 2002 });
    expect(lines.at(-1).text).toBe("same");
    expect(countChanges(computeLineDiff(buildText("a", 2001), ""))).toEqual({ added: 0, removed: 2001 });
  });

  test("has hunks with one line of context", () => {
    const hunks = groupHunks(computeLineDiff("a\nb\nc\nd\ne\nf\ng\n", "b\nc\nd\ne\nx\nf\ng\n"));
    expect(joinHunks(hunks.map(formatLines), "...")).toEqual(["-a", " b", "...", " e", "+x", " f"]);
  });
});

describe("options", () => {
  const shape = { maxTokens: z.int(), topP: z.optional(z.number()) };

  test("are validated in the file's key case, and returned in camelCase", () => {
    expect(readOptions({ max_tokens: 1 }, shape, "target", toSnakeCaseKey)).toStrictEqual({ maxTokens: 1 });
    expect(readOptions({ maxTokens: 1 }, shape, "target", toCamelCaseKey)).toStrictEqual({ maxTokens: 1 });
    expect(() => readOptions({ maxTokens: 1 }, shape, "target", toSnakeCaseKey)).toThrow("Did you mean `max_tokens`?");
  });

  test.each([
    [
      "http:// or https://",
      buildHttpUrlSchema,
      ["http://a.test", "HTTPS://a.test"],
      ["http://", "view-source:http://a.test", ["http://a.test"]],
    ],
    ["the name of an environment variable", buildVariableNameSchema, ["A", "_api_KEY1"], ["1A", "sk-abc", "", ["A"]]],
  ])("that need %s reject other values", (message, buildSchema, accepted, rejected) => {
    for (const value of accepted) expect(z.validate(buildSchema(), value)).toBe(true);
    for (const value of rejected) expect(() => assertShape(buildSchema(), value, "target")).toThrow(message);
  });
});

describe("toJsonValue", () => {
  test.each([
    ["non-finite numbers", [Number.NaN, Infinity, -Infinity], ["nan", "inf", "-inf"]],
    ["bigints", [1n, 2n ** 53n], [1, "9007199254740992"]],
    [
      "other scalars",
      [String, Symbol(), undefined, null, false, "a"],
      ["<function>", "<symbol>", null, null, false, "a"],
    ],
    ["bytes", Uint8Array.of(1, 255), "01ff"],
    ["a Set", new Set(["b", "a"]), ["a", "b"]],
    ["a Map", new Map([[1, "a"]]), { 1: "a" }],
    ["a RegExp and an Error", [/a/g, new Error("no")], ["/a/g", "Error: no"]],
    ["a callable toJSON", [new Date(0), { toJSON: 1 }], ["1970-01-01T00:00:00.000Z", { toJSON: 1 }]],
    ["a toJSON that throws", { toJSON: throwError }, "<unreadable>"],
  ])("converts %s", (_, value, expected) => {
    expect(toJsonValue(value)).toEqual(expected);
  });

  test("sorts keys, omits undefined fields and applies convertNumber", () => {
    expect(JSON.stringify(toJsonValue({ b: 1.4, c: undefined, a: 2.6 }, Math.round))).toBe('{"a":3,"b":1}');
  });

  test("replaces a cycle, but not a repeated reference", () => {
    const shared = {};
    const root = { first: shared, second: shared };
    root.self = root;
    expect(toJsonValue(root)).toEqual({ first: {}, second: {}, self: "<cycle>" });
  });

  test("truncates at depth 100 and after 200,000 containers", () => {
    const nested = JSON.parse("[".repeat(101) + "]".repeat(101));
    expect(JSON.stringify(toJsonValue(nested))).toBe(`${"[".repeat(100)}"<too large>"${"]".repeat(100)}`);
    expect(toJsonValue(Array(200_000).fill([])).slice(-2)).toEqual([[], "<too large>"]);
  });
});
