import * as z from "zod/mini";
import type { JsonObject } from "./json.ts";
import type { KeyCase } from "./key-case.ts";
import { assertShape } from "./validation.ts";

/**
 * Validates `input` against `shape`, with keys converted by `toKey`. Returns the options under their camelCase names.
 */
export function readOptions<Options>(
  input: unknown,
  shape: z.core.$ZodLooseShape,
  location: string,
  toKey: KeyCase,
): Options {
  const entries = Object.entries(shape).map(([option, schema]) => [toKey(option), schema]);
  assertShape(z.strictObject(Object.fromEntries(entries)), input, location);
  const values = Object.keys(shape).map((option) => [option, (input as JsonObject)[toKey(option)]]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined)) as Options;
}

export function isHttpUrl(value: unknown): boolean {
  return typeof value === "string" && /^https?:\/\//i.test(value) && URL.canParse(value);
}

export const buildHttpUrlSchema = (): z.ZodMiniCustom =>
  z.custom(isHttpUrl, "must be an address that starts with http:// or https://");

export const buildVariableNameSchema = (): z.ZodMiniCustom =>
  z.custom(
    (value) => typeof value === "string" && /^[A-Za-z_]\w*$/.test(value),
    "must be the name of an environment variable, not its value",
  );
