import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { compareCodePoints } from "../../python-compat/text.ts";
import { countMatches } from "../../util/collections.ts";
import { getScores, type Verdict } from "../run/run.ts";
import type { Row } from "./row.ts";

/** The distribution of a judge's scores. A rising share of `extremes` (0 or 1) indicates that it no longer grades. */
interface ScoreDistribution {
  scores: number;
  extremes: number;
  single_claim: number;
  claims_unrecorded: number;
  sample_means: number;
}

interface CheckDistributions {
  readonly check: string;
  readonly assertion_id: string;
  readonly run: ScoreDistribution;
  readonly reference: ScoreDistribution | null;
}

/** One entry for each judged check of the run, over its ordinary cases. */
export function computeScoreDistributions(rows: readonly Row[]): CheckDistributions[] {
  const ordinary = rows.filter((row) => row.scope === "case" && !row.canary && !row.calibration);
  return [...Map.groupBy(ordinary, (row) => row.checkId)]
    .flatMap(([id, checkRows]): CheckDistributions[] => {
      const [before, after] = [checkRows.map((row) => row.before), checkRows.map((row) => row.after)];
      const first = after.find((verdict) => verdict?.judged);
      if (first === undefined) return [];
      const reference = before.some((verdict) => verdict?.judged) ? computeDistribution(before, after) : null;
      return [{ check: first.assertion, assertion_id: id, run: computeDistribution(after, before), reference }];
    })
    .sort((a, b) => compareCodePoints(a.check, b.check) || compareCodePoints(a.assertion_id, b.assertion_id));
}

function computeDistribution(
  side: readonly (Verdict | undefined)[],
  otherSide: readonly (Verdict | undefined)[],
): ScoreDistribution {
  // Older documents lack `sample_means`, so the flag on `otherSide` applies to this side too.
  const hasSampleMeans = otherSide.some((verdict) => verdict?.sample_means);
  const counts = { scores: 0, extremes: 0, single_claim: 0, claims_unrecorded: 0, sample_means: 0 };
  for (const verdict of side) {
    if (!verdict?.judged || verdict.status === "error") continue;
    const claimCount = verdict.metadata.claims_total;
    if (verdict.sample_means || (hasSampleMeans && verdict.samples)) counts.sample_means++;
    else if (typeof claimCount === "number" && claimCount < 2) counts.single_claim++;
    else {
      if (typeof claimCount === "number" && verdict.samples) counts.claims_unrecorded++;
      counts.scores += getScores(verdict).length;
      counts.extremes += countMatches(getScores(verdict), (score) => roundTo6Decimals(score) % 1 === 0);
    }
  }
  return counts;
}
