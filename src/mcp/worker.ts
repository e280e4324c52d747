import type { ProjectOptions } from "../app/project/project.ts";
import { formatJson } from "../format/output/json-output.ts";
import { escapeControlCharacters } from "../report/text.ts";
import { maskSecrets } from "../system/secrets.ts";
import { readWorkerRequest, sendWorkerMessage } from "../system/worker-process.ts";
import { getErrorMessage } from "../util/errors.ts";
import type { Tool } from "./tool.ts";
import { TOOLS } from "./tools.ts";
import type { ToolCall, WorkerMessage } from "./worker-client.ts";

const MAX_ERROR_LENGTH = 2000;

/** Reads one call from stdin and sends the response to the parent process. An error is sent, then rethrown. */
export async function handleWorkerCall(options: ProjectOptions, signal: AbortSignal): Promise<void> {
  const { tool, input } = await readWorkerRequest<ToolCall>();
  const send: (message: WorkerMessage) => Promise<void> = sendWorkerMessage;
  try {
    const document = await (TOOLS.get(tool) as Tool).handleCall(input, { options, signal, onProgress: send });
    await send({ text: JSON.stringify(JSON.parse(formatJson(document))), isError: "error" in document });
  } catch (error) {
    await send({
      text: escapeControlCharacters(maskSecrets(getErrorMessage(error))).slice(0, MAX_ERROR_LENGTH),
      isError: true,
    });
    throw error;
  }
}
