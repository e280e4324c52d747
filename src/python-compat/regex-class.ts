import { Refusal } from "../util/errors.ts";
import { WHITESPACE } from "./text.ts";

// The parts of a Python pattern that match one character, as JavaScript source for the `u` flag.

/** Pattern source that matches one escape. Python rejects `\p{…}`, so accepting it changes no valid pattern. */
export const ESCAPE = String.raw`\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[pP]\{[\w=]+\}|[0-7]{1,3}|[^])`;

const UNICODE_SETS = { d: "\\p{Nd}", s: WHITESPACE, w: "\\p{L}\\p{N}_" };
const ASCII_SETS = { d: "0-9", s: "\\t-\\r ", w: "A-Za-z0-9_" };
const CONTROL_ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
/** Case-insensitive matching treats these as one letter in Python, but not in JavaScript. */
const LETTERS_I = "iIİı";

const MEMBER = new RegExp(`(${ESCAPE}|[^])(?:-(${ESCAPE}|[^]))?`, "gu");

/** Translates `members`: the text between `[` and `]`, or one character or escape. `flags` are Python flag letters. */
export function translateClass(members: string, flags: string, negated = false): string {
  const sets = flags.includes("a") ? ASCII_SETS : UNICODE_SETS;
  const complements: string[] = [];
  let [ranges, named] = ["", ""];
  for (const [member, from = "", to] of members.matchAll(MEMBER)) {
    const set = sets[from.slice(1).toLowerCase() as keyof typeof sets];
    if (to !== undefined) ranges += `${toLiteral(from)}-${toLiteral(to)}`;
    else if (/^\\[pP]\{/.test(member)) named += member;
    else if (set === undefined) ranges += toLiteral(from);
    else if (/[DSW]/.test(from)) complements.push(`[^${set}]`);
    else named += set;
  }
  if (flags.includes("i") && new RegExp(`[${ranges}]`, "u").test(LETTERS_I)) ranges += LETTERS_I;
  if (complements.length === 0) return `[${negated ? "^" : ""}${ranges}${named}]`;
  const alternatives = ranges + named === "" ? complements : [`[${ranges}${named}]`, ...complements];
  if (alternatives.length === 1 && !negated) return alternatives.join("");
  // A lookahead is atomic, so overlapping alternatives cannot cause exponential backtracking.
  return `(?:(?${negated ? "!" : "="}${alternatives.join("|")})[^])`;
}

function toLiteral(token: string): string {
  return `\\u{${parseCodePoint(token).toString(16)}}`;
}

function parseCodePoint(token: string): number {
  if (!token.startsWith("\\")) return token.codePointAt(0) as number;
  const body = token.slice(1);
  if (/^[xuU]./.test(body)) return Number.parseInt(body.slice(1), 16);
  if (/^[0-7]/.test(body)) return Number.parseInt(body, 8);
  const code = /^[^A-Za-z\d]/.test(body) ? body.codePointAt(0) : CONTROL_ESCAPES[body];
  if (code === undefined) throw new Refusal("invalid_input", `the escape ${token} cannot be used there`);
  return code;
}
