import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isSuiteFileName } from "../../suite/file-names.ts";
import { runGit } from "../../system/git.ts";

/** Returns the absolute path of every suite file under `root`. */
export async function findSuiteFiles(root: string): Promise<string[]> {
  return (await listRelativePaths(root, "*suite.*"))
    .filter((relativePath) => isSuiteFileName(basename(relativePath)))
    .map((relativePath) => join(root, relativePath))
    .filter((path) => existsSync(path));
}

/** Returns every directory under `root` that holds a store. */
export async function findStoreRoots(root: string): Promise<string[]> {
  const relativePaths = await listRelativePaths(root, "*.digline/*");
  return relativePaths
    .flatMap((relativePath) => /^(|.*?\/)\.digline\//.exec(relativePath)?.[1] ?? [])
    .map((directory) => resolve(root, directory));
}

/**
 * Returns sorted relative paths, excluding node_modules and git-ignored files. `pattern` is only a prefilter for git.
 */
async function listRelativePaths(root: string, pattern: string): Promise<string[]> {
  const gitOutput = await runGit(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", pattern]);
  // If `root` itself is git-ignored, `ls-files` lists nothing.
  const canUseGit =
    gitOutput && (gitOutput.length > 0 || (await runGit(root, ["check-ignore", "--quiet", "."])) === undefined);
  const relativePaths = canUseGit ? [...new Set(gitOutput.toString().split("\0"))] : walkDirectory(root, "");
  return relativePaths.filter((relativePath) => !/(?:^|\/)node_modules\//.test(relativePath)).sort();
}

/**
 * Lists hidden directories without entering them. Not `globSync`, which silently skips an unreadable directory, and so
 * would leave its suites ungated.
 */
function walkDirectory(root: string, directory: string): string[] {
  return readdirSync(join(root, directory), { withFileTypes: true }).flatMap((entry) => {
    if (!entry.isDirectory()) return directory + entry.name;
    const subdirectory = `${directory}${entry.name}/`;
    return entry.name === "node_modules" || entry.name.startsWith(".")
      ? subdirectory
      : walkDirectory(root, subdirectory);
  });
}
