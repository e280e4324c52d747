import http, { type IncomingHttpHeaders, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { VERSION } from "../util/version.ts";
import { createAgent, type TunnelOptions } from "./http-agent.ts";

const MAX_RESPONSE_MB = 16;
const MAX_REDIRECTS = 5;
/** The redirect statuses that are followed, each with a GET request. */
const FOLLOWED_REDIRECT_STATUSES = [301, 302, 303];

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: string;
  readonly signal?: AbortSignal;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

/** Sends one request and buffers the response. It resolves for any HTTP status. */
export type HttpClient = (request: HttpRequest) => Promise<HttpResponse>;

/** Creates a client for the origin of `baseUrl`, with keep-alive connections. */
export function createHttpClient(baseUrl: URL): HttpClient {
  const client = baseUrl.protocol === "https:" ? https : http;
  const agent = createAgent(baseUrl);
  return ({ method, url, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      const allHeaders = { "User-Agent": `digline/${VERSION}`, "Accept-Encoding": "identity", ...headers };
      const options: TunnelOptions = { method, headers: allHeaders, agent, signal, tunnelSignal: signal };
      const request = client.request(url, options, (response) => {
        const chunks: Buffer[] = [];
        let byteCount = 0;
        response.on("data", (chunk: Buffer) => {
          byteCount += chunk.length;
          if (byteCount <= MAX_RESPONSE_MB * 1024 * 1024) return void chunks.push(chunk);
          reject(new Error(`the reply is over the limit of ${MAX_RESPONSE_MB} MB`));
          request.destroy();
        });
        response.on("error", (cause) =>
          reject(new Error("the connection closed in the middle of the reply", { cause })),
        );
        response.on("end", () => {
          const text = new TextDecoder().decode(Buffer.concat(chunks));
          resolve({ status: response.statusCode as number, headers: response.headers, text });
        });
      });
      // A request that is waiting for a proxy's CONNECT response emits no error when it is aborted.
      signal?.addEventListener("abort", () => reject(signal.reason));
      request.on("error", reject).end(body);
    });
}

/** Follows same-origin redirects only, so that credentials never reach a host that the suite did not declare. */
export async function sendWithRedirects(send: HttpClient, initialRequest: HttpRequest): Promise<HttpResponse> {
  for (let request = initialRequest, redirectCount = 0; ; redirectCount++) {
    const response = await send(request);
    const { location } = response.headers;
    if (response.status < 300 || response.status >= 400 || location === undefined) return response;
    const url = new URL(location, request.url);
    const redirect = `HTTP ${response.status} redirects to ${url.origin}${url.pathname}`;
    if (url.origin !== initialRequest.url.origin) throw new Error(`${redirect}, and another origin is never followed`);
    if (!FOLLOWED_REDIRECT_STATUSES.includes(response.status))
      throw new Error(`${redirect}; declare that address instead`);
    if (redirectCount === MAX_REDIRECTS) throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
    const headers = Object.entries(request.headers).filter(([name]) => !/^content-/i.test(name));
    request = { method: "GET", url, headers: Object.fromEntries(headers), signal: request.signal };
  }
}
