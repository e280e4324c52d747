import { escapeControlCharacters, toSingleLine } from "../text.ts";

/** A GitHub comment holds 65,536 characters. The remainder is reserved for text that the caller adds. */
const MAX_LENGTH = 60_000;

const MARKUP = /[\\`*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])|^[-+=]|(?<=^\d+)[.)](?= |$)/gi;
/**
 * GitHub converts these to mentions, links and emoji after processing backslash escapes, so a backslash has no effect.
 */
const AUTOLINK_PREFIXES = /@(?=\w)|(?:#|\bGH-)(?=\d)|:(?=\/\/)|(?<!\d):(?=[\w+-]{1,50}:)|www(?=\.)/gi;

/** Escapes `text` as one line that is safe in a heading, a list item or a table cell. */
export function escapeMarkdown(text: string, maxLength = 300): string {
  return toSingleLine(text, maxLength)
    .trim()
    .replace(MARKUP, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(AUTOLINK_PREFIXES, "$&<!---->");
}

/** The fence is longer than any sequence of backticks in `lines`. */
export function renderCodeBlock(lines: readonly string[], language: string): string {
  const text = escapeControlCharacters(lines.join("\n"));
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length + 1), 3));
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The cells of `header` and `rows` must be escaped already. */
export function renderTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function joinParagraphs(...parts: readonly (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Renders the first `maxItems` of `texts` as a list, followed by the number omitted. */
export function renderBulletList(
  texts: readonly string[],
  maxItems: number,
  formatOmittedCount: (count: number) => string,
): string {
  const omittedNote = texts.length > maxItems ? [formatOmittedCount(texts.length - maxItems)] : [];
  return [...texts.slice(0, maxItems), ...omittedNote].map((text) => `- ${escapeMarkdown(text)}`).join("\n");
}

/** Halves `maxItems` until the output of `render` is at most `MAX_LENGTH` characters or `maxItems` is 0. */
export function renderWithinLimit(render: (maxItems: number) => string, maxItems: number): string {
  const text = `${render(maxItems)}\n`;
  return isWithinLimit(text) || maxItems === 0 ? text : renderWithinLimit(render, Math.floor(maxItems / 2));
}

export function isWithinLimit(text: string): boolean {
  return text.length <= MAX_LENGTH;
}
