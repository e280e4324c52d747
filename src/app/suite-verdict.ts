import { join } from "node:path";
import type { StoredComparison } from "../core/compare/staleness.ts";
import type { Run } from "../core/run/run.ts";
import type { Locale } from "../report/messages/locale.ts";
import type { BaselineChange, FailedSuite, JudgedSuite, SuiteResult } from "../report/suite-result.ts";
import { summarizeComparison } from "../report/summary/summary.ts";
import { formatSuiteName } from "../report/text.ts";
import { runInDirectory } from "../system/working-directory.ts";
import { classifyFailure } from "./failure.ts";
import { openProject, type Project, type ProjectOptions } from "./project/project.ts";
import { assertOwnRun, readOwnBaseline } from "./project/suite-identity.ts";

/** The options that `compare`, `gate` and `gate --all` share. */
export interface VerdictRequest {
  readonly locale: Locale;
  /** A git ref whose committed baseline replaces the store's. */
  readonly baselineRef?: string;
  /** A git ref. The result also shows what the baseline has accepted since then. */
  readonly acceptedSince?: string;
}

type ComparisonProducer = (project: Project, baseline: Run | undefined) => Promise<StoredComparison>;

interface VerdictBaselines {
  /** The one at `baselineRef`, or else the store's. */
  readonly baseline?: Run;
  readonly change?: BaselineChange;
}

/** Opens a suite and summarizes the comparison that `produceComparison` gives. Never rejects. */
export async function judgeSuite(
  options: ProjectOptions & { readonly suite?: string },
  request: VerdictRequest,
  produceComparison: ComparisonProducer,
): Promise<SuiteResult> {
  let project: Project | undefined;
  try {
    project = await openProject(options);
    return await judgeProject(project, request, produceComparison);
  } catch (error) {
    return toFailedSuite(error, project ?? options.suite ?? "digline");
  }
}

/** Call it before the first paid call, so that an unknown ref costs none. */
export async function readVerdictBaselines(project: Project, request: VerdictRequest): Promise<VerdictBaselines> {
  const { baselineRef, acceptedSince, locale } = request;
  if ((baselineRef ?? acceptedSince) === undefined) return { baseline: readOwnBaseline(project) };
  const { readBaselineAtRef, describeBaselineChange } = await import("./project/baseline-ref.ts");
  const refBaseline = baselineRef === undefined ? undefined : await readBaselineAtRef(project, baselineRef);
  return {
    baseline: readOwnBaseline(project, refBaseline),
    change: acceptedSince === undefined ? undefined : await describeBaselineChange(project, acceptedSince, locale),
  };
}

/** Summarizes the comparison that `produceComparison` gives for an open suite. */
export async function judgeProject(
  project: Project,
  request: VerdictRequest,
  produceComparison: ComparisonProducer,
): Promise<JudgedSuite> {
  const { locale, baselineRef } = request;
  const { baseline, change } = await readVerdictBaselines(project, request);
  const comparison = await runInDirectory(project.workingDirectory, () => produceComparison(project, baseline));
  assertOwnRun(project, comparison.run);
  const { command } = project;
  let summary = summarizeComparison(comparison, locale, command);
  if (baselineRef !== undefined) {
    const { listStoreNextSteps } = await import("./project/baseline-ref.ts");
    summary = { ...summary, next: listStoreNextSteps(project, comparison, baselineRef, locale) };
  }
  return { ...identifySuite(project), exitCode: summary.exitCode, summary, baselineChange: change, command };
}

/** `suite` is a name if the project did not open. */
export function toFailedSuite(error: unknown, suite: Project | string): FailedSuite {
  return { ...(typeof suite === "string" ? { name: suite } : identifySuite(suite)), ...classifyFailure(error) };
}

function identifySuite({ store, suite }: Project): Pick<SuiteResult, "name" | "file"> {
  return { name: formatSuiteName(store), file: suite && join(store.root, suite.location) };
}
