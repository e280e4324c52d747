import type { CheckScore } from "../core/run/run.ts";
import { truncateText } from "../report/text.ts";
import { maskSecrets } from "../system/secrets.ts";
import { mapValues } from "../util/collections.ts";

export const MAX_REASON_LENGTH = { error: 500, scored: 4000 };

/** `value` with credentials masked in every string and key. Returns `value` itself if nothing was masked. */
export function maskJson<Value>(value: Value): Value {
  if (typeof value === "string") return maskSecrets(value) as Value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map(maskJson);
    return items.every((item, index) => Object.is(item, value[index])) ? value : (items as Value);
  }
  const entries = Object.entries(value);
  const masked = maskJson(entries);
  return masked === entries ? value : (Object.fromEntries(masked) as Value);
}

/** Masks before truncating, because a truncated credential may no longer be recognised. */
export function toStoredReason(reason: string | undefined, maxLength: number): string {
  return truncateText(maskSecrets(reason || "no reason given"), maxLength);
}

/** A reason or its metadata can quote an answer, and an answer can quote a credential. */
export function toStoredScores(scores: Readonly<Record<string, CheckScore>>): Record<string, CheckScore> {
  return mapValues(scores, toStoredScore);
}

function toStoredScore(score: CheckScore): CheckScore {
  return {
    ...score,
    reason: toStoredReason(score.reason, MAX_REASON_LENGTH.scored),
    metadata: maskJson(score.metadata),
    rounds: score.rounds?.map(toStoredScore),
  };
}
