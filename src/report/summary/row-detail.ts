import type { Row } from "../../core/compare/row.ts";
import type { Verdict } from "../../core/run/run.ts";
import type { InspectMessages } from "../messages/inspect.ts";
import { formatScore } from "../text.ts";

/** Formats the limits applied to a row: `threshold 0.70`, `tolerance 0.05`, `noise floor 0.71 to 0.89`. */
export function describeCheckLimits({ after, floor }: Partial<Row>, messages: InspectMessages): string[] {
  if (after?.score == null) return [];
  return [
    messages.threshold(formatScore(after.threshold)),
    ...(after.tolerance > 0 ? [messages.tolerance(formatScore(after.tolerance))] : []),
    ...(floor ? [messages.noiseFloor(formatScore(floor.min), formatScore(floor.max))] : []),
  ];
}

/** Returns why a score change is not counted, or an empty string if the row records no cause. */
export function describeUncountedChange(
  { calibration, withinNoise, outcome, delta, after }: Row,
  messages: InspectMessages,
): string {
  if (calibration) return messages.calibration;
  if (withinNoise) return messages.withinNoise;
  const isWithinTolerance = outcome === "unchanged" && delta && Math.abs(delta) <= (after?.tolerance ?? 0);
  return isWithinTolerance ? messages.withinTolerance : "";
}

/** Formats `0.91 → 0.78`, or only the score of `after` if there is no `before`. */
export function describeScores({ before, after }: Partial<Row>): string {
  return before ? `${formatScore(before.score)} → ${formatScore(after?.score)}` : formatScore(after?.score);
}

/**
 * Returns the sample scores. A verdict that errored because its samples disagree has them only in `metadata.scores`.
 */
export function getSampleScores({ samples, metadata }: Verdict): readonly number[] {
  const metadataScores = metadata.scores;
  return (
    samples ??
    (Array.isArray(metadataScores) && metadataScores.every((score) => typeof score === "number") ? metadataScores : [])
  );
}
