import { escapeControlCharacters } from "../text.ts";

type Style = (text: string) => string;

/** The text styles that reports use. A chalk instance satisfies this type. */
export type Colors = Readonly<Record<"bold" | "dim" | "red" | "green" | "yellow" | "cyan", Style>>;

/** Joins `blocks` with an empty line between them. Omits entries that are not strings, and empty blocks. */
export function joinBlocks(...blocks: readonly (readonly (string | false | 0 | undefined)[])[]): string {
  const nonEmptyBlocks = blocks
    .map((lines) => lines.filter((line) => typeof line === "string"))
    .filter(({ length }) => length > 0);
  return `${nonEmptyBlocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

/** Pads each column to its widest cell. Cells must not contain ANSI escape codes. */
export function alignColumns(rows: readonly (readonly string[])[]): string[] {
  const widths =
    rows[0]?.map((_, index) => rows.reduce((maxWidth, row) => Math.max(maxWidth, row[index]?.length ?? 0), 0)) ?? [];
  return rows.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** Escapes untrusted `text` and prepends `prefix` to each line, so that no line can be mistaken for report output. */
export function indentQuotedText(text: string, prefix = "  │ "): string[] {
  return text.split(/\r?\n/).map((line) => (prefix + escapeControlCharacters(line)).trimEnd());
}
