import { compare } from "../../core/compare/compare.ts";
import { findStaleness, type StoredComparison } from "../../core/compare/staleness.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { listUnfinishedKeys } from "../../store/journal-files.ts";
import type { OutputFiles } from "../../system/content-change.ts";
import { getHeadCommit } from "../../system/git.ts";
import { Refusal } from "../../util/errors.ts";
import { findFlakeCandidates } from "../history/flake-suspects.ts";
import type { Project } from "../project/project.ts";
import { requireBaseline } from "../project/resolve-baseline.ts";
import { findRun, listResolutionNotes } from "../project/resolve-run.ts";
import { findNewerThanAnswers, listSystemChanges } from "../project/run-staleness.ts";

interface CompareRequest {
  /** Defaults to `latest`. A stale run cannot pass as `latest`, or as the newest run of a target. */
  readonly run?: string;
  /** Overrides the store's baseline. */
  readonly baseline?: Run;
  readonly outputFiles?: OutputFiles;
}

export async function compareStored(project: Project, request: CompareRequest = {}): Promise<StoredComparison> {
  const foundRun = findRun(project, request.run);
  const { run } = foundRun;
  const baseline = request.baseline ?? requireBaseline(project);
  const comparison = await annotateKnownFlakes(project, compareWith(project, run, baseline));
  const isNewest = foundRun.latest || Boolean(request.run && project.suite?.targets.has(request.run));
  const selection = request.run === undefined ? "implied" : isNewest ? "newest" : "key";
  return {
    ...annotateStaleness(project, comparison, selection, request.outputFiles),
    notes: listResolutionNotes(foundRun, baseline),
  };
}

/**
 * Adds `stale`. A stale run passes only if `selection` is `key`. As `newest`, it may be the baseline itself, which is
 * still a measurement of the current system.
 */
export function annotateStaleness(
  project: Project,
  comparison: StoredComparison,
  selection: "implied" | "newest" | "key",
  outputFiles?: OutputFiles,
): StoredComparison {
  const { run, baselineKey } = comparison;
  const comparesCommit = run.git_commit !== null && getRunMetadata(run).content === undefined;
  const stale = [
    ...findStaleness(run, {
      baselineKey,
      configHashes: project.suite?.configHashes,
      newestUnfinished: listUnfinishedKeys(project.store).at(-1),
      newerMeasurement: findNewerThanAnswers(project, run),
      head: comparesCommit ? getHeadCommit(project.store.root) : undefined,
    }),
    ...listSystemChanges(project, run, outputFiles),
  ];
  const isBlockedByStaleness =
    selection !== "key" && stale.some(({ kind }) => kind !== "is_baseline" || selection === "implied");
  return {
    ...comparison,
    stale,
    unjudgedCauses: [...comparison.unjudgedCauses, ...(isBlockedByStaleness ? (["stale_run"] as const) : [])],
  };
}

/** Compares a run that is already in memory, without the staleness checks. */
export function compareWith(project: Project, run: Run, baseline: Run): StoredComparison {
  assertCompleteRun(run);
  return { ...compare(run, baseline, { declared: project.suite?.cases }), stale: [], notes: [] };
}

/** Adds `knownFlakes`. Reads the evidence of earlier runs only if `comparison` has a regression. */
export async function annotateKnownFlakes(project: Project, comparison: StoredComparison): Promise<StoredComparison> {
  // Outside a repository, no two runs are known to have the same worktree.
  if (comparison.counts.regressed === 0 || comparison.run.git_commit === null) return comparison;
  try {
    const candidates = findFlakeCandidates(project.store);
    if (candidates.length === 0) return comparison;
    const { findKnownFlakes } = await import("../history/known-flakes.ts");
    return { ...comparison, knownFlakes: new Set(findKnownFlakes(candidates, comparison)) };
  } catch {
    // Flake detection is advisory; on error, return `comparison` unchanged.
    return comparison;
  }
}

export function assertCompleteRun(run: Run): void {
  if (getRunMetadata(run).partial === undefined) return;
  throw new Refusal(
    "incompatible",
    `Run ${keyOf(run)} holds only some of the suite's cases, so it cannot be gated or promoted.`,
    { remedy: "Run the whole suite, or join every shard with: digline import FILE..." },
  );
}
