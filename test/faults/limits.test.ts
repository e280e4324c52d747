import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { buildCase, createVerdict } from "../support/documents.ts";
import { buildSuiteToml, createReaderProject, RUN } from "./readers.ts";
import { buildList, recordCount, selectSize } from "./scale.ts";

const HEAP_MB = 96;
const MB = 2 ** 20;

async function expectRefused({ read }, pattern, subject) {
  const { code, stderr } = await read(HEAP_MB);
  expect([code, stderr.slice(0, 2000)]).toEqual([64, expect.stringMatching(pattern)]);
  expect(stderr.length).toBeLessThan(2000);
  recordCount("inputs past a limit", subject, 1);
}

test.each([
  ["run", 400],
  ["baseline", 400],
  ["register", 400],
  ["import", 400],
  ["json", 100],
  ["jsonl", 100],
  ["csv", 100],
  ["yaml", 100],
  ["toml", 10],
  ["env", 10],
  ["artifact", 10],
])("%s: one byte past %i MB is refused unread", async (reader, megabytes) => {
  const file = createReaderProject(reader, "");
  truncateSync(file.path, megabytes * MB + 1);
  await expectRefused(file, `over the limit of ${megabytes} MB`, "size");
});

const buildNestedArray = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
const embedInRun = (json) => JSON.stringify({ ...RUN, extra: 0 }).replace('"extra":0', `"extra":${json}`);

const NESTED = [
  ["run", (depth) => embedInRun(buildNestedArray(depth))],
  ["baseline", (depth) => embedInRun(buildNestedArray(depth))],
  ["register", (depth) => `{"a":${buildNestedArray(depth)}}\n`],
  ["import", (depth) => `[{"case":"a","check":"b","score":1,"input":${buildNestedArray(depth)}}]`],
  ["json", (depth) => `[{"id":"a","vars":{"x":${buildNestedArray(depth)}}}]`],
  ["jsonl", (depth) => `{"id":"a","vars":{"x":${buildNestedArray(depth)}}}\n`],
  ["csv", (depth) => `id,vars\na,"{""x"":${buildNestedArray(depth)}}"\n`],
  ["yaml", (depth) => `- id: a\n  vars: {x: ${buildNestedArray(depth)}}\n`],
  ["yaml", (depth) => `${"- ".repeat(depth)}a\n`],
  ["toml", (depth) => buildSuiteToml(undefined, `x = ${buildNestedArray(depth)}\n`)],
  ["toml", (depth) => buildSuiteToml(undefined, `${"x.".repeat(depth)}x = 1\n`)],
];

test.each(NESTED)("%s: nesting past 200 levels is refused (%#)", async (reader, buildContent) => {
  for (const depth of [100_000, 201].slice(0, selectSize(1, 100)))
    await expectRefused(createReaderProject(reader, buildContent(depth)), /nested|nesting/, "nesting");
});

const buildFlowSequence = (count, item) => `[${buildList(count, () => item)}]`;
const exponentialAliases = buildList(
  30,
  (index) => `    l${index + 1}: &l${index + 1} ${buildFlowSequence(9, `*l${index}`)}\n`,
).join("");

test.each([
  ["that multiply", `    l0: &l0 [ha]\n${exponentialAliases}`],
  ["of empty lists that multiply", `    l0: &l0 []\n${exponentialAliases}`],
  ["of one wide list", `    wide: &w ${buildFlowSequence(10_000, 1)}\n    all: ${buildFlowSequence(10_000, "*w")}\n`],
  ["of one long text", `    long: &t ${"x".repeat(MB)}\n    all: ${buildFlowSequence(10_000, "*t")}\n`],
  [
    "merged repeatedly",
    `    l0: &l0 {a: 1}\n${buildList(30, (index) => `    l${index + 1}: &l${index + 1} {<<: ${buildFlowSequence(9, `*l${index}`)}}\n`).join("")}`,
  ],
  ["that are recursive", "    loop: &loop [*loop, *loop]\n"],
])("YAML aliases %s are refused", async (_, vars) => {
  await expectRefused(
    createReaderProject("yaml", `- id: a\n  vars:\n${vars}`),
    /cases\.yaml.*(alias|nested)/,
    "YAML aliases",
  );
});

test.runIf(process.env.FAULTS)("YAML of over a million values is refused", async () => {
  const { code, stderr } = await createReaderProject(
    "yaml",
    `- id: a\n  context: ${buildFlowSequence(1_000_000, "x")}\n`,
  ).read(1024);
  expect([code, stderr]).toEqual([64, expect.stringContaining("limit of a million values")]);
});

test("over 10,000 samples of one check are refused", async () => {
  const run = { ...RUN, results: [buildCase("a", [createVerdict(buildList(10_001, () => 1))])] };
  await expectRefused(createReaderProject("run", run), "samples.*10000", "samples");
  await expectRefused(
    createReaderProject("import", `case,check,score\n${"a,x,1\n".repeat(10_001)}`),
    "limit of 10000",
    "samples",
  );
});

const LONG_LINE_LENGTH = 4 * MB;

test.each(
  [
    ["json", 0, `[{"id":"a","vars":{"x":"${"\\n".repeat(LONG_LINE_LENGTH / 2)}","y":1.0}}]`],
    ["csv", 0, `id,x\na,${"x".repeat(LONG_LINE_LENGTH)}\n`],
    ["import", 64, `case,check,score\na,b,${"1".repeat(LONG_LINE_LENGTH)}x\n`],
    ["import", 64, " ".repeat(LONG_LINE_LENGTH)],
    ["import", 64, "x".repeat(LONG_LINE_LENGTH)],
    ["import", 0, `case,check,score,reason\na${" ".repeat(LONG_LINE_LENGTH)}b,c,1,d${" ".repeat(LONG_LINE_LENGTH)}e\n`],
    ["jsonl", 0, `{"id":"a","vars":{"x":"${"x".repeat(LONG_LINE_LENGTH)}"}}`],
    ["jsonl", 64, `{"id":"a","${"x".repeat(LONG_LINE_LENGTH)}":1}`],
    ["json", 64, `[{"id":"a","vars":{"x":${"9".repeat(LONG_LINE_LENGTH)}}}]`],
    ["csv", 64, `${"x".repeat(LONG_LINE_LENGTH)}\na\n`],
    ["csv", 64, `id,x\na,"${"x".repeat(LONG_LINE_LENGTH)}\n`],
    ["yaml", 0, `- id: a\n  expected: ${"x".repeat(LONG_LINE_LENGTH)}\n`],
    ["toml", 0, buildSuiteToml(undefined, `name = "x" # ${"x".repeat(LONG_LINE_LENGTH)}\n`)],
    ["toml", 64, buildSuiteToml(undefined, `threshold = ${"9".repeat(LONG_LINE_LENGTH)}\n`)],
    ["env", 0, `A=${"x".repeat(LONG_LINE_LENGTH)}\n`],
    ["register", 64, `${"x".repeat(LONG_LINE_LENGTH)}\n{}\n`],
    ["run", 1, JSON.stringify(RUN).replace("scored", `a${" ".repeat(LONG_LINE_LENGTH)}b`)],
    ["reported", 1, JSON.stringify(RUN).replace("scored", "<".repeat(LONG_LINE_LENGTH))],
    ["explained", 1, JSON.stringify(RUN).replace("scored", "\\u001b".repeat(LONG_LINE_LENGTH / 8))],
  ].slice(0, selectSize(3, 100)),
)("%s: a huge single line gives %i, in a small heap (%#)", async (reader, expected, content) => {
  const { code, stderr } = await createReaderProject(reader, content).read(2 * HEAP_MB);
  expect(code, stderr.slice(0, 500)).toBe(expected);
  expect(stderr.length).toBeLessThan(10_000);
  recordCount("huge single lines", reader, 1);
});
