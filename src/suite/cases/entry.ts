import type { TypedJson } from "../../python-compat/json.ts";
import { Refusal } from "../../util/errors.ts";

/** One case, not yet validated. */
export interface CaseEntry {
  /** The case's `location` in a refusal. */
  readonly location: string;
  readonly data: unknown;
  /** `data` with floats such as `1.0` distinguished from integers. */
  readonly written?: TypedJson;
}

export function splitCaseList({ location, data, written }: CaseEntry): CaseEntry[] {
  if (!Array.isArray(data))
    throw new Refusal("invalid_input", "the top-level value must be a list of cases.", { location });
  return Array.from(data, (item, index) => ({
    location: `${location}, case ${index + 1}`,
    data: item,
    written: (written as readonly TypedJson[] | undefined)?.[index],
  }));
}
