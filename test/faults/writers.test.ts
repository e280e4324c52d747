import { expect, test, vi } from "vitest";
import { buildSpyEnv } from "../support/spy.ts";
import { createEchoProject, listDocuments, readBaselineKey } from "./fixtures.ts";
import { runOrThrow } from "./in-process.ts";
import { buildList, recordCount, selectSize } from "./scale.ts";

test.each(buildList(selectSize(1, 5)))("32 mixed writers at once lose nothing, round %i", async () => {
  const [project, otherProject] = [await createEchoProject(), await createEchoProject()];
  const keys = [];
  for (const _ of buildList(12)) keys.push(await runOrThrow(project, "run"));
  const [approved, candidates, keysToDelete] = [keys[0], keys.slice(1, 7), keys.slice(7)];
  await runOrThrow(project, "promote", "--run", approved, "--replacing", "none");
  for (const [name, text] of Object.entries(listDocuments(project)))
    project.write({ [`.digline/${name}`]: text.replace('"schema_version": 21', '"schema_version": 20') });
  const importedKeys = [];
  for (const index of buildList(4))
    importedKeys.push(await runOrThrow(otherProject, "run", "--out", project.path(`${index}.json`)));
  project.write({ "scores.csv": "case,check,score\na,tone,0.9\n" });

  const commands = [
    ...buildList(6, () => ["run"]),
    ...candidates.map((key) => ["promote", "--run", key, "--replacing", approved]),
    ...buildList(6, (index) => [
      "register",
      "--run",
      candidates[index],
      "--disposition",
      "unsure",
      "--note",
      `note ${index}`,
    ]),
    ...buildList(4, (index) => ["import", `${index}.json`]),
    ...buildList(2, () => ["import", "scores.csv", "--suite", "other"]),
    ...keysToDelete.map((key) => ["delete", "--run", key]),
    ...buildList(3, () => ["migrate"]),
  ];
  expect(commands).toHaveLength(32);
  // Each process reads the store, then waits at a barrier before its first write.
  const readyFiles = commands.map((_, index) => `ready-${index}`);
  const pendingResults = commands.map((args, index) => {
    const pause = { before: "^(mkdir|open|rm) ", mark: project.path(readyFiles[index]), until: project.path("go") };
    return project.start(args, buildSpyEnv({ pauses: [pause] })).done;
  });
  await vi.waitUntil(() => readyFiles.every(project.exists), 100_000);
  project.write({ go: "" });
  const results = (await Promise.all(pendingResults)).map((result, index) => ({ ...result, args: commands[index] }));
  const getResults = (command) => results.filter(({ args }) => args[0] === command);

  const failed = results.filter(({ code, args }) => code !== 0 && !(code === 64 && args[0] === "promote"));
  expect(failed.map(({ args, stderr }) => `${args.join(" ")}: ${stderr}`)).toEqual([]);
  expect(getResults("promote").flatMap(({ code, args }) => (code === 0 ? args[2] : []))).toEqual([
    readBaselineKey(project),
  ]);
  const listRuns = async (suite) => JSON.parse(await runOrThrow(project, "list", "--suite", suite, "--json"));
  const newKeys = getResults("run").map(({ stdout }) => stdout.trim());
  const { runs, unreadable } = await listRuns("support");
  expect([runs.map(({ key }) => key).sort(), unreadable]).toEqual([
    [approved, ...candidates, ...importedKeys, ...newKeys].sort(),
    [],
  ]);
  expect((await listRuns("other")).runs).toHaveLength(2);
  const { register: entries } = JSON.parse(await runOrThrow(project, "register", "--list", "--json"));
  expect(entries.map(({ note }) => note).sort()).toEqual(buildList(6, (index) => `note ${index}`));
  expect(Object.keys(project.snapshot()).filter((name) => /\.tmp-|\.pending/.test(name))).toEqual([]);
  recordCount("mixed writers", "processes", commands.length);
});

test.each(["^open .*/\\.tmp-", "^rename "])(
  "a run that is deleted while migrate waits at %s stays deleted",
  async (before) => {
    const project = await createEchoProject();
    const key = await runOrThrow(project, "run");
    project.store({ runs: [{ ...project.storedRun(key), schema_version: 20 }] });
    const pause = { before, mark: project.path("paused"), until: project.path("go") };
    const { done } = project.start(["migrate"], buildSpyEnv({ pauses: [pause] }));
    await vi.waitUntil(() => project.exists("paused"), 30_000);
    await runOrThrow(project, "delete", "--run", key);
    project.write({ go: "" });
    expect([(await done).code, listDocuments(project)]).toEqual([0, {}]);
  },
);
