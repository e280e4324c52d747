import { type BySide, mapSides } from "../../core/compare/diff.ts";
import { formatShortLabels } from "../../core/compare/diff-labels.ts";
import { keyOf } from "../../core/run/key.ts";
import { RATE_LIMITS } from "../../core/statistics/false-alarms/outputs.ts";
import {
  computePairedStats,
  computeRunStats,
  type PairedStats,
  type RunStats,
} from "../../core/statistics/run-stats.ts";
import { Refusal } from "../../util/errors.ts";
import type { Project } from "../project/project.ts";
import { findRun } from "../project/resolve-run.ts";
import { diffStored } from "./diff.ts";

export interface StatsRequest {
  readonly run?: string;
  /** The per-case score drop to compute the required sample size for. */
  readonly drop: number;
  /** Overrides the checks' `falseAlarmRate`. */
  readonly rate?: number;
}

export function readRunStats(
  project: Project,
  { run: reference, drop, rate }: StatsRequest,
): RunStats & { key: string } {
  const { lowest, highest } = RATE_LIMITS;
  if (!(drop > 0 && drop <= 1))
    throw new Refusal("invalid_argument", `--drop must be greater than 0 and at most 1; received ${drop}.`);
  if (rate !== undefined && !(rate >= lowest && rate <= highest))
    throw new Refusal("invalid_argument", `--rate must be from ${lowest} to ${highest}; received ${rate}.`);
  const { run } = findRun(project, reference);
  return { key: keyOf(run), ...computeRunStats(run, drop, rate) };
}

interface PairedStatsReport {
  readonly keys: BySide<string>;
  readonly labels: BySide<string>;
  readonly checks: readonly PairedStats[];
}

/** Refuses the same pairs as `diff`, because their scores are not comparable. */
export function readPairedStats(project: Project, references: BySide<string>): PairedStatsReport {
  const diff = diffStored(project, references);
  return {
    keys: mapSides((side) => keyOf(diff[side])),
    labels: formatShortLabels(diff),
    checks: computePairedStats(diff.left, diff.right),
  };
}
