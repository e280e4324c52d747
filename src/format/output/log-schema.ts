import * as z from "zod/mini";
import { ABSENCES, SIDES } from "../../core/history/model-identity.ts";
import { decisionSchema } from "../stored/register-lines.ts";

// The schema of `log --json` and `register --json`. The builders import only its types.

const [flag, count, text] = [z.boolean(), z.int(), z.string()];
const [texts, nullableText, nullableNumber] = [z.array(text), z.nullable(text), z.nullable(z.number())];
const countsByKey = z.record(text, count);
const side = z.enum(SIDES);

const modelIdentitySchema = z.strictObject({
  provider: text,
  sent: texts,
  answered: nullableText,
  absence: z.nullable(z.enum(ABSENCES)),
});

export const registerJsonSchema = z.strictObject({
  output_version: count,
  register: z.array(decisionSchema),
  register_torn: flag,
});

export const logSchema = z.extend(registerJsonSchema, {
  tenant: text,
  suite: text,
  window: z.strictObject({ since: nullableText, until: nullableText }),
  runs: count,
  first: nullableText,
  last: nullableText,
  skipped: countsByKey,
  unreadable: count,
  refused: count,
  on_record_not_read: texts,
  register_unreadable: flag,
  spans: z.array(
    z.extend(modelIdentitySchema, {
      side,
      first_seen: text,
      last_seen: text,
      runs: count,
      environments: texts,
      unread_on_record: count,
    }),
  ),
  rolls: z.array(
    z.strictObject({
      side,
      provider: text,
      sent: text,
      before: text,
      after: text,
      last_before: text,
      first_after: text,
      silent_between: count,
      unread_on_record: count,
    }),
  ),
  spread: z.array(
    z.strictObject({
      name: text,
      latest: z.number(),
      reference: nullableNumber,
      low: nullableNumber,
      high: nullableNumber,
      runs: count,
      excluded: countsByKey,
      unidentified: count,
      commits: count,
      versions: texts,
      within_run_low: nullableNumber,
      within_run_high: nullableNumber,
    }),
  ),
  spread_absence: countsByKey,
  replays: z.array(z.strictObject({ key: text, created_at: text, source: text })),
  reference: z.nullable(
    z.strictObject({
      key: text,
      created_at: text,
      promoted_at: nullableText,
      target: modelIdentitySchema,
      judge: modelIdentitySchema,
    }),
  ),
});

export type DecisionJson = z.infer<typeof decisionSchema>;
export type RegisterJson = z.infer<typeof registerJsonSchema>;
export type LogJson = z.infer<typeof logSchema>;
