import { serializePythonJson, type TypedJson } from "../../python-compat/json.ts";
import { computeSha256 } from "../../util/hash.ts";
import { VERSION } from "../../util/version.ts";
import { getFingerprintWithoutCases } from "../run/fingerprint.ts";
import { keyOf } from "../run/key.ts";
import { getRunMetadata, type Run, type SystemConfig } from "../run/run.ts";

// An `EvidenceRecord` is one run's stored evidence file. Every field needs a role in `FIELDS` (dimensions.ts).

export const EVIDENCE_VERSION = 1;

export const LAUNCHERS = ["cli", "vitest", "mcp", "library"] as const;
export const SELECTIONS = ["full", "subset", "shard"] as const;
export const JOB_KINDS = ["check", "canary", "calibration"] as const;
export const JOB_OUTCOMES = ["pass", "fail", "unavailable", "skipped", "cancelled"] as const;

/** Reasons why the worktree that a run tested is unknown. */
export const INCOMPLETE_REASONS = [
  "changed-during-run",
  "no-git",
  "no-head",
  "unreadable",
  "submodule",
  "budget",
  "resumed",
  "imported",
] as const;

/** Conditions that may differ between two runs of the same worktree. */
const UNRECORDED_CONDITIONS = ["ignored-files", "env-vars", "provider", "randomness", "case-order", "other-processes"];

export type Launcher = (typeof LAUNCHERS)[number];
export type JobOutcome = (typeof JOB_OUTCOMES)[number];
export type IncompleteReason = (typeof INCOMPLETE_REASONS)[number];

export interface RecordedJob {
  readonly id: string;
  readonly stage: "case";
  readonly kind: (typeof JOB_KINDS)[number];
  readonly definition_digest: string;
  readonly outcome: JobOutcome;
}

/** A repository's content, as digests. */
export interface WorktreeState {
  readonly components: { readonly head: string; readonly index: string; readonly worktree: string };
  readonly counts: { readonly index_entries: number; readonly paths: number };
  readonly bytes: number;
}

interface Completeness {
  readonly version: number;
  readonly complete: boolean;
  readonly incomplete: readonly IncompleteReason[];
}

interface EvidenceState extends Completeness, Partial<WorktreeState> {
  /** Absent unless `complete` is true. */
  readonly digest?: string;
  readonly capture: "before-load" | "after-load";
  readonly elapsed_ms: number;
  readonly exclusions: readonly string[];
}

export interface EvidenceRecord {
  readonly version: number;
  readonly run_key: string;
  readonly state: EvidenceState;
  readonly execution: Completeness;
  readonly writer: { readonly implementation: string; readonly release: string };
  readonly config_digest: string;
  readonly setup_digest: string;
  readonly mode: `${Launcher}/${(typeof SELECTIONS)[number]}`;
  readonly concurrency: number;
  /** One job per verdict in the run's order, followed by the jobs without a verdict. */
  readonly jobs: readonly RecordedJob[];
}

/** Includes `purpose` in the hashed text, so that digests with different purposes never collide. */
export function computeScopedDigest(purpose: string, text: string): string {
  return computeSha256(`digline/${purpose}/${EVIDENCE_VERSION}\0${text}`);
}

export function computeWorktreeDigest({ components: { head, index, worktree } }: WorktreeState): string {
  return computeScopedDigest("state", head + index + worktree);
}

/** A digest of the environment, the target and judge configurations, the artifacts and the rejudged source. */
export function computeSetupDigest(run: Run): string {
  // A provider's fingerprint varies from one of its servers to the next.
  const toStableConfig = ({ values, identities }: SystemConfig): TypedJson => [
    { ...values, fingerprint: undefined },
    identities ?? [],
  ];
  const { environment, target_name, target_config, judge_config, artifacts } = getFingerprintWithoutCases(run);
  // Stored evidence holds this digest, so its field names are fixed.
  const setup = {
    environment,
    target: target_name,
    target_config: toStableConfig(target_config),
    judge_config: toStableConfig(judge_config),
    judge_samples: run.judge_samples,
    artifacts,
    replay: run.rejudged_from,
  };
  return computeScopedDigest("setup", serializePythonJson(setup));
}

interface Execution {
  readonly tree: WorktreeState | IncompleteReason;
  readonly elapsedMs: number;
  readonly launcher: Launcher;
  readonly concurrency: number;
  /** Samples per case. 1 by default. */
  readonly samples?: number;
  readonly jobs: readonly RecordedJob[];
}

export function buildEvidenceRecord(
  run: Run,
  { tree, elapsedMs, launcher, concurrency, samples = 1, jobs }: Execution,
): EvidenceRecord {
  const { partial } = getRunMetadata(run);
  const hasWorktree = typeof tree !== "string";
  const buildCompleteness = (incomplete: IncompleteReason[]): Completeness => ({
    version: EVIDENCE_VERSION,
    complete: incomplete.length === 0,
    incomplete,
  });
  return {
    version: EVIDENCE_VERSION,
    run_key: keyOf(run),
    state: {
      ...buildCompleteness(hasWorktree ? [] : [tree]),
      ...(hasWorktree && { digest: computeWorktreeDigest(tree), ...tree }),
      capture: "after-load",
      elapsed_ms: Math.round(elapsedMs),
      exclusions: UNRECORDED_CONDITIONS,
    },
    execution: buildCompleteness(tree === "resumed" || tree === "imported" ? [tree] : []),
    writer: { implementation: "digline-ts", release: VERSION },
    config_digest: computeScopedDigest("config", run.config_hash),
    setup_digest: computeSetupDigest(run),
    mode: `${launcher}/${partial === undefined ? "full" : partial.shard === undefined ? "subset" : "shard"}`,
    // The effective concurrency, which is at most the number of samples.
    concurrency: Math.max(1, Math.min(concurrency, samples * run.results.filter(({ suspended }) => !suspended).length)),
    jobs,
  };
}
