import { fork } from "node:child_process";
import { json } from "node:stream/consumers";
import { isRecord } from "../util/json.ts";

// A worker process handles one request. Node cannot unload an ES module, so only a new process gives a suite its own
// modules and environment. A suite that exits or crashes also affects only that process.

export interface WorkerConfig {
  /** The worker's script and arguments. */
  readonly argv: readonly [script: string, ...args: string[]];
  readonly cwd?: string;
}

/** The exit code of a worker, or the name of the signal that ended it. */
export type WorkerStatus = number | string;

/**
 * Starts a worker, sends it `request` as JSON, and resolves once it has ended. Aborting `signal` sends it SIGTERM.
 * Its stdout goes to this process's stderr, because this process's stdout carries results.
 */
export function runWorkerProcess<Message>(
  { argv: [script, ...args], cwd }: WorkerConfig,
  request: object,
  signal: AbortSignal | undefined,
  onMessage: (message: Message) => void,
): Promise<WorkerStatus> {
  const child = fork(script, args, { cwd, signal, stdio: ["pipe", 2, 2, "ipc"], serialization: "advanced" });
  // A worker in an endless loop never handles SIGTERM, and must not outlive this process.
  const killChild = (): void => void child.kill("SIGKILL");
  process.prependListener("exit", killChild);
  child.on("message", (message) => {
    // The `digline` key distinguishes our messages from those that a suite's code may send.
    if (isRecord(message) && isRecord(message.digline)) onMessage(message.digline as Message);
  });
  // An abort, a failed spawn and a closed pipe all emit `close`, which is handled below.
  child.on("error", () => {});
  child.stdin?.on("error", () => {}).end(JSON.stringify(request));
  return new Promise((resolve) => {
    child.on("close", (code, exitSignal) => {
      process.off("exit", killChild);
      resolve(code ?? String(exitSignal));
    });
  });
}

/** Call it in the worker. If the parent process dies, the worker is interrupted, so that it makes no more paid calls. */
export async function readWorkerRequest<Request>(): Promise<Request> {
  process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
  // That listener must not keep the event loop alive, or a promise that never settles would hang the worker.
  process.channel?.unref();
  return (await json(process.stdin)) as Request;
}

/** Call it in the worker. A send error means that the parent process has exited, and is ignored. */
export function sendWorkerMessage(message: object): Promise<void> {
  return new Promise((resolve) => process.send?.({ digline: message }, () => resolve()));
}
