import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Register, RegisterEntry } from "../core/history/register.ts";
import { formatRegisterLine, isMalformedLine, parseRegister } from "../format/stored/register-lines.ts";
import { toRelativePath } from "../system/paths.ts";
import { decodeUtf8, readBytes } from "../system/read-file.ts";
import { createDirectory, SHARED_FILE_MODE, syncDirectory } from "../system/write-file.ts";
import { Refusal, withDefaultRemedy } from "../util/errors.ts";
import { assertDocumentSize, MAX_MB } from "../util/limits.ts";
import { prepareStore, type Store } from "./layout.ts";

/** The time allowed for another process to complete a write that is in progress. */
const POLL_INTERVAL_MS = 250;

/** The register's bytes. `fragment` is a partially written last line, which may end inside a UTF-8 sequence. */
interface RegisterContents {
  readonly completeLines: Buffer;
  readonly fragment: Buffer;
}

export function getRegisterLocation(store: Store): string {
  return toRelativePath(store, store.registerFile);
}

/** Returns an empty register if the file does not exist. Refuses an invalid file. */
export function readRegister(store: Store): Register {
  const { completeLines, fragment } = readContents(store);
  const { entries, torn } = parseRegisterBytes(store, completeLines);
  return { entries, torn: torn || fragment.length > 0 };
}

/**
 * Appends `entry` with a single `O_APPEND` write, which the kernel serializes among writers, the Python tool included.
 * Returns whether it erased a partial line left by an interrupted writer.
 */
export async function appendToRegister(store: Store, entry: RegisterEntry): Promise<boolean> {
  const { completeLines, fragment } = await readStableContents(store);
  if (parseRegisterBytes(store, completeLines).torn) {
    throw new Refusal("invalid_input", "the last line is not valid JSON, so the entry was not appended.", {
      location: getRegisterLocation(store),
      remedy: formatRepairRemedy(store),
    });
  }
  const lacksFinalNewline = fragment.length === 0 && completeLines.length > 0 && completeLines.at(-1) !== 0x0a;
  const line = (lacksFinalNewline ? "\n" : "") + formatRegisterLine(entry);
  const byteCount = completeLines.length + fragment.length + Buffer.byteLength(line);
  assertDocumentSize(byteCount, getRegisterLocation(store), "Move its oldest lines to another file.");
  prepareStore(store);
  createDirectory(dirname(store.registerFile));
  // Overwrite `fragment` with spaces; truncation could delete a concurrent append.
  if (fragment.length > 0) writeAndSync(store, `${" ".repeat(fragment.length - 1)}\n`, completeLines.length);
  writeAndSync(store, line);
  syncDirectory(dirname(store.registerFile));
  return fragment.length > 0;
}

function parseRegisterBytes(store: Store, bytes: Buffer): Register {
  const text = decodeUtf8(bytes, getRegisterLocation(store));
  try {
    return parseRegister(text, getRegisterLocation(store));
  } catch (error) {
    throw withDefaultRemedy(error, formatRepairRemedy(store));
  }
}

function formatRepairRemedy(store: Store): string {
  return `Fix or remove that line. To see its history: git log -p -- ${getRegisterLocation(store)}`;
}

function readContents(store: Store): RegisterContents {
  const bytes = readBytes(store.registerFile, getRegisterLocation(store), MAX_MB.document) ?? Buffer.alloc(0);
  const lastLineOffset = bytes.lastIndexOf("\n") + 1;
  const lastLine = bytes.toString("utf8", lastLineOffset);
  // A leading space means that a process was interrupted while it overwrote the fragment with spaces.
  const fragmentOffset = /^[{ ]/.test(lastLine) && isMalformedLine(lastLine) ? lastLineOffset : bytes.length;
  return { completeLines: bytes.subarray(0, fragmentOffset), fragment: bytes.subarray(fragmentOffset) };
}

/** Rereads until `fragment` is empty or unchanged for `POLL_INTERVAL_MS`: a growing one has an active writer. */
async function readStableContents(store: Store): Promise<RegisterContents> {
  for (let contents = readContents(store); ;) {
    if (contents.fragment.length === 0) return contents;
    await sleep(POLL_INTERVAL_MS);
    const reread = readContents(store);
    if (reread.completeLines.length === contents.completeLines.length && reread.fragment.equals(contents.fragment))
      return reread;
    contents = reread;
  }
}

/** Writes `text` at the byte offset `position`, or appends it if `position` is undefined. */
function writeAndSync(store: Store, text: string, position?: number): void {
  const descriptor = openSync(store.registerFile, position === undefined ? "a" : "r+", SHARED_FILE_MODE);
  try {
    const bytesWritten = writeSync(descriptor, text, position);
    const byteLength = Buffer.byteLength(text);
    if (bytesWritten < byteLength) {
      throw new Refusal("io_error", `wrote only ${bytesWritten} of ${byteLength} bytes.`, {
        location: getRegisterLocation(store),
        remedy: "Free some disk space, then try again.",
      });
    }
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
