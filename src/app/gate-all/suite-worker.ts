import { getRunMetadata, type Run } from "../../core/run/run.ts";
import type { BaselineChange, FailedSuite, JudgedSuite } from "../../report/suite-result.ts";
import type { Summary } from "../../report/summary/summary.ts";
import type { Store } from "../../store/layout.ts";
import { readWorkerRequest, sendWorkerMessage } from "../../system/worker-process.ts";
import { gateProject, requireGateBaseline } from "../commands/gate.ts";
import type { MeasureRequest } from "../commands/run.ts";
import { openProject, type Project, type ProjectOptions } from "../project/project.ts";
import { judgeProject, readVerdictBaselines, toFailedSuite, type VerdictRequest } from "../suite-verdict.ts";

export type GateAllRequest = VerdictRequest & MeasureRequest;

export interface SuiteJob {
  /** `preflight` loads the suite and reads its baseline. `gate` does so too, and then makes the calls. */
  readonly step: "preflight" | "gate";
  /** The values of `--suite` and `--root` that select the suite. */
  readonly selection: { readonly suite: string; readonly root: string | undefined };
}

/** A `Summary` without its functions, which cannot be sent to another process. */
export type SerializedSummary = Omit<Summary, "messages">;

export interface SerializedVerdict extends Omit<JudgedSuite, "summary" | "baselineChange" | "command"> {
  readonly summary: SerializedSummary;
  readonly baselineChange?: Omit<BaselineChange, "accepted"> & { readonly accepted?: SerializedSummary };
}

export interface SuiteReply {
  /** Absent if the suite did not load. */
  readonly store?: Store;
  /** Absent after a successful preflight. Secrets are already masked: only the worker knows them. */
  readonly result?: SerializedVerdict | FailedSuite;
}

/** Runs in a worker process: reads one `SuiteJob`, and sends one `SuiteReply`. */
export async function handleSuiteJob(options: ProjectOptions, request: GateAllRequest): Promise<void> {
  const { step, selection } = await readWorkerRequest<SuiteJob>();
  let project: Project | undefined;
  let result: SuiteReply["result"];
  try {
    project = await openProject({ ...options, ...selection });
    if (step === "gate") result = serializeResult(await judgeProject(project, request, createGateStep(request)));
    else requireGateBaseline(project, (await readVerdictBaselines(project, request)).baseline);
  } catch (error) {
    result = toFailedSuite(error, project ?? selection.suite);
  }
  await sendWorkerMessage({ store: project?.store, result } satisfies SuiteReply);
}

function createGateStep(request: GateAllRequest): Parameters<typeof judgeProject>[2] {
  return async (project, storedBaseline) => {
    const baseline = requireGateBaseline(project, storedBaseline);
    const target = request.target ?? getApprovedTarget(project, baseline);
    return (await gateProject(project, { ...request, target, baseline })).comparison;
  };
}

/** No one `--target` fits every suite of a repository, so each defaults to its baseline's, if it still declares it. */
function getApprovedTarget({ suite }: Project, baseline: Run): string | undefined {
  const approved = getRunMetadata(baseline).target ?? "";
  return suite?.targets.has(approved) ? approved : undefined;
}

function serializeResult({ command: _command, summary, baselineChange, ...rest }: JudgedSuite): SerializedVerdict {
  const serializeSummary = ({ messages: _messages, ...data }: Summary): SerializedSummary => data;
  return {
    ...rest,
    summary: serializeSummary(summary),
    baselineChange: baselineChange && {
      ...baselineChange,
      accepted: baselineChange.accepted && serializeSummary(baselineChange.accepted),
    },
  };
}
