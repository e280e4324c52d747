import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { serializePythonJson } from "../../src/python-compat/json.ts";
import { computeCaseDigest } from "../../src/suite/cases/digest.ts";
import { loadCases } from "../../src/suite/cases/load-cases.ts";
import { makeProject } from "../support/project.ts";
import { captureRefusal } from "./support.ts";

function loadCaseFile(name, content) {
  const { root } = makeProject({ [name]: content });
  return loadCases(name, { root, directory: root, location: "suite.toml" });
}
const loadInlineCases = (cases) => loadCases(cases, { root: "", directory: "", location: "suite.ts" });
const getCaseData = (cases) => cases.map(({ written: _, ...data }) => data);

test("every format gives the same cases", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab ,;"\n\t|#:-01e.é😀') });
  const rows = fc.array(fc.record({ q: text, note: text }), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(rows, fc.constantFrom(",", ";", "\t"), async (rows, delimiter) => {
      const cases = rows.map((vars, index) => ({ id: `00${index}`, vars }));
      const table = [["id", "q", "note"], ...cases.map(({ id, vars }) => [id, vars.q, vars.note])];
      const files = {
        "cases.json": JSON.stringify(cases),
        "cases.jsonl": cases.map((testCase) => JSON.stringify(testCase)).join("\n"),
        "cases.yml": stringify(cases, { defaultStringType: "QUOTE_DOUBLE", doubleQuotedAsJSON: true }),
        "cases.csv": table
          .map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter))
          .join("\n"),
      };
      for (const [name, content] of Object.entries(files)) {
        const windowsContent = `\ufeff${content}\n\n`.replaceAll("\n", "\r\n");
        expect(getCaseData(await loadCaseFile(name, windowsContent))).toEqual(
          getCaseData(await loadInlineCases(cases)),
        );
      }
    }),
    { numRuns: 40 },
  );
});

describe("CSV", () => {
  test.each([
    ["plain", "id,zip,expected\none,0042,null\n"],
    ["other letter cases", "Id,zip,EXPECTED\none,0042,null"],
    ["Excel's sep= line", "sep=;\r\nid;zip;expected\r\none;0042;null\r\n"],
    ["a title, blank rows and an empty column", "Cases, March;;;\n;;;\nid;zip;expected;\none;0042;null;\n;;;\n"],
    ["spaces after commas", 'id, zip, expected\none, "0042", null\n'],
    ["CR line endings", "id,zip,expected\rone,0042,null\r"],
    ["false boolean cells", "id,zip,expected,suspended,canary,group\none,0042,null,FALSE,no,\n"],
  ])("%s", async (_, content) => {
    const expected = [{ id: "one", vars: { zip: "0042" }, expected: "null", context: [], metadata: {} }];
    expect(getCaseData(await loadCaseFile("cases.CSV", content))).toEqual(expected);
  });

  const loadSuspendedCell = (cell) => loadCaseFile("cases.csv", `id,suspended\na,\nb,"${cell}"\n`);

  test.each(
    "-|--|—|–|FALSO|FAUX|Falsch|ЛОЖЬ|YANLIŞ|n/a|N.A.|#N/A|No.| nein |Não|否|ＮＯ|none|NULL|NaN|0.0|0,00|F|off|'-|(none)|\u200b|not suspended|active".split(
      "|",
    ),
  )("%j in `suspended` leaves the case running", async (cell) => {
    expect((await loadSuspendedCell(cell))[1].suspended).toBeUndefined();
  });

  test.each(["flaky", "no API key", "not ready for review", "#412", "2027-03-01", "TRUE", "VERO", "x", "1", "待修复"])(
    "%j in `suspended` is a reason",
    async (cell) => expect((await loadSuspendedCell(cell))[1].suspended).toBe(cell),
  );

  test.each(["?", "✗", "2", "ok", "#REF!", "not yet", "no, fixed in March", "No (was flaky)"])(
    "%j in `suspended` is refused with its line",
    async (cell) => expect(await captureRefusal(loadSuspendedCell(cell))).toContain(`line 3, \`suspended\`: "${cell}"`),
  );

  test("columns set every field", async () => {
    const header = "id\tcontext\tcanary\tsuspended\tvars.label\tmetadata.by\tcontent\t__proto__";
    const [first, second] = await loadCaseFile(
      "cases.tsv",
      `${header}\n1\t[1] A doc\tTRUE\t\tx\tAnn\t\tp\n2\t"[""a"", ""b""]"\t\tlater\t\t\t\t\n`,
    );
    expect(first).toMatchObject({ id: "1", context: ["[1] A doc"], canary: true, metadata: { by: "Ann" } });
    expect(JSON.stringify(first.vars)).toBe('{"label":"x","content":"","__proto__":"p"}');
    expect(second).toMatchObject({ context: ["a", "b"], suspended: "later" });
  });
});

test.each([
  ["cases.json", '[{"id": "one", "vars": {"a": 1.0, "b": 1, "c": 1e2, "d": "1.0"}}]'],
  ["cases.jsonl", '{"id": "one", "vars": {"a": 1.0, "b": 1, "c": 1e2, "d": "1.0"}}'],
  ["cases.yaml", '- id: one\n  vars: { a: 1.0, b: 1, c: 1e2, d: "1.0" }'],
])("%s distinguishes floats from integers in serialized vars", async (name, content) => {
  const [{ vars, written }] = await loadCaseFile(name, content);
  expect(vars).toEqual({ a: 1, b: 1, c: 100, d: "1.0" });
  expect(serializePythonJson(written.vars)).toBe('{"a":1.0,"b":1,"c":100.0,"d":"1.0"}');
});

test("YAML keeps the source text of id and expected, and merges anchors", async () => {
  const content =
    "- id: 0042\n  expected: 1.50\n  vars: &shared { country: no, on: 2024-01-01, id: 7 }\n- id: b\n  vars: { <<: *shared, id: 8 }";
  expect(await loadCaseFile("cases.yaml", content)).toMatchObject([
    { id: "0042", expected: "1.50", vars: { country: "no", on: "2024-01-01", id: 7 } },
    { vars: { country: "no", id: 8 } },
  ]);
});

test("numeric ids become strings, and null fields are treated as absent", async () => {
  const cases = await loadCaseFile("cases.jsonl", '{"id": 7, "expected": null, "suspended": null, "vars": null}');
  expect(getCaseData(cases)).toEqual([{ id: "7", vars: {}, context: [], metadata: {} }]);
});

test.each([
  ["cases.json", "[]", /no cases found/],
  ["cases.json", '{"cases": []}', /must be a list/],
  ["cases.json", '[{"id": "a"}, 3]', /case 2: a case must be an object/],
  ["cases.json", '[{"id": "a", "expcted": "x"}]', /case 1: .*Did you mean `expected`/],
  ["cases.json", '[{"id": "a", "question": "x"}]', /`question`.*`vars`/],
  ["cases.json", '[{"id": "a", "expected": 42}]', /Put a number in quotes/],
  ["cases.json", '[{"id": "a", "suspended": true}]', /must be the reason/],
  ["cases.yaml", "- id: a\n  suspended: no", /omit it to run the case/],
  ["cases.json", '[{"id": "a"}, {"id": "a"}]', /case 2: duplicate id "a", first used at case 1/],
  ["cases.json", '[{"id": "a", "vars": {"q": "x", "q": "y"}}]', /Duplicate key 'q'/],
  ["cases.json", '[{"id": "a", "vars": {"n": 9007199254740993}}]', /past 2\^53/],
  ["cases.json", `${"[".repeat(5000)}${"]".repeat(5000)}`, /nested more than/],
  ["cases.jsonl", '{"id": "a"}\n\n{"id": ', /line 3: not valid JSON/],
  ["cases.yaml", "- id: a\n  vars:\n    zip: 00100", /line 3: 00100 would be parsed as the number 100/],
  ["cases.yaml", "- id: a\n  vars: { n: 9007199254740993 }", /past 2\^53/],
  ["cases.yaml", "- id: a\n  id: b", /line 2: not valid YAML/],
  ["cases.yaml", "- id: a\n---\n- id: b", /one list/],
  ["cases.yaml", "- &a { id: a, vars: { self: *a } }", /nested more than/],
  ["cases.csv", "name,q\na,b", /no column is named `id`/],
  ["cases.csv", "id,lable\na,b", /Did you mean `label`.*\n.*`vars\.lable`/],
  ["cases.csv", "id,expected,Expected\na,b,c", /both set `expected`/],
  ["cases.csv", 'id,q\na,"two\nlines"\nb,Paris, France', /line 4: the row has a cell in a column with no name/],
  ["cases.csv", "id,q,r\na,b", /line 2: the row has only 2 of the 3 columns/],
  ["cases.csv", 'id,q\na,b\nc,"open\nd,e', /line 3: unterminated quote/],
  ["cases.csv", "id,q\n,b", /line 2: `id` is missing/],
  ["cases.csv", "id,canary\na,maybe", /line 2, `canary`: "maybe" is neither/],
  ["cases.csv", "id\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other", /merge conflict at line 2/],
  ["cases.csv", Buffer.from("id,q\na,caffè", "latin1"), /Save it as UTF-8/],
  ["cases.xlsx", "PK", /Save it as CSV/],
])("%s is refused with its reason and location (%#)", async (name, content, message) => {
  const refusal = await captureRefusal(loadCaseFile(name, content));
  expect(refusal).toMatch(message);
  expect(refusal).toContain(name);
});

test.each([
  ["cases.json", '[\n<<<<<<< HEAD\n{"id": "a"}\n=======\n{"id": "b"}\n>>>>>>> other\n]', "cases.json"],
  ["cases.jsonl", '{"id": "a"}\n<<<<<<< HEAD\n{"id": "b"}\n=======\n>>>>>>> other\n', "cases.jsonl, line 2"],
  ["cases.yaml", "- id: a\n<<<<<<< HEAD\n- id: b\n=======\n>>>>>>> other\n", "cases.yaml"],
  ["cases.csv", "id\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other", "cases.csv"],
])("conflict markers in %s give the code merge_conflict", async (name, content, location) => {
  await expect(loadCaseFile(name, content)).rejects.toMatchObject({
    code: "merge_conflict",
    location,
    message: expect.stringContaining("line 2"),
  });
});

describe("a case's digest", () => {
  const computeDigest = async (fields) => computeCaseDigest((await loadInlineCases([{ id: "one", ...fields }]))[0]);

  test("ignores key order and suspension", async () => {
    expect(await computeDigest({ vars: { a: 1, b: 2 } })).toBe(
      await computeDigest({ vars: { b: 2, a: 1 }, suspended: "later" }),
    );
  });

  test("distinguishes non-JSON values, and tolerates cycles and throwing getters", async () => {
    const nodes = Array.from({ length: 30 }, () => ({}));
    for (const node of nodes) node.links = [...nodes];
    const unreadable = Object.defineProperty({}, "x", { enumerable: true, get: () => JSON.parse("{") });
    const values = [
      1e-9,
      2e-9,
      2n ** 70n,
      new Date(0),
      new Date(1),
      new Map([[1, 2]]),
      new Map([[1, 3]]),
      new Set([1]),
    ];
    values.push(/a/, /b/, () => 1, Symbol("s"), Number.NaN, null, nodes, unreadable);
    const digests = await Promise.all(values.map((value) => computeDigest({ vars: { value } })));
    expect(new Set(digests).size).toBe(values.length);
  });
});
