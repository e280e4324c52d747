import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findFlakeCandidates } from "../../src/app/history/flake-suspects.ts";
import { findKnownFlakes } from "../../src/app/history/known-flakes.ts";
import { compare } from "../../src/core/compare/compare.ts";
import { keyOf } from "../../src/core/run/key.ts";
import { recordImported } from "../../src/runner/evidence.ts";
import { openStore } from "../../src/store/layout.ts";
import { makeProject, REPO } from "../support/project.ts";
import {
  buildWorktree,
  createLegacyRun,
  createObservedRun,
  createRepository,
  DIVERGENCE,
  FLAKE,
  getEvidenceFile,
  listDifferingConditions,
  summarizeDetectors,
} from "./support.ts";

const openProjectStore = ({ root }) => openStore(root, { tenant: "acme", suite: "support" });

function createProjectWithRuns(runs) {
  const project = makeProject().store({ runs: runs.map(({ run }) => run) });
  for (const { run, evidence } of runs) if (evidence) project.write({ [getEvidenceFile(keyOf(run))]: evidence });
  return project;
}

describe("a run's evidence", () => {
  test("detects a flake, and contains no path, id or prompt", async () => {
    const project = createRepository(
      {},
      `[{ id: "secret/a.md", vars: { q: "secret" } }, { id: "z", suspended: "secret" }]`,
    );
    project.write({ "secret.txt": "secret" });
    const key = await project.run();
    await project.runWith({ RED: "secret/a.md" });
    const result = await project.findings();
    expect(result.findings).toMatchObject([{ detector: FLAKE, subject: { case_id: "secret/a.md" } }]);
    expect(summarizeDetectors(result)[0]).toBe("fired 4");
    expect(project.read(getEvidenceFile(key))).not.toMatch(/secret|suite|digline-test/);
    expect(JSON.parse(project.read(getEvidenceFile(key))).jobs.map(({ outcome }) => outcome)).toEqual([
      "pass",
      "skipped",
    ]);
  });

  test("is recorded for subsets and shards too", async () => {
    const project = createRepository();
    await project.runWith({ RED: "a" }, "--concurrency", "1");
    await project.run("--case", "a");
    await project.run("--shard", "1/3");
    const { findings } = await project.findings();
    expect(findings.map(listDifferingConditions)).toEqual([["mode", "siblings"]]);
    expect(findings[0].basis.differing_conditions[0].values).toEqual(["cli/full", "cli/shard", "cli/subset"]);
  });

  test("does not report a fix as a flake", async () => {
    const project = createRepository();
    await project.runWith({ RED: "a" });
    await project.write({ "fix.js": "" }).run();
    const { stdout, code } = await project.digline("findings", "--case", "a");
    expect(code).toBe(0);
    expect(stdout).toContain("Too little evidence");
    expect(stdout).toContain("digline run --case a --repeat 5");
  });

  test("is excluded, with a count per reason, when the worktree state is unknown", async () => {
    const project = createRepository();
    await project.runWith({ DURING: `fs.writeFileSync("log.txt", "x")` });
    await project.runWith({ DURING: `if (id === "b") throw new Error("down")` });
    await project.run("--retry-errors");
    const { run } = createLegacyRun({ a: "pass" });
    recordImported(openProjectStore(project), run);
    project.store({ runs: [run] });
    fs.rmSync(project.path(".git"), { recursive: true });
    await project.run();
    const excluded = { "changed-during-run": 1, resumed: 1, imported: 1, "no-git": 1 };
    expect((await project.findings()).runs).toEqual({ total: 5, current: 1, legacy: 0, excluded });
  });

  test("is excluded for repeats after an edit, since they run the code from before it", async () => {
    const project = createRepository();
    await project.runWith({ DURING: `fs.writeFileSync("fix.js", "")` }, "--repeat", "3");
    expect((await project.findings()).runs.excluded).toEqual({ "changed-during-run": 3 });
  });

  test("covers the whole repository, unless git ignores the project", async () => {
    const project = createRepository({ ".gitignore": "ignored/\n" });
    for (const [root, excluded] of [
      ["app", {}],
      ["ignored", { "no-git": 1 }],
    ]) {
      await project.write({ [`${root}/suite.mjs`]: project.read("suite.mjs") }).run("--root", root);
      expect((await project.findings("--root", root)).runs.excluded).toEqual(excluded);
    }
  });

  test("never fails a run", async () => {
    const project = createRepository().write({ ".digline/acme/runs/support/.evidence": "not a directory" });
    expect(project.storedRun(await project.run()).results).toHaveLength(3);
    expect((await project.start(["run"], { PATH: "" }).done).code).toBe(0);
    expect((await project.digline("findings")).code).toBe(0);
  });
});

describe("digline findings", () => {
  test("excludes an invalid evidence file without counting it as legacy, and ignores an orphan", async () => {
    const corruptedRuns = [
      () => "{",
      () => "null",
      (record) => ({ ...record, state: { ...record.state, digest: undefined } }),
      (record) => ({ ...record, version: 2 }),
      (record) => ({ ...record, jobs: [...record.jobs, ...record.jobs] }),
      (record) => ({ ...record, jobs: [{ ...record.jobs[0], outcome: "pass" }] }),
      (record) => ({ ...record, jobs: [] }),
      (record) => ({ ...record, run_key: "another" }),
    ].map((corrupt) => {
      const { run, evidence } = createObservedRun({ a: "fail" });
      return { run, evidence: corrupt(evidence) };
    });
    const orphan = createObservedRun({ a: "fail" });
    const project = createProjectWithRuns([createObservedRun({ a: "pass" }), ...corruptedRuns]).write({
      [getEvidenceFile(keyOf(orphan.run))]: orphan.evidence,
      ".digline/acme/runs/support/2020-01-01-broken.json": "{",
    });
    const { runs, findings } = (await project.digline("findings", "--json")).json();
    const excluded = {
      corrupt: 3,
      "unknown-version": 1,
      "duplicate-job": 1,
      "disagrees-with-run": 3,
      "unreadable-run": 1,
    };
    expect({ runs, findings }).toEqual({ runs: { total: 10, current: 1, legacy: 0, excluded }, findings: [] });
  });

  test("shows 20 findings of each detector, or all", async () => {
    const createRunWith21Cases = (outcome, options) =>
      createObservedRun(Object.fromEntries(Array.from({ length: 21 }, (_, index) => [`c${index}`, outcome])), options);
    const tree = buildWorktree("other");
    const project = createProjectWithRuns([
      createRunWith21Cases("pass"),
      createRunWith21Cases("fail"),
      createRunWith21Cases("pass", { tree }),
      createRunWith21Cases("fail", { tree, concurrency: 8 }),
    ]);
    const { findings, findings_total } = (await project.digline("findings", "--json")).json();
    expect([findings.length, findings_total]).toEqual([40, 42]);
    expect((await project.digline("findings")).stdout).toContain("and 2 more");
    expect((await project.digline("findings", "--json", "--all")).json().findings).toHaveLength(42);
  });

  test("never says `same tree` of legacy runs, and escapes control characters in a case id", async () => {
    const fields = { git_commit: "abc-dirty", artifacts: { p: { sha: "0".repeat(64), text: "" } } };
    const project = createProjectWithRuns(
      ["pass", "fail"].map((outcome) => createLegacyRun({ "a\x1b[2J\nb": outcome }, fields)),
    );
    expect((await project.digline("findings")).stdout).toContain("--dirty-legacy");
    const { stdout } = await project.digline("findings", "--dirty-legacy");
    expect(stdout).toContain("a\\u001b[2J b · quality  1 red, 1 green");
    expect(stdout).not.toMatch(/same.tree/);
    expect(stdout).not.toContain("\x1b");
  });

  test("refuses a case or a check that no run contains", async () => {
    const project = createProjectWithRuns([createObservedRun({ refund: "pass" })]);
    expect(await project.digline("findings", "--case", "refnud")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("`refund`"),
    });
    expect((await project.digline("findings", "--check", "nope")).code).toBe(64);
    expect((await project.digline("findings", "--check", "id-quality")).code).toBe(0);
  });
});

describe("a known flake", () => {
  const findFlakyCaseIds = (runs, fields = {}) => {
    const { run } = createObservedRun({ a: "fail", b: "fail" }, fields);
    const comparison = compare(run, createLegacyRun({ a: "pass", b: "pass" }).run);
    return findKnownFlakes(findFlakeCandidates(openProjectStore(createProjectWithRuns(runs))), comparison).map(
      ({ caseId }) => caseId,
    );
  };
  const createRunPair = (options = {}) => [
    createObservedRun({ a: "pass", b: "pass" }),
    createObservedRun({ a: "fail", b: "pass" }, options),
  ];

  test("is marked beside its row, and the gate still fails", async () => {
    const project = createRepository();
    await project.approve();
    await project.runWith({ RED: "a" });
    project.write({ "change.js": "" });
    const gate = await project.start(["gate"], { RED: "a b" }).done;
    for (const { code, stdout } of [gate, await project.digline("compare")]) {
      expect(code).toBe(1);
      expect(stdout.match(/^▼ .*/gm).map((row) => [row[2], row.includes("flake")])).toEqual([
        ["a", true],
        ["b", false],
      ]);
    }
  });

  test("is a regressed job that flaked under its current definition", () => {
    expect(findFlakyCaseIds(createRunPair())).toEqual(["a"]);
    expect(findFlakyCaseIds(createRunPair(), { metadata: { digline: { cases: { a: "edited" } } } })).toEqual([]);
  });

  test("is not a divergence, an edit, or a flake older than 50 runs", () => {
    expect(findFlakyCaseIds(createRunPair({ concurrency: 8 }))).toEqual([]);
    expect(findFlakyCaseIds(createRunPair({ tree: buildWorktree("edited") }))).toEqual([]);
    expect(
      findFlakyCaseIds([...createRunPair(), ...Array.from({ length: 49 }, () => createObservedRun({ a: "error" }))]),
    ).toEqual([]);
  });
});

test("the example has a flake and a concurrency bug", async () => {
  const project = makeProject();
  for (const file of ["suite.ts", "bot.ts"]) fs.copyFileSync(join(REPO, "examples/flaky", file), project.path(file));
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "first"],
  ])
    project.git(...args);
  // The flaky case passes with probability 0.5, so all 25 runs agree with probability 1 in 16 million.
  await project.run("--repeat", "25");
  await project.run("--concurrency", "1", "--repeat", "2");
  const { findings } = (await project.digline("findings", "--json")).json();
  const kinds = new Set(
    findings.map((finding) => `${finding.detector} ${finding.subject.case_id} ${listDifferingConditions(finding)}`),
  );
  expect(kinds).toEqual(new Set([`${DIVERGENCE} delivery concurrency`, `${FLAKE} refund `]));
  expect((await project.digline("findings")).stdout).toMatch(/concurrency 1: +2 green\n +concurrency 2: +25 red/);
});
