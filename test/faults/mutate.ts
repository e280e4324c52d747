// Mutates one file: its bytes, its lines, its tokens or, for JSON and JSONL, its structure.
import { buildList } from "./scale.ts";

const buildNestedArray = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
const NAMES = ["__proto__", "constructor", "toString", "toJSON", "length", "then", "", "0"];

// Contains no URL, so that no mutant can call anything but its own test's server.
const STRINGS = [
  ...NAMES,
  ...[" ", "pass", "fail", "error", "1", "0.5", "a\nb", "\0", "\x1b[2J", "\ud800", "😀", "</script><b>", "../..", "."],
  ...["(", "$&", "{}", "[]", "[1", "x".repeat(300), "latest", "case.vars.nope", "structured", "conversation"],
  ...["2026-13-45", "2026-01-01", "9999-12-31T23:59:59+00:00", "2099-01-01T00:00:00+09:00"],
].map((text) => JSON.stringify(text));
const NUMBERS = ["0", "-0", "1", "1.0", "-1", "2", "0.5", "0.1", "0.9999999", "1e-7", "5e-324", "1e21", "1e308"];
const EXTREME_NUMBERS = ["-1e308", "1e999", "4294967296", "9007199254740991", "9007199254740993"];
const SHAPES = ["null", "true", "false", "[]", "{}", "[null]", "[[]]", "[{}]", '[""]', "[0.5]", '{"toString":1}'];
const DEEP = ['{"__proto__":{"score":1}}', '{"__proto__":null}', ...[190, 197, 201, 5000].map(buildNestedArray)];
const SYNTAX = [
  ..."\"',;\t|{}[]:=#&*!-\\\r\n\0\ufeff",
  "<<: *a",
  "&a ",
  "*a",
  "nan",
  "inf",
  "2026-01-01",
  "<<<<<<< x\n",
];

const pickLiteral = (random) =>
  random.pick(...random.pick(STRINGS, STRINGS, NUMBERS, NUMBERS, SHAPES, SHAPES, EXTREME_NUMBERS, DEEP));

/** A value of the same type passes schema validation, and so reaches the code after it. */
function pickSameTypeLiteral(value, random) {
  if (typeof value === "number")
    return random.pick(...NUMBERS, random.fraction().toFixed(2), random.pick(...EXTREME_NUMBERS));
  if (typeof value === "string") return random.pick(...STRINGS);
  return typeof value === "boolean" ? String(!value) : random.pick(...SHAPES);
}

function listProperties(parent, path = "", properties = []) {
  for (const [key, value] of Object.entries(parent)) {
    properties.push({ parent, key, path: `${path}/${key}` });
    if (typeof value === "object" && value !== null) listProperties(value, `${path}/${key}`, properties);
  }
  return properties;
}

const setProperty = (parent, key, value) =>
  Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });

/** Replaced after serialization by a literal that `JSON.stringify` cannot write. */
const PLACEHOLDER = "\u{f8ff}raw";

function mutateStructure(json, random) {
  const root = [JSON.parse(json)];
  const properties = listProperties(root);
  const pickProperty = () => properties[random.below(properties.length)];
  const { parent, key, path } = pickProperty();
  const value = parent[key];
  const deleteProperty = () => (Array.isArray(parent) ? parent.splice(Number(key), 1) : delete parent[key]);
  const operation = random.pick(
    "set",
    "set",
    "perturb",
    "perturb",
    "perturb",
    "drop",
    "drop",
    "repeat",
    "rename",
    "copy",
    "add",
  );
  const literal = operation === "perturb" ? pickSameTypeLiteral(value, random) : pickLiteral(random);
  const name = random.chance(0.5) ? random.pick(...NAMES) : pickProperty().key;
  if (operation === "drop") deleteProperty();
  else if (operation === "copy") {
    const source = pickProperty();
    setProperty(parent, key, structuredClone(source.parent[source.key]));
  } else if (operation === "set" || operation === "perturb") setProperty(parent, key, PLACEHOLDER);
  else if (Array.isArray(parent))
    parent.splice(random.below(parent.length + 1), 0, operation === "add" ? PLACEHOLDER : value);
  else {
    if (operation === "rename") deleteProperty();
    setProperty(parent, name, operation === "add" ? PLACEHOLDER : value);
  }
  const text = (JSON.stringify(root[0]) ?? "").replace(`"${PLACEHOLDER}"`, () => literal);
  return { text, edit: `${operation} ${path} (name ${name}, literal ${literal.slice(0, 40)})` };
}

function mutateJsonLine(text, random) {
  const lines = text.split("\n");
  const index = random.below(lines.length - 1);
  const { text: line, edit } = mutateStructure(lines[index], random);
  return { text: lines.with(index, line).join("\n"), edit: `line ${index + 1}: ${edit}` };
}

function mutateToken(text, random) {
  const tokens = [...text.matchAll(/"[^"\n]*"|[\w.-]+/g)];
  const pickToken = () => tokens[random.below(tokens.length)] ?? Object.assign([""], { index: 0 });
  const { 0: oldToken, index } = pickToken();
  const token = random.pick(
    pickLiteral(random),
    pickLiteral(random),
    random.pick(...NAMES),
    pickToken()[0],
    oldToken.toUpperCase(),
  );
  const edit = `${oldToken.slice(0, 30)} at ${index} becomes ${token.slice(0, 40)}`;
  return { text: text.slice(0, index) + token + text.slice(index + oldToken.length), edit };
}

function mutateLines(text, random) {
  const lines = text.split("\n");
  const [from, to, operation] = [
    random.below(lines.length),
    random.below(lines.length),
    random.pick("drop", "copy", "move"),
  ];
  const [line] = operation === "copy" ? [lines[from]] : lines.splice(from, 1);
  if (operation !== "drop") lines.splice(to, 0, line);
  return { text: lines.join("\n"), edit: `${operation} line ${from + 1} (to ${to + 1})` };
}

function mutateBytes(text, random) {
  const bytes = Buffer.from(text);
  const index = random.below(bytes.length);
  const [operation, skipped, added] = random.pick(
    ["truncate", bytes.length, []],
    ["flip", 1, [bytes[index] ^ (1 << random.below(8))]],
    ["drop", 1 + random.below(12), []],
    ["zero", 16, buildList(16, () => 0)],
    ["insert", 0, Buffer.from(random.pick(...SYNTAX))],
  );
  const mutated = Buffer.concat([bytes.subarray(0, index), Buffer.from(added), bytes.subarray(index + skipped)]);
  return { text: mutated, edit: `${operation} at byte ${index}` };
}

/**
 * Applies one to three edits to `text`, and returns the mutant with a description of each. `format` is a file
 * extension.
 */
export function mutateText(text, format, random) {
  const structuralMutator = { json: mutateStructure, jsonl: mutateJsonLine }[format] ?? mutateToken;
  const firstMutators = random.chance(0.2) ? buildList(1 + random.below(2), () => structuralMutator) : [];
  const lastMutator = random.pick(
    structuralMutator,
    structuralMutator,
    structuralMutator,
    structuralMutator,
    structuralMutator,
    mutateToken,
    mutateLines,
    mutateBytes,
  );
  const edits = [];
  let mutant = text;
  for (const mutator of [...firstMutators, lastMutator]) {
    // Traversing a structure that is nested thousands of levels deep would overflow this test's stack.
    if (mutant.includes("[".repeat(1000)) || mutant.trim() === "" || /^$\n/m.test(format === "jsonl" ? mutant : ""))
      break;
    const result = mutator(mutant, random);
    mutant = result.text;
    edits.push(result.edit);
  }
  return { mutant, edits };
}
