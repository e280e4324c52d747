import { compare } from "../core/compare/compare.ts";
import { listBreakCandidates } from "../core/compare/judge-rows.ts";
import { pairRuns } from "../core/compare/pairing.ts";
import type { Row } from "../core/compare/row.ts";
import { restoreSuspendedVerdicts } from "../core/compare/suspended-cases.ts";
import type { Case } from "../core/run/case.ts";
import { getRunMetadata, type Run } from "../core/run/run.ts";
import type { RunPlan } from "../core/run/run-plan.ts";
import {
  assessBreak,
  computeConfirmationCap,
  countRatedVerdicts,
} from "../core/statistics/false-alarms/broken-cases.ts";
import { getFalseAlarmRate, isRepeatedCheck } from "../core/statistics/false-alarms/outputs.ts";
import type { Suite, SuiteCheck } from "../suite/suite.ts";
import type { SampleTask } from "./plan-samples.ts";
import { canReplay } from "./responses.ts";
import type { RunState } from "./run-state.ts";

/** Every suspect gets this many extra samples. After that only the first does, since one confirmed break is enough. */
const SCREENING_SAMPLES = 7;
/** A suspect with more errored samples than this is left pending. */
const MAX_ERRORS = 2;

/** The upper bound of the extra calls, for the plan. Undefined if no check can need any. */
export function planConfirmation(suite: Suite, baseline: Run | undefined): RunPlan["confirmation"] {
  const rates = new Map(suite.checks.map(({ id, falseAlarmRate }) => [id, falseAlarmRate]));
  const [rowCount, caps] = [
    baseline ? countRatedVerdicts(baseline) : 0,
    new Map<string, ReturnType<typeof computeConfirmationCap>>(),
  ];
  const approvedVerdicts = baseline
    ? [
        ...baseline.results.map(({ verdicts }) => verdicts),
        ...Object.values(getRunMetadata(baseline).suspended_verdicts ?? {}),
      ].flat()
    : [];
  for (const verdict of approvedVerdicts) {
    const [approvedRate, rate] = [getFalseAlarmRate(verdict), rates.get(verdict.assertion_id)];
    if (approvedRate === undefined || !rates.has(verdict.assertion_id) || verdict.score === null) continue;
    const sampleCount = isRepeatedCheck(verdict) && !verdict.sample_means ? 1 : (verdict.samples?.length ?? 1);
    caps.getOrInsertComputed(`${verdict.assertion_id} ${sampleCount}`, () =>
      computeConfirmationCap(Math.max(approvedRate, rate ?? 0), sampleCount, rowCount),
    );
  }
  const maxCallsPerCase = Math.max(0, ...caps.values().map(({ samples }) => samples)) - suite.samples;
  if (maxCallsPerCase <= 0) return undefined;
  // The largest cap may be sufficient while a smaller one, for a row with one baseline sample, is not.
  const required = Math.max(...caps.values().map(({ requiredBaselineSamples = 0 }) => requiredBaselineSamples));
  return { maxCallsPerCase, requiredBaselineSamples: required || undefined };
}

/**
 * The rows of `run` that look broken against `baseline`, in id order. A complete run has none if its verdict is not 0
 * anyway. A shard cannot know the verdict, so it always confirms.
 */
export function listSuspects(run: Run, baseline: Run, suite: Suite): Row[] {
  const rowCount = countRatedVerdicts(baseline);
  const rows = listBreakCandidates(pairRuns(restoreSuspendedVerdicts(baseline, run), run), baseline, run);
  const suspects = rows.filter((row) => assessBreak(row, undefined, rowCount));
  if (suspects.length === 0 || getRunMetadata(run).partial !== undefined) return suspects;
  return compare(run, baseline, { declared: suite.cases }).unjudgedCauses.includes("unconfirmed_break") ? suspects : [];
}

/** The next round of extra samples. Empty once a break is confirmed, or every suspect is cleared or keeps erroring. */
export function planExtraSamples(
  suite: Suite,
  suspects: readonly Row[],
  state: RunState,
  rowCount: number,
): SampleTask[] {
  const breaks = suspects.flatMap((row) => {
    const suspected = assessBreak(row, { [row.caseId]: state.getExtraScores(row.caseId) ?? {} }, rowCount);
    return suspected ? { row, ...suspected } : [];
  });
  if (breaks.some(({ status }) => status === "confirmed")) return [];
  const pending = breaks.filter(({ errorCount }) => errorCount <= MAX_ERRORS);
  const unscreened = pending.filter(({ extraCount }) => extraCount < SCREENING_SAMPLES);
  const selected =
    unscreened.length > 0 ? unscreened : pending.filter(({ row }) => row.caseId === pending[0]?.row.caseId);

  const tasks = new Map<string, SampleTask & { checks: SuiteCheck[] }>();
  for (const { row, extraCount, missingCount } of selected) {
    const testCase = suite.cases.find(({ id }) => id === row.caseId) as Case;
    const check = suite.checks.find(({ id }) => id === row.checkId) as SuiteCheck;
    // Doubling bounds both the rounds, and the samples taken after the one that clears the case.
    const end = extraCount + Math.min(missingCount, extraCount + 1);
    for (let offset = extraCount; offset < end; offset++) {
      const { scores, response } = state.extraSamples.get(row.caseId)?.[offset] ?? {};
      if (scores?.[check.id]) continue;
      const index = suite.samples + offset;
      tasks
        .getOrInsert(`${index} ${row.caseId}`, { testCase, index, extraIndex: offset, checks: [], response })
        .checks.push(check);
    }
  }
  return [...tasks.values()].map(({ response, ...task }) =>
    response && task.checks.every((check) => canReplay(response, check)) ? { ...task, response } : task,
  );
}
