import type { Comparison } from "../../core/compare/compare.ts";
import type { Row } from "../../core/compare/row.ts";
import { type Finding, runDetectors } from "../../core/findings/detectors.ts";
import { getJobKey, joinDimensionKeys } from "../../core/findings/dimensions.ts";
import type { EvidenceRecord } from "../../core/findings/evidence-record.ts";
import { getFirstRun } from "../../core/findings/groups.ts";
import { type EvidenceError, History, type ObservedRun } from "../../core/findings/history.ts";
import { computeCaseToken, formatJobId, recordJobs } from "../../core/findings/jobs.ts";
import { keyOf } from "../../core/run/key.ts";
import { type CaseResult, getIntegerField, type Run, type Verdict } from "../../core/run/run.ts";
import { addStoredRun } from "../commands/findings.ts";
import type { FlakeCandidates } from "./flake-suspects.ts";

/** A `History` that also keeps each run's results for the cases in `caseIds`. */
class ScoreHistory extends History {
  readonly #caseIds: ReadonlySet<string>;
  readonly #resultsByRunKey = new Map<string, ReadonlyMap<string, CaseResult>>();

  constructor(caseIds: ReadonlySet<string>) {
    super();
    this.#caseIds = caseIds;
  }

  override add(run: Run, evidence: EvidenceRecord | EvidenceError | undefined): void {
    super.add(run, evidence);
    const results = run.results.filter(({ case_id: id }) => this.#caseIds.has(id));
    this.#resultsByRunKey.set(keyOf(run), new Map(results.map((result) => [result.case_id, result])));
  }

  /** The verdicts at the position of `row` in the runs behind `flake`, which share one tree and one context. */
  listVerdicts(flake: Finding, { caseId, checkId, occurrence }: Row): Verdict[] {
    const getConditionsKey = ({ fixed, context }: ObservedRun): string => joinDimensionKeys([...fixed, ...context]);
    const conditionsKey = getConditionsKey(getFirstRun(flake));
    return this.observed
      .filter((run) => getConditionsKey(run) === conditionsKey)
      .flatMap(({ key }) => {
        const verdicts = this.#resultsByRunKey.get(key)?.get(caseId)?.verdicts ?? [];
        return verdicts.filter(({ assertion_id: id }) => id === checkId)[occurrence] ?? [];
      });
  }
}

/**
 * Returns the regressed rows whose job, with its current definition, has flaked in `candidates`, and whose score is
 * within the range that it showed there. The compared run is no evidence about itself.
 */
export function findKnownFlakes(candidates: readonly FlakeCandidates[], { run, runKey, rows }: Comparison): Row[] {
  const regressed = rows.filter(({ scope, outcome }) => scope === "case" && outcome === "regressed");
  const regressedIds = regressed.map(({ caseId, checkId, occurrence }) =>
    formatJobId(computeCaseToken(caseId), checkId, occurrence),
  );
  const caseIds = new Set(regressed.map(({ caseId }) => caseId));
  const history = new ScoreHistory(caseIds);
  for (const { runs } of candidates.filter(({ jobIds }) => regressedIds.some((id) => jobIds.has(id)))) {
    for (const { store, key } of runs) if (key !== runKey) addStoredRun(history, store, key);
  }
  const flakesByJobKey = Map.groupBy(
    runDetectors(history).findings.filter(({ detector }) => detector === "same-tree-flake"),
    ({ job }) => job.key,
  );
  const jobs = recordJobs(
    run,
    run.results.filter(({ case_id: id }) => caseIds.has(id)),
  );
  const flakesByJobId = new Map(jobs.map((job) => [job.id, flakesByJobKey.get(getJobKey(job))]));
  return regressed.filter((row, index) =>
    flakesByJobId
      .get(regressedIds[index] as string)
      ?.some((flake) => isWithinRange(row.after as Verdict, history.listVerdicts(flake, row))),
  );
}

/** Ignores the `observed` verdicts with fewer samples than `verdict`: one failed sample does not explain five. */
function isWithinRange(verdict: Verdict, observed: readonly Verdict[]): boolean {
  const getSampleCount = ({ metadata }: Verdict): number => getIntegerField(metadata, "samples") ?? 1;
  const scores = observed.flatMap((other) =>
    getSampleCount(other) >= getSampleCount(verdict) ? (other.score ?? []) : [],
  );
  return verdict.score !== null && Math.min(...scores) <= verdict.score && verdict.score <= Math.max(...scores);
}
