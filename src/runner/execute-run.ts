import { hostname } from "node:os";
import type { Launcher } from "../core/findings/evidence-record.ts";
import type { Case } from "../core/run/case.ts";
import type { SystemContent } from "../core/run/content.ts";
import type { RunHeader } from "../core/run/fingerprint.ts";
import { type CaseResult, getRunMetadata, type Run, withRunMetadata } from "../core/run/run.ts";
import { callsTarget, type RunPlan, type RunReport, UnfinishedRunError } from "../core/run/run-plan.ts";
import { hasSampleError } from "../core/run/sample.ts";
import { countRatedVerdicts } from "../core/statistics/false-alarms/broken-cases.ts";
import {
  type HeaderLine,
  JOURNAL_VERSION,
  type MeasurementLine,
  type SampleLine,
} from "../format/stored/journal-lines.ts";
import { describeOmittedResponses } from "../format/stored/run-size.ts";
import { openNextSegment, reserveRun, writeRetrySamples } from "../store/journal.ts";
import { removeJournal } from "../store/journal-files.ts";
import type { Store } from "../store/layout.ts";
import { writeRun } from "../store/runs.ts";
import { continueContent, type GetContent } from "../suite/content-recorder.ts";
import { getTimeMicros, getTimestamp } from "../system/clock.ts";
import { toFileSystemRefusal } from "../system/file-errors.ts";
import { maskSecrets } from "../system/secrets.ts";
import { countMatches, mapValues } from "../util/collections.ts";
import { VERSION } from "../util/version.ts";
import { listSuspects, planConfirmation } from "./confirm-breaks.ts";
import { CostLimit } from "./cost-limit.ts";
import type { RecordEvidence } from "./evidence.ts";
import type { ExecutionContext } from "./execution-context.ts";
import { toStoredScores } from "./masking.ts";
import { confirmSuspects, findStopReason, measureCases } from "./measure-cases.ts";
import { needsTargetCall, planSamples } from "./plan-samples.ts";
import { buildRunDocument } from "./run-document.ts";
import { getPlannedFingerprint } from "./run-header.ts";
import { RunState } from "./run-state.ts";

/** Lets a front end show a run's progress. */
export interface RunObserver {
  readonly onPlan?: (plan: RunPlan) => void;
  readonly onCase?: (result: CaseResult) => void;
  readonly onRetry?: () => void;
  /** `caseCount` cases look broken, and get extra samples. */
  readonly onConfirm?: (caseCount: number) => void;
  /** No further call will be made, whether the run finished or not. */
  readonly onMeasured?: () => void;
  readonly onStored?: (run: Run) => void;
}

/** The samples that an execution starts from, and what else it inherits from a journal or an earlier run. */
export interface ResumeState {
  readonly state: RunState;
  /** Set to continue an unfinished run under its key. */
  readonly createdAt?: string;
  readonly meta?: Readonly<Record<string, string>>;
  /** The content that `state` was measured of, if it was recorded. */
  readonly content?: SystemContent;
}

/** The options of every command that measures. */
export interface RunExecutionOptions {
  /** Stored in the run's metadata. */
  readonly meta?: Readonly<Record<string, string>>;
  /** Stop, unfinished, once the run has cost more than this many USD. */
  readonly maxCost?: number;
  readonly observer?: RunObserver;
  readonly launcher?: Launcher;
}

interface RunExecution {
  readonly store: Store;
  readonly header: RunHeader;
  readonly cases: readonly Case[];
  readonly context: ExecutionContext;
  readonly resumeState?: ResumeState;
  /** Cases that look broken against it are sampled further. */
  readonly baseline?: Run;
  /** Omitted if the target is not called, and so the content in `header` is final. */
  readonly getContent?: GetContent;
  readonly recordEvidence: RecordEvidence;
  /** Formats the command that resumes the run. Without it, the run cannot be resumed and nothing is journaled. */
  readonly formatResumeCommand?: (key: string) => string;
}

/** Measures the samples that `resumeState` lacks, journaling each, and stores the run. */
export async function executeRun(execution: RunExecution, options: RunExecutionOptions): Promise<RunReport> {
  const { store, header, cases, context, resumeState, baseline, formatResumeCommand } = execution;
  const { suite, signal, concurrency } = context;
  const { observer, launcher = "library" } = options;
  const state = resumeState?.state ?? new RunState();
  const { plan, remaining } = planRun(execution, state);
  const meta = mapValues({ ...resumeState?.meta, ...options.meta }, maskSecrets);
  if (signal.aborted) throw new UnfinishedRunError("Interrupted before the first call.");

  const { createdAt, journal } = resumeState?.createdAt
    ? openNextSegment(store, header.config_hash, resumeState.createdAt)
    : reserveRun(store, header.config_hash, getTimeMicros());
  const { key } = journal;
  const resumeCommand = formatResumeCommand?.(key);
  const isResumed = resumeState !== undefined && resumeCommand !== undefined;
  const headerLine = buildHeaderLine(execution, { created_at: createdAt, leg: journal.segment, metadata: meta });
  const getContent = execution.getContent
    ? continueContent(execution.getContent, resumeState)
    : () => getRunMetadata(header).content;
  let journaledHeader: HeaderLine | undefined;
  /** Writes the header before the first sample, and again before any sample that a newly loaded module answered. */
  const appendHeader = (): void => {
    const content = getContent();
    if (!resumeCommand || (journaledHeader && journaledHeader.content === content)) return;
    journaledHeader = { ...headerLine, content };
    journal.append(journaledHeader);
  };
  const appendLine = (line: MeasurementLine): void => {
    appendHeader();
    if (resumeCommand) journal.append(line.kind === "sample" ? toStoredLine(line) : line);
  };
  const measurement = {
    state,
    context,
    costLimit: new CostLimit(options.maxCost, state.getUsage()),
    onSample: appendLine,
  };
  const buildRun = (): Run => {
    const stopReason = findStopReason(measurement);
    if (stopReason) {
      const progress = `the run stopped after ${state.cases.size} of ${cases.length} cases; ${stopReason}`;
      const remedy = resumeCommand ? `\nResume it without repeating finished calls: ${resumeCommand}` : "";
      throw new UnfinishedRunError(`Could not judge: ${progress}.${remedy}`);
    }
    const metadata = withRunMetadata(meta, { ...getRunMetadata(header), content: getContent() });
    const resumedAt = isResumed ? [getTimestamp()] : undefined;
    const measured = cases.map(({ id }) => state.getMeasuredCase(id));
    return buildRunDocument(
      { ...header, created_at: createdAt, metadata, resumed_at: resumedAt, usage: state.getUsage() },
      measured,
      suite,
    );
  };

  try {
    let run: Run;
    try {
      observer?.onPlan?.(plan);
      appendHeader();
      // A run that starts from a finished run must be resumable without that run.
      if (isResumed && !resumeState.createdAt) for (const line of state.toLines()) appendLine(line);
      await measureCases(remaining, measurement, observer?.onCase);
      run = buildRun();
      const suspects = baseline && plan.confirmation ? listSuspects(run, baseline, suite) : [];
      if (baseline && suspects.length > 0) {
        observer?.onConfirm?.(new Set(suspects.map(({ caseId }) => caseId)).size);
        await confirmSuspects(suspects, countRatedVerdicts(baseline), measurement);
        run = buildRun();
      }
    } finally {
      observer?.onMeasured?.();
      if (resumeCommand) journal.close();
      else journal.discard();
    }
    await execution.recordEvidence({ store, run, suite, launcher, concurrency, resumed: isResumed });
    const retryLines = resumeCommand ? listRetryLines(run, state, suite.recordResponses) : [];
    if (retryLines.length > 0) writeRetrySamples(store, key, [headerLine, ...retryLines]);
    run = writeRun(store, run);
    removeJournal(store, key);
    observer?.onStored?.(run);
    return { run, key, plan, resumed: isResumed, notes: describeOmittedResponses(run) };
  } catch (error) {
    const canResume = resumeCommand !== undefined && state.cases.size + state.samples.size > 0;
    throw (
      toFileSystemRefusal(error, canResume ? `resume without repeating finished calls: ${resumeCommand}` : undefined) ??
      error
    );
  }
}

/** Completes the cases that `state` has every sample of, and counts the work on the others. */
function planRun(
  { header, cases, context, baseline }: RunExecution,
  state: RunState,
): { plan: RunPlan; remaining: Case[] } {
  const { suite, concurrency } = context;
  const remaining: Case[] = [];
  let targetCalls = 0;
  for (const testCase of cases.filter(({ id }) => !state.cases.has(id))) {
    const samples = state.samples.get(testCase.id);
    const tasks = planSamples(suite, testCase, samples);
    targetCalls += countMatches(tasks, needsTargetCall);
    if (samples && tasks.length === 0) state.completeCase(suite, testCase);
    else remaining.push(testCase);
  }
  const plan = {
    tenant: suite.tenant,
    suite: suite.name,
    target: getRunMetadata(header).target ?? "",
    cases: remaining.length,
    called: countMatches(remaining, callsTarget),
    samples: suite.samples,
    targetCalls,
    reused: cases.length - remaining.length,
    concurrency,
    confirmation: planConfirmation(suite, baseline),
  };
  return { plan, remaining };
}

function buildHeaderLine(
  { header, cases, context }: RunExecution,
  fields: Pick<HeaderLine, "created_at" | "leg" | "metadata">,
): HeaderLine {
  return {
    kind: "header",
    journal_version: JOURNAL_VERSION,
    digline_version: VERSION,
    ...getPlannedFingerprint(header, cases),
    ...fields,
    record_responses: context.suite.recordResponses ?? false,
    started_at: getTimestamp(),
    pid: process.pid,
    host: hostname(),
  };
}

function toStoredLine(line: SampleLine): SampleLine {
  return line.scores ? { ...line, scores: toStoredScores(line.scores) } : line;
}

/** The samples of the cases with an error, for `--retry-errors`. Only an answer that it must score again is kept. */
function listRetryLines(run: Run, state: RunState, keepsResponses = false): SampleLine[] {
  return (
    run.results
      // A result that `buildRunDocument` replaced was answered by another system, so its samples are of no use.
      .filter((result) => state.samples.has(result.case_id) && result === state.cases.get(result.case_id)?.case)
      .flatMap((result) => state.toSampleLines(result.case_id))
      .map((line) => toStoredLine(keepsResponses || hasSampleError(line) ? line : { ...line, response: undefined }))
  );
}
