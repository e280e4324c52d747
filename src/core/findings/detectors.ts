import { countMatches } from "../../util/collections.ts";
import { compareCodeUnits, countObservations, type Group, groupObservations, isMixed, sumCounts } from "./groups.ts";
import { CURRENT_BASIS, type Exclusion, type History, type ObservedRun } from "./history.ts";
import type { Job } from "./plans.ts";

export const DETECTOR_IDS = ["same-tree-flake", "execution-context-divergence"] as const;
type DetectorId = (typeof DETECTOR_IDS)[number];
export const DETECTOR_STATUSES = ["insufficient-evidence", "fired", "quiet"] as const;

/** A group, restricted to the contexts that a detector selected. */
export interface Finding extends Group {
  readonly detector: DetectorId;
}

/** Maps a group's contexts to the number of observations considered and the contexts of each finding. */
type Detector = (tallies: Group["contexts"]) => { considered: number; fired: Group["contexts"][] };

const DETECTORS: Readonly<Record<DetectorId, Detector>> = {
  "same-tree-flake"(contexts) {
    const repeated = contexts.filter((context) => countObservations(context) >= 2);
    return {
      considered: countObservations(sumCounts(repeated)),
      fired: repeated.filter(isMixed).map((context) => [context]),
    };
  },
  // Never fires on a legacy group, which has only one context.
  "execution-context-divergence"(contexts) {
    const scored = contexts.filter(({ red, green }) => red + green > 0);
    if (scored.length < 2) return { considered: 0, fired: [] };
    const sum = sumCounts(scored);
    // A context with both passes and failures is a `same-tree-flake`: no difference between contexts explains it.
    return { considered: countObservations(sum), fired: isMixed(sum) && !scored.some(isMixed) ? [scored] : [] };
  },
};

export interface FindingsFilter {
  /** A case's id. */
  readonly case?: string;
  /** A check's name or id. */
  readonly check?: string;
}

export interface Findings {
  readonly runs: {
    readonly total: number;
    readonly current: number;
    readonly legacy: number;
    readonly excluded: readonly (readonly [Exclusion, number])[];
  };
  readonly detectors: readonly {
    readonly id: DetectorId;
    readonly status: (typeof DETECTOR_STATUSES)[number];
    readonly considered: number;
    readonly findings: number;
  }[];
  /** Sorted by the number of passes and failures, descending. */
  readonly findings: readonly Finding[];
  /** Every group of the jobs that match `filter`, newest first. Undefined without a filter. */
  readonly groups: readonly Group[] | undefined;
  readonly groupsTotal: number;
  readonly filter: FindingsFilter;
  /** The newest run that could be compared. */
  readonly newest: ObservedRun | undefined;
  /** Check names, by id. */
  readonly checks: ReadonlyMap<string, string>;
}

/** Runs both detectors. `filter` is applied after grouping, so it does not affect the `siblings` dimension. */
export function runDetectors(history: History, filter: FindingsFilter = {}): Findings {
  const { observed, excluded, checks } = history;
  const hasFilter = filter.case !== undefined || filter.check !== undefined;
  const isSelected = ({ caseId, checkId }: Job): boolean =>
    (filter.case ?? caseId) === caseId &&
    ((filter.check ?? checkId) === checkId || filter.check === checks.get(checkId));
  const detectorTotals = DETECTOR_IDS.map((id) => ({ id, considered: 0, findings: 0 }));
  const findings: Finding[] = [];
  const groups: Group[] = [];
  for (const group of groupObservations(history, isSelected, hasFilter ? 1 : 2)) {
    if (hasFilter) groups.push(group);
    for (const detector of detectorTotals) {
      const { considered, fired } = DETECTORS[detector.id](group.contexts);
      detector.considered += considered;
      detector.findings += fired.length;
      for (const tallies of fired) findings.push({ ...group, contexts: tallies, detector: detector.id });
    }
  }

  const current = countMatches(observed, ({ basis }) => basis === CURRENT_BASIS);
  return {
    runs: {
      total: observed.length + excluded.length,
      current,
      legacy: observed.length - current,
      excluded: [...Map.groupBy(excluded.toSorted(), (reason) => reason)].map(([reason, runs]) => [
        reason,
        runs.length,
      ]),
    },
    detectors: detectorTotals.map((detector) => ({
      ...detector,
      status: detector.considered < 2 ? "insufficient-evidence" : detector.findings > 0 ? "fired" : "quiet",
    })),
    findings: findings.sort(
      (a, b) => countScoredObservations(b) - countScoredObservations(a) || compareGroupKeys(a, b),
    ),
    groups: hasFilter
      ? groups.sort((a, b) => compareCodeUnits(getNewestRunKey(b), getNewestRunKey(a)) || compareGroupKeys(a, b))
      : undefined,
    groupsTotal: groups.length,
    filter,
    newest: observed.toSorted((a, b) => compareCodeUnits(a.key, b.key)).at(-1),
    checks,
  };
}

function countScoredObservations({ contexts }: Group): number {
  const { red, green } = sumCounts(contexts);
  return red + green;
}

function getNewestRunKey({ contexts }: Group): string {
  return (
    contexts
      .map(({ run }) => run.key)
      .sort()
      .at(-1) ?? ""
  );
}

function compareGroupKeys(a: Group, b: Group): number {
  return (
    compareCodeUnits(a.job.caseId, b.job.caseId) ||
    compareCodeUnits(a.job.key, b.job.key) ||
    compareCodeUnits(a.baseKey, b.baseKey) ||
    compareCodeUnits(a.contexts[0]?.contextKey ?? "", b.contexts[0]?.contextKey ?? "")
  );
}

const MAX_SHOWN = 20;

/** Keeps the first `MAX_SHOWN` findings per detector and `MAX_SHOWN` groups. The totals are unchanged. */
export function truncateFindings(result: Findings): Findings {
  const shown = new Set(
    [...Map.groupBy(result.findings, ({ detector }) => detector).values()].flatMap((findings) =>
      findings.slice(0, MAX_SHOWN),
    ),
  );
  return {
    ...result,
    findings: result.findings.filter((finding) => shown.has(finding)),
    groups: result.groups?.slice(0, MAX_SHOWN),
  };
}
