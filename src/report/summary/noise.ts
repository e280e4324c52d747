import type { Comparison } from "../../core/compare/compare.ts";
import { isCounted, type Row } from "../../core/compare/row.ts";
import { isLikelyNoise } from "../../core/statistics/false-alarms/advice.ts";
import type { CheckChange } from "../../core/statistics/false-alarms/joint-test.ts";
import { countMatches } from "../../util/collections.ts";
import type { CompareMessages } from "../messages/compare.ts";
import { formatEstimate } from "../text.ts";

const MAX_CHECKS = 8;

/**
 * Whether a significant drop is one of the check's mean. A single broken case can make the test reject too, while the
 * interval over the cases includes 0.
 */
export function isBroadDrop({ fell, interval }: CheckChange): boolean {
  return fell && interval !== null && interval.high < 0;
}

/**
 * Returns one line of false-alarm test results per check whose mean changed, and the advice to declare a rate where it
 * applies.
 */
export function describeNoise({ falseAlarms, rows }: Comparison, messages: CompareMessages): string[] {
  const advice = !falseAlarms?.worse && isLikelyNoise(rows) ? [messages.noiseAdvice] : [];
  if (falseAlarms === undefined) return advice;
  const { rate, checks } = falseAlarms;
  const changedChecks = checks
    .filter(({ change }) => change !== 0)
    .sort((a, b) => Number(b.fell) - Number(a.fell) || a.change - b.change);
  const lines = [
    ...checks.flatMap(({ check, needs: requiredSize }) =>
      requiredSize ? messages.insufficientSampleSize(check, rate, requiredSize.cases, requiredSize.samples) : [],
    ),
    ...changedChecks.map((check) => describeChange(check, rows, rate, messages)),
  ];
  const omittedCount = lines.length - MAX_CHECKS;
  return [...lines.slice(0, MAX_CHECKS), ...(omittedCount > 0 ? [messages.omittedCount(omittedCount)] : []), ...advice];
}

function describeChange(
  checkChange: CheckChange,
  rows: readonly Row[],
  rate: number,
  messages: CompareMessages,
): string {
  const { check, checkId, change, interval, cases, fell } = checkChange;
  const range = interval ? messages.interval(formatEstimate(interval.low), formatEstimate(interval.high)) : "";
  const meanChange = messages.meanChange(check, formatEstimate(change), range, cases);
  if (!fell) return `${meanChange}.`;
  if (isBroadDrop(checkChange)) return `${meanChange}, ${messages.significantDrop(rate)}.`;
  const dropCount = countMatches(rows, (row) => row.checkId === checkId && isCounted(row) && (row.delta ?? 0) < 0);
  return `${meanChange}, ${messages.localizedDrop(dropCount, rate)}.`;
}
