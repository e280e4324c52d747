import { join } from "node:path";
import { toRelativePath } from "../system/paths.ts";
import { readText } from "../system/read-file.ts";
import { isRefusal } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";
import { MAX_MB } from "../util/limits.ts";
import { assertInsideStore, type Store } from "./layout.ts";

/** Parses `path` without validation or migration. Returns `undefined` if it is refused or is not a JSON object. */
export function readRawDocument(store: Store, path: string): Record<string, unknown> | undefined {
  try {
    const document: unknown = JSON.parse(
      readText(assertInsideStore(store, path), toRelativePath(store, path), MAX_MB.document),
    );
    return isRecord(document) ? document : undefined;
  } catch (error) {
    if (isRefusal(error) || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Returns the `schema_version` of the document at `path`, or `undefined` if it is not a number. */
export function readSchemaVersion(store: Store, path: string): number | undefined {
  const schemaVersion = readRawDocument(store, path)?.schema_version;
  return typeof schemaVersion === "number" ? schemaVersion : undefined;
}

/** `fileName` is relative to `store.runsDirectory`. */
export function readRawRun(store: Store, fileName: string): Record<string, unknown> | undefined {
  return readRawDocument(store, join(store.runsDirectory, fileName));
}
