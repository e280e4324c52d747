import { EXIT } from "../../core/compare/exit-code.ts";
import { CI_MESSAGES } from "../../report/messages/ci.ts";
import { COMPARE_MESSAGES } from "../../report/messages/compare.ts";
import type { Locale } from "../../report/messages/locale.ts";
import type { FailedSuite, JudgedSuite, SuiteResult } from "../../report/suite-result.ts";
import type { Store } from "../../store/layout.ts";
import { toCwdRelativePath } from "../../system/paths.ts";
import { runWorkerProcess, type WorkerConfig, type WorkerStatus } from "../../system/worker-process.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { createCommandLine, type ProjectOptions } from "../project/project.ts";
import { toRootFlag } from "../project/suite-root.ts";
import type { SuiteEntry } from "./inventory.ts";
import type { SerializedVerdict, SuiteJob, SuiteReply } from "./suite-worker.ts";

export interface SuiteProcessContext {
  /** Starts a process that calls `handleSuiteJob` with the caller's options. */
  readonly worker: WorkerConfig;
  readonly options: ProjectOptions;
  readonly locale: Locale;
  readonly signal: AbortSignal | undefined;
}

/** What is known of a suite so far. It is still to be gated while `result` is absent. */
export interface SuiteState extends SuiteEntry {
  readonly store?: Store;
  readonly result?: SuiteResult;
}

/** Runs one step of one suite in a new process. Never rejects, and shares no state with another call. */
export async function runSuiteStep(
  step: SuiteJob["step"],
  state: SuiteState,
  { worker, options, locale, signal }: SuiteProcessContext,
): Promise<SuiteState> {
  const { file, root } = state;
  const selection = {
    suite: toCwdRelativePath(file),
    root: toRootFlag(root, file),
  };
  let reply: SuiteReply | undefined;
  const status = signal?.aborted
    ? EXIT.unjudged
    : await runWorkerProcess<SuiteReply>(worker, { step, selection } satisfies SuiteJob, signal, (message) => {
        reply = message;
      });
  if (reply === undefined) {
    const failure = describeLostWorker(signal?.aborted ? EXIT.unjudged : status, locale);
    return { ...state, result: { name: selection.suite, file, ...failure } };
  }
  const { store = state.store, result } = reply;
  if (result?.summary === undefined) return { ...state, store, result: result && { ...result, file } };
  return {
    ...state,
    store,
    result: deserializeVerdict(result, createCommandLine({ ...options, ...selection }), locale),
  };
}

/** A worker that sent no reply never gives 0 or 1, whatever its own exit code was. */
function describeLostWorker(status: WorkerStatus, locale: Locale): Pick<FailedSuite, "exitCode" | "failure"> {
  const messages = CI_MESSAGES[locale];
  if (status === EXIT.unjudged) return { exitCode: status, failure: messages.interrupted };
  return { exitCode: status === EXIT.bug ? status : EXIT.refused, failure: messages.lostWorker(String(status)) };
}

function deserializeVerdict(verdict: SerializedVerdict, command: CommandLine, locale: Locale): JudgedSuite {
  const { summary, baselineChange: change } = verdict;
  const messages = COMPARE_MESSAGES[locale];
  return {
    ...verdict,
    command,
    summary: { ...summary, messages },
    baselineChange: change && { ...change, accepted: change.accepted && { ...change.accepted, messages } },
  };
}
