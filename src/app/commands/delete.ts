import { keyOf } from "../../core/run/key.ts";
import { readBaseline } from "../../store/baseline.ts";
import { getPartialStore } from "../../store/layout.ts";
import { findReplays, type Removal, removeRun } from "../../store/remove-run.ts";
import { Refusal } from "../../util/errors.ts";
import type { Project } from "../project/project.ts";
import { LATEST } from "../project/resolve-run.ts";

interface Deletion {
  readonly key: string;
  /** Each run that had any file, starting with the run `key`. */
  readonly removed: readonly Removal[];
  /** Files that could not be read, and so may be replays of the run. */
  readonly unreadableFiles: readonly string[];
}

/** Deletes a run and every file that holds its answers. Idempotent: a retry after a crash deletes the rest. */
export function deleteRun({ store, command }: Project, key: string): Deletion {
  if (key === LATEST) {
    throw new Refusal(
      "invalid_argument",
      "`delete` takes a whole key: `latest` would remove another run each time it was repeated.",
      { remedy: `See the keys: ${command("list")}` },
    );
  }
  const baseline = readBaseline(store);
  if (baseline && keyOf(baseline) === key) {
    throw new Refusal("conflict", `Run ${key} is the baseline, so it was not deleted.`, {
      remedy: `Promote another run first: ${command("promote", "--run", LATEST, "--replacing", key)}`,
    });
  }
  const { replays, unreadableFiles } = findReplays(store, key);
  // Delete a replay before its source, because a retry finds the replay only through the source.
  const runsToDelete = [{ store, key }, { store: getPartialStore(store), key }, ...replays].reverse();
  const removed = runsToDelete
    .map(removeRun)
    .filter(({ hadDocument, auxiliaryFileCount }) => hadDocument || auxiliaryFileCount > 0);
  return { key, removed: removed.reverse(), unreadableFiles };
}
