import { existsSync } from "node:fs";
import { join } from "node:path";
import { keyOf } from "../core/run/key.ts";
import type { Run } from "../core/run/run.ts";
import { parseJson } from "../format/parsers/json.ts";
import { serializeRunChunks } from "../format/stored/run-chunks.ts";
import { toRun } from "../format/stored/run-document.ts";
import { writeWithinLimit } from "../format/stored/run-size.ts";
import { toRelativePath } from "../system/paths.ts";
import { listDirectory, readText, tryIgnoreMissing } from "../system/read-file.ts";
import { writeAtomically } from "../system/write-file.ts";
import { quoteText, Refusal } from "../util/errors.ts";
import { limitDocumentSize, MAX_MB } from "../util/limits.ts";
import { assertInsideStore, assertSafeName, isSafeName, prepareStore, type Store } from "./layout.ts";

const SIZE_REMEDY =
  "Split the suite, or use fewer samples or checks. After `run` or `gate`, the finished calls stay in the journal.";

export interface RunFiles {
  /** Sorted oldest first without opening any file: a key starts with its run's timestamp. */
  readonly keys: readonly string[];
  /** The other `.json` files in `runsDirectory`. */
  readonly unrecognizedFiles: readonly string[];
}

export function listRunFiles(store: Store): RunFiles {
  const names = listDirectory(store.runsDirectory).filter((name) => name.endsWith(".json"));
  const isRunFileName = (name: string): boolean => isSafeName(name) && /^\d{4}-\d\d-\d\d/.test(name);
  return {
    keys: names.filter(isRunFileName).map((name) => name.slice(0, -".json".length)),
    unrecognizedFiles: names.filter((name) => !isRunFileName(name)),
  };
}

export function describeUnrecognizedFile(name: string): string {
  return `${name}: the file name is not a run key.`;
}

export function getRunPath(store: Store, key: string): string {
  assertSafeName(key, "run key");
  return assertInsideStore(store, join(store.runsDirectory, `${key}.json`));
}

export function hasRun(store: Store, key: string): boolean {
  return existsSync(getRunPath(store, key));
}

/** `runCount` is how many runs the caller reads, which only affects speed. */
export function readRun(store: Store, key: string, runCount = 1): Run {
  const path = getRunPath(store, key);
  const location = toRelativePath(store, path);
  const run = toRun(parseJson(readText(path, location, MAX_MB.document), location), location, runCount);
  assertBelongsToStore(store, run, location);
  if (keyOf(run) === key) return run;
  throw new Refusal("invalid_input", `contains run ${keyOf(run)}, which does not match the file name.`, {
    location,
    remedy: "Rename the file to that key, or remove it.",
  });
}

export function assertBelongsToStore(store: Store, run: Run, location: string): void {
  if (run.tenant === store.tenant && run.suite === store.suite) return;
  throw new Refusal(
    "invalid_input",
    `belongs to tenant ${quoteText(run.tenant)} and suite ${quoteText(run.suite)}; expected ${store.tenant}/${store.suite}.`,
    { location },
  );
}

/** The responses of a run that was too large with them. The file is for the user: digline never reads it. */
export function getOmittedResponsesPath(store: Store, key: string): string {
  return assertInsideStore(store, join(store.runsDirectory, ".responses", `${key}.jsonl`));
}

/** Returns the stored run, which has no responses if `run` is over the size limit. Refuses if it is still over. */
export function writeRun(store: Store, run: Run): Run {
  const key = keyOf(run);
  const path = getRunPath(store, key);
  prepareStore(store);
  return writeWithinLimit(run, (candidate) => {
    if (candidate !== run)
      writeAtomically(getOmittedResponsesPath(store, key), formatResponseLines(run), { tempPathBase: path });
    writeAtomically(path, limitDocumentSize(serializeRunChunks(candidate), toRelativePath(store, path), SIZE_REMEDY));
  });
}

function* formatResponseLines({ results }: Run): Generator<string> {
  for (const { case_id, responses = [] } of results)
    for (const response of responses) yield `${JSON.stringify({ case_id, response })}\n`;
}

/**
 * Never recreates a run that is deleted concurrently: either `shouldRename` finds the run absent, or `delete` removes
 * the temporary file and the rename fails with ENOENT.
 */
export function rewriteRun(store: Store, run: Run): void {
  const path = getRunPath(store, keyOf(run));
  prepareStore(store);
  const content = limitDocumentSize(serializeRunChunks(run), toRelativePath(store, path));
  tryIgnoreMissing(() => writeAtomically(path, content, { shouldRename: () => existsSync(path) }));
}
