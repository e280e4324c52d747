import type { ContentChange } from "../run/content.ts";
import { getCommitHash } from "../run/fingerprint.ts";
import { keyOf } from "../run/key.ts";
import type { Run } from "../run/run.ts";
import type { Comparison } from "./compare.ts";
import type { Row } from "./row.ts";

export type SystemChange = ({ readonly kind: "changed_files" } & ContentChange) | { readonly kind: "changed_cases" };

/** A reason why a run may not reflect the current system. */
export type Staleness =
  | { readonly kind: "is_baseline" | "old_rules" }
  | SystemChange
  | { readonly kind: "unfinished_run" | "old_answers"; readonly key: string }
  | { readonly kind: "other_commit"; readonly commit: string; readonly head: string };

/** The project's current state. Unknown values are omitted. */
interface ProjectState {
  readonly baselineKey: string;
  readonly configHashes?: readonly string[];
  readonly newestUnfinished?: string;
  /** For a rejudged run: the key of a run that was measured after its answers were. */
  readonly newerMeasurement?: string;
  /** Only for a run without a content record. */
  readonly head?: string;
}

export function findStaleness(
  run: Run,
  { baselineKey, configHashes, newestUnfinished, newerMeasurement, head }: ProjectState,
): Staleness[] {
  const [key, commit] = [keyOf(run), getCommitHash(run)];
  const reasons: Staleness[] = [];
  if (key === baselineKey) reasons.push({ kind: "is_baseline" });
  if (configHashes?.includes(run.config_hash) === false) reasons.push({ kind: "old_rules" });
  if (newestUnfinished !== undefined && newestUnfinished > key) {
    reasons.push({ kind: "unfinished_run", key: newestUnfinished });
  }
  if (newerMeasurement !== undefined) reasons.push({ kind: "old_answers", key: newerMeasurement });
  if (commit !== undefined && head !== undefined && commit !== head)
    reasons.push({ kind: "other_commit", commit, head });
  return reasons;
}

/** A comparison of stored documents, plus the information that comes from the store and git. */
export interface StoredComparison extends Comparison {
  readonly stale: readonly Staleness[];
  /** Notes on how the run was resolved, such as skipped files. */
  readonly notes: readonly string[];
  /** The regressed rows that earlier runs show to be flaky. They still gate. */
  readonly knownFlakes?: ReadonlySet<Row>;
}
