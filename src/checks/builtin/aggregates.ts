import * as z from "zod/mini";
import { computeMetricScore, type LabelledVerdict } from "../../core/run/aggregate-metric.ts";
import type { Case } from "../../core/run/case.ts";
import type { AggregateInputs, Metric } from "../../core/run/run.ts";
import { type CaseResult, formatGroupedName, type Verdict } from "../../core/run/run.ts";
import { buildVerdict, parseRatio } from "../../core/run/sampling.ts";
import { computeDigest } from "../../python-compat/json.ts";
import { compareCodePoints, mergeSorted } from "../../python-compat/text.ts";
import { Refusal } from "../../util/errors.ts";
import { assertShape, getNonEmptySchema } from "../../util/validation.ts";

export interface AggregateOptions {
  /** The name of the check whose passes and fails are counted against each case's `label`. */
  readonly over: string;
  /** A number, or a fraction such as `"9/10"`. */
  readonly threshold: number | string;
  readonly tolerance: number | string;
  readonly name?: string;
  /** Adds a verdict for each `group` of cases. */
  readonly byGroup?: boolean;
}

/** A metric computed over the whole run. */
export interface Aggregate {
  readonly kind: "aggregate";
  readonly metric: Metric;
  readonly name: string;
  readonly over: string;
  readonly threshold: number;
  readonly tolerance: number;
  readonly byGroup: boolean;
}

/** An aggregate over every case, or over one group. */
export interface AggregateRule extends Aggregate {
  readonly id: string;
  readonly group?: string;
}

export const precision = (options: AggregateOptions): Aggregate => declareAggregate("Precision", options);
export const recall = (options: AggregateOptions): Aggregate => declareAggregate("Recall", options);
export const accuracy = (options: AggregateOptions): Aggregate => declareAggregate("Accuracy", options);
export const f1 = (options: AggregateOptions): Aggregate => declareAggregate("F1", options);

function declareAggregate(metric: Metric, options: AggregateOptions): Aggregate {
  const type = metric.toLowerCase();
  const ratioSchema = z.union([z.number(), z.string()]);
  const shape = { over: getNonEmptySchema(), name: z.optional(getNonEmptySchema()), byGroup: z.optional(z.boolean()) };
  assertShape(z.strictObject({ ...shape, threshold: ratioSchema, tolerance: ratioSchema }), options, type);
  const parseLimit = (field: "threshold" | "tolerance"): number => {
    const value = parseRatio(options[field]);
    if (value >= 0 && value <= 1) return value;
    throw new Refusal(
      "invalid_input",
      `\`${field}\` must be a number from 0 to 1, or a fraction such as "9/10"; received ${JSON.stringify(options[field])}.`,
      { location: type },
    );
  };
  const { over, name = type, byGroup = false } = options;
  return {
    kind: "aggregate",
    metric,
    name,
    over,
    byGroup,
    threshold: parseLimit("threshold"),
    tolerance: parseLimit("tolerance"),
  };
}

export function expandAggregate(aggregate: Aggregate, cases: readonly Case[]): AggregateRule[] {
  const groups = aggregate.byGroup ? mergeSorted(cases.flatMap(({ group }) => group ?? [])) : [];
  return [undefined, ...groups].map((group) => {
    const name = group === undefined ? aggregate.name : formatGroupedName(aggregate.name, group);
    return { ...aggregate, name, group, id: computeDigest({ __type__: aggregate.metric, name, over: aggregate.over }) };
  });
}

/** `results` has one entry per element of `cases`, in the same order. */
export function computeAggregateVerdict(
  rule: AggregateRule,
  cases: readonly Case[],
  results: readonly CaseResult[],
): Verdict {
  const excluded = { suspended_excluded: 0, errored_excluded: 0, unlabelled_excluded: 0, canary_excluded: 0 };
  let calibrationCount = 0;
  const counted: LabelledVerdict[] = [];
  cases.forEach((testCase, index) => {
    if (rule.group !== undefined && testCase.group !== rule.group) return;
    const verdict = results[index]?.verdicts.find(({ assertion }) => assertion === rule.over);
    if (testCase.calibration) calibrationCount++;
    else if (testCase.canary) excluded.canary_excluded++;
    else if (testCase.suspended) excluded.suspended_excluded++;
    else if (verdict?.score == null) excluded.errored_excluded++;
    else counted.push({ positive: testCase.label === "positive", verdict });
  });

  const metadata = { ...excluded, ...(calibrationCount > 0 && { calibration_excluded: calibrationCount }) };
  return buildVerdict(rule, computeMetricScore(rule.name, rule.metric, counted, metadata));
}

/** Undefined for a suite without aggregates. */
export function buildAggregateInputs(
  rules: readonly AggregateRule[],
  cases: readonly Case[],
): AggregateInputs | undefined {
  if (rules.length === 0) return undefined;
  const listIds = (members: readonly Case[]): string[] => members.map(({ id }) => id).sort(compareCodePoints);
  const casesByGroup = Map.groupBy(cases, ({ group }) => group);
  const entries = rules.map(({ id, metric, over, group }) => [
    id,
    { cases: group === undefined ? undefined : listIds(casesByGroup.get(group) ?? []), metric, over },
  ]);
  return { positive: listIds(cases.filter(({ label }) => label === "positive")), rules: Object.fromEntries(entries) };
}
