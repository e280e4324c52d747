import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import type { JsonObject } from "../../util/json.ts";
import { isSizeRefusal, limitDocumentSize, MAX_MB } from "../../util/limits.ts";
import { serializeRunChunks } from "./run-chunks.ts";

/** Returns `run` without its responses, and marked as such. */
function omitResponses(run: Run): Run {
  return {
    ...run,
    metadata: { ...run.metadata, digline: { ...(getRunMetadata(run) as JsonObject), responses_omitted: true } },
    results: run.results.map(({ responses, ...result }) => result),
  };
}

/** The note for a run that was just stored without its responses. Empty for any other run. */
export function describeOmittedResponses(run: Run): string[] {
  if (!("responses_omitted" in getRunMetadata(run))) return [];
  return [
    `The run was over the limit of ${MAX_MB.document} MB, so it is stored with every verdict and without its responses, ` +
      `and cannot be rejudged. The responses are beside it, in .responses/${keyOf(run)}.jsonl.`,
  ];
}

/**
 * Calls `write` with `run` and, if that refuses its size, again without the responses. Returns the run that was
 * written. The size is not measured first, because that would serialize every run twice.
 */
export function writeWithinLimit(run: Run, write: (run: Run) => void): Run {
  try {
    write(run);
    return run;
  } catch (error) {
    if (!isSizeRefusal(error) || !run.results.some(({ responses }) => responses?.length)) throw error;
  }
  const reducedRun = omitResponses(run);
  write(reducedRun);
  return reducedRun;
}

/** Returns the run that `writeWithinLimit` would write. `location` identifies it in a refusal. */
export function fitRunToLimit(run: Run, location: string): Run {
  return writeWithinLimit(run, (candidate) => {
    for (const _chunk of limitDocumentSize(serializeRunChunks(candidate), location));
  });
}
