import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CLI, makeProject, REPO, startProcess } from "../support/project.ts";
import { runAction, startGithubApi } from "./github.ts";
import { commitAll, createApprovedProject, linkPackage, WORSE } from "./support.ts";

/** A project on a branch. `runWorkflow` clones it shallowly, as a workflow does, and runs the action there. */
async function createPullRequest(apiOptions = {}) {
  const [project, api] = await Promise.all([createApprovedProject(), startGithubApi(apiOptions)]);
  const base = commitAll(project);
  project.git("checkout", "-b", "change");
  const checkOutHead = () => {
    api.pull.head.sha = commitAll(project);
    const clone = makeProject();
    clone.git("clone", "--depth=1", `file://${project.root}`, ".");
    return clone;
  };
  const runWorkflow = (inputs = {}, clone = checkOutHead()) =>
    runAction(clone.root, api, { base, head: project.git("rev-parse", "HEAD"), inputs });
  return { project, api, runWorkflow, checkOutHead };
}

/** Runs `commands` in bash. `gh run download` copies from `artifact`. */
function runShellCommands(project, commands, { artifact = "", env = {} }) {
  const shellStubs = `digline() { node "${CLI}" "$@"; }; npx() { "$@"; }; gh() { cp "${artifact}"/* "\${@: -1}"; }`;
  return startProcess("bash", ["-ec", `${shellStubs}\n${commands}`], { cwd: project.root, env }).done;
}

test("one comment follows a pull request from red, through its own commands, to an accepted baseline", async () => {
  const { project, api, runWorkflow } = await createPullRequest();
  project.score(WORSE);
  const failedJob = await runWorkflow();
  expect([failedJob.code, failedJob.exitCode]).toEqual([1, "1"]);
  const [{ body }] = api.comments;
  expect(body).toContain("returns · quality");
  expect(body).toContain("gh run download 42 --repo acme/app --name digline");
  expect(body).toMatch(/digline promote .*\n```\n$/);
  expect(failedJob.artifacts.digline).not.toContain("/.");

  const commands = [...body.matchAll(/```sh\n([^`]*)```/g)].map(([, block]) => block).join("");
  expect(await runShellCommands(project, commands, { artifact: failedJob.artifacts.digline })).toMatchObject({
    code: 0,
  });
  expect((await runWorkflow()).code).toBe(0);
  expect(api.comments).toHaveLength(1);
  expect(api.comments[0].body).toMatch(/✅[\s\S]*The baseline changed since[\s\S]*▼ returns · quality/);
});

test("a gate that is refused replaces a green comment", async () => {
  const { api, runWorkflow, checkOutHead } = await createPullRequest();
  const clone = checkOutHead();
  linkPackage(clone);
  expect((await runWorkflow({}, clone)).code).toBe(0);
  expect(api.comments[0].body).toMatch(/✅[\s\S]*npx digline import/);
  for (const args of ["gate --suite gone.suite.ts", "gate --no-such-flag", "run"]) {
    api.comments[0].body += "✅";
    expect((await runWorkflow({ args })).code).toBe(64);
    expect(api.comments.map(({ body }) => body.match(/✅|⛔/g))).toEqual([["⛔"]]);
  }
});

test("a promotion that the base branch made meanwhile is not shown as the pull request's", async () => {
  const { project, api, runWorkflow } = await createPullRequest();
  api.pull.head.sha = commitAll(project.write({ "notes.txt": "" }));
  project.git("checkout", "main");
  await project.score(WORSE).run();
  await project.digline("promote", "--run", "latest", "--replacing", project.baselineKey);
  commitAll(project);
  project.git("merge", "change");
  const clone = makeProject();
  clone.git("clone", "--depth=2", `file://${project.root}`, ".");
  project.git("checkout", "change");
  expect((await runWorkflow({}, clone)).code).toBe(0);
  expect(api.comments[0].body).not.toContain("baseline changed");
});

test("a fork's read-only token hides nothing", async () => {
  const { project, runWorkflow } = await createPullRequest({ readOnly: true });
  expect((await runWorkflow()).code).toBe(0);
  project.score(WORSE);
  const job = await runWorkflow();
  expect(job.code).toBe(1);
  expect(job.summary).toMatch(/returns · quality[\s\S]*gh run download/);
  expect(job.log).toMatch(/^::error .*Worse[\s\S]*^::warning::digline could not comment: GitHub answered 403/m);
  expect(job.log).not.toContain("job-token");
});

test("it finds its own comment on a later page, and leaves a person's copy and a newer commit's alone", async () => {
  const quoted = "<!-- digline:digline -->";
  const comments = Array.from({ length: 150 }, (_, id) => ({ id, user: { login: "a", type: "User" }, body: quoted }));
  const { api, runWorkflow, checkOutHead } = await createPullRequest({ comments });
  await runWorkflow();
  await runWorkflow({ upload: "false" });
  expect(comments.filter(({ body }) => body !== quoted)).toEqual([comments[150]]);
  expect(comments[150].body).not.toContain("gh run download");
  const clone = checkOutHead();
  api.pull.head.sha = "newer";
  await runWorkflow({ args: "gate --no-such-flag" }, clone);
  expect(comments[150].body).toContain("✅");
});

test("the shard workflow's commands give one gated run, and none when a shard is missing", async () => {
  const { jobs } = parse(fs.readFileSync(join(REPO, "examples/github/shards.yml"), "utf8"));
  const getDiglineCommand = ({ steps }) => steps.find(({ run }) => run?.includes("digline")).run;
  const { project, api, runWorkflow, checkOutHead } = await createPullRequest();
  const [shardClone, runnerTemp] = [project.score(WORSE) && checkOutHead(), makeProject()];
  const runGateJob = async () => {
    const clone = makeProject();
    clone.git("clone", shardClone.root, ".");
    await runShellCommands(clone, getDiglineCommand(jobs.gate), { env: { RUNNER_TEMP: runnerTemp.root } });
    return (await runWorkflow(jobs.gate.steps.at(-1).with, clone)).code;
  };
  const runShardJob = (shard) =>
    runShellCommands(shardClone, getDiglineCommand(jobs.measure), {
      env: { RUNNER_TEMP: runnerTemp.root, SHARD: shard, SHARDS: "2" },
    });
  await runShardJob("1");
  expect(await runGateJob()).toBe(64);
  await runShardJob("2");
  expect(await runGateJob()).toBe(1);
  expect(api.comments[0].body).toContain("returns · quality");
});
