import type { Run, Verdict } from "../run/run.ts";

/** One check over a run's cases, or one aggregate. The score and the sample range are means over the scored cases. */
export interface CheckMean {
  readonly id: string;
  readonly name: string;
  readonly aggregate: boolean;
  readonly threshold: number;
  readonly score: number | null;
  readonly sample_min: number | undefined;
  readonly sample_max: number | undefined;
  readonly passing: number;
  readonly verdicts: number;
}

/** The means by check id. Calibration cases are excluded, because they measure the judge. */
export function computeCheckMeans({ results, aggregate }: Pick<Run, "results" | "aggregate">): Map<string, CheckMean> {
  function* iterateCaseVerdicts(): Iterable<Verdict> {
    for (const { calibration, verdicts } of results) if (!calibration) yield* verdicts;
  }
  const computeEntries = (verdicts: Iterable<Verdict>, isAggregate: boolean): [string, CheckMean][] =>
    [...Map.groupBy(verdicts, (verdict) => verdict.assertion_id)].map(([id, checkVerdicts]) => [
      id,
      computeCheckMean(checkVerdicts, isAggregate),
    ]);
  return new Map([...computeEntries(iterateCaseVerdicts(), false), ...computeEntries(aggregate, true)]);
}

function computeCheckMean(verdicts: readonly Verdict[], aggregate: boolean): CheckMean {
  let [scoredCount, passing, scoreSum, minSum, maxSum] = [0, 0, 0, 0, 0];
  for (const { score, status, sample_min: min, sample_max: max } of verdicts) {
    if (score === null) continue;
    scoredCount++;
    if (status === "pass") passing++;
    scoreSum += score;
    minSum += min ?? score;
    maxSum += max ?? score;
  }
  const toMean = (sum: number): number | undefined => (scoredCount > 0 ? sum / scoredCount : undefined);
  const { assertion_id: id, assertion: name, threshold } = verdicts[0] as Verdict;
  return {
    id,
    name,
    aggregate,
    threshold,
    score: toMean(scoreSum) ?? null,
    sample_min: toMean(minSum),
    sample_max: toMean(maxSum),
    passing,
    verdicts: verdicts.length,
  };
}

/** Returns a function that gives a check's display name, with an id prefix appended if `checks` has duplicate names. */
export function createCheckNamer(checks: readonly CheckMean[]): (check: CheckMean) => string {
  const byName = Map.groupBy(checks, ({ name }) => name);
  return ({ id, name }) => (byName.get(name)?.some((other) => other.id !== id) ? `${name} #${id.slice(0, 6)}` : name);
}
