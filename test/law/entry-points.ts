// Each entry point measures the current system and returns a verdict.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CLI, makeProject, startProcess } from "../support/project.ts";
import { commitChanges, IGNORED_ARTIFACT, linkPackages, type Project } from "./repository.ts";

export interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
}
export type Environment = Record<string, string>;

export const runCli = (project: Project, commandLine: string, env: Environment = {}): Promise<Result> =>
  project.start(commandLine.split(" "), env).done;

const runNode = (project: Project, args: string[], env: Environment): Promise<Result> =>
  startProcess(process.execPath, args, { cwd: project.root, env }).done;

export async function callMcpTool(project: Project, name: string, input: Record<string, unknown>): Promise<Result> {
  const client = new Client({ name: "test", version: "1" });
  const args = [CLI, "mcp", "--root", project.root];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  try {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
    const code = isError ? 64 : ((structuredContent as { exit_code?: number }).exit_code ?? 0);
    return { code, stdout: (content[0] as { text: string }).text, stderr: "" };
  } finally {
    await client.close();
  }
}

/** Runs shard `index` of 2 in `project`, and returns the path of its file. */
export async function runShard(project: Project, index: number, env: Environment = {}): Promise<string> {
  await runCli(project, `run --shard ${index}/2 --out shards/${index}.json`, env);
  return project.path(`shards/${index}.json`);
}

/** A fresh checkout of HEAD, as a CI job has, with the git-ignored artifact that the suite needs. */
function cloneRepository(project: Project): Project {
  const clone = makeProject();
  clone.git("clone", project.root, ".");
  linkPackages(clone);
  return clone.write({ [IGNORED_ARTIFACT]: project.read(IGNORED_ARTIFACT) });
}

export const importShards = (project: Project, paths: string[]): Promise<Result> => project.digline("import", ...paths);

async function compareShards(project: Project, paths: string[]): Promise<Result> {
  const result = await importShards(project, paths);
  return result.code === 0 ? runCli(project, "compare") : result;
}

export const ENTRY_POINTS = {
  gate: (project, env) => runCli(project, "gate --markdown verdict.md", env),
  "gate --all": (project, env) => runCli(project, "gate --all", env),
  async library(project, env) {
    const result = await runNode(project, ["library.mjs"], env);
    // An uncaught exception also exits 1, and must not count as a verdict.
    return result.stdout.includes("verdict:") ? result : { ...result, code: 70 };
  },
  async "run, compare"(project, env) {
    await runCli(project, "run", env);
    return runCli(project, "compare");
  },
  async shards(project, env) {
    return compareShards(project, [await runShard(project, 1, env), await runShard(project, 2, env)]);
  },
  async "shards in clones"(project, env) {
    commitChanges(project);
    const paths = await Promise.all([1, 2].map((index) => runShard(cloneRepository(project), index, env)));
    return compareShards(project, paths);
  },
  vitest: (project, env) => runNode(project, ["node_modules/vitest/vitest.mjs", "run"], { ...env, NO_COLOR: "1" }),
  async mcp(project) {
    // The refusal of a run without `acknowledge_calls` states the number to acknowledge.
    const refusal = await callMcpTool(project, "run", {});
    const callCount = Number(/acknowledge_calls\D+(\d+)/.exec(refusal.stdout)?.[1]);
    const result = await callMcpTool(project, "run", { acknowledge_calls: callCount });
    return result.code === 64 ? result : callMcpTool(project, "compare", {});
  },
} satisfies Record<string, (project: Project, env: Environment) => Promise<Result>>;

export type EntryPoint = keyof typeof ENTRY_POINTS;
