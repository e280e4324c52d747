import { Refusal } from "../util/errors.ts";
import { getErrorCode } from "./read-file.ts";

const DISK_FULL = ["the disk is full", "Free some disk space"] as const;
const PERMISSION_DENIED = ["permission was denied", "Check its owner and its mode"] as const;

const CAUSES_BY_ERROR_CODE: Readonly<Record<string, readonly [cause: string, remedy: string]>> = {
  ENOSPC: DISK_FULL,
  EDQUOT: DISK_FULL,
  EROFS: ["the file system is read-only", "Make it writable"],
  EACCES: PERMISSION_DENIED,
  EPERM: PERMISSION_DENIED,
};

/**
 * Converts a failed system call to a refusal, and returns `undefined` for any other error. `nextStep` ends the remedy:
 * it is the action to take after the cause is fixed.
 */
export function toFileSystemRefusal(error: unknown, nextStep = "try again."): Refusal | undefined {
  if (!(error instanceof Error && "syscall" in error)) return undefined;
  // An error from a call on a descriptor has no `path`, and only files in the store are held open.
  const { path = ".digline" } = error as NodeJS.ErrnoException;
  const [cause, remedy] = CAUSES_BY_ERROR_CODE[getErrorCode(error) ?? ""] ?? [];
  return new Refusal("io_error", cause ? `${cause}.` : error.message, {
    // Node's own message already includes the path.
    location: cause && path,
    remedy: `${remedy ?? "Fix the cause"}, then ${nextStep}`,
  });
}
