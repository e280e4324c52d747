import * as z from "zod/mini";
import { DISPOSITIONS, REGISTER_VERSION, type Register, type RegisterEntry } from "../../core/history/register.ts";
import { compareCodePoints } from "../../python-compat/text.ts";
import { Refusal } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { assertShape } from "../../util/validation.ts";
import { findConflictLine, parseTypedJson } from "../parsers/json.ts";
import { sortKeys } from "./sort-keys.ts";

const [flag, count, text] = [z.boolean(), z.int(), z.string()];

const outcomeFields = {
  regressed: count,
  improved: count,
  unchanged: count,
  new: count,
  missing: count,
  errored: count,
  unjudged: count,
  suspended: count,
  within_noise: count,
  on_the_line: count,
  worse: flag,
  canary_moved: flag,
  config_changed: flag,
  artifacts_changed: flag,
  target_config_changed: flag,
  judge_config_changed: flag,
  rejudged: flag,
};

/** A register line without its storage-only fields. Parsing with this schema drops every other key. */
export const decisionSchema = z.object({
  recorded_at: text,
  digline_version: z.nullish(text),
  disposition: z.enum(DISPOSITIONS),
  note: z.optional(text),
  exit_code: count,
  run: z.object({
    key: text,
    created_at: text,
    config_hash: text,
    environment: text,
    digline_version: z.nullish(text),
    rejudged: flag,
  }),
  baseline: z.object({ key: text, config_hash: text, promoted_at: z.nullish(text) }),
  outcome: z.object(outcomeFields),
});

export function formatRegisterLine(entry: RegisterEntry): string {
  return `${JSON.stringify(sortKeys(entry))}\n`;
}

/** Deduplicates the lines and sorts them by `recorded_at`, because a union merge may repeat and reorder them. */
export function parseRegister(content: string, location: string): Register {
  const conflictLine = findConflictLine(content);
  if (conflictLine) {
    throw new Refusal("merge_conflict", `unresolved merge conflict at line ${conflictLine}.`, {
      location,
      remedy: "Keep the lines of both sides, and remove only the conflict markers.",
    });
  }
  const lines = content.trimEnd().split("\n");
  const torn = isMalformedLine(lines.at(-1) as string);
  const entries = new Map<string, RegisterEntry>();
  for (const [index, line] of (torn ? lines.slice(0, -1) : lines).entries()) {
    if (line.trim() !== "") entries.set(line.trim(), parseLine(line, `${location}, line ${index + 1}`));
  }
  return { entries: [...entries.values()].sort((a, b) => compareCodePoints(a.recorded_at, b.recorded_at)), torn };
}

export function isMalformedLine(line: string): boolean {
  try {
    JSON.parse(line);
    return false;
  } catch {
    return line.trim() !== "";
  }
}

function parseLine(line: string, location: string): RegisterEntry {
  const entry: unknown = parseTypedJson(line, location);
  const version = isRecord(entry) ? entry.register_version : undefined;
  if (version !== REGISTER_VERSION) {
    const isVersion = Number.isInteger(version);
    throw new Refusal(
      isVersion ? "unsupported_version" : "invalid_input",
      `expected an entry with register_version ${REGISTER_VERSION}; received ${isVersion ? version : "no integer version"}.`,
      { location },
    );
  }
  assertShape(decisionSchema, entry, location);
  return entry as unknown as RegisterEntry;
}
