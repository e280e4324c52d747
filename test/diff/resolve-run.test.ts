import { describe, expect, test } from "vitest";
import { openProject } from "../../src/app/project/project.ts";
import { findExactRun, findRun, listResolutionNotes } from "../../src/app/project/resolve-run.ts";
import { keyOf } from "../../src/core/run/key.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";

const buildRunAt = (time, rest = {}) =>
  buildRun({ a: createVerdict(1) }, { created_at: `2026-03-${time}+00:00`, ...rest });
const [old, middle, newest] = [
  buildRunAt("01T09:12:00.111222"),
  buildRunAt("02T10:30:00.333444"),
  buildRunAt("02T11:40:00.555666"),
];
const markPromoted = (run) => ({ ...run, promoted_at: "2026-04-01T00:00:00+00:00" });

function openStoredProject(documents, files = {}) {
  return openProject({ root: makeProject(files).store(documents).root });
}

describe("a command that reads", () => {
  test.each([
    ["latest", newest],
    ["baseline", middle],
    [keyOf(old), old],
    ["2026-03-01", old],
    ["333444", middle],
    ["11:40", newest],
    ["2026-03-02 10:30", middle],
  ])("takes %s", async (reference, run) => {
    const project = await openStoredProject({ runs: [old, middle, newest], baseline: markPromoted(middle) });
    expect(findRun(project, reference).run).toEqual(run);
  });

  test("takes the baseline document where its run is not on the machine", async () => {
    const project = await openStoredProject({ runs: [newest], baseline: markPromoted(old) });
    for (const reference of ["baseline", keyOf(old), "111222"]) {
      expect(findRun(project, reference).run).toEqual(markPromoted(old));
    }
    expect(() => findRun(project, "2026-03")).toThrow("part of 2 keys");
    expect(() => findExactRun(project, keyOf(old))).toThrow("only its baseline");
  });

  test("refuses an ambiguous part with just the keys that hold it", async () => {
    const project = await openStoredProject({ runs: [old, middle, newest] });
    expect(() => findRun(project, "03-02")).toThrow(
      new RegExp(`2 keys.*\nGive more.*\n  ${keyOf(newest)}\n  ${keyOf(middle)}$`),
    );
  });

  test.each([
    ["lastest", "Did you mean `latest`?"],
    [keyOf(old).replace("111222", "112122"), `Did you mean \`${keyOf(old)}\`?`],
    ["baseline", "has no baseline"],
    ["", `It has:\n  ${keyOf(old)}`],
    [" - ", "has no run"],
    ["../baselines/support", "has no run"],
  ])("refuses %j, even in a store of one run", async (reference, message) => {
    const project = await openStoredProject({ runs: [old] });
    expect(() => findRun(project, reference)).toThrow(message);
  });

  test("ignores corrupt files of other runs", async () => {
    const project = await openStoredProject(
      { runs: [newest] },
      { [`.digline/acme/runs/support/${keyOf(old)}.json`]: "{", ".digline/acme/baselines/support.json": "{" },
    );
    expect(findRun(project, "latest").run).toEqual(newest);
    expect(findRun(project, "555666").run).toEqual(newest);
    expect(() => findRun(project, "111222")).toThrow(keyOf(old));
  });

  test("warns when the baseline is newer than latest", async () => {
    const project = await openStoredProject({ runs: [old] });
    expect(listResolutionNotes(findRun(project, "latest"), newest)).toEqual([expect.stringContaining(keyOf(newest))]);
    expect(listResolutionNotes(findRun(project, "latest"), old)).toEqual([]);
    expect(listResolutionNotes(findRun(project, keyOf(old)), newest)).toEqual([]);
  });
});

test.each(["333444", "baseline"])("a command that writes refuses %s, and gives the whole key", async (reference) => {
  const project = await openStoredProject({ runs: [old, middle], baseline: markPromoted(middle) });
  expect(() => findExactRun(project, reference)).toThrow(new RegExp(`whole key.*\nGive: ${keyOf(middle)}`));
  expect(findExactRun(project, keyOf(middle)).run).toEqual(middle);
});

test("a partial run is found only when asked for, and is never latest", async () => {
  const subset = { ...newest, metadata: { digline: { partial: {} } } };
  const project = await openStoredProject(
    { runs: [old] },
    { [`.digline/acme/runs/support/.partial/${keyOf(subset)}.json`]: subset },
  );
  expect(findRun(project, keyOf(subset), { partial: true }).run).toEqual(subset);
  expect(findRun(project, "latest", { partial: true }).run).toEqual(old);
  for (const find of [findRun, findExactRun]) {
    expect(() => find(project, keyOf(subset))).toThrow(`Run ${keyOf(subset)} holds only some`);
  }
});
