import { isRefusal, Refusal } from "./errors.ts";

export const MEGABYTE = 1024 * 1024;

/** Size limits, in megabytes. */
export const MAX_MB = { document: 400, cases: 100, artifact: 10, suite: 10 } as const;

/** The maximum nesting depth of a document, case or response. Real ones stay under 20. */
export const MAX_DEPTH = 200;

/** The maximum of a suite's `samples`. */
export const MAX_SAMPLES = 1000;

const DEFAULT_SIZE_REMEDY = "Split the suite, or use fewer samples or checks.";

function createSizeRefusal(location: string, remedy: string): Refusal {
  const reason = `not written: it would be over the limit of ${MAX_MB.document} MB, and could not be read.`;
  return new Refusal("limit_exceeded", reason, { location, remedy });
}

export function isSizeRefusal(error: unknown): error is Refusal {
  return isRefusal(error) && error.code === "limit_exceeded";
}

/** Refuses to write a document of `byteCount` bytes if its reader would refuse it. */
export function assertDocumentSize(byteCount: number, location: string, remedy = DEFAULT_SIZE_REMEDY): void {
  if (byteCount > MAX_MB.document * MEGABYTE) throw createSizeRefusal(location, remedy);
}

/** Yields `chunks`, and refuses as soon as their total size fails `assertDocumentSize`. */
export function* limitDocumentSize(
  chunks: Iterable<string>,
  location: string,
  remedy = DEFAULT_SIZE_REMEDY,
): Generator<string> {
  let byteCount = 0;
  try {
    for (const chunk of chunks) {
      byteCount += Buffer.byteLength(chunk);
      assertDocumentSize(byteCount, location, remedy);
      yield chunk;
    }
  } catch (error) {
    // One chunk exceeded V8's maximum string length, which is above the limit.
    const isTooLong = error instanceof RangeError && error.message === "Invalid string length";
    throw isTooLong ? createSizeRefusal(location, remedy) : error;
  }
}
