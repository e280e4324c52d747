import fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { buildScoredSource, createScoredProject } from "../support/scored-suite.ts";

const SCORES = { a: 0.9, b: 0.9, c: 0.9, d: 0.9 };
const stalling = `concurrency: 1, async target({ id }) {
  fs.appendFileSync("calls.log", id + "\\n");
  if (id === process.env.STALL) await new Promise((resolve) => setTimeout(resolve, 60_000));
  if (scores[id] === "throw") throw new Error("the model is down");
  return { output: String(scores[id]), costUsd: 0.01 };
}`;

async function stopAt(project, id, signal, command = "run") {
  const { child, done } = project.start([command], { STALL: id });
  await vi.waitUntil(() => project.calls().at(-1) === id, 30_000);
  child.kill(signal);
  return done;
}

describe("--resume", () => {
  test.each(["SIGINT", "SIGTERM", "SIGKILL"])(
    "goes on after %s without paying again for finished cases",
    async (signal) => {
      const project = createScoredProject(SCORES, stalling);
      const stopped = await stopAt(project, "c", signal);
      if (signal !== "SIGKILL")
        expect(stopped).toMatchObject({
          code: 2,
          stdout: "",
          stderr: expect.stringMatching(/2 of 4 cases.*digline run --resume 2/s),
        });
      const { unfinished, runs } = (await project.digline("list", "--json")).json();
      expect(runs).toEqual([]);

      const resumed = (await project.digline("run", "--resume", "--json")).json();
      expect(resumed).toMatchObject({
        key: unfinished[0],
        resumed: true,
        reused: 2,
        usage: { target: { calls: 4, spent_usd: 0.04 } },
      });
      expect(project.calls()).toEqual(["a", "b", "c", "c", "d"]);
      expect(project.storedRun(resumed.key).results).toEqual(project.storedRun(await project.run()).results);
      expect((await project.digline("run", "--resume")).code).toBe(64);
    },
  );

  test("Ctrl-C ends gate with 2, and gate can resume", async () => {
    const project = createScoredProject(SCORES, stalling);
    await project.approve();
    expect((await stopAt(project, "b", "SIGINT", "gate")).code).toBe(2);
    expect((await project.digline("gate", "--resume")).code).toBe(0);
  });

  test.each([
    [[], ["a", "b", "c", "a", "c", "d"]],
    [["--keep-errors"], ["a", "b", "c", "c", "d"]],
  ])("with %j asks %j, past a torn last line", async (flags, calls) => {
    const project = createScoredProject({ ...SCORES, a: "throw" }, stalling);
    await stopAt(project, "c", "SIGKILL");
    const pending = project.path(".digline/acme/runs/support/.pending");
    fs.appendFileSync(`${pending}/${fs.readdirSync(pending)[0]}`, '{"kind":"case","ca');
    await project.run("--resume", ...flags);
    expect(project.calls()).toEqual(calls);
  });

  test.each([
    ["artifacts", { "prompt.md": "Changed." }],
    ["cases_digest", { "scores.json": { ...SCORES, e: 0.9 } }],
    ["config_hash", { "suite.ts": buildScoredSource(`${stalling}, samples: 2, minAgreement: 1`) }],
  ])("refuses to mix two systems: %s", async (field, change) => {
    const project = createScoredProject(SCORES, stalling);
    await stopAt(project, "c", "SIGKILL");
    expect(await project.write(change).digline("run", "--resume")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining(field),
    });
  });
});

test("--retry-errors asks only the errored cases, as a new run, and only of the same system", async () => {
  const project = createScoredProject({ ...SCORES, b: "throw" }, stalling);
  const errored = await project.run("--meta", "ticket=7");
  const retried = project.storedRun(await project.rescore(SCORES).run("--retry-errors"));
  expect(project.calls()).toEqual(["a", "b", "c", "d", "b"]);
  expect(retried).toMatchObject({ metadata: { ticket: "7" }, usage: { target: { calls: 4 } } });
  expect(retried.results.map(({ verdicts }) => verdicts[0].status)).toEqual(["pass", "pass", "pass", "pass"]);
  expect((await project.digline("run", "--retry-errors")).stderr).toContain("no errored case");
  expect((await project.write({ "prompt.md": "Changed." }).digline("run", "--retry-errors", errored)).stderr).toContain(
    "`artifacts.prompt.md` changed",
  );
});

describe("--max-cost", () => {
  const many = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`c${at}`, 0.9]));

  test("stops one case past the cap at any concurrency, stores no run, and resumes under a higher one", async () => {
    const project = createScoredProject(many, stalling);
    const capped = await project.digline("run", "--max-cost", "0.05", "--concurrency", "16");
    expect(capped).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("spent 0.06 USD") });
    expect(project.calls()).toHaveLength(6);
    expect((await project.digline("run", "--resume", "--max-cost", "0.05")).code).toBe(2);
    expect(project.storedRun(await project.run("--resume", "--max-cost", "0.4")).usage.target.spent_usd).toBe(0.4);
    expect(project.calls()).toHaveLength(40);
  });

  test("does not take an unknown price for zero", async () => {
    const project = createScoredProject(
      many,
      'target: () => ({ output: "0.9", usage: { input_tokens: 5, output_tokens: 5 } })',
    );
    expect(await project.digline("run", "--max-cost", "1")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("unknown price"),
    });
    expect((await project.digline("run")).stderr).toContain("200 tokens in, 200 out, cost unknown");
  });
});

describe("part of a suite", () => {
  test("a subset shows its cases against the baseline, gates nothing, and is never latest or promoted", async () => {
    const project = createScoredProject(
      SCORES,
      "cases: Object.keys(scores).map((id) => ({ id, group: id < 'c' ? 'early' : 'late' }))",
    );
    const approved = await project.approve();
    const { code, stdout } = await project
      .rescore({ ...SCORES, a: 0.75 })
      .digline("run", "--group", "early", "--case", "d", "--samples", "3");
    expect(code).toBe(0);
    expect(stdout.match(/^[▼=] .*/gm)).toEqual([
      "▼ a · helpful  0.90 → 0.75  pass",
      "= b · helpful  0.90 → 0.90  pass",
      "= d · helpful  0.90 → 0.90  pass",
    ]);
    expect(project.calls()).toHaveLength(4 + 9);
    expect((await project.digline("list", "--json")).json().runs).toMatchObject([{ key: approved }]);
    const key = /partial run (\S+)/.exec(stdout)[1];
    expect((await project.digline("promote", "--run", key, "--replacing", approved)).code).toBe(64);
    expect((await project.digline("compare", "--run", key)).code).toBe(64);
  });

  test.each([
    ["--case", "aa"],
    ["--group", "none"],
    ["--shard", "0/2"],
    ["--shard", "3/2"],
    ["--shard", "half"],
    ["--samples", "3"],
  ])("%s %s is refused", async (...flags) => {
    const project = createScoredProject(SCORES);
    expect([(await project.digline("run", ...flags)).code, project.calls()]).toEqual([64, []]);
  });

  test("shards cover every case once, and a shard filed as a run is not gated", async () => {
    const project = createScoredProject(SCORES);
    for (const index of [1, 2, 3, 4, 5]) await project.run("--shard", `${index}/5`, "--out", `out/${index}.json`);
    expect(project.calls().sort()).toEqual(["a", "b", "c", "d"]);
    const shard = JSON.parse(project.read("out/1.json"));
    expect((await project.store({ baseline: shard, runs: [shard] }).digline("compare")).stderr).toContain(
      "only some of the suite's cases",
    );
  });
});

test("--repeat makes several runs", async () => {
  const keys = (await createScoredProject(SCORES).run("--repeat", "3")).split("\n");
  expect(new Set(keys).size).toBe(3);
});

describe("rejudge", () => {
  const recording = 'recordResponses: true, pinned: ["prompt.md"]';
  const judging = (judge) =>
    `${recording}, assertions: [d.llmRubric({ name: "helpful", rubric: "Is it helpful?", judge: ${judge}, threshold: 0.7, tolerance: 0.05 })]`;

  test("scores a pinned suite's recorded answers again without calling the target, and cannot be promoted", async () => {
    const project = createScoredProject(SCORES, recording);
    const source = await project.approve();
    project.write({
      "prompt.md": "Edited since.",
      "suite.ts": buildScoredSource(judging("({ output }) => ({ score: output - 0.1, reason: 'stricter' })")),
    });
    const { key, usage } = (await project.digline("rejudge", "--run", source, "--json")).json();
    expect([project.calls().length, usage]).toEqual([4, undefined]);
    expect(project.storedRun(key)).toMatchObject({
      rejudged_from: source,
      pinned: ["prompt.md"],
      artifacts: project.storedRun(source).artifacts,
      usage: { target: { calls: 0 } },
    });
    expect((await project.digline("compare", "--json")).json()).toMatchObject({
      rejudged: true,
      pinned_drifted: false,
      counts: { regressed: 4 },
    });
    expect((await project.digline("promote", "--run", key, "--replacing", source)).stderr).toContain("only rescored");
  });

  test("--judge-samples measures the judge, and its first score counts", async () => {
    const project = createScoredProject(
      { a: 0.9 },
      judging("((turn = 0) => () => ({ score: [0.8, 0.9, NaN][turn++], reason: 'r' }))()"),
    );
    await project.run();
    const { key, judge_reading } = (
      await project.digline("rejudge", "--run", "latest", "--judge-samples", "3", "--json")
    ).json();
    expect(project.storedRun(key).results[0].verdicts[0]).toMatchObject({
      score: 0.8,
      metadata: { judge_samples: 3, judge_errored: 1, judge_min: 0.8, judge_max: 0.9, judge_answer: 1 },
    });
    expect(judge_reading).toContain("0.80 to 0.90");
  });

  test.each([
    ["has no recorded answer", "", ""],
    ["has 1 answers, and the suite takes 2", recording, "samples: 2, minAgreement: 1"],
  ])("refuses a case that %s", async (cause, then, now) => {
    const project = createScoredProject({ a: 0.9 }, then);
    await project.run();
    const result = await project.write({ "suite.ts": buildScoredSource(now) }).digline("rejudge", "--run", "latest");
    expect(result).toMatchObject({ code: 64, stderr: expect.stringContaining(cause) });
  });
});
