import type { Finding } from "./detectors.ts";
import { createDimensionValue, type DimensionValue, getJobDimensions } from "./dimensions.ts";
import { type ContextCounts, compareCodeUnits, type Group, getFirstRun } from "./groups.ts";

export const MAX_LABELS = 16;

/** The values that a group's runs had on one dimension. */
interface Condition {
  readonly dimension: string;
  readonly values: string[];
  readonly distinct: number;
  readonly omitted: number;
}

/** The dimensions of `group`: `matched` have one distinct value, and `differing` have several. */
export function listConditions(group: Group): { matched: Condition[]; differing: Condition[] } {
  const { job, contexts } = group;
  const dimensionValues = [
    ...getFirstRun(group).fixed,
    ...(job.recorded ? getJobDimensions(job.recorded) : [createDimensionValue("job", job.key)]),
    ...contexts.flatMap(({ run }) => run.context),
  ];
  const conditions = [...Map.groupBy(dimensionValues, ({ dimension }) => dimension)].map(([dimension, values]) =>
    buildCondition(dimension, values),
  );
  return {
    matched: conditions.filter(({ distinct }) => distinct === 1),
    differing: conditions.filter(({ distinct }) => distinct > 1),
  };
}

function buildCondition(dimension: string, dimensionValues: readonly DimensionValue[]): Condition {
  const labels = [...new Map(dimensionValues.map(({ key, label }) => [key, label]))].sort(([a], [b]) =>
    compareCodeUnits(a, b),
  );
  const values = labels.slice(0, MAX_LABELS).map(([, label]) => label);
  return { dimension, values, distinct: labels.length, omitted: labels.length - values.length };
}

/** Up to `MAX_LABELS` contexts in their original order, always including one with a failure and one with a pass. */
export function selectShownContexts({ contexts }: Group): ContextCounts[] {
  const required = [contexts.find(({ red }) => red > 0), contexts.find(({ green }) => green > 0)].filter(Boolean);
  const selected = [...new Set([...required, ...contexts])].slice(0, MAX_LABELS);
  return contexts.filter((context) => selected.includes(context));
}

/** A context with a single pass or failure cannot rule out a flake. */
export function isSingleObservation({ red, green }: ContextCounts): boolean {
  return red + green === 1;
}

export function listLimitations({ contexts }: Finding): string[] {
  const runLimitations = new Set(contexts.flatMap(({ run }) => run.limitations));
  return [...(contexts.some(isSingleObservation) ? ["single-observation"] : []), ...runLimitations];
}
