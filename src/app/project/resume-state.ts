import type { Case } from "../../core/run/case.ts";
import { describeContentChange, findLoadedChange } from "../../core/run/content.ts";
import {
  describeFingerprintChanges,
  type FingerprintField,
  getRunFingerprint,
  listFingerprintChanges,
  type RunFingerprint,
  type RunHeader,
} from "../../core/run/fingerprint.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, hasTargetAnswer, isErrored } from "../../core/run/run.ts";
import type { HeaderLine, JournalLine, MeasurementLine } from "../../format/stored/journal-lines.ts";
import { contentSchema } from "../../format/stored/run-schema.ts";
import type { ResumeState } from "../../runner/execute-run.ts";
import { replayAnswer } from "../../runner/responses.ts";
import { toMeasuredCase } from "../../runner/run-document.ts";
import { getPlannedFingerprint } from "../../runner/run-header.ts";
import { RunState } from "../../runner/run-state.ts";
import { readJournal, readRetrySamples } from "../../store/journal.ts";
import type { Suite } from "../../suite/suite.ts";
import { findContentChange, type OutputFiles } from "../../system/content-change.ts";
import { mapValues } from "../../util/collections.ts";
import { getErrorMessage, quoteText, Refusal } from "../../util/errors.ts";
import { computeSha256 } from "../../util/hash.ts";
import { toText } from "../../util/json.ts";
import { assertShape } from "../../util/validation.ts";
import type { Project } from "./project.ts";
import { findExactRun, resolveUnfinishedKey } from "./resolve-run.ts";
import { findNewerMeasurement } from "./run-staleness.ts";

/** The run that the stored samples must belong to. */
export interface PlannedRun {
  readonly suite: Suite;
  readonly cases: readonly Case[];
  readonly header: RunHeader;
  readonly outputFiles: OutputFiles;
}

/** The samples of an unfinished run. Failed calls and errored scores are dropped, unless `keepErrors` is set. */
export function loadResumeState(
  project: Project,
  planned: PlannedRun,
  reference: string,
  keepErrors = false,
): ResumeState {
  const key = resolveUnfinishedKey(project, reference);
  const lines = readJournal(project.store, key);
  const header = lines.find((line) => line.kind === "header");
  const remedy = `Start a new run: ${project.command("run")}`;
  if (header === undefined)
    throw new Refusal("not_found", `Cannot resume run ${key}: its journal is empty.`, { remedy });
  const current = getPlannedFingerprint(planned.header, planned.cases);
  // The header is written again whenever a module is loaded, so the last one has every file.
  const content = lines.findLast((line) => line.kind === "header")?.content;
  if (content !== undefined) assertShape(contentSchema, content, `The journal of ${key}`);
  const recorded = { ...migrateFingerprint(header, planned, current), content };
  assertSameSystem(project, `resume run ${key}`, recorded, current, planned.outputFiles);
  if (header.record_responses !== (planned.suite.recordResponses ?? false)) {
    const reason = `Cannot resume run ${key}: \`record_responses\` changed to ${!header.record_responses}.`;
    throw new Refusal("incompatible", reason, { remedy });
  }
  if (keyOf(header) !== key) {
    throw new Refusal("invalid_input", `The journal of ${key} holds run ${keyOf(header)}.`, { remedy: "Remove it." });
  }
  // Named by its key, it keeps that key, and so never becomes `latest`.
  if (reference !== key) assertNewestAnswers(project, `resume run ${key}`, key, planned);
  const state = new RunState(selectMeasurements(header.journal_version === 3 ? lines.filter(isMeasured) : lines, key));
  if (!keepErrors) state.clearErrors();
  return { state, createdAt: header.created_at, meta: header.metadata, content };
}

/** The results of a finished run, without its failed calls and errored scores. */
export function loadRetryState(project: Project, planned: PlannedRun, reference: string): ResumeState {
  const { run } = findExactRun(project, reference);
  const key = keyOf(run);
  const createRefusal = (reason: string): Refusal =>
    new Refusal("incompatible", `Cannot retry run ${key}: ${reason}.`, {
      remedy: `Make a new run: ${project.command("run")}`,
    });
  if (run.rejudged_from || run.redacted) throw createRefusal("it is rejudged or redacted");

  const state = new RunState([
    { kind: "usage", usage: run.usage?.target, judge_usage: run.usage?.judge },
    ...run.results.map((result) => ({ kind: "case" as const, ...toMeasuredCase(result, run) })),
    ...selectMeasurements(readRetrySamples(project.store, key), key),
  ]);
  const current = getPlannedFingerprint(planned.header, planned.cases);
  // A function or an HTTP target declares no settings. `buildRunDocument` compares the ones that it reports.
  const ignored: FingerprintField[] = current.target_config.values ? [] : ["target_config"];
  assertSameSystem(project, `retry run ${key}`, getRunFingerprint(run), current, planned.outputFiles, ignored);
  if (!state.clearErrors()) {
    throw createRefusal(
      run.results.some(isErrored)
        ? "its errors come from samples that disagree, or whose scores are not stored here, and not from a failed call"
        : "it has no errored case",
    );
  }
  assertNewestAnswers(project, `retry run ${key}`, key, planned);
  const { digline: _runMetadata, ...meta } = run.metadata;
  return { state, meta: mapValues(meta, toText), content: getRunMetadata(run).content };
}

/** The system can change in ways that no file shows, so older answers may not overrule a newer measurement. */
function assertNewestAnswers(project: Project, action: string, key: string, { header }: PlannedRun): void {
  const { partial, target } = getRunMetadata(header);
  const newerKey = partial ? undefined : findNewerMeasurement(project, key, target);
  if (newerKey === undefined) return;
  throw new Refusal("incompatible", `Cannot ${action}: its target has been measured again since, in run ${newerKey}.`, {
    remedy: `Use that run: ${project.command("compare", "--run", newerKey)}`,
  });
}

function assertSameSystem(
  { store, command }: Project,
  action: string,
  recorded: RunFingerprint,
  current: RunFingerprint,
  outputFiles: OutputFiles,
  ignored?: readonly FingerprintField[],
): void {
  const changes = listFingerprintChanges(recorded, current, ignored);
  const contentChange =
    recorded.content &&
    (findContentChange(store.root, recorded.content, outputFiles) ??
      // A long-lived process may still run an earlier version of a module.
      (current.content && findLoadedChange(recorded.content, current.content)));
  if (changes.length === 0 && !contentChange) return;
  const reasons = [describeFingerprintChanges(changes), contentChange && describeContentChange(contentChange)];
  throw new Refusal("incompatible", `Cannot ${action}: ${reasons.filter(Boolean).join("; ")}.`, {
    remedy: `Undo that change, give another run's key, or make a new run: ${command("run")}`,
  });
}

/** A version 3 journal may be that of a `rejudge`, whose cases have answers for which the target was not called. */
function isMeasured(line: JournalLine): boolean {
  return line.kind !== "case" || line.usage?.calls !== 0 || !hasTargetAnswer(line.case);
}

/** In journal version 3, `cases_digest` hashes each case's digest and suspension reason in the suite's order. */
function migrateFingerprint(header: HeaderLine, planned: PlannedRun, current: RunFingerprint): RunFingerprint {
  if (header.journal_version !== 3) return header;
  const digests = getRunMetadata(planned.header).cases ?? {};
  const digest = computeSha256(JSON.stringify(planned.cases.map(({ id, suspended }) => [digests[id], suspended])));
  return header.cases_digest === digest ? { ...header, cases_digest: current.cases_digest } : header;
}

/** Replays each stored answer once, so that a corrupt one is refused before any call. */
function selectMeasurements(lines: readonly JournalLine[], key: string): MeasurementLine[] {
  const measurements = lines.filter((line) => line.kind !== "header" && line.kind !== "observed");
  for (const line of measurements.filter((line) => line.kind === "sample")) {
    try {
      if (line.response && !line.response.oversize) replayAnswer(line.response);
    } catch (error) {
      const location = `The journal of ${key}, case ${quoteText(line.case_id)}, sample ${line.index}`;
      throw new Refusal("invalid_input", `${getErrorMessage(error)}.`, { location, remedy: "Make a new run." });
    }
  }
  return measurements;
}
