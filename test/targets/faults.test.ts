import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { httpTarget, llmRubric, modelTarget } from "../../src/index.ts";
import { startServer } from "../support/server.ts";
import { measureTarget, PROVIDERS, sendResponse } from "./support.ts";

const { compatible } = PROVIDERS;
const validResponse = { ...compatible.buildResponse('{"score": 1, "reason": "fine"}'), text: "Paris" };
const files = { "prompt.md": "{q}" };

const CALLERS = {
  "an HTTP target": (url, settings = {}) =>
    measureTarget(
      httpTarget({ url, headers: { Authorization: "Bearer t0ken-1" }, body: {}, outputPath: "text" }),
      settings,
    ),
  "a model target": (url, settings = {}) =>
    measureTarget(modelTarget({ ...compatible.configureModel(url), promptFile: "prompt.md" }), { files, ...settings }),
  "a model judge": (url, settings = {}) => {
    const check = llmRubric({ rubric: "Right?", judge: compatible.configureModel(url), threshold: 0.5, tolerance: 0 });
    return measureTarget(() => "Paris", { assertions: [check], ...settings });
  },
};

describe.each(Object.entries(CALLERS))("%s", (_, runCaller) => {
  test.each([
    ["hangs", () => {}],
    [
      "streams slowly",
      (response) => {
        const interval = setInterval(() => response.write(" "), 10);
        response.on("close", () => clearInterval(interval));
      },
    ],
  ])("that %s times out, and its connection is closed", async (_, handleResponse) => {
    const closed = [];
    const { url } = await startServer((_, response) => {
      closed.push(once(response, "close"));
      handleResponse(response);
    });
    const { verdict } = await runCaller(url, { timeout: 0.3 });
    expect(verdict).toMatchObject({ status: "error", reason: expect.stringContaining("timeout of 0.3 s") });
    await Promise.all(closed);
  });

  test("that resets the connection, before or during its response, is retried", async () => {
    const handlers = [
      (response) => void response.socket.resetAndDestroy(),
      (response) => void response.write('{"te', () => response.socket.destroy()),
      () => validResponse,
    ];
    const { url, requests } = await startServer((_, response) => handlers[(requests.length - 1) % 3](response));
    expect((await runCaller(url, { retries: 2 })).verdict.status).toBe("pass");
    expect((await runCaller(url, { retries: 1 })).verdict.reason).toContain("closed in the middle of the reply");
  });

  test("that sends an endless body is aborted, and not retried", async () => {
    const { url, requests } = await startServer((_, response) => {
      const writeChunk = () => response.write(Buffer.alloc(1 << 20, " "));
      response.on("drain", writeChunk);
      writeChunk();
    });
    expect((await runCaller(url, { retries: 2 })).verdict.reason).toContain("over the limit of 16 MB");
    expect(requests).toHaveLength(1);
  });

  test.each([302, 307])("that redirects (%i) to another origin is not followed", async (status) => {
    const otherOrigin = await startServer(() => validResponse);
    const { url } = await startServer((_, response) =>
      sendResponse(response, status, "", { location: otherOrigin.url }),
    );
    expect((await runCaller(url)).verdict.reason).toContain("another origin is never followed");
    expect(otherOrigin.requests).toEqual([]);
  });

  test("that redirects within its origin is followed with a GET and its headers", async () => {
    const { url, requests } = await startServer((request, response) =>
      request.url === "/result" ? validResponse : sendResponse(response, 303, "", { location: "/result" }),
    );
    expect((await runCaller(url)).verdict.status).toBe("pass");
    expect(requests[1]).toMatchObject({ method: "GET", body: "", headers: { authorization: expect.any(String) } });
  });

  test.each([
    [302, "more than 5 times"],
    [308, "declare that address instead"],
  ])("that redirects (%i) in a loop is an error", async (status, reason) => {
    const { url } = await startServer((_, response) => sendResponse(response, status, "", { location: "/again" }));
    expect((await runCaller(url)).verdict.reason).toContain(reason);
  });
});
