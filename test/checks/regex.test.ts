import * as fc from "fast-check";
import { expect, test } from "vitest";
import { regex } from "../../src/checks/index.ts";
import { compilePythonRegex } from "../../src/python-compat/regex.ts";
import { computeVerdict } from "./support.ts";

// Each row is what Python's `re.search` does.
test.each([
  ["^\\w+$", "caffè\n", "caffè\n\n"],
  ["\\d", "٣", "²"],
  ["(?a)\\w", "e", "é"],
  ["\\s", "\x1c", "\ufeff"],
  ["\\bcaf\\b", "caf.", "café"],
  ["\\B", "ab", "a😀b"],
  ["a.b", "a\rb", "a\nb"],
  ["(?s)a.b", "a\nb", "ab"],
  ["a(?s:.)b.", "a\nbc", "a\nb\n"],
  ["(?m)^b$", "a\nb\nc", "a\rb"],
  ["\\Aa\\Z", "a", "a\n"],
  ["(?i)kit", "KİT", "kat"],
  ["(?x) a \\  b  # a comment", "a b", "ab"],
  ["(?P<q>['\"]).*(?P=q)", "'a'", "'a\""],
  ["^(a)\\1{2}0$", "aaa0", "aa0"],
  ["^a{,2}$", "aa", "aaa"],
  ["^{a}]\\_\\-$", "{a}]_-", "a"],
  ["[]a]", "]", "b"],
  ["[^\\W\\d]", "é", "1 "],
  ["[\\d\\S]", "x", " "],
  ["\\101\\x42\\U0001F600", "AB😀", "AB"],
])("%j matches %j and not %j", (pattern, matching, nonMatching) => {
  expect([matching, nonMatching].map((text) => compilePythonRegex(pattern).test(text))).toEqual([true, false]);
});

test.each([
  ["a*+", /possessive/],
  ["(?>a)", /no group that starts with \(\?>/],
  ["(a)?(?(1)b|c)", /no group that starts with/],
  ["a(?i)b", /very start/],
  ["(?i:a)b", /very start/],
  ["(a)?b\\1", /optional or repeated/],
  ["(?:(a)|b)\\1", /optional or repeated/],
  ["\\N{DASH}", /escape \\N/],
  ["[a", /unterminated character class/],
  ["a)(b", /unmatched closing parenthesis/],
  ["(a", /unterminated group/],
  ["*a", /nothing to repeat/],
])("%j is refused", (pattern, message) => {
  expect(() => regex({ pattern })).toThrow(message);
});

test("any text, once escaped, matches itself", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) =>
      compilePythonRegex(`\\A${text.replace(/[^A-Za-z0-9]/gu, "\\$&")}\\Z`).test(text),
    ),
  );
});

test("catastrophic backtracking errors the check, which remains usable", async () => {
  const check = regex({ pattern: "^(a+)+$" });
  expect(await computeVerdict(check, `${"a".repeat(60)}!`)).toMatchObject({
    status: "error",
    reason: expect.stringMatching(/nested repeats/),
  });
  expect((await computeVerdict(check, "aaa")).status).toBe("pass");
});
