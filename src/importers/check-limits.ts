import * as z from "zod/mini";
import type { VerdictRule } from "../core/run/sampling.ts";
import { computeDigest } from "../python-compat/json.ts";
import { getOwnProperty } from "../util/collections.ts";
import { quoteList, quoteText, Refusal } from "../util/errors.ts";
import { formatSuggestion } from "../util/suggest.ts";
import { assertShape, buildRecordSchema, getUnitIntervalSchema } from "../util/validation.ts";
import type { Grade } from "./results.ts";

/** Each limit's values, keyed by check name. The key `""` is the default for all other checks. */
export type CheckLimits = Readonly<Record<keyof typeof DEFAULTS, Readonly<Record<string, number>>>>;

/** A `false_alarm_rate` of 0 disables it. */
const DEFAULTS = { threshold: 0.5, tolerance: 0, false_alarm_rate: 0 };
const LIMIT_NAMES = Object.keys(DEFAULTS) as (keyof CheckLimits)[];

const rateSchema = z
  .number()
  .check(
    z.refine((value) => value === 0 || (value >= 0.001 && value <= 0.5), "must be from 0.001 to 0.5, or 0 for none"),
  );
const getLimitSchema = (limit: keyof CheckLimits): z.ZodMiniNumber<number> =>
  limit === "false_alarm_rate" ? rateSchema : getUnitIntervalSchema();

export const checkLimitsSchema = z.object(
  Object.fromEntries(LIMIT_NAMES.map((limit) => [limit, buildRecordSchema(getLimitSchema(limit))])),
);

/** Merges the limits: `flags` override `inherited` (the baseline's), which override `DEFAULTS`. */
export function resolveCheckLimits(
  flags: Partial<CheckLimits>,
  inherited: CheckLimits | undefined,
  checks: ReadonlySet<string>,
): CheckLimits {
  const entries = LIMIT_NAMES.map((limit) => {
    const flag = `--${limit.replaceAll("_", "-")}`;
    for (const [check, value] of Object.entries(flags[limit] ?? {})) {
      assertShape(getLimitSchema(limit), value, flag);
      if (check === "" || checks.has(check)) continue;
      const suggestion = formatSuggestion(check, checks) || ` The checks are ${quoteList([...checks], 10)}.`;
      throw new Refusal("invalid_argument", `the imported file has no check ${quoteText(check)}.${suggestion}`, {
        location: flag,
      });
    }
    return [limit, { "": DEFAULTS[limit], ...inherited?.[limit], ...flags[limit] }];
  });
  return Object.fromEntries(entries) as CheckLimits;
}

/** Excludes cases and checks, so that any two imports with the same flags can be diffed. */
export function hashCheckLimits(limits: CheckLimits): string {
  return computeDigest(["imported", limits]);
}

export type RuleResolver = (grade: Omit<Grade, "score">) => VerdictRule;

export function createRuleResolver(limits: CheckLimits): RuleResolver {
  const ids = new Map<string, string>();
  return ({ check, threshold, strict }) => {
    const getLimit = (name: keyof CheckLimits): number =>
      strict ? 0 : (getOwnProperty(limits[name], check) ?? (limits[name][""] as number));
    const id = ids.getOrInsertComputed(check, () => computeDigest(["imported", check]));
    return {
      name: check,
      id,
      threshold: threshold ?? getLimit("threshold"),
      tolerance: getLimit("tolerance"),
      falseAlarmRate: getLimit("false_alarm_rate") || undefined,
    };
  };
}
