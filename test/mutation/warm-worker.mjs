import { ThreadsPoolWorker } from "vitest/node";

const RESPONSE_TYPES = { start: "started", stop: "stopped" };
let thread;
let runCount = 0;

/**
 * Vitest starts a thread for every run, which costs far more than a mutant's tests. This pool worker reuses one thread,
 * and provides a new `runId` for each run, on which reset-mutant.mjs reloads the modules.
 */
export class WarmWorker {
  name = "warm";
  #options;
  #listeners = [];
  #isWarm = thread !== undefined;
  #runId = ++runCount;

  constructor(options) {
    this.#options = options;
  }

  async start() {
    if (this.#isWarm) return;
    thread = new ThreadsPoolWorker(this.#options);
    await thread.start();
  }

  send(message) {
    if (message.type === "stop" || (message.type === "start" && this.#isWarm)) {
      thread.thread.emit("message", { __vitest_worker_response__: true, type: RESPONSE_TYPES[message.type] });
    } else if (message.type === "run") {
      const overrides = {
        config: this.#options.project.serializedConfig,
        providedContext: { ...message.context.providedContext, runId: this.#runId },
      };
      thread.send({ ...message, context: { ...message.context, ...overrides } });
    } else thread.send(message);
  }

  on(event, listener) {
    this.#listeners.push([event, listener]);
    thread.on(event, listener);
  }

  off(event, listener) {
    thread.off(event, listener);
  }

  async stop() {
    for (const [event, listener] of this.#listeners) thread.off(event, listener);
  }

  deserialize(message) {
    return message;
  }
}
