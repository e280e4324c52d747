import type { Explanation } from "../../core/compare/explanation.ts";
import { assessRun } from "../../core/run/assessment.ts";
import { keyOf } from "../../core/run/key.ts";
import type { Project } from "../project/project.ts";
import { findRun } from "../project/resolve-run.ts";
import { readOwnBaseline } from "../project/suite-identity.ts";
import { assertCompleteRun, compareStored } from "./compare.ts";

/** Returns the comparison with the baseline or, if there is no baseline, the assessment of the run alone. */
export async function explainStored(project: Project, reference?: string): Promise<Explanation> {
  const baseline = readOwnBaseline(project);
  if (baseline) return compareStored(project, { run: reference, baseline });
  const { run, notes } = findRun(project, reference);
  assertCompleteRun(run);
  return { run, runKey: keyOf(run), assessment: assessRun(run, project.suite?.cases), notes };
}
