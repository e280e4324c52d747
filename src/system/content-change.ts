import { resolve } from "node:path";
import type { ContentChange, SystemContent, TrackedContent } from "../core/run/content.ts";
import { mergeSorted } from "../python-compat/text.ts";
import { isGeneratedReport } from "./generated-report.ts";
import { getHeadCommit } from "./git.ts";
import { computeFileDigest } from "./loaded-modules.ts";
import { toRelativePath } from "./paths.ts";
import { listChangedPaths, matchesTrackedDigest } from "./tracked-files.ts";

/** The output flags of the current command, which has truncated these files. They are relative to the working directory. */
export interface OutputFiles {
  readonly out?: string;
  readonly markdown?: string;
  readonly junit?: string;
}

/** How the files in the project `root` differ from `content`. A missing untracked file is unknown, and so no change. */
export function findContentChange(
  root: string,
  { loaded, tracked }: SystemContent,
  outputFiles: OutputFiles = {},
): ContentChange | undefined {
  const loadedPaths = Object.entries(loaded)
    .filter(([path, digest]) => (computeFileDigest(resolve(root, path)) ?? digest) !== digest)
    .map(([path]) => path);
  const trackedChange = tracked && findTrackedChange(root, tracked, outputFiles);
  return trackedChange || loadedPaths.length > 0
    ? { paths: mergeSorted(loadedPaths, trackedChange?.paths ?? []) }
    : undefined;
}

function findTrackedChange(
  root: string,
  tracked: TrackedContent,
  { out, markdown, junit }: OutputFiles,
): ContentChange | undefined {
  const repositoryRoot = resolve(root, tracked.repository);
  const changedPaths = listChangedPaths(repositoryRoot, tracked);
  if (changedPaths === undefined) {
    // Without a repository, as in a container that has only the files, no file is tracked.
    const isSame = matchesTrackedDigest(repositoryRoot, tracked) ?? getHeadCommit(root) === undefined;
    return isSame ? undefined : { paths: [] };
  }
  const outputPaths = [out, markdown, junit].map((path) => path && resolve(path));
  const paths = changedPaths
    .map((path) => resolve(repositoryRoot, path))
    .filter((path) => !outputPaths.includes(path) && !isGeneratedReport(path))
    .map((path) => toRelativePath({ root }, path));
  return paths.length > 0 ? { paths } : undefined;
}
