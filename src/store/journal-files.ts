import { rmSync } from "node:fs";
import { join } from "node:path";
import { listDirectory } from "../system/read-file.ts";
import { assertInsideStore, type Store } from "./layout.ts";
import { hasRun } from "./runs.ts";

/** The journal file of one execution of a run. */
interface JournalSegment {
  readonly key: string;
  /** 1 for the first execution. Each resume adds 1. */
  readonly segment: number;
  readonly path: string;
}

export function getPendingDirectory(store: Store): string {
  return assertInsideStore(store, join(store.runsDirectory, ".pending"));
}

/** The samples that `--retry-errors` starts from, kept for a finished run that has errors. */
export function getRetrySamplesPath(store: Store, key: string): string {
  return assertInsideStore(store, join(store.runsDirectory, ".samples", `${key}.jsonl`));
}

/** Every journal file, sorted by key and then by segment. */
export function listJournalSegments(store: Store): JournalSegment[] {
  const directory = getPendingDirectory(store);
  return listDirectory(directory)
    .flatMap((name) => {
      const [, key, segment] = /^(\d[\w-]{0,150})\.(\d+)\.jsonl$/.exec(name) ?? [];
      return key === undefined ? [] : [{ key, segment: Number(segment), path: join(directory, name) }];
    })
    .sort((a, b) => (a.key === b.key ? a.segment - b.segment : a.key < b.key ? -1 : 1));
}

/** Oldest first. A journal whose run exists was left by a crash after the run was written, and is ignored. */
export function listUnfinishedKeys(store: Store): string[] {
  return [...new Set(listJournalSegments(store).map(({ key }) => key))].filter((key) => !hasRun(store, key));
}

/** Returns the number of files removed. */
export function removeJournal(store: Store, key: string): number {
  const segments = listJournalSegments(store).filter((segment) => segment.key === key);
  for (const { path } of segments) rmSync(path, { force: true });
  return segments.length;
}
