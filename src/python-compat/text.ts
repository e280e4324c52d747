/** Two texts fold to the same result exactly when Python's `casefold` makes them equal. */
export function foldCase(text: string): string {
  // The dotless i has no fold, but would come back from upper case with a dot.
  return text.replace(/[^ı]+/gu, (part) => part.toLowerCase().toUpperCase().toLowerCase()).replaceAll("ς", "σ");
}

/** What Python counts as white space, as the inside of a character class. */
export const WHITESPACE = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";

export function countWords(text: string): number {
  return text.match(new RegExp(`[^${WHITESPACE}]+`, "g"))?.length ?? 0;
}

export function countCodePoints(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}

/** Python's string order. JavaScript compares UTF-16 units, which puts U+10000 before U+E000. */
export function compareCodePoints(left: string, right: string): number {
  if (left === right) return 0;
  const commonLength = Math.min(left.length, right.length);
  let index = 0;
  while (index < commonLength && left.charCodeAt(index) === right.charCodeAt(index)) index++;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}

export function mergeSorted(...lists: Iterable<string>[]): string[] {
  return [...new Set(lists.flatMap((list) => [...list]))].sort(compareCodePoints);
}
