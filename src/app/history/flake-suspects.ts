import type { EvidenceRecord } from "../../core/findings/evidence-record.ts";
import { listEvidenceKeys, readEvidence } from "../../store/evidence.ts";
import { getPartialStore, type Store } from "../../store/layout.ts";

/** Bounds on the evidence read, so that a long history does not slow the gate. */
const SCAN_LIMITS = { runs: 50, characters: 8_000_000 };

export interface RunRef {
  readonly store: Store;
  readonly key: string;
}

/** Runs with the same worktree digest, and the ids of the jobs that both passed and failed in them. */
export interface FlakeCandidates {
  readonly runs: readonly RunRef[];
  readonly jobIds: ReadonlySet<string>;
}

/** Prefilters the newest evidence files without validating them. The result is usually empty. */
export function findFlakeCandidates(suiteStore: Store): FlakeCandidates[] {
  const newestRuns = [suiteStore, getPartialStore(suiteStore)]
    .flatMap((store) => listEvidenceKeys(store).map((key) => ({ store, key })))
    .sort((a, b) => (a.key < b.key ? 1 : -1))
    .slice(0, SCAN_LIMITS.runs);
  if (newestRuns.length < 2) return [];
  let characters = 0;
  const runOutcomes = newestRuns.flatMap((runRef) => {
    try {
      const text = characters > SCAN_LIMITS.characters ? "" : (readEvidence(runRef.store, runRef.key) ?? "");
      characters += text.length;
      const { state, jobs } = JSON.parse(text) as EvidenceRecord;
      const listJobIds = (expectedOutcome: string): string[] =>
        jobs.filter(({ outcome }) => outcome === expectedOutcome).map(({ id }) => id);
      return state.digest === undefined
        ? []
        : { runRef, worktreeDigest: state.digest, pass: listJobIds("pass"), fail: listJobIds("fail") };
    } catch {
      // Skip corrupt evidence; `findings` reports it.
      return [];
    }
  });
  return [...Map.groupBy(runOutcomes, ({ worktreeDigest }) => worktreeDigest).values()].flatMap((runs) => {
    const failedIds = new Set(runs.flatMap(({ fail }) => fail));
    const jobIds = new Set(runs.flatMap(({ pass }) => pass.filter((id) => failedIds.has(id))));
    return jobIds.size > 0 ? { runs: runs.map(({ runRef }) => runRef), jobIds } : [];
  });
}
