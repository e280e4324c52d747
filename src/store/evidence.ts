import { join } from "node:path";
import type { EvidenceRecord } from "../core/findings/evidence-record.ts";
import { toRelativePath } from "../system/paths.ts";
import { listDirectory, readBytes } from "../system/read-file.ts";
import { writeAtomically } from "../system/write-file.ts";
import { limitDocumentSize, MAX_MB } from "../util/limits.ts";
import { assertInsideStore, assertSafeName, prepareStore, type Store } from "./layout.ts";
import { getRunPath } from "./runs.ts";

/** A subdirectory, because the Python tool parses every `.json` file in `runsDirectory` as a run. */
function getEvidenceDirectory(store: Store): string {
  return join(store.runsDirectory, ".evidence");
}

export function getEvidencePath(store: Store, key: string): string {
  assertSafeName(key, "run key");
  return assertInsideStore(store, join(getEvidenceDirectory(store), `${key}.json`));
}

/** Sorted oldest first. The run of a key may no longer exist. */
export function listEvidenceKeys(store: Store): string[] {
  return listDirectory(getEvidenceDirectory(store)).flatMap((name) => /^(\d[\w-]{0,150})\.json$/.exec(name)?.[1] ?? []);
}

/** Returns `undefined` if the file is absent, and `""` if it is unreadable, so that it counts as corrupt. */
export function readEvidence(store: Store, key: string): string | undefined {
  try {
    return readBytes(getEvidencePath(store, key), key, MAX_MB.document)?.toString();
  } catch {
    return "";
  }
}

export function writeEvidence(store: Store, record: EvidenceRecord): void {
  prepareStore(store);
  const path = getEvidencePath(store, record.run_key);
  writeAtomically(path, limitDocumentSize([`${JSON.stringify(record)}\n`], toRelativePath(store, path)), {
    tempPathBase: getRunPath(store, record.run_key),
  });
}
