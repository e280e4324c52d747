import type { Run } from "./run.ts";

/** The value of `--replacing` when the suite has no baseline. It is never a valid run key. */
export const NO_BASELINE = "none";

/** A run's identity. It is derived from the document, so it survives promotion and migration. */
export function keyOf(run: Pick<Run, "created_at" | "config_hash">): string {
  return `${run.created_at.replace(/[^0-9A-Za-z]+/g, "-").replace(/^-|-$/g, "")}-${run.config_hash}`;
}

/** Formats `micros` (microseconds since the Unix epoch) as a stored timestamp. Timestamps sort lexicographically. */
export function formatTimestamp(micros: number): string {
  const fraction = micros % 1e6;
  const seconds = new Date((micros - fraction) / 1000).toISOString().slice(0, 19);
  return `${seconds}${fraction === 0 ? "" : `.${String(fraction).padStart(6, "0")}`}+00:00`;
}

/** The start time in `key`, in microseconds since the Unix epoch; NaN if `key` has no UTC timestamp. */
export function parseKeyTimestamp(key: string): number {
  const [, day, hour, minute, second, fraction] = /^(.{10})T(\d\d)-(\d\d)-(\d\d)-(?:(\d{6})-)?00-00-/.exec(key) ?? [];
  return Date.parse(`${day}T${hour}:${minute}:${second}Z`) * 1000 + Number(fraction ?? 0);
}

/** Lowercases `text` and replaces timestamp separators with dashes, as in a run key. */
function normalizeKeyText(text: string): string {
  return text.toLowerCase().replace(/[\s:.+-]+|(?<=\d)t/g, "-");
}

/** The `keys` that contain `fragment`. An empty fragment, as from an unset shell variable, matches none. */
export function filterKeysByFragment(fragment: string, keys: readonly string[]): string[] {
  const normalized = normalizeKeyText(fragment.trim());
  return /[^-]/.test(normalized) ? keys.filter((key) => normalizeKeyText(key).includes(normalized)) : [];
}
