import { expect, test } from "vitest";
import { commitAll, createApprovedProject, GOOD, WORSE } from "./support.ts";

const BASELINE = ".digline/acme/baselines/support.json";

/** A branch that promoted a regression and a changed pin. */
async function createPromotingBranch() {
  const project = await createApprovedProject(GOOD, 'artifacts: ["p.md"], pinned: ["p.md"]', { "p.md": "one" });
  commitAll(project);
  project.git("checkout", "-b", "change");
  project.score(WORSE).write({ "p.md": "two" });
  const key = await project.run();
  await project.digline("promote", "--run", key, "--replacing", project.baselineKey, "--accepting-pin", "p.md");
  commitAll(project);
  return { ...project, key };
}

test("--baseline-ref judges against the ref, and its promote command works on the store", async () => {
  const project = await createPromotingBranch();
  const { code, stdout } = await project.digline("gate", "--baseline-ref", "main");
  expect(code).toBe(1);
  expect(stdout).toContain(`against baseline ${project.baselineKey}`);
  const promoteArgs = stdout.match(/digline (promote .*)/)[1].split(" ");
  expect(promoteArgs.slice(-2)).toEqual(["--replacing", project.key]);
  expect((await project.digline(...promoteArgs)).code).toBe(0);

  const promoted = await project.digline("compare", "--run", "baseline", "--baseline-ref", "main");
  expect(promoted.code).toBe(1);
  expect(promoted.stdout).not.toContain("promote");
});

test("--accepted-since shows what a passing branch accepted", async () => {
  const project = await createPromotingBranch();
  const { code, stdout } = await project.digline("gate", "--accepted-since", "main", "--markdown", "v.md");
  expect(code).toBe(0);
  for (const text of [stdout, project.read("v.md")]) {
    expect(text).toMatch(/No worse[\s\S]*changed since main[\s\S]*1 check regressed[\s\S]*returns · quality/);
  }
  expect((await project.digline("gate", "--accepted-since", "HEAD")).stdout).not.toContain("since");
});

test("--accepted-since detects edited scores, and ignores line endings", async () => {
  const project = await createApprovedProject();
  commitAll(project);
  const readAcceptedOutput = async () => (await project.digline("gate", "--accepted-since", "main")).stdout;
  project.write({ [BASELINE]: project.read(BASELINE).replaceAll("\n", "\r\n") });
  expect(await readAcceptedOutput()).not.toContain("since");
  project.write({ [BASELINE]: project.read(BASELINE).replace('"score": 0.91', '"score": 0.6') });
  expect(await readAcceptedOutput()).toMatch(/since main[\s\S]*0.91 → 0.60/);
});

test("a ref that is unknown, or has no readable baseline, is refused before any call", async () => {
  const project = await createApprovedProject();
  const validBaseline = project.read(BASELINE);
  project.git("init", "-b", "main");
  project.git("commit", "--allow-empty", "-m", "empty");
  commitAll(project.write({ [BASELINE]: "{" }));
  project.write({ [BASELINE]: validBaseline });
  for (const [ref, cause] of [
    ["nowhere", "git knows no commit"],
    ["--all", "git knows no commit"],
    ["HEAD~", "is not committed at"],
    ["HEAD", "At HEAD"],
  ]) {
    const result = await project.digline("gate", `--baseline-ref=${ref}`);
    expect([result.code, result.stderr]).toEqual([64, expect.stringContaining(cause)]);
  }
  expect(project.exists("calls.txt")).toBe(false);
  expect((await project.digline("gate", "--accepted-since", "HEAD~")).stdout).toContain("approves 1 failing check");
  expect(await project.digline("gate", "--accepted-since", "HEAD")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("cannot be compared"),
  });
});
