import { keyOf } from "../run/key.ts";
import { getRunMetadata, type Run } from "../run/run.ts";
import { createDimensionValue, type DimensionValue, getFixedDimensions, getVariableDimensions } from "./dimensions.ts";
import { computeSetupDigest, type EvidenceRecord, type IncompleteReason, type JobOutcome } from "./evidence-record.ts";
import { hasDuplicate, type Job, matchesRunVerdicts, Plans } from "./plans.ts";

export const BASES = ["complete-validation-state", "legacy-clean-start", "legacy-dirty-artifacts"] as const;
export type Basis = (typeof BASES)[number];
export const CURRENT_BASIS: Basis = "complete-validation-state";

/** Why an evidence file could not be read. */
export type EvidenceError = "corrupt" | "unknown-version";

/** The reason why a run is counted but excluded from comparison. */
export type Exclusion =
  | IncompleteReason
  | EvidenceError
  | "duplicate-job"
  | "disagrees-with-run"
  | "unreadable-run"
  | "no-commit"
  | "withheld"
  | "dirty-legacy"
  | "dirty-no-artifacts";

/** A run that can be compared, without its document. */
export interface ObservedRun {
  readonly key: string;
  readonly basis: Basis;
  readonly commit: string | null;
  readonly fixed: readonly DimensionValue[];
  readonly context: readonly DimensionValue[];
  readonly limitations: readonly string[];
  readonly target: string | undefined;
  /** The `digline run` options that reproduce this context; undefined if the CLI cannot reproduce it. */
  readonly rerunOptions: { readonly selection: readonly string[]; readonly concurrency: number } | undefined;
  readonly jobs: readonly Job[];
  readonly outcomes: readonly JobOutcome[];
}

const LEGACY_LIMITATIONS = ["job-definitions", "launcher", "concurrency", "selection"].map(
  (name) => `${name}-unrecorded`,
);
const DIRTY_LIMITATIONS = ["tracked-edits", "index-worktree-split", "untracked-files"].map((name) => `${name}-unknown`);
const MAX_RERUN_CASES = 5;

/** A suite's runs, added one at a time so that only one document is in memory. */
export class History {
  readonly observed: ObservedRun[] = [];
  readonly excluded: Exclusion[] = [];
  readonly plans = new Plans();
  /** The name of every check seen, by its id. */
  readonly checks = new Map<string, string>();
  private readonly includeDirty: boolean;

  constructor(includeDirty = false) {
    this.includeDirty = includeDirty;
  }

  /** A run with undefined `evidence` is legacy. A run with an `EvidenceError` is excluded, never legacy. */
  add(run: Run, evidence: EvidenceRecord | EvidenceError | undefined): void {
    for (const { case_id: id, verdicts } of run.results) {
      this.plans.registerCase(id);
      for (const verdict of verdicts) this.checks.set(verdict.assertion_id, verdict.assertion);
    }
    const entry =
      typeof evidence === "object" ? this.observeWithEvidence(run, evidence) : (evidence ?? this.observeLegacy(run));
    if (typeof entry === "string") this.excluded.push(entry);
    else this.observed.push(entry);
  }

  private observeWithEvidence(run: Run, evidence: EvidenceRecord): ObservedRun | Exclusion {
    const { state, execution, jobs: recorded } = evidence;
    if (evidence.run_key !== keyOf(run)) return "disagrees-with-run";
    const incompleteReason = execution.incomplete[0] ?? state.incomplete[0];
    if (incompleteReason) return incompleteReason;
    const plan = this.plans.resolvePlan(recorded);
    if (plan === undefined || !matchesRunVerdicts(run, plan, recorded))
      return hasDuplicate(recorded) ? "duplicate-job" : "disagrees-with-run";
    return {
      ...getRunIdentity(run),
      basis: CURRENT_BASIS,
      fixed: getFixedDimensions(evidence),
      context: [...getVariableDimensions(evidence), plan.siblings],
      limitations: state.exclusions.map((name) => `${name}-unrecorded`),
      rerunOptions: getRerunOptions(run, evidence),
      jobs: plan.jobs,
      outcomes: recorded.map(({ outcome }) => outcome),
    };
  }

  private observeLegacy(run: Run): ObservedRun | Exclusion {
    const commit = run.git_commit;
    if (getRunMetadata(run).imported_from !== undefined) return "imported";
    if (commit === null) return "no-commit";
    if (run.resumed_at?.length) return "resumed";
    if (withholdsSetup(run)) return "withheld";
    const isDirty = commit.endsWith("-dirty");
    if (isDirty && Object.keys(run.artifacts).length === 0) return "dirty-no-artifacts";
    if (isDirty && !this.includeDirty) return "dirty-legacy";
    if (new Set(run.results.map(({ case_id: id }) => id)).size < run.results.length) return "duplicate-job";
    return {
      ...getRunIdentity(run),
      basis: isDirty ? "legacy-dirty-artifacts" : "legacy-clean-start",
      fixed: [
        createDimensionValue("commit", commit),
        createDimensionValue("mode", run.rejudged_from === undefined ? "live" : `replay of ${run.rejudged_from}`),
        createDimensionValue("config", run.config_hash),
        createDimensionValue("setup", computeSetupDigest(run)),
      ],
      context: [],
      limitations: isDirty ? [...LEGACY_LIMITATIONS, ...DIRTY_LIMITATIONS] : LEGACY_LIMITATIONS,
      rerunOptions: undefined,
      ...this.plans.resolveLegacyJobs(run),
    };
  }
}

function getRunIdentity(run: Run): Pick<ObservedRun, "key" | "commit" | "target"> {
  return { key: keyOf(run), commit: run.git_commit, target: getRunMetadata(run).target };
}

function withholdsSetup({ projected, artifacts, target_config, judge_config }: Run): boolean {
  const fields = [...(target_config.withheld ?? []), ...(judge_config.withheld ?? [])];
  const files = Object.values(artifacts);
  return projected || fields.some((field) => field !== "fingerprint") || files.some(({ sha }) => sha === undefined);
}

function getRerunOptions(run: Run, { mode, concurrency }: EvidenceRecord): ObservedRun["rerunOptions"] {
  const { partial } = getRunMetadata(run);
  if (!mode.startsWith("cli/") || run.rejudged_from !== undefined) return undefined;
  if (partial === undefined) return { selection: [], concurrency };
  if (partial.shard !== undefined) return { selection: ["--shard", `${partial.shard}/${partial.of}`], concurrency };
  if (run.results.length > MAX_RERUN_CASES) return undefined;
  return { selection: run.results.flatMap(({ case_id: id }) => ["--case", id]), concurrency };
}
