import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { toRelativePath } from "../system/paths.ts";
import { listTempFiles, syncDirectory } from "../system/write-file.ts";
import { getEvidencePath } from "./evidence.ts";
import { getRetrySamplesPath, removeJournal } from "./journal-files.ts";
import { assertSafeName, getPartialStore, isSafeName, listStoredSuites, openStore, type Store } from "./layout.ts";
import { readRawDocument } from "./raw-document.ts";
import { getOmittedResponsesPath, listRunFiles } from "./runs.ts";

interface RunRef {
  readonly store: Store;
  readonly key: string;
}

export interface Removal {
  readonly suite: string;
  readonly key: string;
  readonly hadDocument: boolean;
  /** The number of other files deleted: journal segments, sidecar files and temporary files. */
  readonly auxiliaryFileCount: number;
}

/**
 * Finds the runs rejudged from `key`, transitively, in every suite of the tenant. A source precedes its replays.
 * `unreadableFiles` lists the files that could not be parsed, and so may be replays.
 */
export function findReplays(sourceStore: Store, key: string): { replays: RunRef[]; unreadableFiles: string[] } {
  assertSafeName(key, "run key");
  const stores = listStoredSuites(sourceStore.root)
    .filter(({ tenant }) => tenant === sourceStore.tenant)
    .map((address) => openStore(sourceStore.root, address));
  const candidates = [...stores, ...stores.map(getPartialStore)].flatMap((store) => {
    const { keys, unrecognizedFiles } = listRunFiles(store);
    return [...keys, ...unrecognizedFiles.map((name) => name.slice(0, -".json".length))]
      .filter((candidateKey) => candidateKey !== key)
      .map((candidateKey) => ({ store, key: candidateKey }));
  });
  const runsBySourceKey = Map.groupBy(candidates, (run) => {
    const document = readRawDocument(run.store, getDocumentPath(run));
    return document && (document.rejudged_from ?? "");
  });

  const replays = [...(runsBySourceKey.get(key) ?? [])];
  runsBySourceKey.delete(key);
  for (const replay of replays) {
    replays.push(...(runsBySourceKey.get(replay.key) ?? []));
    runsBySourceKey.delete(replay.key);
  }
  return {
    replays,
    unreadableFiles: (runsBySourceKey.get(undefined) ?? []).map((run) =>
      toRelativePath(sourceStore, getDocumentPath(run)),
    ),
  };
}

/** Uses only file names, so it also deletes an unreadable run. */
export function removeRun(run: RunRef): Removal {
  const { store, key } = run;
  // Delete the journal before the document: a journal without a document is listed as an unfinished run.
  const segmentCount = removeJournal(store, key);
  // Delete the sidecar files before the document too: a retry finds a replay only by its document's `rejudged_from`.
  const sidecarPaths = isSafeName(key)
    ? [getEvidencePath, getRetrySamplesPath, getOmittedResponsesPath].map((getPath) => getPath(store, key))
    : [];
  const sidecarCount = sidecarPaths.filter(removeIfExists).length;
  const hadDocument = removeIfExists(getDocumentPath(run));
  const tempFileCount = listTempFiles(getDocumentPath(run)).filter(removeIfExists).length;
  // Delete again: `migrate` may have renamed its temporary file to this path before that file was deleted.
  removeIfExists(getDocumentPath(run));
  if (hadDocument || tempFileCount > 0) syncDirectory(store.runsDirectory);
  return { suite: store.suite, key, hadDocument, auxiliaryFileCount: segmentCount + tempFileCount + sidecarCount };
}

/** Unlike `getRunPath`, accepts an unrecognized file name, and a symbolic link, which is deleted but not followed. */
function getDocumentPath({ store, key }: RunRef): string {
  return join(store.runsDirectory, `${key}.json`);
}

function removeIfExists(path: string): boolean {
  const existed = existsSync(path);
  rmSync(path, { force: true });
  return existed;
}
