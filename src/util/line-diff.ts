import { diffLines } from "diff";
import { countMatches } from "./collections.ts";

/** Above this edit distance the search is slow, and the whole file is reported as replaced. */
const MAX_EDITS = 2000;

interface DiffLine {
  readonly kind: "added" | "removed" | "kept";
  readonly text: string;
}

export function computeLineDiff(before: string, after: string): DiffLine[] {
  const parts = diffLines(before, after, {
    maxEditLength: MAX_EDITS,
    ignoreNewlineAtEof: true,
    stripTrailingCr: true,
  }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return parts.flatMap(({ value, added, removed }) => {
    const kind = added ? "added" : removed ? "removed" : "kept";
    return value === ""
      ? []
      : value
          .replace(/\r?\n$/, "")
          .split(/\r?\n/)
          .map((text): DiffLine => ({ kind, text }));
  });
}

export function countChanges(lines: readonly DiffLine[]): { added: number; removed: number } {
  return {
    added: countMatches(lines, ({ kind }) => kind === "added"),
    removed: countMatches(lines, ({ kind }) => kind === "removed"),
  };
}

/** Groups the changed lines into hunks, with `context` unchanged lines before and after each change. */
export function groupHunks(lines: readonly DiffLine[], context = 1): DiffLine[][] {
  const isNearChange = (index: number): boolean =>
    lines.slice(Math.max(0, index - context), index + context + 1).some(({ kind }) => kind !== "kept");
  const hunks: DiffLine[][] = [];
  lines.forEach((line, index) => {
    if (!isNearChange(index)) return;
    if (index === 0 || !isNearChange(index - 1)) hunks.push([]);
    hunks.at(-1)?.push(line);
  });
  return hunks;
}

/** Concatenates `hunks`, with `separator` between them. */
export function joinHunks<Line>(hunks: readonly (readonly Line[])[], separator: Line): Line[] {
  return hunks.flatMap((hunk, index) => (index === 0 ? hunk : [separator, ...hunk]));
}
