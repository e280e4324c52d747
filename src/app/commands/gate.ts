import { assertComparableRuns } from "../../core/compare/compare.ts";
import type { StoredComparison } from "../../core/compare/staleness.ts";
import type { Run } from "../../core/run/run.ts";
import { type Project, requireSuite } from "../project/project.ts";
import { requireBaseline } from "../project/resolve-baseline.ts";
import { annotateKnownFlakes, compareWith } from "./compare.ts";
import { measureProject, type RunReport, type RunRequest } from "./run.ts";

interface GateRequest extends Omit<RunRequest, "cases" | "groups" | "shard" | "samples" | "acceptingBaselineSchema"> {
  /** Overrides the store's baseline. */
  readonly baseline?: Run;
}

interface GateReport extends RunReport {
  readonly comparison: StoredComparison;
}

/** Returns the baseline for `gate`. Refuses a missing or incomparable one, before any paid call. */
export function requireGateBaseline(project: Project, baselineOverride?: Run): Run {
  const { tenant } = requireSuite(project, "gate");
  const baseline = baselineOverride ?? requireBaseline(project);
  assertComparableRuns({ ...baseline, tenant, projected: false }, baseline);
  return baseline;
}

/** Makes a run and compares exactly that run. */
export async function gateProject(project: Project, request: GateRequest): Promise<GateReport> {
  const baseline = requireGateBaseline(project, request.baseline);
  const report = await measureProject(project, request, "gate", baseline);
  const comparison = await annotateKnownFlakes(project, compareWith(project, report.run, baseline));
  return { ...report, comparison: { ...comparison, notes: [...comparison.notes, ...report.notes] } };
}
