import type { Row } from "../core/compare/row.ts";
import type { Case } from "../core/run/case.ts";
import type { CaseResult } from "../core/run/run.ts";
import type { SampleLine } from "../format/stored/journal-lines.ts";
import { planExtraSamples } from "./confirm-breaks.ts";
import type { CostLimit } from "./cost-limit.ts";
import type { ExecutionContext } from "./execution-context.ts";
import { measureSample } from "./measure-sample.ts";
import { planSamples, type SampleTask } from "./plan-samples.ts";
import type { RunState } from "./run-state.ts";
import { runSequences } from "./schedule.ts";

/** One execution's work in progress. */
export interface Measurement {
  readonly state: RunState;
  readonly context: ExecutionContext;
  readonly costLimit: CostLimit;
  /** Persists `line`. If it throws, the run stops with that error. */
  readonly onSample: (line: SampleLine) => void;
}

/** Why no further call may start, if so. */
export function findStopReason({ context, costLimit }: Measurement): string | undefined {
  return context.signal.aborted ? "it was interrupted" : costLimit.findViolation();
}

/** Runs the planned samples of `cases`, until all are done or there is a reason to stop. */
export function measureCases(
  cases: readonly Case[],
  measurement: Measurement,
  onCase?: (result: CaseResult) => void,
): Promise<void> {
  const { state, context } = measurement;
  const remainingTasks = new Map<Case, number>();
  const setRemaining = (testCase: Case, taskCount: number): void => {
    if (taskCount > 0) return void remainingTasks.set(testCase, taskCount);
    remainingTasks.delete(testCase);
    const measured = state.completeCase(context.suite, testCase);
    onCase?.(measured.case);
  };
  function* planCases(): Generator<readonly SampleTask[]> {
    for (const testCase of cases) {
      const tasks = planSamples(context.suite, testCase, state.samples.get(testCase.id));
      setRemaining(testCase, tasks.length);
      yield tasks;
    }
  }
  return runTasks(planCases(), measurement, ({ testCase }) =>
    setRemaining(testCase, (remainingTasks.get(testCase) as number) - 1),
  );
}

/** Samples `suspects` in rounds, until each is cleared, one is confirmed or there is a reason to stop. */
export async function confirmSuspects(
  suspects: readonly Row[],
  rowCount: number,
  measurement: Measurement,
): Promise<void> {
  while (findStopReason(measurement) === undefined) {
    const tasks = planExtraSamples(measurement.context.suite, suspects, measurement.state, rowCount);
    if (tasks.length === 0) return;
    await runTasks(Map.groupBy(tasks, ({ testCase }) => testCase).values(), measurement);
  }
}

function runTasks(
  tasksByCase: Iterable<readonly SampleTask[]>,
  measurement: Measurement,
  onDone?: (task: SampleTask) => void,
): Promise<void> {
  const { state, context, costLimit, onSample } = measurement;
  // Samples that ran concurrently would add to each other's latency.
  const sequences = context.isTimed
    ? tasksByCase
    : Iterator.from(tasksByCase).flatMap((tasks) => tasks.map((task) => [task]));
  return runSequences(sequences, {
    canStart: (inFlight) => inFlight < context.concurrency && costLimit.canStartSample(inFlight),
    shouldStop: () => findStopReason(measurement) !== undefined,
    async runTask(task) {
      let callCount = 0;
      await measureSample(task, context, (line) => {
        onSample(line);
        state.apply(line);
        costLimit.addUsage(line.usage, context.target?.config !== undefined);
        costLimit.addUsage(line.judge_usage, true);
        callCount += (line.usage?.calls ?? 0) + (line.judge_usage?.calls ?? 0);
      });
      if (context.signal.aborted) return;
      if (callCount > 0) costLimit.countSample();
      onDone?.(task);
    },
  });
}
