import { runWorkerProcess, type WorkerConfig } from "../system/worker-process.ts";

// Each call runs in its own worker process, so it sees every edit to the suite, and cannot affect the server.

export interface ToolCall {
  readonly tool: string;
  readonly input: unknown;
}

export interface Progress {
  readonly progress: number;
  readonly total: number;
}

export interface ToolResponse {
  readonly text: string;
  readonly isError: boolean;
}

export type WorkerMessage = Progress | ToolResponse;

export async function callWorker(
  config: WorkerConfig,
  call: ToolCall,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<ToolResponse> {
  let response: ToolResponse | undefined;
  const status = await runWorkerProcess<WorkerMessage>(config, call, signal, (message) => {
    if ("text" in message) response = message;
    else onProgress(message);
  });
  const text = `The worker process that loads the suite ended with ${status} before it responded. See the server's stderr.`;
  return response ?? { text, isError: true };
}
