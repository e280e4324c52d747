import { expect, test } from "vitest";
import { computeMaxSafeLength } from "../../src/checks/regex-timeout.ts";

test.each([/(a+)+$/, /(a|aa)*b/, /(?:a?){30}a{30}/, /(a*)\1\1\1b/, /(?<x>a*)\k<x>b/, /([)]|a)+b/, /(\\)+b/])(
  "%s is always matched under the timeout",
  (pattern) => expect(computeMaxSafeLength(pattern.source)).toBe(-1),
);

test("a simple pattern needs no timeout on short text, and each quantifier lowers the safe length", () => {
  expect(computeMaxSafeLength("T-\\p{Nd}+")).toBeGreaterThan(2000);
  expect(computeMaxSafeLength("\\)+[)+]")).toBeGreaterThan(2000);
  expect(computeMaxSafeLength("a*a*a*a*a*a*b")).toBeLessThan(10);
  expect(computeMaxSafeLength(`${"a?".repeat(30)}${"a".repeat(30)}`)).toBe(-1);
});
