import { execFile, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT_BYTES = 400 * 1024 * 1024;

/** Resolves to git's stdout, or to `undefined` if git is not installed, fails or exceeds `timeoutMs`. */
export function runGit(
  directory: string,
  args: readonly string[],
  timeoutMs = TIMEOUT_MS,
): Promise<Buffer | undefined> {
  const options = { cwd: directory, encoding: "buffer", maxBuffer: MAX_OUTPUT_BYTES, timeout: timeoutMs } as const;
  return new Promise((fulfill) => {
    execFile("git", ["--no-optional-locks", ...args], options, (error, stdout) => fulfill(error ? undefined : stdout));
  });
}

/** Like `runGit`. For a short command, which takes less time than setting up the streams of an asynchronous spawn. */
export function runGitSync(directory: string, args: readonly string[], input?: string): string | undefined {
  const options = { cwd: directory, input, maxBuffer: MAX_OUTPUT_BYTES, timeout: TIMEOUT_MS };
  const { status, stdout } = spawnSync("git", ["--no-optional-locks", ...args], options);
  return status === 0 ? stdout.toString() : undefined;
}

export function getHeadCommit(directory: string): string | undefined {
  return runGitSync(directory, ["rev-parse", "--verify", "--quiet", "HEAD"])?.trim();
}

/** Whether git ignores `path`, which need not exist. A tracked file is never ignored. */
export function isIgnoredFile(root: string, path: string): boolean {
  const file = resolve(root, path);
  // Git rejects a path inside a submodule, unless it runs in that submodule.
  const directory = existsSync(dirname(file)) ? dirname(file) : root;
  return runGitSync(directory, ["check-ignore", "--quiet", "--", file]) !== undefined;
}

/** A run's `git_commit`: HEAD, with the suffix `-dirty` unless the worktree is known to be clean. */
export async function describeCommit(directory: string): Promise<string | null> {
  const [status, head] = await Promise.all([runGit(directory, ["status", "--porcelain"]), getHeadCommit(directory)]);
  return head === undefined ? null : `${head}${status?.length === 0 ? "" : "-dirty"}`;
}
