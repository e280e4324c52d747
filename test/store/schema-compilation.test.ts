import { expect, test } from "vitest";
import * as z from "zod/mini";
import { checkScoresSchema, runSchema } from "../../src/format/stored/run-schema.ts";

test("the run schema compiles, since zod would otherwise fall back to its slow path without an error", () => {
  expect(() => z.compile(runSchema, { strict: true })).not.toThrow();
});

test.each([
  [0.5, true],
  [1.5, false],
])("a round with the score %d is valid: %s", (score, isValid) => {
  expect(z.validate(checkScoresSchema, { id: { score: 1, reason: "", rounds: [{ score, reason: "" }] } })).toBe(
    isValid,
  );
});
