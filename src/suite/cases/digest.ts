import type { Case } from "../../core/run/case.ts";
import { computeSha256 } from "../../util/hash.ts";
import { toJsonValue } from "../../util/to-json-value.ts";

/** Hashes a case's data. `suspended` is excluded, because suspending a case is not an edit. */
export function computeCaseDigest({
  id,
  vars,
  context,
  metadata,
  expected,
  label,
  group,
  canary,
  calibration,
}: Case): string {
  const data = { calibration, canary, context, expected, group, id, label, metadata, vars };
  return computeSha256(JSON.stringify(toJsonValue(data))).slice(0, 16);
}
