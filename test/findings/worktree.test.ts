import fs from "node:fs";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { computeWorktreeDigest } from "../../src/core/findings/evidence-record.ts";
import { captureStart } from "../../src/runner/evidence.ts";
import { describeCommit } from "../../src/system/git.ts";
import { captureWorktree } from "../../src/system/worktree.ts";
import { makeProject } from "../support/project.ts";
import { createRepository } from "./support.ts";

beforeAll(() => {
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
  return () => vi.unstubAllEnvs();
});

async function getWorktreeDigest({ root }) {
  const { state } = await captureWorktree(root);
  return typeof state === "string" ? state : computeWorktreeDigest(state);
}

const FILES = { "src/a b.txt": "one", ".gitignore": "ignored\n" };
const FILE = "src/a b.txt";
const buildEditStep = (text) => (project) => project.write({ [FILE]: text });
const buildGitStep =
  (...args) =>
  (project) =>
    project.git(...args);
const noop = () => {};
const addSubmodule = (project) => {
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", createRepository(FILES).root, "lib");
  project.git("commit", "-qm", "lib");
};

describe("the worktree state", () => {
  test.each([
    ["an edit", noop, buildEditStep("two")],
    ["a second edit", buildEditStep("two"), buildEditStep("six")],
    ["staging", buildEditStep("two"), buildGitStep("add", "-A")],
    ["a commit", noop, buildGitStep("commit", "--allow-empty", "-qm", "empty")],
    ["an untracked file", noop, (project) => project.write({ "new/é\n.txt": "" })],
    [
      "an edit to an untracked file",
      (project) => project.write({ "new/x": "1" }),
      (project) => project.write({ "new/x": "2" }),
    ],
    ["chmod", noop, (project) => fs.chmodSync(project.path(FILE), 0o755)],
    ["chmod of an edited file", buildEditStep("two"), (project) => fs.chmodSync(project.path(FILE), 0o755)],
    ["a deletion", noop, (project) => fs.rmSync(project.path(FILE))],
    [
      "replacing a directory with a file",
      (project) => fs.rmSync(project.path("src"), { recursive: true }),
      (project) => project.write({ src: "" }),
    ],
    ["an assume-unchanged edit", buildGitStep("update-index", "--assume-unchanged", FILE), buildEditStep("two")],
    ["a skip-worktree edit", buildGitStep("update-index", "--skip-worktree", FILE), buildEditStep("two")],
    [
      "retargeting a symbolic link",
      (project) => fs.symlinkSync("x", project.path("link")),
      (project) => [fs.rmSync(project.path("link")), fs.symlinkSync("y", project.path("link"))],
    ],
    ["adding a user file to .digline", noop, (project) => project.write({ ".digline/notes.md": "" })],
    ["adding a clean submodule", noop, addSubmodule],
  ])("changes after %s", async (_, prepare, change) => {
    const project = createRepository(FILES);
    prepare(project);
    const before = await getWorktreeDigest(project);
    change(project);
    const after = await getWorktreeDigest(project);
    expect(`${before} ${after}`).toMatch(/^\w{64} \w{64}$/);
    expect(after).not.toBe(before);
  });

  test("is unchanged by a touch, an ignored file, a first run and a promotion, and in a clone", async () => {
    const project = createRepository(FILES);
    const before = await getWorktreeDigest(project);
    fs.utimesSync(project.path(FILE), 1, 1);
    project.write({ ignored: "x", "app/.digline/acme/runs/x.json": "", ".digline/acme/register/support.jsonl": "" });
    await project.approve();
    expect(await getWorktreeDigest(project)).toBe(before);
    project.git("add", "-A");
    expect(await getWorktreeDigest(project)).toBe(before);

    const clone = makeProject();
    clone.git("clone", "-q", project.root, ".");
    expect(await getWorktreeDigest(clone)).toBe(before);
  });

  test.each([
    ["no-head", buildGitStep("checkout", "-q", "--orphan", "empty")],
    ["unreadable", (project) => project.write({ ".git/index": "broken" })],
    ["budget", (project) => fs.truncateSync(project.write({ big: "" }).path("big"), 65 * 1024 * 1024)],
    ["submodule", (project) => [addSubmodule(project), project.write({ "lib/new": "" })]],
    ["submodule", (project) => [addSubmodule(project), project.git("submodule", "deinit", "-q", "lib")]],
    ["submodule", buildGitStep("init", "-q", "nested")],
  ])("is incomplete with reason %s", async (expectedReason, change) => {
    const project = createRepository(FILES);
    change(project);
    expect(await getWorktreeDigest(project)).toBe(expectedReason);
  });
});

test.each([
  ["clean", noop],
  ["edited", buildEditStep("two")],
  ["untracked", (project) => project.write({ new: "" })],
  ["hidden untracked", (project) => project.write({ new: "" }).git("config", "status.showUntrackedFiles", "no")],
  [
    "ignored submodule",
    (project) => [
      addSubmodule(project),
      project.write({ "lib/new": "" }).git("config", "diff.ignoreSubmodules", "all"),
    ],
  ],
  ["broken index", (project) => project.write({ ".git/index": "broken" })],
  ["no commit", buildGitStep("checkout", "-q", "--orphan", "empty")],
  ["no repository", (project) => fs.rmSync(project.path(".git"), { recursive: true })],
])("captureStart reports the same commit as describeCommit: %s", async (_, change) => {
  const project = createRepository(FILES);
  change(project);
  expect((await captureStart(project.path("src"))).commit).toBe(await describeCommit(project.root));
});
