import { once } from "node:events";
import { Worker } from "node:worker_threads";

/** The time from a signal to SIGKILL, by whether the main thread's own listener has run. */
const KILL_TIMEOUT_MS = { blocked: 1500, acknowledged: 5000 };

const KILL_MESSAGE =
  "digline: Interrupted while synchronous code blocked the process, so it was killed. " +
  "Finished calls are in the journal: repeat `run` or `gate` with --resume.\n";

// Node delivers signals only to the main thread, by installing `startListeningIfSignal` there. No public API installs
// it in a worker. `process.stderr` of a worker writes through the main thread, hence `writeSync`.
const WORKER_SOURCE = `
const { parentPort, workerData: { signals, timeoutMs, message } } = require("node:worker_threads");
let timer;
function killProcess() {
  try {
    require("node:fs").writeSync(2, message);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}
process.on("newListener", require("internal/process/signal").startListeningIfSignal);
for (const signal of signals) process.on(signal, () => (timer ??= setTimeout(killProcess, timeoutMs.blocked)));
parentPort.on("message", () => {
  clearTimeout(timer);
  timer = setTimeout(killProcess, timeoutMs.acknowledged);
});
parentPort.postMessage("listening");
`;

/**
 * Starts a thread that kills the process if it outlives one of `signals`, because a listener on the main thread never
 * runs while user code loops. The main thread's listener aborts `interruptSignal`. Resolves once the thread listens.
 */
export async function startSignalWatchdog(signals: readonly string[], interruptSignal: AbortSignal): Promise<void> {
  const worker = new Worker(WORKER_SOURCE, {
    eval: true,
    // Applies to this thread only.
    execArgv: ["--expose-internals"],
    // Without `NODE_OPTIONS`, whose preloads would run a second time.
    env: {},
    workerData: { signals, timeoutMs: KILL_TIMEOUT_MS, message: KILL_MESSAGE },
  });
  interruptSignal.addEventListener("abort", () => worker.postMessage("acknowledged"));
  await once(worker, "message");
  worker.unref();
}
