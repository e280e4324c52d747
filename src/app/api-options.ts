import * as z from "zod/mini";
import { assertShape, buildRecordSchema } from "../util/validation.ts";

// A misspelled option must not be ignored: it may be the cost cap. The use cases check the ranges of the values.

const optional = z.optional;
const nonEmptyList = optional(z.array(z.string()).check(z.minLength(1)));

const gateShape = {
  root: optional(z.string()),
  target: optional(z.string()),
  meta: optional(buildRecordSchema(z.string())),
  concurrency: optional(z.number()),
  timeout: optional(z.number()),
  retries: optional(z.number()),
  maxCost: optional(z.number()),
};

export function assertRunOptions(options: unknown): void {
  const runReference = optional(z.string('must be a key or "latest"'));
  const shape = {
    ...gateShape,
    signal: optional(z.instanceof(AbortSignal)),
    resume: runReference,
    keepErrors: optional(z.boolean()),
    retryErrors: runReference,
    cases: nonEmptyList,
    groups: nonEmptyList,
    samples: optional(z.number()),
    shard: optional(z.strictObject({ index: z.number(), count: z.number() })),
    acceptingBaselineSchema: optional(z.number()),
  };
  assertShape(z.strictObject(shape), options, "runSuite");
}

export function assertGateSuiteOptions(options: unknown): void {
  assertShape(z.strictObject({ ...gateShape, file: optional(z.string()) }), options, "gateSuite");
}
