import type { Run } from "../../core/run/run.ts";
import { Refusal } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { assertShape, createSchemaGetter } from "../../util/validation.ts";
import { parseJson } from "../parsers/json.ts";
import { migrateDocument, NEWEST_SCHEMA, OLDEST_SCHEMA } from "./migrations.ts";
import { findRunInconsistency } from "./run-consistency.ts";
import { runSchema } from "./run-schema.ts";
import { sortKeys } from "./sort-keys.ts";

const getRunSchema = createSchemaGetter(() => runSchema);

/** Parses a run or a baseline with a `schema_version` from 7 to 25. `location` identifies `text` in a refusal. */
export function parseRun(text: string, location = "The document"): Run {
  return toRun(parseJson(text, location), location);
}

/** Like `parseRun`, for parsed JSON. Migrates `document` in place. `runCount` is how many runs the caller reads. */
export function toRun(document: unknown, location: string, runCount = 1): Run {
  const schema = getSchemaVersion(document, location);
  const raw = document as Record<string, unknown>;
  migrateDocument(raw, schema, location);
  Object.assign(raw, { git_commit: null, metadata: {}, results: [], aggregate: [], artifacts: {}, ...raw });
  assertShape(getRunSchema(runCount * (Array.isArray(raw.results) ? raw.results.length : 0)), raw, location);
  const run = raw as unknown as Run;
  const inconsistency = findRunInconsistency(run);
  if (inconsistency) throw new Refusal("invalid_input", `not a valid run: ${inconsistency}.`, { location });
  return run;
}

/** Returns the `schema_version` of `document`. Refuses a missing or unsupported one. */
function getSchemaVersion(document: unknown, location: string): number {
  const schema = isRecord(document) ? document.schema_version : undefined;
  if (typeof schema !== "number" || !Number.isInteger(schema)) {
    throw new Refusal("invalid_input", "not a digline run: `schema_version` is missing or not an integer.", {
      location,
    });
  }
  if (schema >= OLDEST_SCHEMA && schema <= NEWEST_SCHEMA) return schema;
  throw new Refusal(
    "unsupported_version",
    `\`schema_version\` is ${schema}, and this release reads ${OLDEST_SCHEMA} to ${NEWEST_SCHEMA}.`,
    {
      location,
      remedy: schema > NEWEST_SCHEMA ? "Upgrade digline to open it." : "No release of digline wrote that schema.",
    },
  );
}

/** Sorts keys and indents, so that a committed baseline has a readable diff. */
export function serializeRun(run: Run): string {
  return `${JSON.stringify(sortKeys(run), null, 2)}\n`;
}
