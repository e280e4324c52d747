import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { buildScoredSuite, createApprovedProject, GOOD, linkPackage, WORSE } from "../ci/support.ts";
import { makeProject, REPO, startProcess } from "../support/project.ts";

const VITEST = join(REPO, "node_modules/vitest/vitest.mjs");
const buildTestSource = (call = "gateSuite(suite)", suite = "./support.suite") =>
  `import { gateSuite } from "digline/vitest";\nimport suite from "${suite}";\n${call};`;

function setUpVitest(project, source = buildTestSource()) {
  linkPackage(project);
  project.write({
    "gate.test.ts": source,
    // A linked package would be compiled as the project's own source; an installed one is not.
    "vitest.config.mjs": "export default { test: { server: { deps: { external: [/dist.lib/] } } } };",
  });
  const launch = (...args) =>
    startProcess(process.execPath, [VITEST, ...args], { cwd: project.root, env: { NO_COLOR: "1" } });
  const run = async (...args) => {
    const result = await launch("run", "--reporter=default", "--reporter=json", "--outputFile=out.json", ...args).done;
    const tests = JSON.parse(project.read("out.json")).testResults[0].assertionResults;
    return { ...result, states: Object.fromEntries(tests.map(({ title, status }) => [title, status])) };
  };
  return { launch, run };
}

test("each case and check is a test, gated on the baseline, which is never touched", async () => {
  const project = await createApprovedProject();
  const { run } = setUpVitest(project);
  const baseline = project.snapshot(".digline/acme/baselines");
  project.score(WORSE);
  const { code, states, stderr } = await run("--update", "--retry=2");
  expect(code).toBe(1);
  expect(states).toEqual({
    "returns · quality": "failed",
    "shipping · quality": "passed",
    "known · quality": "passed",
    "the gate as a whole": "failed",
  });
  expect(stderr).toMatch(/0.91 → 0.78[\s\S]*npx digline promote --run/);
  expect(project.read("calls.txt")).toBe("xxx");
  expect(project.snapshot(".digline/acme/baselines")).toEqual(baseline);
  expect(Object.values(project.snapshot(".digline/acme/runs/support/.evidence")).join()).toContain("vitest/full");
  expect((await project.digline("compare")).code).toBe(1);
});

test("a name filter cannot turn the gate green, and one that matches no test makes no call", async () => {
  const project = await createApprovedProject();
  const { run } = setUpVitest(project);
  project.score(WORSE);
  await run("-t", "nothing of ours");
  expect(project.exists("calls.txt")).toBe(false);
  const { code, states, stderr } = await run("-t", "shipping");
  expect([code, states["shipping · quality"], states["returns · quality"]]).toEqual([1, "passed", "skipped"]);
  expect(stderr).toContain("returns · quality: 0.91 → 0.78");
});

test("a case id that is a workflow command stays text", async () => {
  const id = "::error::a ##[error]b";
  const project = await createApprovedProject({ [id]: 0.9 });
  const { code, stdout, stderr } = await setUpVitest(project.score({ [id]: 0.6 })).run();
  expect(code).toBe(1);
  expect(stdout + stderr).not.toMatch(/^\s*::|##\[/m);
});

test("a removed case fails the gate as a whole, for a suite given by its file", async () => {
  const project = await createApprovedProject();
  project.score({ returns: GOOD.returns });
  const { code, states } = await setUpVitest(project, buildTestSource('gateSuite("support.suite.ts")')).run();
  expect([code, states]).toEqual([1, { "returns · quality": "passed", "the gate as a whole": "failed" }]);
});

test("without a baseline it fails, says how to make one, and calls nothing", async () => {
  const project = makeProject({ "support.suite.ts": buildScoredSuite(), "scores.json": GOOD });
  const { code, stderr } = await setUpVitest(project).run();
  expect([code, stderr]).toEqual([1, expect.stringContaining("--replacing none")]);
  expect(project.exists("calls.txt")).toBe(false);
});

test("a suite that fails to load does not print a key", async () => {
  const project = makeProject({ "suite.ts": "throw new Error(process.env.API_KEY)", ".env": "API_KEY=k3y-0123456789" });
  const source = 'import { gateSuite } from "digline/vitest"; gateSuite("suite.ts");';
  const { code, stdout, stderr } = await setUpVitest(project, source).run();
  expect([code, stderr]).toEqual([1, expect.stringContaining("failed to load: ***")]);
  expect(stdout + stderr).not.toContain("0123456789");
});

test("watch mode follows an edit of a suite in a subdirectory", async () => {
  const source = buildScoredSuite("support", 'artifacts: ["prompt.md"]');
  const project = makeProject({ "evals/suite.ts": source, "evals/scores.json": GOOD, "evals/prompt.md": "Be kind." });
  await project.approve("--suite", "evals/suite.ts");
  const { launch } = setUpVitest(
    project,
    buildTestSource('gateSuite(suite, { file: "evals/suite.ts" })', "./evals/suite"),
  );
  const { output, child, done } = launch("--watch");
  const waitForOutput = (pattern) => vi.waitFor(() => expect(output.stdout + output.stderr).toMatch(pattern), 60_000);
  await waitForOutput(/4 passed[\s\S]*Waiting for file changes/);
  project.write({ "evals/suite.ts": source.replace("score: scores[id]", "score: scores[id] / 2") });
  await waitForOutput(/promote --suite evals\/suite.ts/);
  await waitForOutput(/4 failed/);
  child.kill();
  await done;
});
