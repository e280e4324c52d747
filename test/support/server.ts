import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Starts a loopback server for one test. `handle(request, response)` receives `request.body` as text, and either writes
 * `response` or returns a value to send as JSON. A HEAD request gets a 200, and is not passed to `handle` or recorded.
 */
export async function startServer(handle) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method === "HEAD") return response.end();
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming).catch(() => "") };
    requests.push(request);
    const responseBody = await handle(request, response);
    if (responseBody === undefined || responseBody === response) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(responseBody));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
