import { isRecord } from "../../util/json.ts";
import { TimeoutError } from "../timeout.ts";

const CONNECTION_ERROR_CODE =
  /^(?:ECONNRESET|ECONNREFUSED|ECONNABORTED|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_SOCKET|UND_ERR_CONNECT_TIMEOUT)$/;
const TIMEOUT_ERROR_CODE = /^(?:ETIMEDOUT|UND_ERR_(?:CONNECT|HEADERS|BODY)_TIMEOUT)$/;
const MAX_CAUSE_DEPTH = 5;

/** An error that a retry may resolve. */
export interface TransientError {
  readonly rateLimited: boolean;
  readonly retryAfterMs?: number;
}

/** Reads the error shapes of `node:http`, `fetch`, the AI SDK and the providers' own SDKs. */
export function toTransientError(thrown: unknown): TransientError | undefined {
  for (const error of listCauses(thrown)) {
    const status = getStatus(error);
    if (status === 408 || status === 429 || (status >= 500 && status < 600)) {
      return { rateLimited: status === 429, retryAfterMs: parseRetryAfterMs(error.responseHeaders ?? error.headers) };
    }
    if (CONNECTION_ERROR_CODE.test(String(error.code))) return { rateLimited: false };
  }
  return undefined;
}

/** Whether a timeout ended the call: the runner's, a gateway's, a socket's, an SDK's or `AbortSignal.timeout`. */
export function isTimeoutError(thrown: unknown): boolean {
  return listCauses(thrown).some(
    (error) =>
      error instanceof TimeoutError ||
      /TimeoutError$/.test(`${error.name}`) ||
      /TimeoutError$/.test(`${error.constructor?.name}`) ||
      [408, 504].includes(getStatus(error)) ||
      TIMEOUT_ERROR_CODE.test(String(error.code)),
  );
}

/** `thrown`, then its chain of causes. */
function listCauses(thrown: unknown): Record<string, unknown>[] {
  const errors: Record<string, unknown>[] = [];
  for (let error = thrown; isRecord(error) && errors.length < MAX_CAUSE_DEPTH; error = error.cause) errors.push(error);
  return errors;
}

function getStatus(error: Record<string, unknown>): number {
  return Number(error.statusCode ?? error.status);
}

/** `Retry-After` holds seconds or a date. OpenAI and Anthropic may add the finer `retry-after-ms`. */
function parseRetryAfterMs(headers: unknown): number | undefined {
  if (!isRecord(headers)) return undefined;
  const getHeader = (name: string): string => {
    const entryValue = Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
    return String((typeof headers.get === "function" ? headers.get(name) : entryValue) ?? "none");
  };
  const retryAfter = getHeader("retry-after");
  const delaysMs = [
    Number(getHeader("retry-after-ms")),
    Number(retryAfter) * 1000,
    Date.parse(retryAfter) - Date.now(),
  ];
  return delaysMs.filter(Number.isFinite).map((ms) => Math.max(0, ms))[0];
}
