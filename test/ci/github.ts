// Fakes of GitHub's runner, for action.yml, and of its comments API.
import fs from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "yaml";
import { makeProject, REPO, startProcess } from "../support/project.ts";
import { startServer } from "../support/server.ts";

export async function startGithubApi({ readOnly = false, comments = [] } = {}) {
  const pull = { head: { sha: "" } };
  const server = await startServer(({ method, url, headers, body }, response) => {
    const sendError = (status) => response.writeHead(status).end("{}");
    const { pathname, searchParams } = new URL(url, server.url);
    const route = `${method} ${pathname.replace("/repos/acme/app", "")}`;
    if (headers.authorization !== "Bearer job-token") return sendError(401);
    if (route === "GET /user" || (readOnly && method !== "GET")) return sendError(403);
    if (route === "GET /pulls/7") return pull;
    if (route === "GET /issues/7/comments") {
      const [size, page] = ["per_page", "page"].map((name) => Number(searchParams.get(name)));
      return comments.slice((page - 1) * size, page * size);
    }
    const { body: text } = JSON.parse(body);
    if (text.length > 65_536) return sendError(422);
    if (route === "POST /issues/7/comments") {
      comments.push({ id: comments.length, user: { login: "github-actions[bot]", type: "Bot" }, body: text });
      return comments.at(-1);
    }
    const comment = comments.find(({ id }) => route === `PATCH /issues/comments/${id}`);
    return comment ? Object.assign(comment, { body: text }) : sendError(404);
  });
  return { ...server, pull, comments };
}

/** Runs the steps of the action at `actionPath` in `workspace`, for pull request 7. */
export async function runAction(workspace, api, { base, head, inputs = {}, actionPath = REPO }) {
  const action = parse(fs.readFileSync(join(actionPath, "action.yml"), "utf8"));
  const runner = makeProject({ output: "", "summary.md": "" });
  const context = {
    "github.token": "job-token",
    "github.event.pull_request.number": "7",
    "github.event.pull_request.base.sha": base,
    "github.event.pull_request.head.sha": head,
  };
  const expandExpressions = (text) => String(text).replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context[name] ?? "");
  const evaluateCondition = (condition) => {
    const [name, operator, literal] = condition.split(" ");
    return condition === "always()" || (operator === "==") === (`'${context[name] ?? ""}'` === literal);
  };
  for (const [name, input] of Object.entries(action.inputs)) {
    context[`inputs.${name}`] = inputs[name] ?? expandExpressions(input.default);
  }
  const job = { code: 0, log: "", artifacts: {} };
  for (const step of action.runs.steps) {
    if (job.code !== 0 && !step.if?.includes("always()")) continue;
    if (step.if && !step.if.split(" && ").every(evaluateCondition)) continue;
    if (step.uses) {
      job.artifacts[expandExpressions(step.with.name)] = expandExpressions(step.with.path);
      continue;
    }
    const env = {
      GITHUB_ACTIONS: "true",
      GITHUB_ACTION_PATH: actionPath,
      GITHUB_API_URL: api.url,
      GITHUB_OUTPUT: runner.path("output"),
      GITHUB_REPOSITORY: "acme/app",
      GITHUB_RUN_ID: "42",
      GITHUB_SERVER_URL: api.url,
      GITHUB_STEP_SUMMARY: runner.path("summary.md"),
      GITHUB_WORKSPACE: workspace,
      RUNNER_TEMP: runner.root,
      npm_config_offline: "true",
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, expandExpressions(value)])),
    };
    const cwd = resolve(workspace, expandExpressions(step["working-directory"] ?? "."));
    const { code, stdout, stderr } = await startProcess("bash", ["-eo", "pipefail", "-c", step.run], { cwd, env }).done;
    job.code ||= code;
    job.log += stdout + stderr;
    for (const [, name, value] of runner.read("output").matchAll(/^(.+?)=(.*)$/gm)) {
      context[`steps.${step.id}.outputs.${name}`] = value;
    }
  }
  return { ...job, summary: runner.read("summary.md"), exitCode: expandExpressions(action.outputs["exit-code"].value) };
}
