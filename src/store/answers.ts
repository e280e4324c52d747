import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { keyOf } from "../core/run/key.ts";
import type { Run, StoredResponse } from "../core/run/run.ts";
import { type Answers, getRecordedAnswers } from "../core/run/run.ts";
import { parseJson } from "../format/parsers/json.ts";
import { caseResultSchema } from "../format/stored/run-schema.ts";
import { toRelativePath } from "../system/paths.ts";
import { readText } from "../system/read-file.ts";
import { SHARED_FILE_MODE, writeAtomically } from "../system/write-file.ts";
import { withDefaultRemedy } from "../util/errors.ts";
import { limitDocumentSize, MAX_MB } from "../util/limits.ts";
import { assertShape } from "../util/validation.ts";
import { assertInsideStore, type Store } from "./layout.ts";
import { getRunPath, hasRun, readRun } from "./runs.ts";

/** The Python tool never reads the `answers` directory. */
function getAnswersPath(store: Store): string {
  return assertInsideStore(store, join(store.directory, store.tenant, "answers", `${store.suite}.json`));
}

/**
 * A baseline stores no answers. They are read from its run or, if that is absent, from the committed answers file,
 * provided that the file has the key of `baseline`.
 */
export function readBaselineAnswers(store: Store, baseline: Run): Answers {
  const key = keyOf(baseline);
  if (hasRun(store, key)) return getRecordedAnswers(readRun(store, key));
  const committed = readCommittedAnswers(store);
  return new Map(committed?.key === key ? committed.cases.map(({ case_id, responses }) => [case_id, responses]) : []);
}

/** Call after promoting `run`. If `isEnabled` is false or `run` has no answers, deletes the previous answers file. */
export function commitAnswers(store: Store, run: Run, isEnabled: boolean): void {
  const path = getAnswersPath(store);
  const answers = isEnabled ? [...getRecordedAnswers(run)] : [];
  if (answers.length === 0) {
    rmSync(path, { force: true });
    return;
  }
  // Cost, latency and usage differ in every run, and would add noise to the git diff of the answers.
  // `metadata` serves only `rejudge`, and may hold the target's private data.
  const cases = answers.map(([case_id, responses]) => ({
    case_id,
    responses: responses.map(({ cost_usd, latency_ms, usage, metadata, ...answer }) => answer),
  }));
  const text = `${JSON.stringify({ key: keyOf(run), cases }, null, 2)}\n`;
  const remedy = "The baseline was promoted without its answers. Turn off `commitAnswers`, or split the suite.";
  writeAtomically(path, limitDocumentSize([text], toRelativePath(store, path), remedy), {
    mode: SHARED_FILE_MODE,
    tempPathBase: getRunPath(store, keyOf(run)),
  });
}

function readCommittedAnswers(
  store: Store,
): { key: string; cases: { case_id: string; responses: StoredResponse[] }[] } | undefined {
  const path = getAnswersPath(store);
  if (!existsSync(path)) return undefined;
  const location = toRelativePath(store, path);
  const { case_id, responses } = caseResultSchema.shape;
  const schema = z.looseObject({
    key: z.string(),
    cases: z.array(z.looseObject({ case_id, responses: responses.def.innerType })),
  });
  try {
    const document = parseJson(readText(path, location, MAX_MB.document), location);
    assertShape(schema, document, location);
    return document;
  } catch (error) {
    throw withDefaultRemedy(error, "Restore it from git, or remove it: it contains only the baseline's answers.");
  }
}
