import { assertComparableRuns, compareSubset } from "../../core/compare/compare.ts";
import { EXIT, type GateCode, getStoredRunsExitCode } from "../../core/compare/exit-code.ts";
import type { Row } from "../../core/compare/row.ts";
import type { RunReport } from "../../core/run/run-plan.ts";
import { readBaseline } from "../../store/baseline.ts";
import type { Project } from "../project/project.ts";
import { type RunRequest, runProject } from "./run.ts";

interface SubsetReport extends RunReport {
  /** For `cases` or `groups`: each check of those cases against the baseline. Without a baseline, all are `new`. */
  readonly rows?: readonly Row[];
}

/** The `run` command: makes `repeat` runs, which share `maxCost` equally. Passes each to `onRun`, and returns the exit code. */
export async function runRepeatedly(
  project: Project,
  { repeat = 1, maxCost, ...options }: RunRequest & { readonly repeat?: number },
  onRun: (report: SubsetReport) => void,
): Promise<GateCode> {
  const request = { ...options, maxCost: maxCost && maxCost / repeat };
  const isSubset = Boolean(request.cases?.length || request.groups?.length);
  let exitCode: GateCode = EXIT.fine;
  for (let round = 0; round < repeat; round++) {
    const report = await (isSubset ? runSubset : runProject)(project, request);
    onRun(report);
    exitCode ||= getStoredRunsExitCode([report.run]);
  }
  return exitCode;
}

async function runSubset(project: Project, request: RunRequest): Promise<SubsetReport> {
  const baseline = readBaseline(project.store);
  if (baseline) assertComparableRuns({ ...baseline, projected: false }, baseline);
  const report = await runProject(project, request);
  return { ...report, rows: compareSubset(report.run, baseline) };
}
