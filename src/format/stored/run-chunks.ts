import type { Run } from "../../core/run/run.ts";
import { serializeRun } from "./run-document.ts";

const CASES_PER_CHUNK = 20;
const RESULTS_OPENING = '\n  "results": [';

/**
 * The text of `serializeRun` in chunks, so that writing a large run holds no full copy of it in memory. The keys of
 * `results` are not sorted here: stored cases, and those that the runner builds, are in key order already.
 */
export function* serializeRunChunks(run: Run): Iterable<string> {
  const { results } = run;
  const [head, tail = ""] = serializeRun({ ...run, results: [] }).split(RESULTS_OPENING);
  yield `${head}${RESULTS_OPENING}`;
  for (let index = 0; index < results.length; index += CASES_PER_CHUNK) {
    // Inside a second array, the cases are indented as deep as in the document.
    const nested = JSON.stringify([results.slice(index, index + CASES_PER_CHUNK)], null, 2);
    yield `${index > 0 ? "," : ""}${nested.slice("[\n  [".length, -"\n  ]\n]".length)}`;
  }
  yield results.length > 0 ? `\n  ${tail}` : tail;
}
