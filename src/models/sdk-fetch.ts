import { createHttpClient, type HttpClient, sendWithRedirects } from "../system/http-client.ts";
import type { JsonObject } from "../util/json.ts";

/** The statuses for which the `Response` constructor rejects a body. */
const NULL_BODY_STATUSES = [204, 205, 304];

/**
 * Creates the providers' `fetch`, so that model calls have the size limit, redirect policy and proxies of HTTP targets.
 * `query` is the query string of every URL, and `transformBody` rewrites every request body.
 */
export function createSdkFetch(query: string, transformBody?: (body: JsonObject) => JsonObject): typeof fetch {
  let client: HttpClient | undefined;
  return async (input, init = {}) => {
    const url = Object.assign(new URL(String(input)), { search: query });
    const body = transformBody ? JSON.stringify(transformBody(JSON.parse(init.body as string))) : (init.body as string);
    const headers = Object.fromEntries(new Headers(init.headers));
    client ??= createHttpClient(url);
    const request = { method: "POST", url, headers, body, signal: init.signal ?? undefined };
    const response = await sendWithRedirects(client, request);
    return new Response(NULL_BODY_STATUSES.includes(response.status) ? null : response.text, {
      status: response.status,
      headers: Object.entries(response.headers).map(([name, value]) => [name, String(value)]),
    });
  };
}
