import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getRunMetadata } from "../../core/run/run.ts";
import { parseBaseline, readBaselineBytes } from "../../store/baseline.ts";
import { listStoredSuites, openStore } from "../../store/layout.ts";
import { isPathInside, toCwdRelativePath, toRelativePath } from "../../system/paths.ts";
import { tryIgnoreMissing } from "../../system/read-file.ts";
import { tryCatchRefusal } from "../../util/errors.ts";

/**
 * Returns the root of the suite in `file`: the nearest directory above it that has a store, or else the working
 * directory. `boundary`, a real path, ends the search and replaces the working directory as the default.
 */
export function findSuiteRoot(file: string, boundary?: string): string {
  const defaultRoot = boundary ?? realpathSync.native(".");
  const path = tryIgnoreMissing(() => realpathSync.native(file)) ?? resolve(file);
  const roots = listAncestorRoots(path).filter((root) => boundary === undefined || isPathInside(boundary, root));
  const nearestRoot = selectNearestRoot(roots, defaultRoot);
  // A store that is created later, nearer to `file`, must not hide the baseline that was approved from it.
  const approvingRoot = roots.find((root) => root !== nearestRoot && hasBaselineFrom(root, path));
  return approvingRoot === undefined || hasBaselineFrom(nearestRoot, path) ? nearestRoot : approvingRoot;
}

/** The value of `--root` that opens `file` in `root`. Undefined if `root` is the working directory and the default. */
export function toRootFlag(root: string, file: string | undefined): string | undefined {
  return toCwdRelativePath(root) || (file === undefined || findSuiteRoot(file) === root ? undefined : ".");
}

/** Returns each directory above `path` that has a store, nearest first. */
export function listAncestorRoots(path: string): string[] {
  return listAncestors(path).filter(hasStore);
}

function listAncestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...listAncestors(parent)];
}

function hasStore(directory: string): boolean {
  return existsSync(join(directory, ".digline"));
}

function selectNearestRoot([nearestRoot]: readonly string[], defaultRoot: string): string {
  if (nearestRoot === undefined || nearestRoot === defaultRoot) return defaultRoot;
  if (!isPathInside(nearestRoot, defaultRoot)) return nearestRoot;
  // A store above the working directory and outside its repository, such as one in $HOME, is another project's.
  const repositoryRoot = [defaultRoot, ...listAncestors(defaultRoot)].find((directory) =>
    existsSync(join(directory, ".git")),
  );
  const isInRepository = repositoryRoot !== undefined && isPathInside(repositoryRoot, nearestRoot);
  return isInRepository && !hasStore(defaultRoot) ? nearestRoot : defaultRoot;
}

function hasBaselineFrom(root: string, path: string): boolean {
  const location = toRelativePath({ root }, path);
  // The part of `location` that no JSON writer escapes. Only a baseline that contains it is parsed.
  const literalPrefix = `"${location.replace(/[^\w./-].*/s, "")}`;
  return listStoredSuites(root).some((address) => {
    const { result: suiteFile } = tryCatchRefusal(() => {
      const store = openStore(root, address);
      const bytes = readBaselineBytes(store);
      return bytes?.includes(literalPrefix) ? getRunMetadata(parseBaseline(store, bytes)).suite_file : undefined;
    });
    return suiteFile === location;
  });
}
