import { mergeSorted } from "../../python-compat/text.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { quoteList } from "../../util/errors.ts";

/** The files of the system that a run measured. Stored in a run and its journal, and never in a baseline. */
export interface SystemContent {
  /** A digest of each file that the suite loaded or recorded, tracked or not, by path relative to the project root. */
  readonly loaded: Readonly<Record<string, string>>;
  /** Absent outside a git repository. */
  readonly tracked?: TrackedContent;
}

/** The tracked files, as a commit and the differences from it. Paths are relative to `repository`. */
export interface TrackedContent {
  /** The repository's root, relative to the project root. */
  readonly repository: string;
  /** HEAD, or the empty tree before the first commit. */
  readonly base: string;
  /** The object id of each file that differs from `base`. Null for a deleted file. */
  readonly changed: Readonly<Record<string, string | null>>;
  /** A digest of every path and object id, for a clone that lacks `base`. */
  readonly digest: string;
  /** A digest of each untracked file's path and object id, so that committing the file unedited is no change. */
  readonly untracked: readonly string[];
}

export interface ContentChange {
  /** Relative to the project root. Empty if files differ and their paths cannot be determined. */
  readonly paths: readonly string[];
}

/** For example: "app.ts", "prompt.md" changed. */
export function describeContentChange({ paths }: ContentChange): string {
  return `${paths.length > 0 ? quoteList(paths, 10) : "tracked files"} changed`;
}

/** Compares two records without the files. A file that only one side loaded is unknown, and so no change. */
export function findLoadedChange(before: SystemContent, after: SystemContent): ContentChange | undefined {
  const paths = Object.entries(before.loaded)
    .filter(([path, digest]) => (getOwnProperty(after.loaded, path) ?? digest) !== digest)
    .map(([path]) => path);
  return paths.length > 0 ? { paths: mergeSorted(paths) } : undefined;
}

/** `content`, plus the files that only `others` loaded. */
export function mergeLoadedFiles(content: SystemContent, others: readonly SystemContent[]): SystemContent {
  const entries = [...others, content].flatMap(({ loaded }) => Object.entries(loaded));
  return { ...content, loaded: Object.fromEntries(entries) };
}
