import { computeRoundedStdev, roundTo6Decimals } from "../../python-compat/rounding.ts";
import { getSampleRange, type Interval, type Verdict } from "../run/run.ts";
import type { Scope } from "./pairing.ts";

/** The inclusive range of scores that the baseline's sampling noise explains. */
export interface NoiseFloor extends Interval {
  /** In standard errors. An aggregate's floor has no width, deviation or scores. */
  readonly width?: number;
  readonly deviation?: number;
  readonly scores?: readonly number[];
}

export function computeNoiseFloor(scope: Scope, before: Verdict, after: Verdict): NoiseFloor | undefined {
  return scope === "run" ? computeAggregateFloor(before) : computeDeclaredFloor(before, after.floor_standard_errors);
}

function computeAggregateFloor(before: Verdict): NoiseFloor | undefined {
  const range = getSampleRange(before);
  return range?.min === before.score && range.max === before.score ? undefined : range;
}

/**
 * The baseline's mean ± `width` standard errors of a difference between two such means, hence the √2.
 * Pass/fail samples get none: theirs would be so wide that it hid real drops.
 */
function computeDeclaredFloor(before: Verdict, width: number | undefined): NoiseFloor | undefined {
  const { samples: scores, score } = before;
  if (width === undefined || score === null || scores === undefined || scores.length < 2) return undefined;
  if (!before.sample_means && scores.every((sample) => sample === 0 || sample === 1)) return undefined;
  const deviation = computeRoundedStdev(scores);
  if (deviation === 0) return undefined;
  const margin = (width * Math.SQRT2 * deviation) / Math.sqrt(scores.length);
  return {
    min: roundTo6Decimals(score - margin),
    max: roundTo6Decimals(score + margin),
    samples: scores.length,
    width,
    deviation,
    scores,
  };
}
