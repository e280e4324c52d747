import type { Run } from "../../core/run/run.ts";
import { callsTarget, type RunReport, UnfinishedRunError } from "../../core/run/run-plan.ts";
import { captureStart } from "../../runner/evidence.ts";
import { executeRun, type ResumeState, type RunExecutionOptions } from "../../runner/execute-run.ts";
import { createExecutionContext, type ExecutionOptions } from "../../runner/execution-context.ts";
import { buildRunHeader } from "../../runner/run-header.ts";
import { type Selection, selectCases } from "../../runner/selection.ts";
import { getPartialStore } from "../../store/layout.ts";
import { readArtifacts } from "../../suite/artifacts.ts";
import { createContentRecorder } from "../../suite/content-recorder.ts";
import { resolveProjectFile } from "../../suite/origin.ts";
import { assertSettings } from "../../suite/resolve-suite.ts";
import { type Suite, selectTarget } from "../../suite/suite.ts";
import type { OutputFiles } from "../../system/content-change.ts";
import { runInDirectory } from "../../system/working-directory.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { Refusal } from "../../util/errors.ts";
import { assertBaselineSchema } from "../project/baseline-schema.ts";
import { type Project, requireSuite } from "../project/project.ts";
import { tryReadBaseline } from "../project/resolve-baseline.ts";
import { buildResumeFlags } from "../project/resume-flags.ts";
import type { PlannedRun } from "../project/resume-state.ts";

export type { RunReport };

/** The options of `run`, `gate` and `rejudge`. */
export interface MeasureRequest extends ExecutionOptions, RunExecutionOptions {
  /** One of the suite's named targets. */
  readonly target?: string;
  readonly signal?: AbortSignal;
}

export interface RunRequest extends MeasureRequest, Selection {
  /** The key of an unfinished run, or `latest`. */
  readonly resume?: string;
  /** With `resume`, does not retry the cases that errored. */
  readonly keepErrors?: boolean;
  /** The key of a finished run, or `latest`. Makes a new run that retries only its errored cases. */
  readonly retryErrors?: string;
  /** Overrides the suite's `samples`. Only for a subset. */
  readonly samples?: number;
  /** Runs although the baseline has this schema version, which this release cannot read. */
  readonly acceptingBaselineSchema?: number;
}

/** Measures the suite and stores the run. Refuses if the baseline's schema is unsupported. */
export async function runProject(project: Project, request: RunRequest = {}): Promise<RunReport> {
  assertBaselineSchema(project.store, request.acceptingBaselineSchema);
  const isSubset = Boolean(request.cases?.length || request.groups?.length);
  const declaresRate = project.suite?.checks.some(({ falseAlarmRate }) => falseAlarmRate !== undefined);
  const baseline = declaresRate && !isSubset ? tryReadBaseline(project.store) : undefined;
  return runInDirectory(project.workingDirectory, () =>
    measureProject(project, request, "run", baseline?.projected ? undefined : baseline),
  );
}

/** Validates the whole request before the first call. `verb` is the subcommand that messages name. */
export async function measureProject(
  project: Project,
  request: RunRequest & OutputFiles,
  verb: "run" | "gate",
  baseline: Run | undefined,
): Promise<RunReport> {
  const declaredSuite = requireSuite(project, verb);
  assertMeasurable(request);
  const { cases, partial } = selectCases(declaredSuite.cases, request);
  const suite = applySampleOverride(declaredSuite, request);
  const [targetName, target] = selectTarget(suite, request.target);
  const files = readArtifacts(suite, target);
  const signal = AbortSignal.any(request.signal ? [request.signal] : []);
  const store = partial ? getPartialStore(project.store) : project.store;

  const artifactText = (path: string): string =>
    getOwnProperty(files.artifacts, resolveProjectFile(suite, path).relativePath)?.text ?? "";
  const [openedTarget, { commit, repositoryRoot, recordEvidence }] = await Promise.all([
    target.open({ cases: cases.filter(callsTarget), signal, artifactText }),
    captureStart(store.root),
  ]).catch((error: unknown) => {
    throw signal.aborted ? new UnfinishedRunError("Interrupted before the first call.") : error;
  });
  const getContent = createContentRecorder(suite, files, repositoryRoot);
  const { priceDigest, reportsLatency } = target;
  const header = buildRunHeader({
    suite,
    cases,
    files,
    commit,
    content: getContent(),
    targetName,
    priceDigest,
    declaredConfig: openedTarget.config,
    partial,
  });
  const onRetry = request.observer?.onRetry;
  return executeRun(
    {
      store,
      header,
      cases,
      context: await createExecutionContext({ suite, target: openedTarget, reportsLatency, signal, onRetry }, request),
      resumeState: await loadStartState({ ...project, store }, { suite, cases, header, outputFiles: request }, request),
      baseline,
      getContent,
      recordEvidence,
      formatResumeCommand: (key) => project.command(verb, ...buildResumeFlags(request), "--resume", key),
    },
    request,
  );
}

export function assertMeasurable({ concurrency, timeout, retries, maxCost, meta = {} }: MeasureRequest): void {
  assertSettings({ concurrency, timeout, retries });
  if (maxCost !== undefined && !(maxCost > 0 && maxCost < Infinity))
    throw new Refusal("invalid_argument", `--max-cost must be finite and greater than 0; received ${maxCost}.`);
  if ("digline" in meta)
    throw new Refusal("invalid_argument", "The metadata key `digline` is reserved.", { remedy: "Use another key." });
}

/** Overriding `samples` changes `config_hash`, so it is allowed only for a subset, which is never gated. */
function applySampleOverride(suite: Suite, { samples, cases = [], groups = [] }: RunRequest): Suite {
  if (samples === undefined) return suite;
  assertSettings({ samples });
  if (cases.length + groups.length === 0)
    throw new Refusal("invalid_argument", "--samples requires --case or --group.", {
      remedy: "For a whole run, set `samples` in the suite.",
    });
  return { ...suite, samples, minAgreement: 1 / samples };
}

async function loadStartState(
  project: Project,
  planned: PlannedRun,
  request: RunRequest,
): Promise<ResumeState | undefined> {
  const { resume, retryErrors, keepErrors } = request;
  if (resume === undefined && retryErrors === undefined) return undefined;
  if (resume !== undefined && retryErrors !== undefined)
    throw new Refusal("invalid_argument", "--resume and --retry-errors are mutually exclusive.", {
      remedy: "Pass only one of them.",
    });
  const { loadRetryState, loadResumeState } = await import("../project/resume-state.ts");
  return resume === undefined
    ? loadRetryState(project, planned, retryErrors as string)
    : loadResumeState(project, planned, resume, keepErrors);
}
