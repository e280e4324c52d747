import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Run } from "../core/run/run.ts";
import { serializeRun } from "../format/stored/run-document.ts";
import { fitRunToLimit } from "../format/stored/run-size.ts";
import { getErrorMessage, quoteText, Refusal } from "../util/errors.ts";

/** Writes `text` to a `path` from the command line, creating its directory. */
export function writeOutputFile(path: string, text: string): void {
  withWriteRefusal(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  });
}

/** Writes `run` so that `digline import` can read it: without its responses, if it is over the size limit. */
export function writeRunFile(path: string, run: Run): void {
  writeOutputFile(path, serializeRun(fitRunToLimit(run, path)));
}

/**
 * Verifies that `path` is writable, and truncates it. A new file is removed again, because it would make the worktree
 * dirty.
 */
export function clearOutputFile(path: string): void {
  const existed = existsSync(path);
  writeOutputFile(path, "");
  if (!existed) rmSync(path);
}

export function createOutputDirectory(path: string): void {
  withWriteRefusal(path, () => mkdirSync(path, { recursive: true }));
}

function withWriteRefusal(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new Refusal("io_error", `Cannot write ${quoteText(path)}: ${getErrorMessage(error)}.`, {
      remedy: "Give a writable path.",
    });
  }
}
