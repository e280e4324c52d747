import * as z from "zod/mini";
import { buildIntegerSchema, getObjectSchema } from "../../util/validation.ts";

const assertionSchema = z.looseObject({
  type: z.nullish(z.string()),
  metric: z.nullish(z.string()),
  threshold: z.nullish(z.number()),
});

const componentSchema = z.looseObject({
  pass: z.boolean(),
  reason: z.optional(z.unknown()),
  assertion: z.nullish(assertionSchema),
  metadata: z.nullish(z.looseObject({ assertionSet: z.nullish(assertionSchema) })),
  componentResults: z.nullish(z.array(z.looseObject({ metadata: z.nullish(getObjectSchema()) }))),
});

/** The fields read from one result: a JSONL line, or an element of `results.results`. */
export const rowSchema = z.looseObject({
  testIdx: buildIntegerSchema(0),
  promptIdx: buildIntegerSchema(0),
  success: z.boolean(),
  failureReason: z.nullish(z.number()),
  error: z.nullish(z.string()),
  cost: z.nullish(z.number()),
  latencyMs: z.nullish(z.number()),
  provider: z.looseObject({ id: z.nullish(z.string()), label: z.nullish(z.string()) }),
  prompt: z.looseObject({ raw: z.nullish(z.string()), label: z.nullish(z.string()) }),
  testCase: z.looseObject({ description: z.nullish(z.string()), vars: z.nullish(getObjectSchema()) }),
  response: z.nullish(getObjectSchema()),
  gradingResult: z.nullish(z.looseObject({ componentResults: z.nullish(z.array(componentSchema)) })),
});

export const fileSchema = z.looseObject({
  evalId: z.nullish(z.string()),
  config: z.nullish(getObjectSchema()),
  runtimeOptions: z.nullish(z.looseObject({ repeat: z.nullish(z.number()) })),
  results: z.looseObject({
    prompts: z.nullish(z.array(z.looseObject({ raw: z.nullish(z.string()) }))),
    results: z.array(z.unknown()),
    timestamp: z.nullish(z.string()),
    stats: z.nullish(getObjectSchema()),
  }),
});

export type Row = z.input<typeof rowSchema>;
export type Component = z.input<typeof componentSchema>;
export type PromptfooFile = z.input<typeof fileSchema>;
