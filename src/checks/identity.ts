import { computeDigest, type TypedJson, toFloat } from "../python-compat/json.ts";
import type { Check } from "./check.ts";

/** The fields that identify a check. `threshold` and `tolerance` are excluded. */
export function getIdentityFields({ name, accepts, parameters }: Check): Check["parameters"] {
  return { ...parameters, name, accepts: [...new Set(accepts)].sort() };
}

export function computeCheckId(check: Check): string {
  return computeDigest({ __type__: check.className, ...getIdentityFields(check) }, { rounded: true });
}

/** Returns `threshold` or `tolerance` typed for hashing: a float, unless it is listed in `integerLimits`. */
export function getTypedLimit(
  rule: Pick<Check, "threshold" | "tolerance" | "integerLimits">,
  limit: "threshold" | "tolerance",
): TypedJson {
  return rule.integerLimits?.includes(limit) ? rule[limit] : toFloat(rule[limit]);
}
