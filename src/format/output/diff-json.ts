import { isChange } from "../../core/compare/artifacts.ts";
import { type DiffRow, listJudges, mapSides, type StoredDiff } from "../../core/compare/diff.ts";
import { formatTimeLabels } from "../../core/compare/diff-labels.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata } from "../../core/run/run.ts";
import type { DiffCheckJson, DiffFullJson, DiffJson } from "./diff-schema.ts";
import { OUTPUT_VERSION } from "./json-output.ts";

export function toDiffJson(diff: StoredDiff, sentence: string): DiffJson {
  const { counts } = diff;
  const labels = formatTimeLabels(diff);
  return {
    output_version: OUTPUT_VERSION,
    tenant: diff.left.tenant,
    suite: diff.left.suite,
    sentence,
    systems_differ: diff.targetConfig.some(isChange),
    artifacts_differ: diff.artifacts.some(isChange),
    judges: listJudges(diff.left),
    runs: mapSides((side) => ({
      key: keyOf(diff[side]),
      label: labels[side],
      target: getRunMetadata(diff[side]).target ?? null,
      created_at: diff[side].created_at,
      environment: diff[side].environment,
      note: diff.notes[side].join(" "),
    })),
    counts: {
      total: counts.total,
      differing: counts.differing,
      favours_left: counts.favours.left,
      favours_right: counts.favours.right,
      within_tolerance: counts.withinTolerance,
      only_left: counts.only.left,
      only_right: counts.only.right,
      errored: counts.errored,
      interval_pairs: counts.intervalPairs,
      left_exceeds: counts.exceeds.left,
      right_exceeds: counts.exceeds.right,
    },
  };
}

export function toDiffFullJson(diff: StoredDiff, sentence: string): DiffFullJson {
  return {
    ...toDiffJson(diff, sentence),
    target_config_deltas: [...diff.targetConfig],
    checks: diff.rows.map(toDiffCheckJson),
  };
}

function toDiffCheckJson(row: DiffRow): DiffCheckJson {
  return {
    assertion: row.check,
    case_id: row.caseId,
    delta: row.delta,
    favours: row.favours,
    flipped: row.flipped,
    intervals_disjoint: row.overlap === false,
    intervals_overlap: row.overlap === true,
    left: row.left?.score ?? null,
    left_interval: row.intervals.left ?? null,
    outcome: row.outcome,
    right: row.right?.score ?? null,
    right_interval: row.intervals.right ?? null,
    scope: row.scope,
    tolerance: row.tolerance,
  };
}
