import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { isSuiteFile, listSuiteFiles, openProject, type Project, type ProjectOptions } from "../app/project/project.ts";
import { findSuiteRoot, toRootFlag } from "../app/project/suite-root.ts";
import { isPathInside, toRelativePath } from "../system/paths.ts";
import { tryIgnoreMissing } from "../system/read-file.ts";
import { quoteText, Refusal } from "../util/errors.ts";

/** Opens a suite under the server's root, which is the working directory. No suite file outside it is loaded. */
export function openConfinedProject(suite: string | undefined, options: ProjectOptions): Promise<Project> {
  const serverRoot = realpathSync.native(".");
  const isFile = suite !== undefined && isSuiteFile(suite);
  const files = isFile ? [suite] : suite === undefined ? listSuiteFiles(serverRoot) : [];
  for (const file of files) assertInsideRoot(serverRoot, file);
  const [file] = files;
  const root = file === undefined ? serverRoot : findSuiteRoot(file, options.root && serverRoot);
  const relativeRoot = toRelativePath({ root: serverRoot }, root);
  if (!isPathInside(serverRoot, root)) {
    throw new Refusal("invalid_argument", `The suite's store is in ${relativeRoot}, outside this server's root.`, {
      remedy: `Start the server with: --root ${relativeRoot}`,
    });
  }
  assertInsideRoot(serverRoot, join(relativeRoot, ".digline"));
  return openProject({ ...options, suite, root: toRootFlag(root, file) });
}

export function isInsideRoot(serverRoot: string, path: string): boolean {
  const absolutePath = resolve(serverRoot, path);
  // Check the lexical path first, so that the result never reveals whether a file outside `serverRoot` exists.
  return (
    isPathInside(serverRoot, absolutePath) &&
    isPathInside(serverRoot, tryIgnoreMissing(() => realpathSync.native(absolutePath)) ?? absolutePath)
  );
}

export function assertInsideRoot(serverRoot: string, path: string): void {
  if (!path.includes("\0") && isInsideRoot(serverRoot, path)) return;
  throw new Refusal("invalid_argument", "resolves outside this server's root, directly or through a symbolic link.", {
    location: quoteText(path),
    remedy: "Use one of the suites that list_suites returns.",
  });
}
