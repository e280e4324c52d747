import { getOwnProperty } from "../../util/collections.ts";
import { type ConfigValues, getIntegerField, getRunMetadata, type Run, type Verdict } from "../run/run.ts";
import { isRepeatedPair } from "../statistics/false-alarms/outputs.ts";
import type { Row } from "./row.ts";

/** The ways in which a run says less than the approved baseline did, apart from missing rows. */
export interface LostEvidence {
  /** Ids of the cases that the baseline scored and the run suspends. */
  readonly newlySuspended: readonly string[];
  /** Ids of the approved cases whose data was edited. */
  readonly editedCases: readonly string[];
  /** Set if some check declares fewer samples per case than it did. */
  readonly fewerSamples: { readonly before: number; readonly after: number } | undefined;
  readonly judgeChanged: boolean;
  /** Names of the checks whose scoring function has other source code. They do not affect the exit code. */
  readonly editedScorers: readonly string[];
}

/** The settings that shape a judge's scores. Its address, region and price do not. */
const JUDGE_FIELDS = ["provider", "model", "temperature", "max_tokens", "prompt_digest"];

export function findLostEvidence(
  rows: readonly Row[],
  baseline: Run,
  run: Run,
  editedIds: readonly string[],
): LostEvidence {
  const newlySuspended = new Set(rows.filter((row) => row.suspended && row.before).map(({ caseId }) => caseId));
  // A case that returns from suspension was approved under the sample count of an earlier baseline.
  const suspendedIds = new Set(baseline.results.filter(({ suspended }) => suspended).map((result) => result.case_id));
  const thinned = rows.find((row) => getSampleCounts(row) !== undefined && !suspendedIds.has(row.caseId));
  const [approvedScorers, scorers] = [getRunMetadata(baseline).scorers, getRunMetadata(run).scorers];
  const listChangedChecks = (field: "source" | "judge"): string[] =>
    Object.entries(scorers ?? {}).flatMap(([id, scorer]) => {
      const approved = getOwnProperty(approvedScorers, id)?.[field];
      return approved !== undefined && approved !== scorer[field] ? id : [];
    });
  const { suspended_verdicts: suspendedVerdicts } = getRunMetadata(baseline);
  return {
    newlySuspended: [...newlySuspended],
    editedCases: editedIds.filter((id) => !suspendedIds.has(id) || getOwnProperty(suspendedVerdicts, id)),
    fewerSamples: thinned && getSampleCounts(thinned),
    judgeChanged:
      hasOtherResolvedModel(baseline.judge_config.values, run.judge_config.values) ||
      (approvedScorers && scorers ? listChangedChecks("judge").length > 0 : hasOtherJudgeConfig(baseline, run)),
    editedScorers: listChangedChecks("source").flatMap((id) => rows.find(({ checkId }) => checkId === id)?.check ?? []),
  };
}

/** The declared sample counts of a row, if the run's is the smaller. */
function getSampleCounts({ scope, before, after }: Row): LostEvidence["fewerSamples"] {
  if (scope !== "case" || before?.score == null || after?.score == null || before.metadata.samples === undefined)
    return undefined;
  if (before.metadata.samples === after.metadata.samples && before.sample_means === after.sample_means)
    return undefined;
  const repeated = isRepeatedPair(before, after);
  // For a single answer, a repeated check's `samples` counts its judgings.
  const countSamples = (verdict: Verdict): number =>
    repeated && !verdict.sample_means ? 1 : (getIntegerField(verdict.metadata, "samples") ?? 1);
  const counts = { before: countSamples(before), after: countSamples(after) };
  return counts.after < counts.before ? counts : undefined;
}

function hasOtherResolvedModel(
  { resolved_model: before }: ConfigValues = {},
  { resolved_model: after }: ConfigValues = {},
): boolean {
  return before != null && after != null && before !== after;
}

/** For runs that do not record each check's judge: an approved judge is gone, or the only one has other settings. */
function hasOtherJudgeConfig({ judge_config: before }: Run, { judge_config: after }: Run): boolean {
  const [{ values: approved }, { values, identities = [] }] = [before, after];
  if (identities.length > 0 && before.identities?.some((identity) => !identities.includes(identity))) return true;
  const isKnown = (field: string): boolean => !before.withheld?.includes(field) && !after.withheld?.includes(field);
  return (
    approved !== undefined &&
    values !== undefined &&
    JUDGE_FIELDS.some((field) => isKnown(field) && (approved[field] ?? null) !== (values[field] ?? null))
  );
}
