import { getErrorMessage, Refusal } from "../util/errors.ts";
import type { HttpClient } from "./http-client.ts";
import { formatExcerpt } from "./secrets.ts";

interface PreflightOptions {
  /** The server's name in the refusal, such as `The target`. */
  readonly label: string;
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
}

/** Throws a `Refusal` unless `serverUrl` responds to a HEAD request, with any status. No declared header is sent. */
export async function assertReachable(
  send: HttpClient,
  serverUrl: URL,
  { label, timeoutSeconds = 30, signal }: PreflightOptions,
): Promise<void> {
  const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  const url = Object.assign(new URL(serverUrl), { username: "", password: "" });
  // The connection must not be reused, because some servers send a body in response to HEAD.
  const headers = { Connection: "close" };
  try {
    await send({ method: "HEAD", url, headers, signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]) });
  } catch (error) {
    // Such a body causes a parse error, which still proves that the server is reachable.
    if (String((error as NodeJS.ErrnoException).code).startsWith("HPE_")) return;
    const cause = timeout.aborted ? `no response within ${timeoutSeconds} s` : formatExcerpt(getErrorMessage(error));
    const remedy = /certificate/.test(cause)
      ? "To trust a private certificate authority, set NODE_EXTRA_CA_CERTS to its PEM file."
      : "Start the server, or correct its URL.";
    throw new Refusal("unreachable", `${label} is unreachable at ${url.origin}: ${cause}.`, { remedy });
  }
}
