export class TimeoutError extends Error {}

type AbortCall = (error: Error) => void;

/** The calls in flight, each with its interrupt signal. One abort listener per call would slow down instant targets. */
const pendingCalls = new Map<AbortCall, AbortSignal>();
const signalsWithListener = new WeakSet<AbortSignal>();

/** Runs on `beforeExit`: the event loop is empty, so the pending calls can never settle. */
function abortPendingCalls(): void {
  for (const abortCall of pendingCalls.keys())
    abortCall(new Error("it returned a promise that nothing will ever settle"));
  // Keep the event loop alive for one more iteration, so that `beforeExit` fires again for the next calls.
  setImmediate(() => {});
}

function addAbortListener(interruptSignal: AbortSignal): void {
  signalsWithListener.add(interruptSignal);
  interruptSignal.addEventListener("abort", () => {
    for (const [abortCall, signal] of pendingCalls) if (signal === interruptSignal) abortCall(new Error("interrupted"));
  });
}

/** Passes `operation` an abort signal, and rejects after `timeoutSeconds` even if `operation` ignores it. */
export async function runWithTimeout<Result>(
  operation: (signal: AbortSignal) => Result | Promise<Result>,
  timeoutSeconds: number,
  interruptSignal: AbortSignal,
): Promise<Result> {
  interruptSignal.throwIfAborted();
  if (!signalsWithListener.has(interruptSignal)) addAbortListener(interruptSignal);
  const controller = new AbortController();
  let abortCall: AbortCall = () => {};
  const timer = setTimeout(
    () => abortCall(new TimeoutError(`no answer within the timeout of ${timeoutSeconds} s`)),
    timeoutSeconds * 1000,
  ).unref();
  try {
    return await new Promise((resolve, reject) => {
      abortCall = (error) => {
        reject(error);
        controller.abort(error);
      };
      if (pendingCalls.set(abortCall, interruptSignal).size === 1) process.on("beforeExit", abortPendingCalls);
      Promise.resolve(operation(controller.signal)).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    if (pendingCalls.delete(abortCall) && pendingCalls.size === 0) process.off("beforeExit", abortPendingCalls);
  }
}
