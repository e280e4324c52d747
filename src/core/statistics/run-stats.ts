import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { pairRuns } from "../compare/pairing.ts";
import { judgePair, type Row } from "../compare/row.ts";
import { isOrdinary, type Run, type Verdict } from "../run/run.ts";
import { computeClusteredError, computeMean, computeMeanChange, type MeanChange } from "./estimates.ts";
import { isTestable } from "./false-alarms/observations.ts";
import { DEFAULT_RATE, getFalseAlarmRate, getOutputScores } from "./false-alarms/outputs.ts";
import { computeRequiredSampleSize } from "./false-alarms/sample-size.ts";
import {
  computeRequiredOutputs,
  findSmallestBroadDrop,
  findSmallestSingleDrop,
  fitNoise,
  type Noise,
  type Rule,
  simulateNullDepth,
} from "./power.ts";

/** The drops that the joint test can detect in a check. Null means that no value is sufficient. */
interface Sensitivity {
  readonly broadDrop: number | null;
  readonly singleDrop: number | null;
  /** To detect `drop` in every case: the sample count at the current case count, and the reverse. */
  readonly samplesNeeded: number | null;
  readonly casesNeeded: number | null;
}

export interface CheckStats {
  readonly check: string;
  readonly checkId: string;
  readonly cases: number;
  readonly samples: number;
  readonly mean: number;
  /** Null below two cases. */
  readonly standardError: number | null;
  readonly declaresRate: boolean;
  /** Null with one sample per case, from which no variance can be estimated. */
  readonly sensitivity: Sensitivity | null;
}

export interface RunStats {
  readonly rate: number;
  readonly drop: number;
  readonly checks: readonly CheckStats[];
}

/** Statistics for each check over the ordinary cases of `run`. Errored verdicts are excluded, never counted as 0. */
export function computeRunStats(run: Run, drop: number, assumedRate?: number): RunStats {
  const scored = run.results
    .filter(isOrdinary)
    .flatMap(({ verdicts }) => verdicts.filter(({ score }) => score !== null));
  const checks = [...Map.groupBy(scored, (verdict) => verdict.assertion_id).values()].map((verdicts) => {
    const first = verdicts[0] as Verdict;
    const cases = verdicts.map((verdict) => getOutputScores(verdict).filter((score) => !Number.isNaN(score)));
    const sampled = cases.filter(({ length }) => length > 1);
    return { first, cases, noise: sampled.length > 0 ? fitNoise(sampled, first.tolerance) : undefined };
  });
  const declaring = checks.filter(({ first }) => getFalseAlarmRate(first) !== undefined);
  const rate =
    assumedRate ??
    Math.min(...declaring.map(({ first }) => getFalseAlarmRate(first) as number), declaring.length ? 1 : DEFAULT_RATE);
  const noiseModels = (declaring.length > 0 ? declaring : checks).flatMap(({ noise }) => noise ?? []);
  const nullDepth = simulateNullDepth(noiseModels, rate);
  const rule = { rate, checks: Math.max(1, noiseModels.length) };

  const checkStats = checks.map(({ first, cases, noise }): CheckStats => {
    const means = cases.map(computeMean);
    const error = computeClusteredError(means);
    return {
      check: first.assertion,
      checkId: first.assertion_id,
      cases: cases.length,
      samples: Math.round(computeMean(cases.map(({ length }) => length))),
      mean: roundTo6Decimals(computeMean(means)),
      standardError: error && roundTo6Decimals(error),
      declaresRate: getFalseAlarmRate(first) !== undefined,
      sensitivity: noise ? computeSensitivity(noise, rule, nullDepth, drop) : null,
    };
  });
  return { rate, drop, checks: checkStats };
}

function computeSensitivity(noise: Noise, rule: Rule, nullDepth: Float64Array, drop: number): Sensitivity {
  const outputs = computeRequiredOutputs(noise, rule, drop);
  // Even with zero variance, the test needs these minimums to reach `rule.rate`.
  const unsampled = noise.cases.map(({ zeros, outputs: count }) => ({ outputs: 1, zeros: zeros / count }));
  const { samples: minSamples } = computeRequiredSampleSize(unsampled, rule.rate) ?? { samples: 1 };
  const ideal = [{ outputs: noise.samples, zeros: 0 }];
  const { cases: minCases } = computeRequiredSampleSize(noise.cases, rule.rate) ??
    computeRequiredSampleSize(ideal, rule.rate) ?? { cases: 1 };
  const computeRequiredCount = (divisor: number, minimum: number | null): number | null =>
    outputs === Infinity || minimum === null ? null : Math.max(minimum, Math.ceil(outputs / divisor));
  return {
    broadDrop: findSmallestBroadDrop(noise, rule),
    singleDrop: findSmallestSingleDrop(noise, nullDepth, rule),
    samplesNeeded: computeRequiredCount(noise.cases.length, minSamples),
    casesNeeded: computeRequiredCount(noise.samples, minCases),
  };
}

export interface PairedStats extends MeanChange {
  readonly check: string;
  readonly checkId: string;
  readonly left: number;
  readonly right: number;
}

/** Right minus left for each check, over the ordinary cases that both runs scored. */
export function computePairedStats(left: Run, right: Run): PairedStats[] {
  const rows = pairRuns(left, right)
    .map(judgePair)
    .filter((row) => isTestable(row) && !row.canary);
  return [...Map.groupBy(rows, (row) => row.checkId)].map(([checkId, checkRows]) => {
    const computeSideMean = (side: "before" | "after"): number =>
      roundTo6Decimals(computeMean(checkRows.map((row) => row[side]?.score as number)));
    return {
      check: (checkRows[0] as Row).check,
      checkId,
      left: computeSideMean("before"),
      right: computeSideMean("after"),
      ...computeMeanChange(checkRows),
    };
  });
}
