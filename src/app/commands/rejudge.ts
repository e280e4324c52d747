import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { callsTarget, type RunReport } from "../../core/run/run-plan.ts";
import { formatCount } from "../../report/messages/locale.ts";
import { captureStart } from "../../runner/evidence.ts";
import { executeRun } from "../../runner/execute-run.ts";
import { createExecutionContext } from "../../runner/execution-context.ts";
import { loadReplaySamples } from "../../runner/replay.ts";
import { buildRunHeader } from "../../runner/run-header.ts";
import { RunState } from "../../runner/run-state.ts";
import { computeCaseDigest } from "../../suite/cases/digest.ts";
import { computeInputDigest } from "../../suite/cases/input-digest.ts";
import { type Suite, selectTarget } from "../../suite/suite.ts";
import { runInDirectory } from "../../system/working-directory.ts";
import { countMatches, getOwnProperty } from "../../util/collections.ts";
import { quoteList, quoteText, Refusal } from "../../util/errors.ts";
import { assertBaselineSchema } from "../project/baseline-schema.ts";
import { type Project, requireSuite } from "../project/project.ts";
import { findExactRun } from "../project/resolve-run.ts";
import { assertMeasurable, type MeasureRequest, type RunRequest } from "./run.ts";

const MAX_JUDGE_SAMPLES = 100;

export interface RejudgeRequest extends MeasureRequest, Pick<RunRequest, "acceptingBaselineSchema"> {
  /** A whole key, or `latest`. */
  readonly run: string;
  /** The number of judge calls per answer. 0 means one call. */
  readonly judgeSamples?: number;
}

/** Scores a run's recorded answers under the current checks, as a new run. The target is not called. */
export function rejudgeRun(project: Project, request: RejudgeRequest): Promise<RunReport> {
  return runInDirectory(project.workingDirectory, () => scoreRecordedAnswers(project, request));
}

async function scoreRecordedAnswers(project: Project, request: RejudgeRequest): Promise<RunReport> {
  const { store } = project;
  const suite = requireSuite(project, "rejudge");
  assertMeasurable(request);
  assertBaselineSchema(store, request.acceptingBaselineSchema);
  const judgeSampleCount = request.judgeSamples || undefined;
  if (
    judgeSampleCount !== undefined &&
    !(Number.isInteger(judgeSampleCount) && judgeSampleCount >= 2 && judgeSampleCount <= MAX_JUDGE_SAMPLES)
  ) {
    throw new Refusal(
      "invalid_argument",
      `--judge-samples must be 0 or an integer from 2 to ${MAX_JUDGE_SAMPLES}; received ${judgeSampleCount}.`,
    );
  }
  if (judgeSampleCount !== undefined && !suite.checks.some(({ judged }) => judged)) {
    throw new Refusal("invalid_argument", "--judge-samples measures a judge, and this suite has no judged check.", {
      remedy: "Omit --judge-samples.",
    });
  }
  const { run: source, notes } = findExactRun(project, request.run);
  const { target: sourceTarget, content } = getRunMetadata(source);
  if (sourceTarget !== undefined && (request.target ?? sourceTarget) !== sourceTarget) {
    throw new Refusal("incompatible", `Run ${keyOf(source)} holds the answers of target ${quoteText(sourceTarget)}.`, {
      remedy: "Omit --target.",
    });
  }
  const [targetName, { priceDigest }] = selectTarget(suite, sourceTarget ?? request.target);
  const signal = AbortSignal.any(request.signal ? [request.signal] : []);
  assertSameInputs(source, suite);
  const samples = loadReplaySamples(source, suite);
  const onRetry = request.observer?.onRetry;
  const context = await createExecutionContext({ suite, signal, onRetry, judgeSamples: judgeSampleCount }, request);
  const { recordEvidence } = await captureStart(store.root);
  const { cases } = suite;
  const header = {
    // The commit, content, artifacts, pins and target settings are those that produced the answers.
    ...buildRunHeader({ suite, cases, files: source, commit: source.git_commit, content, targetName, priceDigest }),
    target_config: source.target_config,
    rejudged_from: keyOf(source),
    judge_samples: judgeSampleCount,
  };
  const resumeState = { state: new RunState(samples) };
  const report = await executeRun({ store, header, cases, context, resumeState, recordEvidence }, request);
  const keptCount = countMatches(samples, ({ scores }) => scores);
  const keptNote = `Kept the earlier scores of ${formatCount(keptCount, "answer")} that masking or a size limit altered.`;
  return { ...report, notes: [...notes, ...(keptCount > 0 ? [keptNote] : []), ...report.notes] };
}

/** An answer belongs to the inputs that it was given for. A run of the Python tool has no digests to compare. */
function assertSameInputs(source: Run, { cases }: Suite): void {
  const { case_inputs: inputDigests, cases: caseDigests } = getRunMetadata(source);
  const computeDigest = inputDigests ? computeInputDigest : computeCaseDigest;
  const editedIds = cases
    .filter(callsTarget)
    .filter((testCase) => {
      const recordedDigest = getOwnProperty(inputDigests ?? caseDigests, testCase.id);
      return recordedDigest !== undefined && recordedDigest !== computeDigest(testCase);
    })
    .map(({ id }) => id);
  if (editedIds.length === 0) return;
  throw new Refusal(
    "incompatible",
    `Cannot rejudge run ${keyOf(source)}: its answers predate an edit to case ${quoteList(editedIds)}.`,
    { remedy: "Undo that edit, or make a new run." },
  );
}
