import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { getErrorCode, listDirectory } from "./read-file.ts";

/** Runs contain answers and prompts, so only the owner may read them. */
export const PRIVATE_FILE_MODE = 0o600;

/** For a file that is committed to git. The umask applies. */
export const SHARED_FILE_MODE = 0o666;

/** Flushes the entries of `directory`, so that they survive a power loss. Windows cannot fsync a directory. */
export function syncDirectory(directory: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(directory, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Creates one level at a time, because a recursive `mkdirSync` reports ENOSPC and EROFS as ENOENT. */
export function createDirectory(directory: string): void {
  if (existsSync(directory)) return;
  createDirectory(dirname(directory));
  try {
    mkdirSync(directory);
  } catch (error) {
    if (getErrorCode(error) !== "EEXIST") throw error;
  }
  syncDirectory(dirname(directory));
}

function getTempPrefix(basePath: string): string {
  return `.tmp-${basename(basePath)}-`;
}

/** A unique sibling of `basePath`. It has no `.json` suffix, because the Python tool would parse it as a run. */
export function createTempPath(basePath: string): string {
  return join(dirname(basePath), `${getTempPrefix(basePath)}${process.pid}-${Math.random().toString(36).slice(2)}`);
}

/** Lists the files named by `createTempPath(basePath)`: writes in progress, and files left by a crash. */
export function listTempFiles(basePath: string): string[] {
  const [directory, prefix] = [dirname(basePath), getTempPrefix(basePath)];
  return listDirectory(directory).flatMap((name) => (name.startsWith(prefix) ? join(directory, name) : []));
}

/** One string, or a sequence of chunks. */
export type FileContent = string | Iterable<string>;

export function writeNewFile(path: string, content: FileContent, mode = PRIVATE_FILE_MODE): void {
  const descriptor = openSync(path, "wx", mode);
  try {
    for (const chunk of typeof content === "string" ? [content] : content) writeFileSync(descriptor, chunk);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

interface WriteOptions {
  readonly mode?: number;
  /** Passed to `createTempPath`; defaults to `path`. Deleting a run also deletes the temporary files based on it. */
  readonly tempPathBase?: string;
  /** Called after the temporary file is written. If it returns false, `path` is left unchanged. */
  readonly shouldRename?: () => boolean;
}

/** Readers see either the old content or the complete new content, even after a crash. */
export function writeAtomically(path: string, content: FileContent, options: WriteOptions = {}): void {
  const { mode, tempPathBase = path, shouldRename } = options;
  createDirectory(dirname(path));
  const tempPath = createTempPath(tempPathBase);
  try {
    writeNewFile(tempPath, content, mode);
    if (shouldRename?.() !== false) renameSync(tempPath, path);
  } finally {
    rmSync(tempPath, { force: true });
  }
  syncDirectory(dirname(path));
}
