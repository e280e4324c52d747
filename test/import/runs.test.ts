import { expect, test } from "vitest";
import { commitAll } from "../ci/support.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const SUITE = buildSuiteSource(`
  cases: ["e", "b", "d", "a", "c"].map((id, index) => ({ id, vars: { id }, label: index % 2 ? "positive" : "negative" })),
  target: ({ vars }) => {
    if (vars.id === process.env.BREAK) throw new Error("down");
    return { output: vars.id === "d" ? "no" : "yes", costUsd: 0.1, config: { provider: "p", model: process.env.MODEL ?? "m" } };
  },
  artifacts: ["prompt.md"],
  recordResponses: true,
  assertions: [d.contains({ needle: "yes" }), d.accuracy({ over: "contains", threshold: 0.1, tolerance: 0 })],
`);
const FILES = { "suite.ts": SUITE, "prompt.md": "Be kind." };

async function runToFile(project, out, flags = [], env = {}) {
  await project.start(["run", "--out", out, ...flags], env).done;
  return JSON.parse(project.read(out));
}

test("the file that a run is to be written to does not mark its commit dirty", async () => {
  const project = makeProject(FILES);
  const commit = commitAll(project);
  expect((await runToFile(project, "out/run.json")).git_commit).toBe(commit);
});

test("an external run keeps its key, imports twice, and can be promoted", async () => {
  const run = await runToFile(makeProject(FILES), "run.json");
  const project = makeProject({ ...FILES, "run.json": run, "other.json": { ...run, environment: "prod" } });
  expect((await project.digline("import", "run.json", "other.json")).stderr).toContain("two different runs");
  expect((await project.digline("import", "run.json", "--suite", "billing")).stderr).toContain("belongs to");
  expect((await project.digline("import", "run.json", "--threshold", "1")).code).toBe(64);
  expect(project.exists(".digline")).toBe(false);

  const key = (await project.digline("import", "run.json")).stdout.trim();
  expect(project.storedRun(key)).toEqual(run);
  expect(await project.digline("import", "run.json")).toMatchObject({ code: 0, stdout: `${key}\n` });
  expect((await project.digline("import", "other.json")).stderr).toContain(`under the key ${key}`);
  expect((await project.digline("promote", "--run", key, "--replacing", "none")).code).toBe(0);
  project.write({ "scores.csv": "case,check,score\na,b,1" });
  expect((await project.digline("import", "scores.csv", "--suite", "support")).stderr).toContain("another name");
});

test.each([
  [2, {}],
  [6, { BREAK: "a" }],
])("%i shards join into the unsharded run", async (count, env) => {
  const project = makeProject(FILES);
  const files = Array.from({ length: count }, (_, index) => `${count - index}.json`);
  const shards = files.map((file) => runToFile(project, file, ["--shard", `${file[0]}/${count}`], env));
  await Promise.all(shards);
  const unshardedRun = await runToFile(project, "whole.json", [], env);
  const { stdout, stderr } = await project.digline("import", ...files);
  expect(stderr).toContain("5 cases");
  const zeroTimings = (run) =>
    JSON.parse(JSON.stringify(run, (key, value) => (/created_at|latency/.test(key) ? 0 : value)));
  expect(zeroTimings(project.storedRun(stdout.trim()))).toEqual(zeroTimings(unshardedRun));
  expect(unshardedRun.aggregate).toHaveLength(1);
  expect((await project.digline("import", ...files)).stderr).toContain("was already in");
});

test("a missing, repeated or mismatched shard is refused by name", async () => {
  const project = makeProject(FILES);
  const [, second] = await Promise.all([1, 2].map((n) => runToFile(project, `${n}.json`, ["--shard", `${n}/2`])));
  const before = project.snapshot();
  const expectRefusal = async (...files) => {
    const { code, stderr } = await project.digline("import", ...files);
    expect(code).toBe(64);
    return stderr;
  };
  expect(await expectRefusal("1.json")).toContain("Shard 2/2 is missing");
  expect(await expectRefusal("1.json", "2.json", "1.json")).toContain("Shard 1/2 is repeated");
  const changes = {
    "`config_hash` changed": { config_hash: "0" },
    "`git_commit` changed from none": { git_commit: "abc" },
    "`artifacts.prompt.md` changed": { artifacts: {} },
    "`target_config.model` changed": { target_config: { values: { provider: "p", model: "other" } } },
    "`judge_config.identities` changed": { judge_config: { identities: ["p/other"] } },
    'lacks case "b"': { results: second.results.slice(1) },
  };
  for (const [cause, change] of Object.entries(changes)) {
    project.write({ "odd.json": { ...second, ...change } });
    expect(await expectRefusal("1.json", "odd.json")).toMatch(new RegExp(`2/2 \\(odd.json\\).*${cause}`));
  }
  project.write({ "suite.ts": SUITE.replace("vars: { id }", "vars: { id, more: 1 }") });
  expect(await expectRefusal("1.json", "2.json")).toContain('its case "e" differs');
  expect(project.snapshot()).toEqual(before);
});
