import { describe, expect, test, vi } from "vitest";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const PREAMBLE = `import fs from "node:fs";
function loopIf(location) {
  if (process.env.LOOP !== location) return;
  fs.writeFileSync("pid.tmp", String(process.pid));
  fs.renameSync("pid.tmp", "looping.pid");
  for (;;);
}
loopIf("suite");`;

const SUITE = buildSuiteSource(
  `cases: [{ id: "a" }, { id: "b" }, { id: "c" }],
  target({ id }) {
    fs.appendFileSync("calls.log", id);
    if (id === "c") loopIf("target");
    return id;
  },
  assertions: [d.llmRubric({ rubric: "r", threshold: 0.5, tolerance: 0, async judge({ output }) {
    await null;
    if (output === "c") loopIf("check");
    return { score: 1, reason: "fine" };
  } })]`,
  PREAMBLE,
);

/** Starts a command whose code loops at `location`. */
function startLooping(args, location) {
  const project = makeProject({ "suite.ts": SUITE });
  const waitForLoop = () => vi.waitUntil(() => project.exists("looping.pid"), 30_000);
  return { project, waitForLoop, ...project.start(args, { LOOP: location }) };
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.skipIf(process.platform === "win32")("an endless loop", () => {
  test.each([
    ["target", "SIGINT", "abcc"],
    ["target", "SIGHUP", "abcc"],
    ["check", "SIGTERM", "abc"],
  ])("in a %s ends on %s, and no finished call is repeated", async (location, signal, expectedCalls) => {
    const { project, child, done, waitForLoop } = startLooping(["run"], location);
    await waitForLoop();
    child.kill(signal);
    expect(await done).toMatchObject({ signal: "SIGKILL", stdout: "", stderr: expect.stringContaining("--resume") });
    await project.run("--resume");
    expect(project.read("calls.log")).toBe(expectedCalls);
  });

  test.each([
    ["gate", "SIGKILL"],
    ["compare", "SIGTERM"],
  ])("in the suite file of %s ends on SIGTERM", async (command, expectedSignal) => {
    const { child, done, waitForLoop } = startLooping([command], "suite");
    await waitForLoop();
    child.kill("SIGTERM");
    expect(await done).toMatchObject({ code: null, signal: expectedSignal });
  });

  test.each([
    ["gate", "--all"],
    ["mcp", "--answer-call"],
  ])("under %s %s ends on SIGTERM, in whichever process runs it", async (...args) => {
    const { project, child, done, waitForLoop } = startLooping(args, "suite");
    child.stdin.end(JSON.stringify({ tool: "run", input: { suite: "suite.ts" } }));
    await waitForLoop();
    child.kill("SIGTERM");
    expect([0, 1]).not.toContain((await done).code);
    await vi.waitUntil(() => !isRunning(Number(project.read("looping.pid"))), 30_000);
  });
});
