import { escapeCodeUnit } from "../python-compat/json.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to escape
const CONTROL_CHARS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufff9-\ufffb]|[\u{e0000}-\u{e007f}]/gu;

/** Replaces control, bidirectional and tag characters with `\uXXXX` escapes. Line feeds and tabs are preserved. */
export function escapeControlCharacters(text: string): string {
  return text.replace(CONTROL_CHARS, (character) => character.split("").map(escapeCodeUnit).join(""));
}

/** Escapes untrusted `text` for use within one output line, and truncates it to `maxLength`. */
export function toSingleLine(text: string, maxLength = Infinity): string {
  return truncateText(
    escapeControlCharacters(text.replace(/[ \t\r\n]+/g, (whitespace) => (/^ +$/.test(whitespace) ? whitespace : " "))),
    maxLength,
  );
}

/** Truncates `text` to `maxLength` UTF-16 code units without splitting a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Formats `score` with 2 to 6 decimals, preserving every stored digit. */
export function formatScore(score: number | null | undefined): string {
  return score == null
    ? "–"
    : roundTo6Decimals(score)
        .toFixed(6)
        .replace(/0{1,4}$/, "");
}

/** Formats a stored UTC timestamp as `2026-09-03 13:12`. */
export function formatTime(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

export function abbreviateCommit(commit: string): string {
  return commit.replace(/^([0-9a-f]{7})[0-9a-f]+/, "$1");
}

export function formatSuiteName({ tenant, suite }: { readonly tenant: string; readonly suite: string }): string {
  return `${tenant}/${suite}`;
}

/** `case · check`. An aggregate has no case. */
export function formatRowName(caseId: string, check: string): string {
  return caseId ? `${caseId} · ${check}` : check;
}

/** Joins the first `maxCount` of `names`, with an ellipsis if there are more. */
export function formatTruncatedList(names: readonly string[], maxCount = 3): string {
  return names.slice(0, maxCount).join(", ") + (names.length > maxCount ? ", …" : "");
}

/** Formats `value` with a sign and three decimals, the precision that sampling supports. */
export function formatEstimate(value: number): string {
  return `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(3)}`;
}

/** A CI runner parses `::command::` at the start of a line, and `##[command]` anywhere, as a workflow command. */
export function escapeWorkflowCommands(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: ANSI color codes may precede the command
  return text.replace(/^((?:[^\S\n]|\x1b\[\d+m)*):(?=:)/gm, "$1\\:\\").replaceAll("##[", "##\\[");
}
