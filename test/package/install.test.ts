// Installs the tarball with each package manager, and beside the packages whose peer ranges could conflict with it.
import fs from "node:fs";
import { basename, delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { runAction, startGithubApi } from "../ci/github.ts";
import { makeProject, REPO, startProcess } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { createEmptyProject, packTarball, runCommand, USER_ENV } from "./installed.ts";

const TIMEOUT_MS = 600_000;
const MANIFEST = { name: "app", private: true, type: "module" };
const README = fs.readFileSync(join(REPO, "README.md"), "utf8");

let toolsDirectory = "";
let tarball = "";
beforeAll(() => {
  toolsDirectory = createEmptyProject();
  tarball = packTarball(toolsDirectory);
  // pnpm and bun link their native executables in an install script.
  const manifest = { ...MANIFEST, allowScripts: { pnpm: true, bun: true } };
  fs.writeFileSync(join(toolsDirectory, "package.json"), JSON.stringify(manifest));
  runCommand(toolsDirectory, "npm", "install", "npm@12", "pnpm@12", "bun@1", "@yarnpkg/cli-dist@4");
});
afterAll(() => fs.rmSync(toolsDirectory, { recursive: true }));

/** Runs `script` with Node's own npm, or with the managers in `toolsDirectory` if `useTools` is set. */
async function runScript(project, script, { expectedExitCode = 0, useTools = false, env = {} } = {}) {
  const PATH = [...(useTools ? [join(toolsDirectory, "node_modules/.bin")] : []), USER_ENV.PATH].join(delimiter);
  const { code, stdout, stderr } = await startProcess("bash", ["-ec", script], {
    cwd: project.root,
    env: { ...USER_ENV, PATH, NO_COLOR: "1", ...env },
  }).done;
  expect(code, `${script}\n${stdout}${stderr}`).toBe(expectedExitCode);
  return stdout + stderr;
}

/** The code spans in the row of the README's install table whose first cell starts with `manager`. */
function readDocumentedCommands(manager) {
  const row = README.split("\n").find((line) => line.startsWith(`| ${manager}`));
  const [install, program, installFromGit] = Array.from(row.matchAll(/`([^`]+)`/g), ([, command]) => command);
  return { install, program, installFromGit };
}

const formatApproval = (program) => `${program} run; ${program} promote --run latest --replacing none`;

test.each([
  ["npm", {}],
  // `pnpm init` writes `devEngines`, with which npx refuses to start.
  ["pnpm", { devEngines: { packageManager: { name: "pnpm" } } }],
  ["bun", {}],
  ["yarn", {}],
])(
  "%s: the README's commands give a passing gate, and the workflow gates a clone",
  async (manager, manifestFields) => {
    const { install, program } = readDocumentedCommands(manager);
    const project = makeProject({
      "package.json": { ...MANIFEST, ...manifestFields },
      ".gitignore": manager === "yarn" ? ".pnp.*\n.yarn\n" : "node_modules\n",
      [`vendor/${basename(tarball)}`]: fs.readFileSync(tarball),
    });
    project.git("init");
    const script = `${install}; ${program} init --ci; ${formatApproval(program)}; ${program} gate`;
    expect(await runScript(project, script, { useTools: true })).toContain("No worse");
    project.git("add", "-A");
    project.git("commit", "-m", "Add digline");

    const clone = makeProject();
    clone.git("clone", project.root, ".");
    const { steps } = parse(clone.read(".github/workflows/digline.yml")).jobs.gate;
    // `toolsDirectory` replaces the steps that set up a manager.
    for (const { run, env } of steps.filter((step) => step.run && !step.run.includes("--global"))) {
      await runScript(clone, run, { useTools: true, env: { CI: "true", ...env } });
    }
    expect(clone.git("status", "--porcelain")).toBe("");

    const api = await startGithubApi();
    const head = clone.git("rev-parse", "HEAD");
    api.pull.head.sha = head;
    const options = { base: head, head, actionPath: clone.path(steps.at(-1).uses) };
    const passingJob = await runAction(clone.root, api, options);
    expect(passingJob.code, passingJob.log).toBe(0);
    clone.write({ "support.suite.ts": clone.read("support.suite.ts").replace("30 days", "14 days") });
    expect((await runAction(clone.root, api, options)).code).toBe(1);
    expect(api.comments).toMatchObject([{ body: expect.stringContaining("refund · fact") }]);
  },
  TIMEOUT_MS,
);

test.each(["npm", "pnpm"])(
  "%s 12: the README's command installs from a git URL",
  async (manager) => {
    const { program, installFromGit } = readDocumentedCommands(manager);
    const project = makeProject({ "package.json": MANIFEST });
    const install = installFromGit.replaceAll("GIT_URL", `git+${pathToFileURL(REPO.replace(/\/$/, ""))}`);
    const script = `${install}; ${program} init; ${formatApproval(program)}; ${program} gate`;
    expect(await runScript(project, script, { useTools: true })).toContain("No worse");
  },
  TIMEOUT_MS,
);

const renderModelSuite = (url) => `import { defineSuite, llmRubric, modelTarget } from "digline";
export default defineSuite({
  tenant: "acme", environment: "test", name: "support",
  cases: [{ id: "refund", vars: { question: "How long do I have to ask for a refund?" } }],
  target: modelTarget({ model: "openai/target", baseUrl: "${url}/v1", promptFile: "prompt.md" }),
  assertions: [llmRubric({
    name: "helpful", rubric: "The answer offers a next step.", threshold: 0.7, tolerance: 0.05,
    judge: { model: "anthropic/judge", baseUrl: "${url}" },
  })],
});`;

/** Serves the target over OpenAI's protocol and the judge over Anthropic's. A "brief" prompt lowers the score. */
function respondAsModel({ url, body }) {
  if (url === "/v1/chat/completions") {
    const content = body.includes("brief") ? "30 days." : "30 days. Start under Orders.";
    const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
    return { id: "1", model: "target", choices, usage: { prompt_tokens: 10, completion_tokens: 5 } };
  }
  const text = JSON.stringify({ reason: "Graded.", score: body.includes("Orders") ? 0.91 : 0.78 });
  const usage = { input_tokens: 10, output_tokens: 5 };
  return {
    type: "message",
    id: "1",
    model: "judge",
    content: [{ type: "text", text }],
    stop_reason: "end_turn",
    usage,
  };
}

test(
  "beside the latest ai, providers, vitest and zod, it installs with no flag and gates a model with a model judge",
  async () => {
    const server = await startServer(respondAsModel);
    const project = makeProject({
      "package.json": MANIFEST,
      "prompt.md": "{question}",
      "support.suite.ts": renderModelSuite(server.url),
    });
    const { peerDependencies } = JSON.parse(fs.readFileSync(join(REPO, "package.json"), "utf8"));
    const latestPackages = [...Object.keys(peerDependencies), "zod"].map((name) => `${name}@latest`);
    await runScript(project, `npm install ${latestPackages.join(" ")}; npm install --save-dev "${tarball}"; npm ls`);

    const env = { ANTHROPIC_API_KEY: "test-key", OPENAI_API_KEY: "test-key" };
    await runScript(project, `${formatApproval("npx digline")}; npx digline gate`, { env });
    project.write({ "prompt.md": "Be brief. {question}" });
    const output = await runScript(project, "npx digline gate", { env, expectedExitCode: 1 });
    expect(output).toMatch(/refund · helpful +0\.91 → 0\.78/);
    expect(server.requests).toHaveLength(6);
  },
  TIMEOUT_MS,
);

test.each([
  ["vitest-evals@0.16 vitest@4 tinyrainbow@3 ai@6 zod@4", "vitest"],
  ["evalite@1.0.0-beta.16 vitest@4 ai@6", "evalite1"],
])(
  "beside %s, it installs with no flag and gates imported results",
  async (packages, fixturePrefix) => {
    const project = makeProject({ "package.json": MANIFEST, "prompt.md": "{question}" });
    await runScript(project, `npm install --save-dev ${packages}; npm install --save-dev "${tarball}"; npm ls`);

    const formatImport = (stage) =>
      `npx digline import "${join(REPO, "test/fixtures/peers", `${fixturePrefix}-${stage}.json`)}" --suite evals`;
    await runScript(
      project,
      `${formatImport("before")}; npx digline promote --suite evals --run latest --replacing none`,
    );
    await runScript(project, formatImport("after"));
    expect(await runScript(project, "npx digline compare --suite evals", { expectedExitCode: 1 })).toContain("Worse");

    const { url } = await startServer(respondAsModel);
    project.write({ "support.suite.ts": renderModelSuite(url) });
    expect(await runScript(project, "npx digline run", { expectedExitCode: 64 })).toMatch(
      /ai@7 \(6\.[\d.]+ is installed/,
    );
  },
  TIMEOUT_MS,
);
