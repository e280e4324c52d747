import type { Case } from "../../core/run/case.ts";
import { computeCaseDigest } from "./digest.ts";

/** Hashes only the fields that an answer depends on, and not those that score it, such as `expected` and `label`. */
export function computeInputDigest({ id, vars, context, metadata }: Case): string {
  return computeCaseDigest({ id, vars, context, metadata });
}
