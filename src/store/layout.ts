import { existsSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { isPathInside, toRelativePath } from "../system/paths.ts";
import { listDirectory, tryIgnoreMissing } from "../system/read-file.ts";
import { createDirectory, SHARED_FILE_MODE, writeAtomically } from "../system/write-file.ts";
import { quoteText, Refusal } from "../util/errors.ts";

export interface SuiteAddress {
  readonly tenant: string;
  readonly suite: string;
}

/** The paths of one suite's documents. Opening a store creates no file or directory. */
export interface Store extends SuiteAddress {
  /** The project root: the parent of `.digline`. */
  readonly root: string;
  readonly directory: string;
  readonly runsDirectory: string;
  readonly baselineFile: string;
  readonly registerFile: string;
}

const SAFE_NAME_PATTERN = /^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$/;

const GIT_FILES = {
  ".gitignore":
    "# Commit baselines and registers. Runs and name tables stay on this machine.\n*/runs/\n*/name-table/\n",
  ".gitattributes": "# A merge keeps the register lines of both branches.\n*/register/*.jsonl merge=union\n",
};

export function isSafeName(name: string): boolean {
  return SAFE_NAME_PATTERN.test(name);
}

export function assertSafeName(name: string, parameter: string): void {
  if (isSafeName(name)) return;
  throw new Refusal(
    "invalid_argument",
    `Invalid ${parameter} ${quoteText(name)}: it must be a valid file name in the store.`,
    {
      remedy: "Use up to 200 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
    },
  );
}

export function openStore(root: string, { tenant, suite }: SuiteAddress): Store {
  assertSafeName(tenant, "tenant");
  assertSafeName(suite, "suite name");
  const directory = join(root, ".digline");
  const store = {
    root,
    directory,
    tenant,
    suite,
    runsDirectory: join(directory, tenant, "runs", suite),
    baselineFile: join(directory, tenant, "baselines", `${suite}.json`),
    registerFile: join(directory, tenant, "register", `${suite}.jsonl`),
  };
  for (const path of [store.runsDirectory, store.baselineFile, store.registerFile]) assertInsideStore(store, path);
  return store;
}

/** Subsets and shards are stored in a subdirectory, which neither `latest` nor the Python tool reads. */
export function getPartialStore(store: Store): Store {
  return { ...store, runsDirectory: assertInsideStore(store, join(store.runsDirectory, ".partial")) };
}

/** Returns `path`. Refuses if it, or its nearest existing ancestor, resolves to a path outside `store.directory`. */
export function assertInsideStore(store: Store, path: string): string {
  // Fast path with one `realpath` call: if `path` is its own real path, none of its components is a symbolic link.
  if (path.startsWith(store.directory + sep) && resolveRealPath(path) === path) return path;
  const realStoreDirectory = tryIgnoreMissing(() => realpathSync.native(store.directory));
  if (realStoreDirectory === undefined) return path;
  for (let existingPath = path; ; existingPath = dirname(existingPath)) {
    const realPath = resolveRealPath(existingPath);
    if (realPath === undefined) continue;
    if (isPathInside(realStoreDirectory, realPath)) return path;
    throw new Refusal("conflict", "resolves outside the store through a symbolic link.", {
      location: toRelativePath(store, existingPath),
      remedy: "Remove the link, which is this path or one of its parent directories.",
    });
  }
}

function resolveRealPath(path: string): string | undefined {
  // Another process may delete `path` between `existsSync` and `realpathSync`.
  return existsSync(path) ? tryIgnoreMissing(() => realpathSync.native(path)) : undefined;
}

/** Call before any write, so that `.gitignore` exists before the first run file does. */
export function prepareStore(store: Store): void {
  createDirectory(store.runsDirectory);
  for (const [name, text] of Object.entries(GIT_FILES)) {
    const path = join(store.directory, name);
    if (!existsSync(path))
      writeAtomically(path, text, { mode: SHARED_FILE_MODE, tempPathBase: join(store.runsDirectory, name) });
  }
}

/** Every suite that has runs, a baseline or a register under `root`. */
export function listStoredSuites(root: string): SuiteAddress[] {
  const directory = join(root, ".digline");
  const listSuiteNames = (tenant: string, subdirectory: string, suffix: string): string[] =>
    (existsSync(join(directory, tenant, subdirectory)) ? listDirectory(join(directory, tenant, subdirectory)) : [])
      .filter((name) => isSafeName(name) && name.endsWith(suffix))
      .map((name) => name.slice(0, name.length - suffix.length));
  return listDirectory(directory)
    .filter(isSafeName)
    .flatMap((tenant) => {
      const suites = [
        listSuiteNames(tenant, "runs", ""),
        listSuiteNames(tenant, "baselines", ".json"),
        listSuiteNames(tenant, "register", ".jsonl"),
      ];
      return [...new Set(suites.flat())].map((suite) => ({ tenant, suite }));
    });
}
