import type { Run } from "../../core/run/run.ts";
import { isIgnoredFile } from "../../system/git.ts";
import { mapValues } from "../../util/collections.ts";

/** `run`, with only the digest of each artifact that git ignores, because the baseline is committed. */
export function omitIgnoredText(root: string, run: Run): Run {
  const artifacts = mapValues(run.artifacts, (artifact, path) =>
    artifact.text !== undefined && isIgnoredFile(root, path) ? { ...artifact, text: undefined } : artifact,
  );
  return { ...run, artifacts };
}
