import { getTypedLimit } from "../checks/identity.ts";
import { computeDigest, type TypedJson, toFloat, toPlainJson } from "../python-compat/json.ts";
import { roundTo6Decimals } from "../python-compat/rounding.ts";
import { compareCodePoints } from "../python-compat/text.ts";
import type { Suite, SuiteCheck } from "./suite.ts";

type Rules = Pick<Suite, "checks" | "aggregates" | "samples" | "minAgreement">;
type Rule = Pick<SuiteCheck, "id" | "threshold" | "tolerance" | "integerLimits">;

/**
 * Hashes the scoring rules. Cases, artifacts and model settings are excluded, so that runs that differ in them are
 * comparable.
 */
export function computeConfigHash({ checks, aggregates, samples, minAgreement }: Rules, priceDigest?: string): string {
  const serializeOptionalField = (
    field: string,
    getValue: (check: SuiteCheck) => TypedJson | undefined,
  ): TypedJson[] => {
    const entries = sortRules(checks).flatMap((check) =>
      getValue(check) === undefined ? [] : [[check.id, getValue(check) ?? null]],
    );
    return entries.length > 0 ? [{ [field]: entries }] : [];
  };
  return computeDigest([
    serializeLimits(checks),
    samples,
    minAgreement === undefined ? null : toFloat(minAgreement),
    serializeLimits(aggregates),
    ...(priceDigest === undefined ? [] : [priceDigest]),
    ...serializeOptionalField(
      "floor_standard_errors",
      ({ floorStandardErrors: width }) => width && toFloat(roundTo6Decimals(width)),
    ),
    ...serializeOptionalField("at_least", (check) => check.atLeast),
    ...serializeOptionalField("false_alarm_rate", (check) => check.falseAlarmRate),
  ]);
}

function sortRules<Item extends Rule>(rules: readonly Item[]): Item[] {
  return rules.toSorted(
    (a, b) => compareCodePoints(a.id, b.id) || a.threshold - b.threshold || a.tolerance - b.tolerance,
  );
}

function serializeLimits(rules: readonly Rule[]): TypedJson[] {
  const roundLimit = (limit: TypedJson): TypedJson =>
    Number.isInteger(limit) ? limit : toFloat(roundTo6Decimals(toPlainJson(limit) as number));
  return sortRules(rules).map((rule) => [
    rule.id,
    roundLimit(getTypedLimit(rule, "threshold")),
    roundLimit(getTypedLimit(rule, "tolerance")),
  ]);
}
