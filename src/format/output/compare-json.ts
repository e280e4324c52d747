import { isChange } from "../../core/compare/artifacts.ts";
import type { Comparison } from "../../core/compare/compare.ts";
import { exitCode } from "../../core/compare/exit-code.ts";
import type { NoiseFloor } from "../../core/compare/noise-floor.ts";
import type { Row } from "../../core/compare/row.ts";
import type { RuleDelta } from "../../core/compare/rules.ts";
import { computeScoreDistributions } from "../../core/compare/score-distributions.ts";
import type { StoredComparison } from "../../core/compare/staleness.ts";
import { tallyRows } from "../../core/history/row-tally.ts";
import { countBorderlineVerdicts, countFlagged, isModelNameEchoed } from "../../core/run/assessment.ts";
import { getSampleRange } from "../../core/run/run.ts";
import { getFalseAlarmRate } from "../../core/statistics/false-alarms/outputs.ts";
import { countMatches } from "../../util/collections.ts";
import type {
  CompareFullJson,
  CompareJson,
  DeltaJson,
  NoiseJson,
  ScoredSubjectJson,
  SubjectJson,
} from "./compare-schema.ts";
import { OUTPUT_VERSION } from "./json-output.ts";

export function toCompareJson(comparison: StoredComparison, sentence: string): CompareJson {
  const { run, baseline, rows, assessment, pins, cases } = comparison;
  const { held, unconfirmed, tolerated, stillFailing } = tallyRows(comparison);
  return {
    output_version: OUTPUT_VERSION,
    exit_code: exitCode(comparison),
    sentence,
    note: comparison.notes.join(" "),
    run_key: comparison.runKey,
    baseline_key: comparison.baselineKey,
    worse: comparison.worse,
    canary_moved: comparison.canaryMoved,
    unjudged_causes: [...comparison.unjudgedCauses],
    stale: comparison.stale.map(({ kind }) => kind),
    counts: comparison.counts,
    standing: { held, unconfirmed, tolerated, still_failing: stillFailing },
    cases_added: cases.added.length,
    cases_removed: cases.removed.length,
    cases_edited: cases.edited.length,
    unjudged: assessment.unjudged.length,
    suspended: assessment.suspended,
    scale_lost: assessment.calibrationFailures.length > 0,
    nothing_judged: assessment.nothingJudged,
    config_changed: run.config_hash !== baseline.config_hash,
    artifacts_changed: comparison.artifacts.some(isChange),
    target_config_changed: comparison.targetConfig.some(isChange),
    judge_config_changed: comparison.judgeConfig.some(isChange),
    pinned_drifted: pins.drifted.length > 0,
    pinned_lost: pins.lost,
    pinned_unchecked: pins.unchecked.length,
    pinned_unreferenced: pins.unreferenced.length,
    pinned_withdrawn: pins.withdrawn.length,
    rejudged: Boolean(run.rejudged_from),
    reasons_available: !run.redacted && !baseline.redacted,
    target_echoed: isModelNameEchoed(run, baseline),
    within_noise: countMatches(rows, (row) => row.withinNoise && !row.calibration),
    denominator_moved: countMatches(rows, (row) => row.denominatorMoved && !row.calibration),
    on_the_line: countBorderlineVerdicts(run),
    unreconciled: countFlagged(run, "unreconciled"),
    reference_unreconciled: countFlagged(baseline, "unreconciled"),
    misnamed: countFlagged(run, "misnamed"),
    false_alarms: toFalseAlarmsJson(comparison),
    known_flakes: comparison.knownFlakes?.size ? [...comparison.knownFlakes].map(toSubjectJson) : undefined,
    modules_unchecked: run.modules_unchecked?.length ?? null,
  };
}

export function toCompareFullJson(comparison: StoredComparison, sentence: string): CompareFullJson {
  return {
    ...toCompareJson(comparison, sentence),
    deltas: comparison.rows.map(toDeltaJson),
    target_config_deltas: [...comparison.targetConfig],
    judge_config_deltas: [...comparison.judgeConfig],
    suite_deltas: comparison.rules.map(({ checkId, ...rule }: RuleDelta) => ({ assertion_id: checkId, ...rule })),
    shape: computeScoreDistributions(comparison.rows),
  };
}

/** Returns `undefined` if no check declares a false-alarm rate. */
export function toFalseAlarmsJson({ falseAlarms, rows }: Comparison): CompareJson["false_alarms"] {
  if (falseAlarms === undefined) return undefined;
  const toScoredSubjectJson = (row: Row): ScoredSubjectJson => ({
    ...toSubjectJson(row),
    before: row.before?.score ?? null,
    after: row.after?.score ?? null,
  });
  return {
    rate: falseAlarms.rate,
    worse: falseAlarms.worse,
    deep: falseAlarms.deep,
    checks: falseAlarms.checks.map(({ check, checkId, cases, change, interval, fell, needs }) => ({
      assertion: check,
      assertion_id: checkId,
      cases,
      mean_change: change,
      interval,
      fell,
      needs: needs ?? null,
    })),
    responsible: rows
      .filter((row) => row.outcome === "regressed" && getFalseAlarmRate(row.after) !== undefined)
      .map(toScoredSubjectJson),
    unconfirmed: rows.filter((row) => row.unconfirmed).map(toScoredSubjectJson),
  };
}

function toSubjectJson({ caseId, check, checkId }: Row): SubjectJson {
  return { case_id: caseId, assertion: check, assertion_id: checkId };
}

function toDeltaJson(row: Row): DeltaJson {
  return {
    after: row.after?.score ?? null,
    assertion: row.check,
    before: row.before?.score ?? null,
    before_interval: getSampleRange(row.before) ?? null,
    calibration: row.calibration,
    canary: row.canary,
    case_id: row.caseId,
    delta: row.delta,
    denominator_moved: row.denominatorMoved,
    decided_by: row.decidedBy,
    common_cases: row.commonCases,
    broken: row.suspectedBreak?.status,
    ...toNoiseJson(row.floor),
    outcome: row.outcome,
    scope: row.scope,
    within_noise: row.withinNoise,
  };
}

export function toNoiseJson(floor: NoiseFloor | undefined): NoiseJson {
  return {
    noise_judged: [...(floor?.scores ?? [])],
    noise_max: floor?.max ?? null,
    noise_min: floor?.min ?? null,
    noise_samples: floor?.samples ?? 0,
    noise_sd: floor?.deviation ?? null,
    noise_width: floor?.width ?? null,
  };
}
