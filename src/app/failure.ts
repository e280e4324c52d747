import { EXIT } from "../core/compare/exit-code.ts";
import type { Failure } from "../report/suite-result.ts";
import { toFileSystemRefusal } from "../system/file-errors.ts";
import { maskSecrets } from "../system/secrets.ts";
import { getErrorMessage, isRefusal } from "../util/errors.ts";

/** The exit code and the masked message for any error that a use case throws. */
export function classifyFailure(error: unknown): Failure {
  // Tests `name`, because a suite may throw from another copy of the library.
  if (error instanceof Error && error.name === "Unfinished")
    return { exitCode: EXIT.unjudged, failure: maskSecrets(error.message) };
  const refusal = isRefusal(error) ? error : toFileSystemRefusal(error);
  if (refusal) return { exitCode: EXIT.refused, failure: maskSecrets(refusal.message) };
  const stack = maskSecrets((error instanceof Error && error.stack) || String(error));
  return { exitCode: EXIT.bug, failure: maskSecrets(getErrorMessage(error)), stack };
}
