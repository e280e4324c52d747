import { closeSync, fsyncSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatTimestamp, keyOf, parseKeyTimestamp } from "../core/run/key.ts";
import { formatJournalLine, type JournalLine, parseJournal } from "../format/stored/journal-lines.ts";
import { toRelativePath } from "../system/paths.ts";
import { getErrorCode, readLineBlocks } from "../system/read-file.ts";
import { createDirectory, PRIVATE_FILE_MODE, syncDirectory, writeAtomically } from "../system/write-file.ts";
import { Refusal } from "../util/errors.ts";
import { assertDocumentSize, MAX_MB } from "../util/limits.ts";
import { getPendingDirectory, getRetrySamplesPath, listJournalSegments } from "./journal-files.ts";
import { prepareStore, type Store } from "./layout.ts";
import { getRunPath, hasRun, listRunFiles } from "./runs.ts";

const SYNC_INTERVAL_MS = 1000;

/** A journal may have any size, but `readLines` holds each line in one block. */
function formatReadableLine(line: JournalLine): string {
  const text = formatJournalLine(line);
  assertDocumentSize(text.length, "A journal line");
  return text;
}

/** One segment, open for appending. A line survives kill -9 at once, and a power loss after the next fsync. */
class Journal {
  readonly key: string;
  readonly segment: number;
  readonly #path: string;
  readonly #descriptor: number;
  #writeError: unknown;
  #syncedAt = performance.now();

  constructor(store: Store, key: string, segment: number) {
    this.key = key;
    this.segment = segment;
    this.#path = join(getPendingDirectory(store), `${key}.${segment}.jsonl`);
    prepareStore(store);
    createDirectory(getPendingDirectory(store));
    this.#descriptor = openSync(this.#path, "wx", PRIVATE_FILE_MODE);
    syncDirectory(getPendingDirectory(store));
  }

  append(line: JournalLine): void {
    // A failed write may have left a partial line, which `parseJournal` accepts only at the end of the file.
    if (this.#writeError) throw this.#writeError;
    const text = formatReadableLine(line);
    try {
      writeFileSync(this.#descriptor, text);
    } catch (error) {
      this.#writeError = error;
      throw error;
    }
    if (performance.now() - this.#syncedAt < SYNC_INTERVAL_MS) return;
    fsyncSync(this.#descriptor);
    this.#syncedAt = performance.now();
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  discard(): void {
    this.close();
    rmSync(this.#path, { force: true });
  }
}

interface OpenJournal {
  readonly createdAt: string;
  readonly journal: Journal;
}

/**
 * Reserves a unique key by creating its journal. The key's time is `nowMicros`, moved past that of every stored run, so
 * that a new run is `latest` even after the clock stepped back.
 */
export function reserveRun(store: Store, configHash: string, nowMicros: number): OpenJournal {
  const newestKeys = [listRunFiles(store).keys.at(-1), listJournalSegments(store).at(-1)?.key];
  const usedTimes = newestKeys.map((key) => parseKeyTimestamp(key ?? "")).filter(Number.isSafeInteger);
  for (let micros = Math.max(nowMicros, ...usedTimes.map((time) => time + 1)); ; micros++) {
    const createdAt = formatTimestamp(micros);
    const journal = tryCreateSegment(store, keyOf({ created_at: createdAt, config_hash: configHash }), 1);
    if (journal !== undefined && !hasRun(store, journal.key)) return { createdAt, journal };
    journal?.discard();
  }
}

export function openNextSegment(store: Store, configHash: string, createdAt: string): OpenJournal {
  const key = keyOf({ created_at: createdAt, config_hash: configHash });
  const lastSegment = listJournalSegments(store).findLast((file) => file.key === key)?.segment ?? 0;
  const journal = tryCreateSegment(store, key, lastSegment + 1);
  if (journal !== undefined) return { createdAt, journal };
  throw new Refusal("conflict", `Another process has just resumed run ${key}.`, { remedy: "Wait for it to finish." });
}

function tryCreateSegment(store: Store, key: string, segment: number): Journal | undefined {
  try {
    return new Journal(store, key, segment);
  } catch (error) {
    if (getErrorCode(error) === "EEXIST" && (error as NodeJS.ErrnoException).syscall === "open") return undefined;
    throw error;
  }
}

/** The lines of all segments of run `key`, in the order written. */
export function readJournal(store: Store, key: string): JournalLine[] {
  return listJournalSegments(store)
    .filter((file) => file.key === key)
    .flatMap(({ path }) => readLines(store, path));
}

/** Call it before the run is written. */
export function writeRetrySamples(store: Store, key: string, lines: readonly JournalLine[]): void {
  writeAtomically(getRetrySamplesPath(store, key), lines.values().map(formatReadableLine), {
    tempPathBase: getRunPath(store, key),
  });
}

/** Empty for a run that has no errors, or that was made elsewhere. */
export function readRetrySamples(store: Store, key: string): JournalLine[] {
  return readLines(store, getRetrySamplesPath(store, key));
}

function readLines(store: Store, path: string): JournalLine[] {
  const location = toRelativePath(store, path);
  return readLineBlocks(path, location, MAX_MB.document)
    .flatMap(({ bytes, offset }) => parseJournal(bytes, offset === 0 ? location : `${location}, from byte ${offset}`))
    .toArray();
}
