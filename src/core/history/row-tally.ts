import type { Comparison } from "../compare/compare.ts";
import { omitsErroredSamples } from "../compare/errored-samples.ts";
import { isCounted, type Row } from "../compare/row.ts";

/**
 * The state of a scored row that did not regress: `unconfirmed` is a large drop that the false-alarm rate allows,
 * `tolerated` any other drop, and `held` a passing score that did not fall.
 */
export type Standing = "held" | "unconfirmed" | "tolerated" | "stillFailing";

/** Each row has at most one `Standing`. `improved` overlaps `held` and `stillFailing`. */
export type RowTally = Readonly<Record<Standing | "improved", number>>;

export function getStanding(row: Row): Standing | undefined {
  if ((row.outcome !== "unchanged" && row.outcome !== "improved") || !isCounted(row)) return undefined;
  if (row.unconfirmed) return "unconfirmed";
  const isFailing = row.after?.status === "fail";
  if (isFailing && row.before?.status === "fail") return "stillFailing";
  return isFailing || (row.delta ?? 0) < 0 ? "tolerated" : "held";
}

/**
 * Returns a predicate for the rows that show a better system. A moved canary does not, nor does a higher score from
 * an edited case, from another judge, or without the errored samples that block the verdict.
 */
export function createImprovementFilter({ lostEvidence, unjudgedCauses }: Comparison): (row: Row) => boolean {
  const editedIds = new Set(lostEvidence.editedCases);
  const hasErroredSamples = unjudgedCauses.includes("errored_samples");
  const isComparable = ({ scope, caseId, after }: Row): boolean =>
    scope === "run"
      ? editedIds.size === 0 && !lostEvidence.judgeChanged && !hasErroredSamples
      : !editedIds.has(caseId) &&
        !(lostEvidence.judgeChanged && after?.judged) &&
        !(hasErroredSamples && omitsErroredSamples(after));
  return (row) => row.outcome === "improved" && isCounted(row) && !row.canary && isComparable(row);
}

export function tallyRows(comparison: Comparison): RowTally {
  const tally = { held: 0, unconfirmed: 0, tolerated: 0, stillFailing: 0, improved: 0 };
  const isImprovement = createImprovementFilter(comparison);
  for (const row of comparison.rows) {
    const standing = getStanding(row);
    if (standing !== undefined) tally[standing]++;
    if (isImprovement(row)) tally.improved++;
  }
  return tally;
}
