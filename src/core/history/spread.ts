import { mergeSorted } from "../../python-compat/text.ts";
import { countMatches } from "../../util/collections.ts";
import type { Run } from "../run/run.ts";
import type { LoggedRun } from "./logged-run.ts";
import { groupConsecutiveRuns } from "./model-identity.ts";

/** An aggregate's latest score and its range over earlier repeats of the same measurement. It never gates. */
export interface Spread {
  readonly name: string;
  readonly latest: number;
  readonly reference: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly runs: number;
  /** The number of earlier runs that are not repeats of the latest, by first mismatch reason. */
  readonly excluded: Record<string, number>;
  /** The number of repeats whose resolved model is unknown. */
  readonly unidentified: number;
  readonly commits: number;
  readonly versions: string[];
  readonly within_run_low: number | null;
  readonly within_run_high: number | null;
}

export interface Spreads {
  readonly spread: Spread[];
  /** The reasons why `spread` is empty, with the number of aggregates for each. */
  readonly spread_absence: Record<string, number>;
}

/** `runs` are oldest first. */
export function computeSpreads(runs: readonly LoggedRun[], baseline: Run | undefined): Spreads {
  const latest = runs.at(-1);
  if (latest === undefined) return { spread: [], spread_absence: { no_runs: 0 } };
  if (latest.aggregates.length === 0) return { spread: [], spread_absence: { declares_none: 0 } };

  const measured = runs.filter((run) => run === latest || run.rejudgedFrom === undefined);
  const sameModel = new Set(groupConsecutiveRuns(measured, "target").at(-1));
  const earlierByReason = Map.groupBy(
    runs.slice(0, -1),
    (run) => run.mismatchReason ?? (sameModel.has(run) ? undefined : "identity"),
  );
  const repeats = earlierByReason.get(undefined) ?? [];
  const commonFields = {
    excluded: countByReason(earlierByReason),
    unidentified: countMatches(repeats, (run) => run.target.answered === null),
    commits: new Set(repeats.flatMap((run) => run.commit || [])).size,
    versions: mergeSorted(repeats.flatMap((run) => run.version || [])),
  };

  const findBaselineAggregate = (name: string) => baseline?.aggregate.find(({ assertion }) => assertion === name);
  const aggregates = Map.groupBy(latest.aggregates, ({ assertion, score, status }) => {
    if (score === null) return "scoreless";
    if (baseline?.projected) return "projected";
    // Omit the range when the status differs from the baseline's: it would suggest that the flip is noise.
    return (findBaselineAggregate(assertion)?.status ?? status) === status ? undefined : "flipped";
  });
  const spread = (aggregates.get(undefined) ?? []).map(({ assertion: name, ...verdict }): Spread => {
    const scores = repeats
      .flatMap((run) => run.aggregates.find(({ assertion }) => assertion === name)?.score ?? [])
      .sort((a, b) => a - b);
    return {
      ...commonFields,
      name,
      latest: verdict.score as number,
      reference: findBaselineAggregate(name)?.score ?? null,
      low: scores[0] ?? null,
      high: scores.at(-1) ?? null,
      runs: scores.length,
      within_run_low: verdict.sample_min ?? null,
      within_run_high: verdict.sample_max ?? null,
    };
  });
  return { spread, spread_absence: spread.length > 0 ? {} : countByReason(aggregates) };
}

function countByReason(groups: ReadonlyMap<string | undefined, readonly unknown[]>): Record<string, number> {
  return Object.fromEntries([...groups].flatMap(([reason, { length }]) => (reason ? [[reason, length]] : [])));
}
