import type { Comparison } from "../../core/compare/compare.ts";
import { omitsErroredSamples } from "../../core/compare/errored-samples.ts";
import { EXIT, exitCode, findRunCauses, listUnjudgedCauses, type UnjudgedCause } from "../../core/compare/exit-code.ts";
import { isLost, isLostAggregate, isUnapprovedFailure, isUnjudgedUnderApprovedRule } from "../../core/compare/row.ts";
import { type RowTally, type Standing, tallyRows } from "../../core/history/row-tally.ts";
import type { RunAssessment } from "../../core/run/assessment.ts";
import { countMatches } from "../../util/collections.ts";
import { COMPARE_MESSAGES, type CompareMessages } from "../messages/compare.ts";
import type { Locale } from "../messages/locale.ts";
import { isBroadDrop } from "./noise.ts";

/** Formats the verdict and its counts. Contains no case id or file path. */
export function formatHeadline(comparison: Comparison, locale: Locale): string {
  const messages = COMPARE_MESSAGES[locale];
  const { counts, cases, assessment, falseAlarms } = comparison;
  const tally = tallyRows(comparison);
  const formatSentence = (prefix: string, clauses: readonly (string | false | 0)[]): string | false => {
    const presentClauses = clauses.filter(Boolean);
    return presentClauses.length > 0 && `${prefix}: ${presentClauses.join(", ")}.`;
  };
  const droppedCheckCount = countMatches(falseAlarms?.checks ?? [], isBroadDrop);
  const hasDeepDrop = falseAlarms !== undefined && (falseAlarms.deep || (falseAlarms.worse && !droppedCheckCount));
  const verdicts = [
    formatSentence(messages.worse, [
      counts.regressed && messages.regressed(counts.regressed),
      droppedCheckCount && messages.broadDrop(droppedCheckCount),
      hasDeepDrop && !counts.regressed && !comparison.canaryMoved && messages.deepDrop,
      comparison.canaryMoved && messages.canaryMoved,
    ]),
    formatSentence(messages.couldNotJudge, describeUnjudgedCauses(comparison, messages)),
  ].filter(Boolean);
  const isPassing = verdicts.length === 0;
  const standings = describeStandings(tally, isPassing, messages);
  return [
    ...(isPassing ? [formatSentence(messages.noWorse, [messages.standings.held(tally.held), ...standings])] : verdicts),
    tally.improved && messages.improved(tally.improved),
    !isPassing && formatSentence(messages.checks, standings),
    formatSentence(messages.cases, [
      cases.added.length && messages.added(cases.added.length),
      cases.removed.length && messages.removed(cases.removed.length),
      cases.edited.length && messages.edited(cases.edited.length),
      assessment.suspended && messages.suspended(assessment.suspended),
    ]),
  ]
    .filter(Boolean)
    .join(" ");
}

/** The headline's causes and counts, without the regressions and improvements, for a list that shows those itself. */
export function formatVerdictDetails(comparison: Comparison, tally: RowTally, locale: Locale): string {
  const messages = COMPARE_MESSAGES[locale];
  const standings = describeStandings(tally, exitCode(comparison) === EXIT.fine, messages);
  return [...describeUnjudgedCauses(comparison, messages), ...standings].join(", ");
}

/** One phrase for each nonzero count of rows that neither held nor regressed. */
function describeStandings(tally: RowTally, isPassing: boolean, messages: CompareMessages): string[] {
  // Drops that are each within noise can fail the gate together, so only a passing verdict calls them tolerated.
  const standings: Standing[] = ["unconfirmed", ...(isPassing ? (["tolerated"] as const) : []), "stillFailing"];
  return standings.flatMap((standing) => (tally[standing] > 0 ? messages.standings[standing](tally[standing]) : []));
}

function describeUnjudgedCauses(comparison: Comparison, messages: CompareMessages): string[] {
  return comparison.unjudgedCauses.map((cause) => messages.unjudgedCauses[cause](countAffected(cause, comparison)));
}

function countAffected(cause: UnjudgedCause, { assessment, pins, rows, lostEvidence }: Comparison): number {
  const countsByCause: Partial<Record<UnjudgedCause, () => number>> = {
    pinned_drifted: () => pins.drifted.length,
    approved_missing: () => countMatches(rows, isLost),
    newly_suspended: () => lostEvidence.newlySuspended.length,
    cases_edited: () => lostEvidence.editedCases.length,
    aggregate_lost: () => countMatches(rows, isLostAggregate),
    unapproved_rule: () => countMatches(rows, isUnjudgedUnderApprovedRule),
    errored_samples: () => countMatches(rows, ({ after }) => omitsErroredSamples(after)),
    unconfirmed_break: () => countMatches(rows, ({ suspectedBreak }) => suspectedBreak),
    unapproved_failure: () => countMatches(rows, isUnapprovedFailure),
  };
  return countsByCause[cause]?.() ?? countAffectedInRun(cause, assessment);
}

function countAffectedInRun(cause: UnjudgedCause, { unjudged, calibrationFailures, reviewed }: RunAssessment): number {
  const countsByCause: Partial<Record<UnjudgedCause, number>> = {
    unjudged: unjudged.length,
    scale_lost: calibrationFailures.length,
    reviewed_cases: reviewed,
  };
  return countsByCause[cause] ?? 1;
}

/** Describes why a run without a baseline is unjudged; `undefined` if it is not. */
export function describeUnjudged(assessment: RunAssessment, messages: CompareMessages): string | undefined {
  const causes = listUnjudgedCauses(findRunCauses(assessment)).map((cause) =>
    messages.unjudgedCauses[cause](countAffectedInRun(cause, assessment)),
  );
  return causes.length > 0 ? `${messages.couldNotJudge}: ${causes.join(", ")}.` : undefined;
}
