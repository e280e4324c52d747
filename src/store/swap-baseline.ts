import { once } from "node:events";
import { renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../core/run/run.ts";
import { serializeRunChunks } from "../format/stored/run-chunks.ts";
import { getErrorCode, listDirectory } from "../system/read-file.ts";
import {
  createDirectory,
  createTempPath,
  type FileContent,
  SHARED_FILE_MODE,
  syncDirectory,
  writeNewFile,
} from "../system/write-file.ts";
import { Refusal } from "../util/errors.ts";
import { limitDocumentSize } from "../util/limits.ts";
import { getBaselineLocation, parseBaseline, readBaselineBytes } from "./baseline.ts";
import { assertInsideStore, prepareStore, type Store } from "./layout.ts";

const SWAP_TIMEOUT_MS = 5000;
const IS_WINDOWS = process.platform === "win32";
const CONFLICT_ERROR_CODES = IS_WINDOWS ? ["ENOENT", "EPERM", "EBUSY", "EADDRINUSE"] : ["ENOENT"];

/**
 * Replaces the baseline with `buildReplacement(current)`, and returns the replaced baseline.
 * `buildReplacement` refuses by throwing, and is called again after each conflict with a concurrent writer.
 */
export async function swapBaseline(
  store: Store,
  buildReplacement: (current: Run | undefined) => Run,
): Promise<Run | undefined> {
  let deadline: number | undefined;
  for (;;) {
    const expectedBytes = readBaselineBytes(store);
    const current = expectedBytes && parseBaseline(store, expectedBytes);
    const content = limitDocumentSize(serializeRunChunks(buildReplacement(current)), getBaselineLocation(store));
    try {
      if (await runWithWindowsMutex(store, () => trySwap(store, expectedBytes, content))) return current;
    } catch (error) {
      if (!CONFLICT_ERROR_CODES.includes(getErrorCode(error) ?? "")) throw error;
    }
    deadline ??= performance.now() + SWAP_TIMEOUT_MS;
    if (performance.now() > deadline) {
      throw new Refusal(
        "conflict",
        `not replaced: timed out after ${SWAP_TIMEOUT_MS} ms because of concurrent writes.`,
        { location: getBaselineLocation(store), remedy: "Run the command again." },
      );
    }
    await sleep(Math.random() * 100);
  }
}

/**
 * A lock-free compare-and-swap, so a crash leaves no stale lock. Each writer stages a file and deletes those of the
 * other writers, which makes their renames fail. Returns false on a conflict.
 */
function trySwap(store: Store, expectedBytes: Buffer | undefined, content: FileContent): boolean {
  const stagingDirectory = assertInsideStore(store, join(store.runsDirectory, ".staging"));
  prepareStore(store);
  createDirectory(stagingDirectory);
  createDirectory(dirname(store.baselineFile));
  const stagedPath = createTempPath(join(stagingDirectory, "baseline"));
  try {
    writeNewFile(stagedPath, content, SHARED_FILE_MODE);
    const stagedNames = listDirectory(stagingDirectory);
    if (!stagedNames.includes(basename(stagedPath))) return false;
    for (const name of stagedNames)
      if (name !== basename(stagedPath)) rmSync(join(stagingDirectory, name), { force: true });
    // Read only after the deletions: until then, another writer could rename its file after this read.
    const actualBytes = readBaselineBytes(store);
    if (actualBytes && expectedBytes ? !actualBytes.equals(expectedBytes) : actualBytes !== expectedBytes) return false;
    renameSync(stagedPath, store.baselineFile);
    syncDirectory(dirname(store.baselineFile));
    return true;
  } finally {
    rmSync(stagedPath, { force: true });
  }
}

/**
 * Windows deletes by handle, so it could delete a staged file after its rename. A named pipe serves as a mutex that
 * is released when the process exits.
 */
async function runWithWindowsMutex(store: Store, work: () => boolean): Promise<boolean> {
  if (!IS_WINDOWS) return work();
  const { createServer } = await import("node:net");
  const pipe = createServer().listen(`\\\\.\\pipe\\digline-${store.tenant}-${store.suite}`);
  try {
    await once(pipe, "listening");
    return work();
  } finally {
    pipe.close();
  }
}
