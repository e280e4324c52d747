import { resolve } from "node:path";
import { mergeLoadedFiles, type SystemContent } from "../core/run/content.ts";
import { collectLoadedModules, computeFileDigest, watchModuleLoads } from "../system/loaded-modules.ts";
import { toRelativePath } from "../system/paths.ts";
import { captureTrackedContent } from "../system/tracked-files.ts";
import type { RecordedFiles } from "./artifacts.ts";
import type { Suite } from "./suite.ts";

/** Returns the content so far: the same object, until the target or a check loads another module. */
export type GetContent = () => SystemContent | undefined;

/**
 * Call it before the first call. Records nothing if git fails in `repositoryRoot`, because a record without the tracked
 * files would hide their changes.
 */
export function createContentRecorder(
  { root, location, casesFile }: Suite,
  { artifacts }: RecordedFiles,
  repositoryRoot: string | undefined,
): GetContent {
  const tracked = repositoryRoot === undefined ? undefined : captureTrackedContent(root, repositoryRoot);
  if (repositoryRoot !== undefined && tracked === undefined) return () => undefined;
  watchModuleLoads();
  const declaredEntries = [location, ...(casesFile ? [casesFile] : []), ...Object.keys(artifacts)].flatMap((path) => {
    const digest = computeFileDigest(resolve(root, path));
    return digest === undefined ? [] : [[path, digest]];
  });
  let cached: { loadCount: number; content: SystemContent } | undefined;
  return () => {
    const { digestsByPath, loadCount } = collectLoadedModules();
    if (cached?.loadCount !== loadCount) {
      const moduleEntries = [...digestsByPath].map(([path, digest]) => [toRelativePath({ root }, path), digest]);
      cached = { loadCount, content: { loaded: Object.fromEntries([...declaredEntries, ...moduleEntries]), tracked } };
    }
    return cached.content;
  };
}

/** Adds the files that `earlier` loaded. If `earlier` has no content record, the combined samples have none either. */
export function continueContent(
  getContent: GetContent,
  earlier: { readonly content?: SystemContent } | undefined,
): GetContent {
  if (earlier === undefined) return getContent;
  const merged = new WeakMap<SystemContent, SystemContent>();
  return () => {
    const [content, earlierContent] = [getContent(), earlier.content];
    return (
      content &&
      earlierContent &&
      merged.getOrInsertComputed(content, () => mergeLoadedFiles(content, [earlierContent]))
    );
  };
}
