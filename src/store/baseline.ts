import type { Run } from "../core/run/run.ts";
import { parseRun } from "../format/stored/run-document.ts";
import { toRelativePath } from "../system/paths.ts";
import { decodeUtf8, readBytes } from "../system/read-file.ts";
import { isRefusal, withDefaultRemedy } from "../util/errors.ts";
import { MAX_MB } from "../util/limits.ts";
import type { Store } from "./layout.ts";
import { assertBelongsToStore } from "./runs.ts";

export function getBaselineLocation(store: Store): string {
  return toRelativePath(store, store.baselineFile);
}

export function readBaselineBytes(store: Store): Buffer | undefined {
  return readBytes(store.baselineFile, getBaselineLocation(store), MAX_MB.document);
}

export function readBaseline(store: Store): Run | undefined {
  const bytes = readBaselineBytes(store);
  return bytes && parseBaseline(store, bytes);
}

/** If the document is invalid, the refusal's remedy is the git command that restores a valid baseline. */
export function parseBaseline(store: Store, bytes: Uint8Array): Run {
  const location = getBaselineLocation(store);
  const text = decodeUtf8(bytes, location);
  try {
    const baseline = parseRun(text, location);
    assertBelongsToStore(store, baseline, location);
    return baseline;
  } catch (error) {
    const conflictRemedy = [
      "Two branches each promoted a run. Keep one side's entire baseline, then gate the merged code against it:",
      `  git checkout --theirs -- ${location}   # or --ours`,
      `  git add ${location}`,
    ];
    const isConflict = isRefusal(error) && error.code === "merge_conflict";
    throw withDefaultRemedy(
      error,
      isConflict ? conflictRemedy : `Restore the committed baseline: git checkout HEAD -- ${location}`,
    );
  }
}
