import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { registerJsonSchema } from "../../src/format/output/log-schema.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";

const REGISTER_FILE = ".digline/acme/register/support.jsonl";

function createFixture() {
  const baseline = buildRun(
    { a: createVerdict(0.9), b: createVerdict(0.6) },
    { promoted_at: "2026-02-01T00:00:00+00:00" },
  );
  const run = buildRun({ a: createVerdict(0.7), b: createVerdict(0.8) });
  const project = makeProject().store({ runs: [run], baseline });
  const buildArgs = (note) => ["register", "--run", keyOf(run), "--disposition", "accepted", "--note", note];
  const readRegisterJson = async () =>
    registerJsonSchema.parse((await project.digline("register", "--list", "--json")).json());
  const readNotes = async () => (await readRegisterJson()).register.map(({ note }) => note);
  return {
    project,
    run,
    baseline,
    buildArgs,
    readRegisterJson,
    readNotes,
    recordDecision: (note) => project.digline(...buildArgs(note)),
  };
}

test("records the comparison and the reason, and does not modify the baseline", async () => {
  const { project, run, baseline, recordDecision } = createFixture();
  const before = project.read(".digline/acme/baselines/support.json");
  const { code, stdout } = await recordDecision("Shorter answers\nare preferred \x1b[2J");
  expect(code).toBe(0);
  expect(stdout).toContain(`promote --run ${keyOf(run)} --replacing ${keyOf(baseline)}`);
  expect(JSON.parse(project.read(REGISTER_FILE))).toMatchObject({
    register_version: 1,
    disposition: "accepted",
    exit_code: 1,
    run: { key: keyOf(run), rejudged: false },
    baseline: { key: keyOf(baseline), promoted_at: baseline.promoted_at },
    outcome: { regressed: 1, improved: 1, worse: true, nothing_judged: false },
  });
  expect(project.read(".digline/acme/baselines/support.json")).toBe(before);
  for (const command of [["register", "--list"], ["log"]]) {
    const { stdout: output } = await project.digline(...command);
    expect(output).toMatch(/accepted {2}1 regressed, 1 improved\n +Shorter answers are preferred \\u001b\[2J/);
  }
});

test("refuses bad usage and a missing baseline, and writes nothing", async () => {
  const { project, run, recordDecision } = createFixture();
  const expectRefusal = async (...args) => {
    const { code, stderr } = await project.digline("register", ...args);
    expect(code).toBe(64);
    return stderr;
  };
  expect(await expectRefusal("--run", "latest")).toContain("--disposition is missing");
  expect(await expectRefusal("--run", "latest", "--disposition", "fine")).toContain("accepted, rejected, unsure");
  expect(await expectRefusal("--run", keyOf(run).slice(0, 20), "--disposition", "unsure")).toContain(
    keyOf(run).slice(0, 20),
  );
  fs.rmSync(project.path(".digline/acme/baselines/support.json"));
  expect(await recordDecision("x")).toMatchObject({ code: 64, stderr: expect.stringContaining("has no baseline") });
  expect(project.exists(REGISTER_FILE)).toBe(false);
});

test("32 concurrent appends after a partially written line are all stored intact", async () => {
  const { project, recordDecision, readNotes } = createFixture();
  project.write({ [REGISTER_FILE]: '{"baseline":{"config_ha' });
  const expectedNotes = Array.from({ length: 32 }, (_, index) => `${index} ${"é".repeat(3000)}`);
  expect((await Promise.all(expectedNotes.map(recordDecision))).map(({ code }) => code)).toEqual(
    expectedNotes.map(() => 0),
  );
  expect((await readNotes()).sort()).toEqual(expectedNotes.sort());
});

describe("a writer that is killed", () => {
  const preloadSource = `const fs = require("node:fs");
const write = fs.writeSync;
fs.writeSync = (descriptor, text, ...rest) => {
  if (!String(text).includes("register_version")) return write(descriptor, text, ...rest);
  const bytes = Buffer.from(text);
  const endOffsets = { nothing: 0, "half a character": bytes.indexOf("😀") + 2, "all but the newline": -1, all: undefined };
  write(descriptor, bytes.subarray(0, endOffsets[process.env.WRITTEN]));
  process.kill(process.pid, "SIGKILL");
};`;

  test.each([
    ["nothing", ["first"]],
    ["half a character", ["first"]],
    ["all but the newline", ["first", "😀"]],
    ["all", ["first", "😀"]],
  ])(
    "after writing %s leaves the old register or the new, and the next append works",
    async (written, expectedNotes) => {
      const { project, buildArgs, recordDecision, readNotes, readRegisterJson } = createFixture();
      await recordDecision("first");
      project.write({ "kill-during-write.cjs": preloadSource });
      const env = { NODE_OPTIONS: "--require ./kill-during-write.cjs", WRITTEN: written };
      expect((await project.start(buildArgs("😀"), env).done).signal).toBe("SIGKILL");
      expect(await readNotes()).toEqual(expectedNotes);
      expect((await recordDecision("next")).code).toBe(0);
      expect(await readRegisterJson()).toMatchObject({
        register_torn: false,
        register: [...expectedNotes, "next"].map((note) => ({ note })),
      });
    },
  );
});

test("git merges two branches' decisions without a conflict, and they read in time order", async () => {
  const { project, recordDecision, readNotes } = createFixture();
  const commit = async (note) => {
    await recordDecision(note);
    project.git("add", ".digline");
    project.git("commit", "-m", note);
  };
  project.git("init", "-b", "main");
  await commit("shared");
  project.git("checkout", "-b", "topic");
  await commit("topic");
  project.git("checkout", "main");
  await commit("main");
  project.git("merge", "topic", "-m", "merge");
  expect(await readNotes()).toEqual(["shared", "topic", "main"]);
});

test("accepts a byte-order mark, CRLF and blank lines, and counts a repeated line once", async () => {
  const { project, recordDecision, readNotes } = createFixture();
  await recordDecision("one");
  const line = project.read(REGISTER_FILE).trim();
  project.write({ [REGISTER_FILE]: `\ufeff${line}\r\n\r\n${line}` });
  expect((await recordDecision("two")).code).toBe(0);
  expect(await readNotes()).toEqual(["one", "two"]);
});

test.each([
  ["a malformed inner line", (line) => `{"oops\n${line}`, "line 1: not valid JSON"],
  ["a malformed last line", (line) => `${line}{"oops\n`, "last line"],
  ["another version", (line) => line.replace('"register_version":1', '"register_version":2'), "register_version 1"],
  ["a wrong type", (line) => line.replace('"worse":true', '"worse":1'), "outcome.worse"],
  ["two values for a key", (line) => line.replace("{", '{"disposition":"rejected",'), "disposition"],
  ["a conflict", (line) => `<<<<<<< HEAD\n${line}=======\n${line}>>>>>>> topic\n`, "merge conflict at line 1"],
])("%s is named and blocks appends, while the log still opens", async (_, corrupt, expectedMessage) => {
  const { project, recordDecision } = createFixture();
  await recordDecision("one");
  const corrupted = corrupt(project.read(REGISTER_FILE));
  project.write({ [REGISTER_FILE]: corrupted });
  expect(await recordDecision("two")).toMatchObject({ code: 64, stderr: expect.stringContaining(expectedMessage) });
  expect(project.read(REGISTER_FILE)).toBe(corrupted);
  expect(await project.digline("log")).toMatchObject({ code: 0, stdout: expect.stringContaining(expectedMessage) });
});
