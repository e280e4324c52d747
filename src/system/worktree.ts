import { existsSync, lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { computeScopedDigest, type IncompleteReason, type WorktreeState } from "../core/findings/evidence-record.ts";
import { computeSha256 } from "../util/hash.ts";
import { describeCommit, getHeadCommit, runGit } from "./git.ts";
import { getErrorCode } from "./read-file.ts";

// Git paths are byte strings. They are decoded as latin1, which is lossless and sorts in byte order.

const LIMITS = { maxPaths: 20_000, maxBytes: 64 * 1024 * 1024, timeoutMs: 5000 };
const STATUS_ARGS = ["status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=none"];
/** Matches the files that digline writes, in any project of the repository. */
const GENERATED_PATH_PATTERN =
  /(?:^|[/\t])\.digline\/(?:\.gitignore$|\.gitattributes$|[^/]+\/(?:runs|name-table|baselines|answers|register)\/)/;
/** The number of fields before the path, by the type of the porcelain v2 status line. */
const FIELDS_BEFORE_PATH: Readonly<Record<string, number>> = { 1: 8, u: 10, "?": 1 };

type PathResolver = (path: string) => Buffer;

interface WorktreeSnapshot {
  readonly state: WorktreeState | IncompleteReason;
  readonly head: string | undefined;
  /** The lines of `git status`, or `undefined` if it failed. */
  readonly status: readonly string[] | undefined;
}

export async function findRepositoryRoot(root: string): Promise<string | undefined> {
  return (await runGit(root, ["rev-parse", "--show-toplevel"]))?.toString().replace(/\n$/, "") || undefined;
}

/** If the repository ignores the project's `root`, `git status` reports none of the project's changes. */
export async function isIgnoredByGit(repositoryRoot: string, root: string): Promise<boolean> {
  return repositoryRoot !== root && (await runGit(root, ["check-ignore", "--quiet", "."])) !== undefined;
}

/** Hashes HEAD, the index, and the files that differ from the index. Opens no other file, and never rejects. */
export async function captureWorktree(repositoryRoot: string): Promise<WorktreeSnapshot> {
  const deadline = performance.now() + LIMITS.timeoutMs;
  const [status, index, head] = await Promise.all([
    runGit(repositoryRoot, STATUS_ARGS, LIMITS.timeoutMs).then((output) => output && splitRecords(output)),
    runGit(repositoryRoot, ["ls-files", "--stage", "-v", "-z"], LIMITS.timeoutMs).then(
      (output) => output && parseIndex(output),
    ),
    getHeadCommit(repositoryRoot),
  ]);
  const failureReason = performance.now() >= deadline ? "budget" : "unreadable";
  try {
    const tree =
      status && index && (head ? computeWorktreeState(repositoryRoot, head, index, status, deadline) : "no-head");
    return { state: tree ?? failureReason, head, status };
  } catch {
    return { state: failureReason, head, status };
  }
}

/**
 * Returns the same value as `describeCommit`. Runs `git status` again only if a git setting could hide the changes
 * that the snapshot's `status` lists.
 */
export async function describeSnapshotCommit(root: string, { head, status }: WorktreeSnapshot): Promise<string | null> {
  if (head === undefined) return null;
  if (status?.length === 0) return head;
  const isDefinitelyDirty =
    status?.some((line) => /^[1u] .. N/.test(line)) ||
    (status?.some((line) => line.startsWith("?")) && !(await runGit(root, ["config", "status.showUntrackedFiles"])));
  return isDefinitelyDirty ? `${head}-dirty` : describeCommit(root);
}

interface IndexSummary {
  readonly digest: string;
  readonly entryCount: number;
  /** Entries that `git status` may not check: assume-unchanged, skip-worktree, and submodules (if not checked out). */
  readonly uncheckedEntries: readonly string[];
}

/** Cached: the index rarely changes between snapshots, and hashing a large one takes as long as `git ls-files`. */
let cachedIndex: (IndexSummary & { readonly output: Buffer }) | undefined;

function parseIndex(output: Buffer): IndexSummary {
  if (cachedIndex?.output.equals(output)) return cachedIndex;
  const entries = splitRecords(output).filter(
    (entry) => !(entry.includes(".digline/") && GENERATED_PATH_PATTERN.test(entry)),
  );
  const uncheckedEntries = entries.filter((entry) => /^(?:[a-zS]|. 160000)/.test(entry));
  cachedIndex = { output, digest: digestRecords("index", entries), entryCount: entries.length, uncheckedEntries };
  return cachedIndex;
}

function computeWorktreeState(
  repositoryRoot: string,
  head: string,
  index: IndexSummary,
  status: readonly string[],
  deadline: number,
): WorktreeState | IncompleteReason {
  const resolvePath: PathResolver = (path) =>
    Buffer.concat([Buffer.from(`${repositoryRoot}/`), Buffer.from(path, "latin1")]);
  const paths = listPathsToHash(status, index, resolvePath);
  if (paths === "submodule") return paths;
  const worktree = paths.length > LIMITS.maxPaths ? "budget" : hashFiles(paths, resolvePath, deadline);
  if (typeof worktree === "string") return worktree;
  return {
    components: {
      head: computeScopedDigest("head", head),
      index: index.digest,
      worktree: digestRecords("worktree", worktree.records),
    },
    counts: { index_entries: index.entryCount, paths: paths.length },
    bytes: worktree.bytes,
  };
}

function splitRecords(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

function digestRecords(scope: string, records: readonly string[]): string {
  return computeScopedDigest(scope, records.map((record) => `${record.length}:${record}`).join(""));
}

function listPathsToHash(
  status: readonly string[],
  index: IndexSummary,
  resolvePath: PathResolver,
): string[] | "submodule" {
  const paths = new Set<string>();
  for (const line of status) {
    const fields = line.split(" ");
    const [kind = "", change = "", submodule = ""] = fields;
    const path = fields.slice(FIELDS_BEFORE_PATH[kind]).join(" ");
    const isOnlyStaged = kind === "1" && change.endsWith(".");
    if (kind === "#" || isOnlyStaged || GENERATED_PATH_PATTERN.test(path)) continue;
    // Git lists a nested repository as one directory, without its files.
    if (kind === "?" ? path.endsWith("/") : submodule.startsWith("S")) return "submodule";
    paths.add(path);
  }
  for (const entry of index.uncheckedEntries) {
    const path = entry.slice(entry.indexOf("\t") + 1);
    if (!entry.startsWith("160000", 2)) paths.add(path);
    else if (!entry.startsWith("H") || !existsSync(resolvePath(`${path}/.git`))) return "submodule";
  }
  return [...paths].sort();
}

function hashFiles(
  paths: readonly string[],
  resolvePath: PathResolver,
  deadline: number,
): { records: string[]; bytes: number } | IncompleteReason {
  const records: string[] = [];
  let bytes = 0;
  for (const path of paths) {
    const file = resolvePath(path);
    const stats = lstatIfExists(file);
    if (stats === undefined || stats.isDirectory()) {
      records.push(path, "absent");
      continue;
    }
    if (!stats.isFile() && !stats.isSymbolicLink()) return "unreadable";
    bytes += stats.size;
    if (bytes > LIMITS.maxBytes || performance.now() > deadline) return "budget";
    const type = stats.isSymbolicLink() ? "link" : stats.mode & 0o100 ? "executable" : "file";
    const content = type === "link" ? readlinkSync(file, "buffer") : readFileSync(file);
    records.push(path, `${type} ${computeSha256(content)}`);
  }
  return { records, bytes };
}

/** Returns `undefined` if `file` does not exist, including when a parent directory was replaced by a file. */
function lstatIfExists(file: Buffer): Stats | undefined {
  try {
    return lstatSync(file);
  } catch (error) {
    if (getErrorCode(error) === "ENOENT" || getErrorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
