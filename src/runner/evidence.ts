import {
  buildEvidenceRecord,
  computeWorktreeDigest,
  type IncompleteReason,
  type Launcher,
  type WorktreeState,
} from "../core/findings/evidence-record.ts";
import { type PlannedCase, recordJobs } from "../core/findings/jobs.ts";
import { keyOf } from "../core/run/key.ts";
import type { Run } from "../core/run/run.ts";
import { readEvidence, writeEvidence } from "../store/evidence.ts";
import type { Store } from "../store/layout.ts";
import type { Suite } from "../suite/suite.ts";
import { captureWorktree, describeSnapshotCommit, findRepositoryRoot, isIgnoredByGit } from "../system/worktree.ts";
import { getApplicableChecks } from "./plan-samples.ts";

interface FinishedRun {
  /** The store that the run will be written to: the partial store for a subset or a shard. */
  readonly store: Store;
  readonly run: Run;
  readonly suite: Suite;
  readonly launcher: Launcher;
  readonly concurrency: number;
  /** An earlier execution measured some of its samples. */
  readonly resumed: boolean;
}

/** Call it after the last verdict and before the run is written. Never rejects. */
export type RecordEvidence = (finished: FinishedRun) => Promise<void>;

/** Returns the worktree state that the run tested, provided that it has not changed since the start. */
type VerifyWorktree = (suite: Suite) => Promise<WorktreeState | IncompleteReason>;

/** A suite that runs again, as with `--repeat`, still has the code that it loaded under this worktree digest. */
const digestsAtLoad = new WeakMap<Suite["checks"], string>();

interface StartSnapshot {
  /** The run's `git_commit`. */
  readonly commit: string | null;
  /** Undefined outside a repository, and in a directory that the repository ignores. */
  readonly repositoryRoot?: string;
  readonly recordEvidence: RecordEvidence;
}

/** Captures the repository's state before the first call. Never rejects. */
export async function captureStart(root: string): Promise<StartSnapshot> {
  const startedAt = performance.now();
  const repositoryRoot = await findRepositoryRoot(root);
  if (repositoryRoot === undefined)
    return { commit: null, recordEvidence: createRecorder(async () => "no-git", performance.now() - startedAt) };

  const [snapshot, isIgnored] = await Promise.all([
    captureWorktree(repositoryRoot),
    isIgnoredByGit(repositoryRoot, root),
  ]);
  const before = isIgnored ? "no-git" : snapshot.state;
  const verifyWorktree: VerifyWorktree = async ({ checks }) => {
    if (typeof before === "string") return before;
    const digest = computeWorktreeDigest(before);
    if (digestsAtLoad.getOrInsert(checks, digest) !== digest) return "changed-during-run";
    const after = (await captureWorktree(repositoryRoot)).state;
    return typeof after === "string" || computeWorktreeDigest(after) === digest ? after : "changed-during-run";
  };
  return {
    commit: await describeSnapshotCommit(root, snapshot),
    repositoryRoot: isIgnored ? undefined : repositoryRoot,
    recordEvidence: createRecorder(verifyWorktree, performance.now() - startedAt),
  };
}

function createRecorder(verifyWorktree: VerifyWorktree, startCaptureMs: number): RecordEvidence {
  return async ({ store, run, suite, launcher, concurrency, resumed }) => {
    const finishedAt = performance.now();
    // Not awaited yet, so that git runs while the jobs are listed.
    const verification = resumed ? "resumed" : verifyWorktree(suite);
    try {
      const jobs = recordJobs(run, [...run.results, ...listSuspendedCases(run, suite)]);
      const tree = await verification;
      const elapsedMs = startCaptureMs + performance.now() - finishedAt;
      writeEvidence(
        store,
        buildEvidenceRecord(run, { tree, elapsedMs, launcher, concurrency, samples: suite.samples, jobs }),
      );
    } catch {
      // Evidence is advisory: an error here must not lose the paid run.
    }
  };
}

function listSuspendedCases({ results }: Run, suite: Suite): PlannedCase[] {
  const suspendedIds = new Set(results.filter((result) => result.suspended).map(({ case_id: id }) => id));
  return suite.cases
    .filter(({ id }) => suspendedIds.has(id))
    .map((testCase) => ({
      ...testCase,
      case_id: testCase.id,
      verdicts: getApplicableChecks(suite, { ...testCase, suspended: undefined }).map((check) => ({
        ...check,
        assertion_id: check.id,
      })),
    }));
}

/** Records that the worktree of an imported run is unknown. Call it before the run is written. */
export function recordImported(store: Store, run: Run): void {
  if (readEvidence(store, keyOf(run)) !== undefined) return;
  writeEvidence(
    store,
    buildEvidenceRecord(run, { tree: "imported", elapsedMs: 0, launcher: "cli", concurrency: 1, jobs: [] }),
  );
}
