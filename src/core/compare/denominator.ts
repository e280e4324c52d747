import { getIntegerField, type Verdict } from "../run/run.ts";

const CONFUSION_MATRIX_KEYS = ["true_positive", "false_positive", "true_negative", "false_negative"];
const EXCLUSION_KEYS = ["errored", "suspended", "unlabelled", "canary", "calibration"].map(
  (reason) => `${reason}_excluded`,
);

/** Whether an aggregate's `considered` count changed while its total (considered plus excluded) did not. */
export function hasDenominatorChanged(before: Verdict, after: Verdict): boolean {
  const beforeCount = getConsideredCount(before);
  const afterCount = beforeCount === undefined ? undefined : getConsideredCount(after);
  if (beforeCount === undefined || afterCount === undefined || beforeCount === afterCount) return false;
  const total = getTotalCaseCount(before, beforeCount);
  return total !== undefined && total === getTotalCaseCount(after, afterCount);
}

function getConsideredCount({ metadata }: Verdict): number | undefined {
  const count = getIntegerField(metadata, "considered");
  if (count === undefined || count < 0) return undefined;
  const cellTotal = CONFUSION_MATRIX_KEYS.reduce(
    (sum, cell) => sum + (getIntegerField(metadata, cell) ?? Number.NaN),
    0,
  );
  return Number.isNaN(cellTotal) || cellTotal === count ? count : undefined;
}

function getTotalCaseCount({ metadata }: Verdict, consideredCount: number): number | undefined {
  const excludedCounts = EXCLUSION_KEYS.map((key) => getIntegerField(metadata, key) ?? 0);
  return excludedCounts.some((count) => count < 0)
    ? undefined
    : excludedCounts.reduce((sum, count) => sum + count, consideredCount);
}
