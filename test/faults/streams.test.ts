import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";
import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { CLI, makeProject } from "../support/project.ts";
import { buildList, recordCount, selectSize } from "./scale.ts";

const buildVerdicts = (score) => Object.fromEntries(buildList(300, (index) => [`case-${index}`, createVerdict(score)]));
const [baseline, same, worse] = [
  buildRun(buildVerdicts(0.9)),
  buildRun(buildVerdicts(0.9)),
  buildRun(buildVerdicts(0.6)),
];
const createStoreProject = () => makeProject().store({ baseline, runs: [same, worse] });

/** Each entry starts with the exit code that the command has when its output is read. */
const COMMANDS = [
  [1, "compare", "--json", "full"],
  [0, "compare", "--run", keyOf(same)],
  [0, "register", "--run", "latest", "--disposition", "rejected"],
  [1, "report"],
  [1, "compare"],
  [1, "explain"],
  [0, "diff", "baseline", "latest", "--all"],
  [0, "show", "case-1"],
  [0, "list"],
  [0, "log"],
  [0, "stats"],
  [0, "findings"],
  [0, "status"],
  [0, "migrate"],
  [0, "delete", "--run", keyOf(same)],
  [0, "--help"],
].slice(0, selectSize(3, 100));

test.each(COMMANDS)("a closed pipe leaves the exit code at %i for %s", async (expected, ...args) => {
  for (const streams of [["stdout"], ["stdout", "stderr"]]) {
    const { child, done } = createStoreProject().start(args);
    for (const stream of streams) child[stream].destroy();
    const { code, stderr } = await done;
    expect([code, stderr.includes("EPIPE")], stderr).toEqual([expected, false]);
    recordCount("closed pipe", streams.join(" and "), 1);
  }
});

test.runIf(existsSync("/dev/full")).each(COMMANDS)("a full stdout turns %i into 64 for %s", (_, ...args) => {
  const descriptor = openSync("/dev/full", "w");
  const options = { cwd: createStoreProject().root, env: {}, stdio: ["ignore", descriptor, "pipe"], encoding: "utf8" };
  const { status, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
  closeSync(descriptor);
  expect([status, stderr]).toEqual([64, expect.stringMatching(/Could not write the result: .*no space left/)]);
  recordCount("stdout on /dev/full", "commands", 1);
});
