import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { keyOf } from "../../src/core/index.ts";
import { parseRun, serializeRun } from "../../src/format/stored/run-document.ts";
import { assertInsideStore, openStore } from "../../src/store/layout.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";
import { createScoredProject } from "../support/scored-suite.ts";

describe("a document is refused, naming the invalid field, when", () => {
  const buildRunWithVerdict = (fields) => buildRun({ a: { ...createVerdict(0.9), ...fields } });
  const padWithCases = (run) => ({
    ...run,
    results: [...Array.from({ length: 200 }, (_, index) => buildCase(`c${index}`, [])), ...run.results],
  });

  test.each([
    ["a status contradicts its score", buildRunWithVerdict({ score: 0.1 }), /in case "a", "quality" has status pass/],
    ["an error has a score", buildRunWithVerdict({ status: "error" }), /has status error/],
    ["a pass has no score", buildRunWithVerdict({ score: null }), /has status pass/],
    ["a score is above 1", buildRunWithVerdict({ score: 1.2 }), /verdicts\[0\]\.score/],
    ["a score is a string", buildRunWithVerdict({ score: "0.9" }), /verdicts\[0\]\.score/],
    ["a tolerance is negative", buildRunWithVerdict({ tolerance: -1 }), /tolerance/],
    [
      "sample_min contradicts the samples",
      buildRunWithVerdict({ samples: [0.8, 1], sample_min: 0.9, sample_max: 1 }),
      /does not match its samples/,
    ],
    ["a reason is missing", buildRunWithVerdict({ reason: undefined }), /in case "a", "quality" lacks a reason/],
    ["a false-alarm rate is 1", buildRunWithVerdict({ metadata: { false_alarm_rate: 1 } }), /false_alarm_rate/],
    ["it is redacted but has a reason", { ...buildRunWithVerdict({}), redacted: true }, /marked redacted/],
    [
      "a suspended case has verdicts",
      buildRun([buildCase("a", [createVerdict(1)], { suspended: true })]),
      /is suspended/,
    ],
    ["a case id is duplicated", buildRun([buildCase("a", []), buildCase("a", [])]), /case "a" appears twice/],
    ["a pinned path is not an artifact", buildRun({}, { pinned: ["constructor"] }), /`pinned` contains "constructor"/],
    ["its tenant is missing", buildRun({}, { tenant: undefined }), /`tenant` is missing/],
    ["its schema is too old", buildRun({}, { schema_version: 6 }), /reads 7 to 25/],
  ])("%s", (_, run, message) => {
    // The message must not depend on the number of valid cases before the invalid one.
    for (const document of [run, padWithCases(run)]) expect(() => parseRun(JSON.stringify(document))).toThrow(message);
  });

  test("an integer would be rounded, but a large float or a string of digits is accepted", () => {
    const buildJsonWithLiteral = (literal) =>
      JSON.stringify(buildRun({}, { metadata: { id: "PLACEHOLDER" } })).replace('"PLACEHOLDER"', literal);
    expect(() => parseRun(buildJsonWithLiteral("9007199254740993"))).toThrow(/9007199254740993 is past 2\^53/);
    expect(() => parseRun(buildJsonWithLiteral("1e999"))).toThrow(/too large/);
    expect(
      ["1e+16", '"9007199254740993"'].map((literal) => parseRun(buildJsonWithLiteral(literal)).metadata.id),
    ).toEqual([1e16, "9007199254740993"]);
    expect(parseRun(serializeRun(parseRun(buildJsonWithLiteral("1e+17")))).metadata.id).toBe(1e17);
  });

  test("it exceeds the nesting limit", () => {
    expect(() => parseRun(`${"[".repeat(1e5)}${"]".repeat(1e5)}`)).toThrow(/nested more than 200/);
  });
});

describe("latest", () => {
  const createFixture = () => {
    const [baseline, passing, newest] = [1, 1, 0].map((score) => buildRun({ a: createVerdict(score) }));
    return {
      project: makeProject().store({ baseline, runs: [passing] }),
      newest,
      file: `.digline/acme/runs/support/${keyOf(newest)}.json`,
    };
  };

  test.each([
    ["truncated", (run) => JSON.stringify(run).slice(0, 200)],
    ["empty", () => ""],
    ["at an unsupported schema version", (run) => ({ ...run, schema_version: 26 })],
    ["a run with a different key", () => buildRun({})],
  ])("is refused by name when it is %s, never skipped; list reports it and continues", async (_, corrupt) => {
    const { project, newest, file } = createFixture();
    project.write({ [file]: corrupt(newest) });
    expect(await project.digline("compare")).toMatchObject({ code: 64, stderr: expect.stringContaining(file) });
    expect((await project.digline("list", "--json")).json()).toMatchObject({
      runs: [{}],
      unreadable: [expect.stringContaining(file)],
    });
  });

  test("skips a file whose name is not a run key, with a note", async () => {
    const { project } = createFixture();
    project.write({ ".digline/acme/runs/support/notes.json": "{}" });
    expect((await project.digline("compare", "--json")).json()).toMatchObject({
      exit_code: 0,
      note: expect.stringContaining("notes.json"),
    });
  });
});

describe("a path outside the store or the root is refused", () => {
  test.each(['tenant: ".."', 'name: "../escape"', 'name: "a/b"', 'name: "fine\\n"'])(
    "given the name %s",
    async (field) => {
      const project = createScoredProject({ a: 0.9 }, field);
      expect(await project.digline("run")).toMatchObject({
        code: 64,
        stderr: expect.stringContaining("must be a valid file name in the store"),
      });
      expect(project.exists(".digline")).toBe(false);
    },
  );

  test("given a run key with `..`", async () => {
    const project = createScoredProject({ a: 0.9 });
    await project.approve();
    expect((await project.digline("promote", "--run", "../../baselines/support", "--replacing", "none")).code).toBe(64);
  });

  test.each([
    ".digline/acme",
    ".digline/acme/runs/support",
    ".digline/acme/runs/support/.pending",
    ".digline/acme/baselines",
  ])("given a symbolic link at %s", async (link) => {
    const [project, outside] = [createScoredProject({ a: 0.9 }), makeProject()];
    fs.mkdirSync(project.path(`${link}/..`), { recursive: true });
    fs.symlinkSync(outside.root, project.path(link));
    expect(await project.digline("run")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("resolves outside the store"),
    });
    expect(fs.readdirSync(outside.root)).toEqual([]);
  });

  test.each(["app", "app-link"])("given a symbolic link created after the store was opened at %s", (root) => {
    const file = "acme/runs/support/run.json";
    const project = makeProject({ [`app/.digline/${file}`]: "{}", "app/.digline-sibling/run.json": "{}" });
    fs.symlinkSync(project.path("app"), project.path("app-link"));
    const store = openStore(project.path(root), { tenant: "acme", suite: "support" });
    const path = project.path(`${root}/.digline/${file}`);
    expect(assertInsideStore(store, path)).toBe(path);
    for (const outsidePath of [
      `${store.directory}-sibling/run.json`,
      `${store.directory}/../.digline-sibling/run.json`,
    ])
      expect(() => assertInsideStore(store, outsidePath)).toThrow("resolves outside the store");

    fs.rmSync(store.runsDirectory, { recursive: true });
    fs.symlinkSync(project.path("app/.digline-sibling"), store.runsDirectory);
    expect(() => assertInsideStore(store, path)).toThrow("resolves outside the store");
  });

  test.each(["../outside.md", ".git/config", "link.md"])("given the artifact %s", async (path) => {
    const project = makeProject({
      "outside.md": "secret",
      "app/.git/config": "secret",
      "app/suite.ts": createScoredProject({}, `cases: [{ id: "a" }], artifacts: ["${path}"]`).read("suite.ts"),
      "app/scores.json": {},
    });
    fs.symlinkSync(project.path("outside.md"), project.path("app/link.md"));
    expect(await project.digline("run", "--root", "app")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("outside the root"),
    });
  });
});

test("a run and its baseline are written with sorted keys", async () => {
  const reply =
    '({ output: "0.9", usage: { output_tokens: 1, input_tokens: 1 }, toolCalls: [{ tool: "t", arguments: {} }] })';
  const project = createScoredProject(
    { a: 0.9 },
    `samples: 2, minAgreement: 1, recordResponses: true, target: () => ${reply}`,
  );
  for (const file of [`runs/support/${await project.approve()}`, "baselines/support"]) {
    const text = project.read(`.digline/acme/${file}.json`);
    expect(text).toBe(serializeRun(JSON.parse(text)));
  }
});

test.each([
  ["unchanged", (text) => text],
  ["on one line", (text) => JSON.stringify(JSON.parse(text))],
  ["with CRLF line endings", (text) => text.replaceAll("\n", "\r\n")],
  ["with a byte-order mark", (text) => `\ufeff${text}`],
  ["with no final newline", (text) => text.trimEnd()],
  ["at an older schema", (text) => text.replace('"schema_version": 21', '"schema_version": 20')],
])("a run saved %s gives the same baseline", async (_, reformat) => {
  const run = buildRun(
    { é: createVerdict([0.9, 1]), b: createVerdict(1) },
    { metadata: { digline: { imported_from: "csv" } } },
  );
  const project = makeProject({ [`.digline/acme/runs/support/${keyOf(run)}.json`]: reformat(serializeRun(run)) });
  expect((await project.digline("promote", "--run", "latest", "--replacing", "none")).code).toBe(0);
  const text = project.read(".digline/acme/baselines/support.json");
  expect(text).toBe(serializeRun({ ...run, promoted_at: JSON.parse(text).promoted_at }));
});

test("git ignores runs but not the baseline", async () => {
  const project = createScoredProject({ a: 0.9 });
  project.git("init");
  await project.approve();
  expect(project.git("ls-files", "--others", "--exclude-standard", ".digline").split("\n")).toEqual([
    ".digline/.gitattributes",
    ".digline/.gitignore",
    ".digline/acme/baselines/support.json",
  ]);
});
