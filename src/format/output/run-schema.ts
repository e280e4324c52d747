import * as z from "zod/mini";

// The schema of `run --json`, `rejudge --json` and `list --json`. The builders import only its types.

const [flag, count, text] = [z.boolean(), z.int(), z.string()];

const usageSchema = z.strictObject({
  calls: count,
  counted: count,
  partial: flag,
  input_tokens: count,
  output_tokens: count,
  cache_read_tokens: count,
  cache_write_tokens: count,
  thinking_tokens: z.nullable(count),
  spent_usd: z.number(),
  every_call_seen: z.nullable(flag),
  every_cost_known: z.nullable(flag),
});

export const runJsonSchema = z.strictObject({
  output_version: count,
  key: text,
  tenant: text,
  suite: text,
  sentence: text,
  resumed: flag,
  reused: count,
  notes: z.array(text),
  errored_checks: count,
  usage: z.optional(z.strictObject({ target: usageSchema, judge: usageSchema })),
  judge_reading: z.optional(text),
});

export const listJsonSchema = z.strictObject({
  output_version: count,
  tenant: text,
  suite: text,
  baseline_key: z.nullable(text),
  runs: z.array(
    z.strictObject({
      key: text,
      created_at: text,
      environment: text,
      git_commit: z.nullable(text),
      target: z.nullable(text),
      baseline: flag,
      rejudged_from: z.nullable(text),
      cases: count,
      checks: z.strictObject({ pass: count, fail: count, error: count }),
    }),
  ),
  unfinished: z.array(text),
  unreadable: z.array(text),
});

export type UsageJson = z.infer<typeof usageSchema>;
export type RunJson = z.infer<typeof runJsonSchema>;
export type ListJson = z.infer<typeof listJsonSchema>;
