import { NEWEST_SCHEMA, OLDEST_SCHEMA, WRITTEN_SCHEMA } from "../../format/stored/migrations.ts";
import { getBaselineLocation } from "../../store/baseline.ts";
import type { Store } from "../../store/layout.ts";
import { readSchemaVersion } from "../../store/raw-document.ts";
import { Refusal } from "../../util/errors.ts";

/** Refuses if this release cannot read the baseline's schema, unless `accepted` equals that schema version. */
export function assertBaselineSchema(store: Store, accepted: number | undefined): void {
  // Invalid JSON in the baseline does not block a run, because a new run is needed to resolve a merge conflict.
  const schema = readSchemaVersion(store, store.baselineFile);
  const location = getBaselineLocation(store);
  if (accepted !== undefined && (accepted !== schema || schema === WRITTEN_SCHEMA)) {
    const actual = schema === undefined ? "there is no readable baseline" : `${location} is at schema ${schema}`;
    throw new Refusal("invalid_argument", `--accepting-baseline-schema ${accepted} has nothing to accept: ${actual}.`, {
      remedy: "Leave it out.",
    });
  }
  if (accepted !== undefined || schema === undefined || (schema >= OLDEST_SCHEMA && schema <= NEWEST_SCHEMA)) return;
  throw new Refusal(
    "unsupported_version",
    `this release cannot read schema ${schema}, so a new run could not be compared with this baseline.`,
    { location, remedy: `Upgrade digline, or measure anyway with --accepting-baseline-schema ${schema}` },
  );
}
