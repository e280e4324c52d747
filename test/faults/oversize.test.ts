import { afterEach, expect, test } from "vitest";
import { MAX_MB } from "../../src/util/limits.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { runInProcess, runOrThrow } from "./in-process.ts";

const RUNS = ".digline/acme/runs/support";
const DEFAULT_LIMIT_MB = MAX_MB.document;
const setLimitKilobytes = (kilobytes) => Object.assign(MAX_MB, { document: kilobytes / 1024 });
afterEach(() => void Object.assign(MAX_MB, { document: DEFAULT_LIMIT_MB }));

/** 20 cases with 100 KB of answers, and about 10 KB of verdicts. */
function createLargeProject() {
  const project = makeProject();
  return project.write({
    "suite.ts": buildSuiteSource(
      `cases: Array.from({ length: 20 }, (_, index) => ({ id: "c" + index })),
      recordResponses: true,
      target({ id }) {
        fs.appendFileSync(${JSON.stringify(project.path("calls.log"))}, ".");
        return id + " word".repeat(1000);
      },
      assertions: [d.contains({ needle: "word" })]`,
      `import fs from "node:fs";`,
    ),
  });
}

test("a run within the limit keeps its responses", async () => {
  const project = createLargeProject();
  setLimitKilobytes(200);
  expect(project.storedRun(await runOrThrow(project, "run")).results[0].responses).toHaveLength(1);
  expect(project.exists(`${RUNS}/.responses`)).toBe(false);
});

test("a run over the limit is stored without its responses, which are kept until it is deleted", async () => {
  const project = createLargeProject();
  setLimitKilobytes(50);
  const { stdout, stderr } = await runInProcess(project, "run", "--out", project.path("out.json"));
  const key = stdout.trim();
  expect(stderr).toContain(`.responses/${key}.jsonl`);
  const run = project.storedRun(key);
  expect(run.metadata.digline.responses_omitted).toBe(true);
  expect(run.results.map(({ verdicts, responses }) => [verdicts[0].status, responses])).toEqual(
    Array(20).fill(["pass", undefined]),
  );
  expect(JSON.parse(project.read("out.json"))).toEqual(run);
  const lines = project.read(`${RUNS}/.responses/${key}.jsonl`).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).response.output.length > 5000)).toEqual(Array(20).fill(true));

  await runOrThrow(project, "promote", "--run", key, "--replacing", "none");
  expect(await runInProcess(project, "gate")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(".responses/"),
  });
  await runOrThrow(project, "compare");
  const newKey = await runOrThrow(project, "run");
  await runOrThrow(project, "delete", "--run", newKey);
  expect(project.exists(`${RUNS}/.responses/${newKey}.jsonl`)).toBe(false);
});

test("shards that fit are joined into a readable run", async () => {
  const project = createLargeProject();
  setLimitKilobytes(100);
  const files = [project.path("1.json"), project.path("2.json")];
  for (const [index, file] of files.entries())
    await runOrThrow(project, "run", "--shard", `${index + 1}/2`, "--out", file);
  await runOrThrow(project, "import", ...files);
  await runOrThrow(project, "import", ...files);
  await runOrThrow(project, "promote", "--run", "latest", "--replacing", "none");
});

test("a run that is too large without responses is refused, and resumes from a journal over the limit", async () => {
  const project = createLargeProject();
  setLimitKilobytes(7);
  expect(await runInProcess(project, "run")).toMatchObject({ code: 64, stderr: expect.stringContaining("journal") });
  expect((await runInProcess(project, "list", "--json")).json()).toMatchObject({
    runs: [],
    unfinished: [expect.any(String)],
  });
  setLimitKilobytes(50);
  expect(project.storedRun(await runOrThrow(project, "run", "--resume")).results).toHaveLength(20);
  expect(project.read("calls.log")).toHaveLength(20);
});

test("a baseline over the limit is not written", async () => {
  const project = makeProject({
    "suite.ts": buildSuiteSource(`cases: [{ id: "a" }], target: () => "a", assertions: [d.contains({ needle: "a" })]`),
  });
  const key = await runOrThrow(project, "run");
  // Without its content record, the run is smaller than its baseline, which adds `promoted_at`.
  const run = project.storedRun(key);
  delete run.metadata.digline.content;
  project.store({ runs: [run] });
  setLimitKilobytes(Buffer.byteLength(project.read(`${RUNS}/${key}.json`)) / 1024);
  const { code, stderr } = await runInProcess(project, "promote", "--run", key, "--replacing", "none");
  expect([code, stderr]).toEqual([64, expect.stringContaining("not written")]);
  expect(project.exists(".digline/acme/baselines/support.json")).toBe(false);
});
