import { expect, test } from "vitest";
import { compilePythonRegex } from "../../src/python-compat/regex.ts";

const raw = String.raw;

// A pattern, texts in which Python's `re.search` finds it, and texts in which it does not.
const SEARCHES = [
  ["", [""], []],
  ["a|b", ["a", "b"], ["c", "A"]],
  ["^a$", ["a", "a\n"], ["ba", "ab", "b\na", "a\nb"]],
  ["(?m)^a$", ["a", "b\na\nb"], ["ba", "ab", "b\ra"]],
  [raw`(?m)\Aa\Z`, ["a"], ["b\na", "a\n"]],
  [raw`\bé\b`, ["é", "(é)"], ["aé", "éa"]],
  [raw`\B`, ["ab", "-"], ["a", "", "a😀b"]],
  ["a.c", ["abc", "a\rc", "a😀c"], ["a\nc", "ac"]],
  ["(?s)(?i)a.c", ["A\nC"], ["ac"]],
  ["(?is)a(?-s:.)c", ["ABC"], ["a\nc"]],
  ["(?ms:^.$)", ["a\n\n\nb"], ["ab"]],
  ["(?ms)a(?x-ms: . $)", ["ab"], ["a\n", "ab\nc"]],
  ["(?s)(?x: a . )(.) ", ["a\n\n "], ["a\n\n"]],
  ["(?x) a +\tb # note\n c", ["aabc"], ["a b c", "ab"]],
  ["a #b", ["a #b"], ["a"]],
  [raw`a(?#no \) te)+b`, ["aab"], ["b"]],
  [raw`^\d\s\w\w$`, ["٣\x85é_"], ["²  a", "1aaa", "1 a-"]],
  [raw`(?a)^\d\s\w$`, ["1\t_"], ["٣ a", "1\x85a", "1 é"]],
  [raw`^\D\S\W$`, ["aa-"], ["1a-", "a -", "aaa"]],
  [raw`^[^\D]$`, ["1"], ["a"]],
  [raw`^[\D\S]$`, ["1", " "], ["", "11"]],
  [raw`^[\Wa\d]$`, ["-", "a", "1"], ["b"]],
  [raw`^[\Wa]$`, ["-", "a"], ["b"]],
  [raw`^[^\W\d]$`, ["é"], ["1", "-"]],
  ["^[^a-c-]$", ["d", "^", "S"], ["b", "-"]],
  ["^[a^]$", ["a", "^"], ["b", "S"]],
  [raw`^[]\]a][^]]$`, ["]a", "aa"], ["]]", "ba"]],
  [raw`^[\x41-\x43\b]$`, ["B", "\b"], ["D", "b"]],
  [raw`^\a\t\n\v\f\r\.\\$`, ["\x07\t\n\v\f\r.\\"], ["\x07\t\n\v\f\rx\\"]],
  [raw`^\x41\u00e8\U0001F600\101\0$`, ["Aè😀A\0"], ["Aè😀A0"]],
  ["(?i)i", ["I", "İ", "ı"], ["j"]],
  ["(?i)k", ["K"], ["i"]],
  ["i", ["i"], ["I", "ı"]],
  ["^a{2}b{,1}c{1,}?d*?$", ["aac", "aabccdd"], ["ac", "aabbc"]],
  ["^a{x}$", ["a{x}"], ["a"]],
  ["(?<=a)(?<!ca)b(?=c)(?!cd)", ["abc"], ["bc", "cabc", "ab", "abcd"]],
  [raw`^(a|b)(?:c)+(d)\2\1$`, ["acdda", "bccddb"], ["acddb"]],
  [raw`^(a)b*(?:c|d)\1*\1$`, ["aca", "abdaa"], ["ac"]],
  [raw`^(?:(a))((b)c)\1\3$`, ["abcab"], ["abcba"]],
  [raw`(a)\1|b`, ["aa", "b"], ["a"]],
  ["^(.)(?P<two>.)(?P=two)1$", ["abb1"], ["aba1"]],
  [raw`${"(a)".repeat(9)}(b)\10`, ["aaaaaaaaabb"], ["aaaaaaaaaba0"]],
];

test.each(SEARCHES)("/%s/ finds what Python finds", (pattern, matching, nonMatching) => {
  expect([...matching, ...nonMatching].filter((text) => compilePythonRegex(pattern).test(text))).toEqual(matching);
});

test("\\z, \\p and (?<name>, which this Python lacks, have their usual meaning", () => {
  const pattern = compilePythonRegex(raw`(?<first>\p{Lu})\P{Lu}\z`);
  expect(["Éa", "ea", "ÉA", "Éa\n"].filter((text) => pattern.test(text))).toEqual(["Éa"]);
  expect("a1b2".match(compilePythonRegex(raw`\d`, "g"))).toEqual(["1", "2"]);
});

const BACKREFERENCE_ERROR = "refers to a group that is missing, optional or repeated";
const INLINE_FLAG_ERROR = "flags such as (?i) go at the very start, and only m, s and x can be set for one group";

test.each([
  ["(?ai)a", "the flags a and i cannot be combined"],
  ["a(?i)", INLINE_FLAG_ERROR],
  ["(?i:a)", INLINE_FLAG_ERROR],
  ["(?>a)", "JavaScript has no group that starts with (?>"],
  ["a{1,2}+", "JavaScript has no possessive repeat such as {1,2}+"],
  ["a**", "* has nothing to repeat"],
  ["a^+", "+ has nothing to repeat"],
  ["a|?", "? has nothing to repeat"],
  ["[a", "unterminated character class"],
  ["a)", "unmatched closing parenthesis"],
  ["(a", "unterminated group"],
  ["[z-a]", "range out of order in character class"],
  ...["\\q", "\\x", "\\p"].map((token) => [token, `the escape ${token} cannot be used there`]),
  ["[\\8]", "the escape \\8 cannot be used there"],
  ["(a)(?P=other)", `(?P=other) ${BACKREFERENCE_ERROR}`],
  ...["", "(a)*", "(a)|", "(?:b|(a))", "(?!(a))", "(?=(a))"].map((start) => [
    `${start}\\1`,
    `\\1 ${BACKREFERENCE_ERROR}`,
  ]),
])("/%s/ is refused", (pattern, reason) => {
  expect(() => compilePythonRegex(pattern)).toThrow(`the pattern /${pattern}/ cannot be used: ${reason}.`);
});

test("a lookahead inherits the enclosing flags, and a property escape cannot bound a range", () => {
  expect(["é", "\n"].filter((text) => compilePythonRegex(raw`^(?=\w|.)`).test(text))).toEqual(["é"]);
  for (const name of ["Lu", "L1"]) expect(() => compilePythonRegex(`[\\p{${name}}-z]`)).toThrow("cannot be used there");
});
