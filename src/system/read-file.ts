import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { Refusal } from "../util/errors.ts";
import { MEGABYTE } from "../util/limits.ts";

export function getErrorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** Returns the result of `work`, or `undefined` if it throws ENOENT. */
export function tryIgnoreMissing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (getErrorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

export function listDirectory(directory: string): string[] {
  return tryIgnoreMissing(() => readdirSync(directory).sort()) ?? [];
}

function getFileSize(path: string, location: string): number | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() === false) throw new Refusal("invalid_input", "not a regular file.", { location });
  return stats?.size;
}

/** Returns `undefined` if `path` does not exist. `location` identifies the file in a refusal. */
export function readBytes(path: string, location: string, maxMegabytes: number): Buffer | undefined {
  const size = getFileSize(path, location);
  if (size === undefined) return undefined;
  if (size > maxMegabytes * MEGABYTE) {
    throw new Refusal("limit_exceeded", `${size} bytes is over the limit of ${maxMegabytes} MB.`, { location });
  }
  return tryIgnoreMissing(() => readFileSync(path));
}

/**
 * Reads a file of any size in blocks of complete lines, each of at most `maxMegabytes` and valid until the next one is
 * read. An unterminated last line is omitted. Yields nothing if `path` does not exist.
 */
export function* readLineBlocks(
  path: string,
  location: string,
  maxMegabytes: number,
): Generator<{ bytes: Buffer; offset: number }> {
  const size = getFileSize(path, location) ?? 0;
  const descriptor = tryIgnoreMissing(() => openSync(path, "r"));
  if (descriptor === undefined) return;
  try {
    const buffer = Buffer.allocUnsafe(Math.min(size, Math.floor(maxMegabytes * MEGABYTE)));
    for (let offset = 0; offset < size;) {
      const bytesRead = readSync(descriptor, buffer, { position: offset });
      const length = buffer.subarray(0, bytesRead).lastIndexOf("\n") + 1;
      if (length === 0 && offset + bytesRead >= size) return;
      if (length === 0)
        throw new Refusal("limit_exceeded", `a line is over the limit of ${maxMegabytes} MB.`, { location });
      yield { bytes: buffer.subarray(0, length), offset };
      offset += length;
    }
  } finally {
    closeSync(descriptor);
  }
}

export function decodeUtf8(bytes: Uint8Array, location: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("invalid_input", "not valid UTF-8.", { location, remedy: "Save it as UTF-8." });
  }
}

/** Like `readBytes`, but decodes UTF-8 and refuses a missing file. */
export function readText(path: string, location: string, maxMegabytes: number): string {
  const bytes = readBytes(path, location, maxMegabytes);
  if (bytes === undefined) throw new Refusal("not_found", "the file does not exist.", { location });
  return decodeUtf8(bytes, location);
}
