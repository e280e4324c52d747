import { setImmediate } from "node:timers/promises";

/** An instant target never yields to the event loop, which signal handlers need. */
const MAX_BLOCKING_MS = 50;

interface ScheduleOptions<Task> {
  /** Whether another sequence may start beside the `inFlight` ones. It must hold when `inFlight` is 0. */
  readonly canStart: (inFlight: number) => boolean;
  /** Checked before each task. Tasks in flight are awaited. */
  readonly shouldStop: () => boolean;
  /** If it rejects, no further task starts and `runSequences` rejects with that error. */
  readonly runTask: (task: Task) => Promise<void>;
}

/** Runs `sequences` concurrently, and the tasks of each one in order. */
export async function runSequences<Task>(
  sequences: Iterable<readonly Task[]>,
  { canStart, shouldStop, runTask }: ScheduleOptions<Task>,
): Promise<void> {
  let inFlight = 0;
  let failure: { error: unknown } | undefined;
  let notifyFinished = (): void => {};
  const waitForSequence = (): Promise<void> => new Promise((resolve) => (notifyFinished = resolve));
  const isStopped = (): boolean => failure !== undefined || shouldStop();
  const runSequence = async (tasks: readonly Task[]): Promise<void> => {
    inFlight++;
    try {
      for (const task of tasks) if (!isStopped()) await runTask(task);
    } catch (error) {
      failure ??= { error };
    } finally {
      inFlight--;
      notifyFinished();
    }
  };

  let yieldedAt = performance.now();
  for (const tasks of sequences) {
    if (performance.now() - yieldedAt > MAX_BLOCKING_MS) {
      await setImmediate();
      yieldedAt = performance.now();
    }
    while (!canStart(inFlight)) await waitForSequence();
    if (isStopped()) break;
    void runSequence(tasks);
    // Drains the microtasks, so that a synchronous call is journaled before the next one can block the thread.
    await new Promise((resolve) => process.nextTick(resolve));
  }
  while (inFlight > 0) await waitForSequence();
  await setImmediate();
  if (failure) throw failure.error;
}
