import { quoteText, Refusal } from "../../util/errors.ts";
import { assessRun, type DeclaredCase, type RunAssessment } from "../run/assessment.ts";
import { type ConfigDelta, computeConfigDeltas } from "../run/config.ts";
import { keyOf } from "../run/key.ts";
import type { Run } from "../run/run.ts";
import { getRunMetadata } from "../run/run.ts";
import type { JointVerdict } from "../statistics/false-alarms/joint-test.ts";
import { type ArtifactDelta, classifyPins, computeArtifactDeltas, type Pins } from "./artifacts.ts";
import { type CaseChanges, computeCaseChanges } from "./case-changes.ts";
import { countErrorsAsZero, omitsErroredSamples } from "./errored-samples.ts";
import { type CauseFlags, EXIT, exitCode, findRunCauses, listUnjudgedCauses, type UnjudgedCause } from "./exit-code.ts";
import { type JudgedRows, judgeRows } from "./judge-rows.ts";
import { findLostEvidence, type LostEvidence } from "./lost-evidence.ts";
import { pairRuns } from "./pairing.ts";
import {
  isCounted,
  isLost,
  isLostAggregate,
  isMovedCanary,
  isUnapprovedFailure,
  isUnjudgedUnderApprovedRule,
  type Outcome,
  type Row,
} from "./row.ts";
import { computeRuleDeltas, type RuleDelta } from "./rules.ts";
import { restoreSuspendedVerdicts } from "./suspended-cases.ts";

export interface Comparison {
  readonly run: Run;
  readonly baseline: Run;
  readonly runKey: string;
  readonly baselineKey: string;
  /** A counted row regressed, or the joint test of the checks that declare a false-alarm rate rejected. */
  readonly worse: boolean;
  /** A canary's score changed in either direction, which indicates that the model changed. */
  readonly canaryMoved: boolean;
  /** Why the run could not be judged; empty when it could. */
  readonly unjudgedCauses: readonly UnjudgedCause[];
  readonly rows: readonly Row[];
  /** Row counts by outcome, excluding calibration rows and rows with `denominatorMoved`. */
  readonly counts: Readonly<Record<Outcome, number>>;
  /** Set when some check declares a false-alarm rate. */
  readonly falseAlarms: JointVerdict | undefined;
  readonly assessment: RunAssessment;
  readonly cases: CaseChanges;
  readonly lostEvidence: LostEvidence;
  readonly artifacts: readonly ArtifactDelta[];
  readonly pins: Pins;
  readonly targetConfig: readonly ConfigDelta[];
  readonly judgeConfig: readonly ConfigDelta[];
  readonly rules: readonly RuleDelta[];
}

export interface CompareOptions {
  /** The suite's current cases. A run that scored none of them gets the cause `nothing_judged`. */
  readonly declared?: readonly DeclaredCase[];
}

/** Compares `run` with the approved `baseline`. */
export function compare(run: Run, baseline: Run, { declared }: CompareOptions = {}): Comparison {
  assertComparableRuns(run, baseline);
  const pairs = pairRuns(restoreSuspendedVerdicts(baseline, run), run);
  const judged = judgeRows(pairs, baseline, run);
  const { rows, falseAlarms } = judged;
  const counts = { regressed: 0, improved: 0, unchanged: 0, new: 0, missing: 0, errored: 0 };
  for (const row of rows) if (isCounted(row)) counts[row.outcome]++;

  const assessment = assessRun(run, declared);
  const artifacts = computeArtifactDeltas(baseline, run);
  const pins = classifyPins(artifacts, baseline, run);
  const cases = computeCaseChanges(baseline, run);
  const lostEvidence = findLostEvidence(rows, baseline, run, cases.edited);
  const { source_id: sourceId, imported_from: importedFrom } = getRunMetadata(run);
  const verdict = decideVerdict(judged, {
    ...findRunCauses(assessment),
    pinned_drifted: pins.drifted.length > 0,
    pinned_lost: pins.lost,
    newly_suspended: lostEvidence.newlySuspended.length > 0,
    cases_edited: lostEvidence.editedCases.length > 0,
    fewer_samples: lostEvidence.fewerSamples !== undefined,
    judge_changed: lostEvidence.judgeChanged,
    same_source:
      sourceId !== undefined && sourceId === getRunMetadata(baseline).source_id && keyOf(run) !== keyOf(baseline),
  });
  // These two are decided only for a run that would otherwise pass: more calls could not make any other one pass.
  const isPassing = exitCode(verdict) === EXIT.fine;
  const lateCauses = listUnjudgedCauses({
    errored_samples:
      isPassing &&
      pairs.some(({ right }) => omitsErroredSamples(right)) &&
      exitCode(decideVerdict(judgeRows(countErrorsAsZero(pairs), baseline, run, true), {})) !== EXIT.fine,
    // Another tool's results cannot be sampled again.
    unconfirmed_break: isPassing && importedFrom === undefined && rows.some((row) => row.suspectedBreak),
  });
  return {
    run,
    baseline,
    runKey: keyOf(run),
    baselineKey: keyOf(baseline),
    ...verdict,
    unjudgedCauses: [...verdict.unjudgedCauses, ...lateCauses],
    rows,
    counts,
    falseAlarms,
    assessment,
    cases,
    lostEvidence,
    artifacts,
    pins,
    targetConfig: computeConfigDeltas(baseline.target_config, run.target_config),
    judgeConfig: computeConfigDeltas(baseline.judge_config, run.judge_config),
    rules: computeRuleDeltas(pairs, run.config_hash !== baseline.config_hash),
  };
}

/** The verdict that `rows` and `falseAlarms` give, with `causes` added to their own. */
function decideVerdict(
  { rows, falseAlarms }: JudgedRows,
  causes: CauseFlags,
): Pick<Comparison, "worse" | "canaryMoved" | "unjudgedCauses"> {
  // Nearly all rows are unchanged, and none of those decides anything.
  const changed = rows.filter(({ outcome }) => outcome !== "unchanged");
  return {
    worse: changed.some((row) => row.outcome === "regressed" && isCounted(row)) || falseAlarms?.worse === true,
    canaryMoved: changed.some(isMovedCanary),
    unjudgedCauses: listUnjudgedCauses({
      ...causes,
      approved_missing: changed.some(isLost),
      unapproved_failure: changed.some(isUnapprovedFailure),
      too_small: falseAlarms?.checks.some(({ needs }) => needs),
      aggregate_lost: changed.some(isLostAggregate),
      unapproved_rule: changed.some(isUnjudgedUnderApprovedRule),
    }),
  };
}

/** The rows of a run of some of the cases against those cases of `baseline`. Without a baseline, all are `new`. */
export function compareSubset(run: Run, baseline: Run | undefined): readonly Row[] {
  const selectedIds = new Set(run.results.map((result) => result.case_id));
  const approved = baseline ? restoreSuspendedVerdicts(baseline, run) : { ...run, results: [] };
  const results = approved.results.filter((result) => selectedIds.has(result.case_id));
  return judgeRows(pairRuns({ ...approved, results, aggregate: [] }, { ...run, aggregate: [] }), approved, run).rows;
}

/** Throws unless the runs have equal `tenant` and `projected`: a projected run has tokens in place of names. */
export function assertComparableRuns(left: Run, right: Run): void {
  if (left.tenant !== right.tenant) {
    throw new Refusal(
      "incompatible",
      `Cannot compare runs of two tenants: \`tenant\` is ${quoteText(left.tenant)} and ${quoteText(right.tenant)}.`,
      { remedy: "Pick two runs of one tenant." },
    );
  }
  if (left.projected !== right.projected) {
    throw new Refusal(
      "incompatible",
      `Run ${keyOf(left.projected ? left : right)} is projected (its names are replaced by tokens), and the other run is not.`,
      { remedy: "Use two documents with the same value of `projected`." },
    );
  }
}
