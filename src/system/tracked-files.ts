import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";
import type { TrackedContent } from "../core/run/content.ts";
import { getOwnProperty } from "../util/collections.ts";
import { computeSha256 } from "../util/hash.ts";
import { getHeadCommit, runGitSync } from "./git.ts";
import { toRelativePath } from "./paths.ts";

// Git's index has the object id of every unmodified file, so only the files that differ from it are read.

/** The store and logs are no part of the system, even if they are committed. */
const EXCLUDED_PATH_PATTERN = /(?:^|\/)\.digline\/|\.log$/;
const UNTRACKED_LIMITS = { maxPaths: 2000, maxBytes: 64 * 1024 * 1024 };
const SUBMODULE_MODE = "160000";
const DIFF_ARGS = ["diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=untracked"];

/** Null for a file that does not exist. */
type ObjectId = string | null;

interface FileDelta {
  readonly baseId: ObjectId;
  readonly currentId: ObjectId;
}

/** `undefined` if git fails. */
export function captureTrackedContent(root: string, repositoryRoot: string): TrackedContent | undefined {
  const base = resolveBase(repositoryRoot);
  const deltas = base === undefined ? undefined : readDeltas(repositoryRoot, base);
  const entries = deltas && listEntryDigests(repositoryRoot, deltas);
  if (base === undefined || deltas === undefined || entries === undefined) return undefined;
  return {
    repository: toRelativePath({ root }, repositoryRoot),
    base,
    changed: Object.fromEntries(listChangedEntries(deltas)),
    digest: computeSha256(entries.join()),
    untracked: listUntrackedDigests(repositoryRoot),
  };
}

/** The paths that differ from `recorded`. `undefined` if git fails, as it does when this clone lacks `recorded.base`. */
export function listChangedPaths(repositoryRoot: string, recorded: TrackedContent): string[] | undefined {
  const deltas = readDeltas(repositoryRoot, recorded.base, Object.keys(recorded.changed));
  const untracked = new Set(recorded.untracked);
  const isChanged = ([path, { baseId, currentId }]: [string, FileDelta]): boolean => {
    const changedId = getOwnProperty(recorded.changed, path);
    const recordedId = changedId === undefined ? baseId : changedId;
    return recordedId !== currentId && !untracked.has(computeEntryDigest(path, currentId));
  };
  return deltas && [...deltas].filter(isChanged).map(([path]) => path);
}

/** Works without `recorded.base`, but reads the whole index. `undefined` if git fails. */
export function matchesTrackedDigest(repositoryRoot: string, recorded: TrackedContent): boolean | undefined {
  const base = resolveBase(repositoryRoot);
  const deltas = base === undefined ? undefined : readDeltas(repositoryRoot, base);
  const entries = deltas && listEntryDigests(repositoryRoot, deltas);
  const untracked = new Set(recorded.untracked);
  return entries && computeSha256(entries.filter((entry) => !untracked.has(entry)).join()) === recorded.digest;
}

function resolveBase(repositoryRoot: string): string | undefined {
  return (
    getHeadCommit(repositoryRoot) ?? runGitSync(repositoryRoot, ["hash-object", "-t", "tree", "--stdin"], "")?.trim()
  );
}

/** The files that may differ between `base` and the worktree, and `extraPaths`, whose `baseId` is not looked up. */
function readDeltas(
  repositoryRoot: string,
  base: string,
  extraPaths: readonly string[] = [],
): Map<string, FileDelta> | undefined {
  const output = runGitSync(repositoryRoot, [...DIFF_ARGS, base, "--"]);
  if (output === undefined) return undefined;
  const deltas = new Map<string, FileDelta>(extraPaths.map((path) => [path, { baseId: null, currentId: null }]));
  const toObjectId = (id = ""): ObjectId => (/[^0]/.test(id) ? id : null);
  for (const [, mode, baseId, indexId, path = ""] of output.matchAll(/:\d+ (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)) {
    if (EXCLUDED_PATH_PATTERN.test(path)) continue;
    // A submodule's id does not reflect its uncommitted edits.
    const isSubmodule = mode === SUBMODULE_MODE && tryReadStats(join(repositoryRoot, path, ".git")) !== undefined;
    deltas.set(path, { baseId: toObjectId(baseId), currentId: isSubmodule ? null : toObjectId(indexId) });
  }
  // Git reports no id for a file that differs from the index.
  const unhashedPaths = [...deltas].filter(([, { currentId }]) => currentId === null).map(([path]) => path);
  const idsByPath = hashObjects(repositoryRoot, unhashedPaths);
  if (idsByPath === undefined) return undefined;
  for (const [path, currentId] of idsByPath) deltas.set(path, { baseId: deltas.get(path)?.baseId ?? null, currentId });
  return deltas;
}

function listChangedEntries(deltas: ReadonlyMap<string, FileDelta>): [string, ObjectId][] {
  return [...deltas].flatMap(([path, { baseId, currentId }]) => (baseId === currentId ? [] : [[path, currentId]]));
}

/** One digest for each tracked file in the worktree, sorted. */
function listEntryDigests(repositoryRoot: string, deltas: ReadonlyMap<string, FileDelta>): string[] | undefined {
  const output = runGitSync(repositoryRoot, ["ls-files", "--stage", "-z"]);
  if (output === undefined) return undefined;
  const idsByPath = new Map<string, ObjectId>();
  for (const [, id = "", path = ""] of output.matchAll(/\d+ (\w+) \d\t([^\0]+)\0/g)) idsByPath.set(path, id);
  for (const [path, { currentId }] of deltas) idsByPath.set(path, currentId);
  return [...idsByPath]
    .filter(([path, id]) => id !== null && !EXCLUDED_PATH_PATTERN.test(path))
    .map(([path, id]) => computeEntryDigest(path, id))
    .sort();
}

/** A file beyond the limits has no digest, so committing it counts as a change. */
function listUntrackedDigests(repositoryRoot: string): string[] {
  const args = ["ls-files", "--others", "--exclude-standard", "-z", "-x", "node_modules", "-x", ".env", "-x", ".env.*"];
  let remainingBytes = UNTRACKED_LIMITS.maxBytes;
  const paths = (runGitSync(repositoryRoot, [...args, "-x", "!.env.example"]) ?? "")
    .split("\0")
    .filter((path) => path !== "" && !path.endsWith("/") && !EXCLUDED_PATH_PATTERN.test(path))
    .slice(0, UNTRACKED_LIMITS.maxPaths)
    .filter((path) => {
      const size = tryReadStats(join(repositoryRoot, path))?.size ?? Infinity;
      if (size > remainingBytes) return false;
      remainingBytes -= size;
      return true;
    });
  return [...(hashObjects(repositoryRoot, paths) ?? [])].map(([path, id]) => computeEntryDigest(path, id));
}

function computeEntryDigest(path: string, id: ObjectId): string {
  return computeSha256(`${id} ${path}`).slice(0, 16);
}

/** The object id that `git add` would give each of `paths`. Git hashes them, because it applies its filters first. */
function hashObjects(repositoryRoot: string, paths: readonly string[]): Map<string, ObjectId> | undefined {
  const idsByPath = new Map<string, ObjectId>();
  const filePaths: string[] = [];
  for (const path of paths) {
    const file = join(repositoryRoot, path);
    const stats = tryReadStats(file);
    if (stats?.isFile()) filePaths.push(path);
    else if (stats?.isSymbolicLink())
      idsByPath.set(path, runGitSync(repositoryRoot, ["hash-object", "--stdin"], readlinkSync(file))?.trim() ?? null);
    else idsByPath.set(path, tryReadStats(join(file, ".git")) ? hashSubmodule(file) : null);
  }
  if (filePaths.length === 0) return idsByPath;
  const input = filePaths.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
  const ids = runGitSync(repositoryRoot, ["hash-object", "--stdin-paths"], input)?.split("\n");
  if (ids === undefined) return undefined;
  for (const [index, path] of filePaths.entries()) idsByPath.set(path, ids[index] ?? null);
  return idsByPath;
}

/** The submodule's HEAD, or a digest of HEAD and its uncommitted edits. */
function hashSubmodule(directory: string): ObjectId {
  const head = getHeadCommit(directory);
  const deltas = head === undefined ? undefined : readDeltas(directory, head);
  if (head === undefined || deltas === undefined) return null;
  const changedEntries = listChangedEntries(deltas);
  return changedEntries.length === 0 ? head : computeSha256(JSON.stringify([head, changedEntries]));
}

function tryReadStats(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
