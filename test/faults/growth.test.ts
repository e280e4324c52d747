import { expect, test } from "vitest";
import { buildCase, createVerdict } from "../support/documents.ts";
import { buildSuiteToml, createReaderProject, RUN } from "./readers.ts";
import { buildList, recordCount } from "./scale.ts";

const joinItems = (count, createItem, separator = "") => buildList(count, createItem).join(separator);
const serializeRunWith = (fields) => JSON.stringify({ ...RUN, ...fields });
const buildRunWithChecks = (n) =>
  serializeRunWith({
    results: [
      buildCase(
        "a",
        buildList(n, (index) => createVerdict(0, { name: `c${index}` })),
      ),
    ],
  });
const buildRunWithCases = (n) =>
  serializeRunWith({ results: buildList(n, (index) => buildCase(`c${index}`, [createVerdict(0)])) });

/** Each way in which a file can grow, as a function of its number of parts. */
const SHAPES = [
  ["json", "cases", (n) => JSON.stringify(buildList(n, (index) => ({ id: `c${index}` })))],
  ["jsonl", "cases", (n) => joinItems(n, (index) => `{"id":"c${index}","vars":{"x":1.0}}\n`)],
  ["csv", "cases", (n) => `id,x\n${joinItems(n, (index) => `c${index},y\n`)}`],
  ["yaml", "cases", (n) => joinItems(n, (index) => `- id: c${index}\n`)],
  ["json", "keys", (n) => `[{"id":"a","vars":{${joinItems(n, (index) => `"k${index}":1.0`, ",")}}}]`],
  ["csv", "columns", (n) => `id,${joinItems(n, (index) => `k${index}`, ",")}\na,${joinItems(n, () => "y", ",")}\n`],
  ["yaml", "keys", (n) => `- id: a\n  vars:\n${joinItems(n, (index) => `    k${index}: y\n`)}`],
  ["yaml", "aliases", (n) => `- {id: a, vars: &v {x: y}}\n${joinItems(n, (index) => `- {id: c${index}, vars: *v}\n`)}`],
  [
    "toml",
    "checks",
    (n) =>
      buildSuiteToml(
        undefined,
        joinItems(n / 2, (index) => `[[assertions]]\ntype = "contains"\nneedle = "${index}"\n`),
      ),
  ],
  ["import", "cases", (n) => `case,check,score\n${joinItems(n, (index) => `c${index},x,1\n`)}`],
  ["import", "checks", (n) => `case,check,score\n${joinItems(n, (index) => `a,c${index},1\n`)}`],
  ["import", "samples", (n) => `case,check,score\n${joinItems(n / 4, (index) => `a,x,0.${index}\n`)}`],
  [
    "import",
    "columns",
    (n) => `case,check,score,${joinItems(n, (index) => `k${index}`, ",")}\na,x,1${",".repeat(n)}\n`,
  ],
  ["run", "cases", buildRunWithCases],
  ["run", "checks", buildRunWithChecks],
  ["explained", "cases", buildRunWithCases],
  ["explained", "checks", buildRunWithChecks],
  ["reported", "cases", buildRunWithCases],
  ["reported", "checks", buildRunWithChecks],
  [
    "reported",
    "lines of a file",
    (n) => serializeRunWith({ artifacts: { p: { sha: "1", text: joinItems(n, (index) => `${index}\n`) } } }),
  ],
];

const [BASE_COUNT, FACTOR] = [5000, 8];

// It compares CPU times, so it is limited to the full run. Quadratic growth would give a ratio of up to 64.
test.runIf(process.env.FAULTS).each(SHAPES)(
  "%s: eight times the %s cost at most twelve times as much",
  async (reader, _, createItem) => {
    const [small, large] = [
      await createReaderProject(reader, createItem(BASE_COUNT)).read(1024),
      await createReaderProject(reader, createItem(BASE_COUNT * FACTOR)).read(1024),
    ];
    expect([0, 1, 2], large.stderr.slice(0, 500)).toContain(large.code);
    for (const metric of ["userCPUTime", "maxRSS"])
      expect(large.usage[metric] / small.usage[metric], metric).toBeLessThan(1.5 * FACTOR);
    recordCount("ways to grow", reader, 1);
  },
);
