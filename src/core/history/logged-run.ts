import { assessRun } from "../run/assessment.ts";
import { redactConfig } from "../run/config.ts";
import { keyOf } from "../run/key.ts";
import { type CaseResult, getRunMetadata, isErrored, type Run, type SystemConfig, type Verdict } from "../run/run.ts";
import { getModelIdentity, type IdentifiedRun } from "./model-identity.ts";

/** The fields of a run that the log needs, so that memory use is independent of the runs' size. */
export interface LoggedRun extends IdentifiedRun {
  readonly key: string;
  readonly rejudgedFrom: string | undefined;
  readonly commit: string | null;
  readonly version: string | undefined;
  /** The first reason why this run is not a repeat of the latest run's measurement. */
  readonly mismatchReason: string | undefined;
  readonly aggregates: readonly Verdict[];
}

/** Returns the runs oldest first. At most two full documents are in memory: the latest and the current one. */
export function collectLoggedRuns(newestFirst: Iterable<Run>): LoggedRun[] {
  const logged: LoggedRun[] = [];
  let findMismatch: ReturnType<typeof createMismatchFinder> | undefined;
  for (const run of newestFirst) {
    findMismatch ??= createMismatchFinder(run);
    logged.push({
      key: keyOf(run),
      createdAt: run.created_at,
      environment: run.environment,
      rejudgedFrom: run.rejudged_from || undefined,
      commit: run.git_commit,
      version: run.digline_version,
      target: getModelIdentity(run, "target"),
      judge: getModelIdentity(run, "judge"),
      mismatchReason: findMismatch(run),
      aggregates: run.aggregate,
    });
  }
  return logged.reverse();
}

function createMismatchFinder(latest: Run): (run: Run) => string | undefined {
  const roles = new Map(latest.results.map((result) => [result.case_id, getRoleMask(result)]));
  const hasSameRole = (result: CaseResult): boolean => roles.get(result.case_id) === getRoleMask(result);
  const [files, target, judge] = [
    serializeArtifacts(latest),
    serializeTarget(latest),
    serializeConfig(latest.judge_config),
  ];
  return (run) => {
    if (run.rejudged_from) return "rejudged";
    if (run.results.some(isErrored)) return "unjudged";
    if (run.results.some((result) => result.calibration) && assessRun(run).calibrationFailures.length > 0)
      return "scale_lost";
    if (run.config_hash !== latest.config_hash) return "config_hash";
    if (run.results.length !== roles.size || !run.results.every(hasSameRole)) return "population";
    if (serializeArtifacts(run) !== files) return "artifacts";
    if (serializeTarget(run) !== target) return "target_config";
    return serializeConfig(run.judge_config) === judge ? undefined : "judge_config";
  };
}

/** A bit mask of `suspended`, `canary` and `calibration`. */
function getRoleMask({ suspended, canary, calibration }: CaseResult): number {
  return (suspended ? 1 : 0) + (canary ? 2 : 0) + (calibration ? 4 : 0);
}

function serializeArtifacts({ artifacts }: Run): string {
  const files = Object.entries(artifacts).map(([path, { sha }]) => `${sha ?? ""} ${path}`);
  return JSON.stringify(files.sort());
}

function serializeTarget(run: Run): string {
  return serializeConfig(run.target_config) + (getRunMetadata(run).target ?? "");
}

function serializeConfig(config: SystemConfig): string {
  const { values = {}, identities = [], withheld = [] } = redactConfig(config);
  return (
    JSON.stringify(values, Object.keys(values).sort()) + JSON.stringify([identities.toSorted(), withheld.toSorted()])
  );
}
