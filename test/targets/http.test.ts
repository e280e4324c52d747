import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { httpTarget } from "../../src/index.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { buildTomlSuite, measureTarget, ONE_CASE, sendResponse, setEnv } from "./support.ts";

const createTarget = (url, options = {}) =>
  httpTarget({ url, body: { q: "case.vars.q" }, outputPath: "text", ...options });
const measureResponse = async (body, options = {}) =>
  measureTarget(createTarget((await startServer((_, response) => sendResponse(response, 200, body))).url, options));

/** Starts a loopback TCP server that passes each connection to `onSocket`. */
async function startTcpServer(onSocket) {
  const server = createServer((socket) => onSocket(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

describe("the request", () => {
  test("a TOML body is byte-identical to the Python tool's", async () => {
    const server = await startServer(() => ({ text: "Paris" }));
    const project = makeProject({
      "cases.json": `[{"id": "fr", "vars": {"q": "Caffè 😀", "a.b": {"10": 1.0, "9": 2, "e": 1e-5}}, "context": ["c"]}]`,
      "suite.toml": buildTomlSuite(`type = "http"
url = "${server.url}/ask"
output_path = "text"
headers = { X-Team = "geo" }
[target.body]
q = "case.vars.q"
heat = 1.0
list = ["case.id"]
inner = { id = "case.id", flat = "case.vars.a.b", expected = "case.expected", context = "case.context" }`),
    });
    await project.run();
    expect(server.requests).toMatchObject([
      { method: "POST", url: "/ask", headers: { "content-type": "application/json", "x-team": "geo" } },
    ]);
    const [{ body, headers }] = server.requests;
    expect(body).toBe(
      '{"heat": 1.0, "inner": {"context": ["c"], "expected": null, "flat": {"10": 1.0, "9": 2, "e": 1e-05}, ' +
        '"id": "fr"}, "list": ["case.id"], "q": "Caff\\u00e8 \\ud83d\\ude00"}',
    );
    expect(headers["content-length"]).toBe(String(body.length));
  });

  test("a function builds the body, which becomes the input that judges see", async () => {
    const { answer } = await measureResponse({ text: "Paris" }, { body: async ({ vars }) => ({ messages: [vars.q] }) });
    expect(answer.input).toBe('{"messages": ["Capital of France?"]}');
  });

  test("cases share a connection", async () => {
    const sockets = new Set();
    const { url } = await startServer((_, response) => sockets.add(response.socket) && { text: "Paris" });
    const { answers } = await measureTarget(createTarget(url), { samples: 4, concurrency: 1, minAgreement: 1 });
    expect([answers.length, sockets.size]).toEqual([4, 1]);
  });

  test("a case without the var errors individually, and a var that no case has is refused", async () => {
    const { url, requests } = await startServer(() => ({ text: "Paris" }));
    await expect(measureTarget(createTarget(url, { body: { q: "case.vars.qq" } }))).rejects.toThrow(
      /cannot be built for any case.*Did you mean `q`/,
    );
    expect(requests).toEqual([]);
    const { run } = await measureTarget(createTarget(url), { cases: [{ id: "bare" }, { id: "fr", vars: { q: "?" } }] });
    expect(run.results.map(({ verdicts }) => verdicts[0].status)).toEqual(["error", "pass"]);
  });

  test("http_proxy is used, unless no_proxy names the host", async () => {
    const [proxy, app] = [
      await startServer(() => ({ text: "by proxy" })),
      await startServer(() => ({ text: "direct" })),
    ];
    setEnv({ http_proxy: proxy.url });
    expect((await measureTarget(createTarget(`${app.url}/ask`))).answer.output).toBe("by proxy");
    expect(proxy.requests[0].url).toBe(`${app.url}/ask`);
    setEnv({ no_proxy: "127.0.0.1" });
    expect((await measureTarget(createTarget(app.url))).answer.output).toBe("direct");
  });

  test("the address and a header may come from the environment", async () => {
    const { url, requests } = await startServer(() => ({ text: "Paris" }));
    const target = createTarget(
      { env: "APP_URL" },
      { headers: { Authorization: { env: "APP_ACCESS", prefix: "Bearer " } } },
    );
    setEnv({ APP_URL: url, APP_ACCESS: "" });
    await expect(measureTarget(target)).rejects.toThrow('header "Authorization" needs APP_ACCESS, which is not set');
    setEnv({ APP_ACCESS: "t0ken-1\n" });
    await measureTarget(target);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer t0ken-1"]);
  });
});

describe("the response", () => {
  test("every declared path is read", async () => {
    const { run, result, answer } = await measureResponse(
      {
        r: { text: { city: "Paris" }, usd: 0.0025, ms: 12 },
        used: { input_tokens: 5, output_tokens: 2, cache_read_tokens: 0, thinking_tokens: 0 },
        calls: [
          { tool: "look", status: "success", arguments: { b: 1, a: 2 }, result: "ok" },
          { tool: null, status: "not_reported", result_absence: "not_recorded" },
        ],
        system: { provider: "p", model: "m", seed: null, base_url: "https://me:pw@Gateway.test:8443/v1?k=1" },
      },
      {
        ...{ outputPath: "r.text", costPath: "r.usd", latencyFromResponse: "r.ms", usagePath: "used" },
        ...{ toolCallsPath: "calls", configPath: "system", expectConfig: { model: "m" } },
      },
    );
    expect(answer.tools).toEqual(["look", null]);
    expect(run.target_config).toEqual({ values: { provider: "p", model: "m", base_url: "gateway.test:8443" } });
    expect(result.responses).toEqual([
      {
        ...{ output: '{"city":"Paris"}', kind: "structured", input: '{"q": "Capital of France?"}' },
        ...{ cost_usd: 0.0025, latency_ms: 12, usage: { input_tokens: 5, output_tokens: 2, thinking_tokens: 0 } },
        tool_calls: [
          { tool: "look", arguments: '{"a":2,"b":1}', result: "ok" },
          { tool_absence: "not_reported", status: "not_reported", result_absence: "not_recorded" },
        ],
        metadata: { answer_json: expect.stringContaining('"config":{"provider":"p","model":"m"') },
      },
    ]);
  });

  const system = { provider: "p", model: "m" };
  test.each([
    ["<html>Oops</html>", {}, "the reply is not JSON: <html>Oops</html>"],
    ["", {}, "the reply is empty"],
    [{ answer: "x" }, {}, 'no `text`; the keys there are "answer"'],
    [{}, { outputPath: "constructor" }, "no `constructor`"],
    [{ text: [{ a: "x" }] }, { outputPath: "text.0.a" }, "a path cannot go into a list"],
    [{ text: null }, {}, "`text` is null"],
    [{ text: 5 }, {}, "and is 5"],
    [{ text: ["a"] }, {}, "a list of other things"],
    ['{"text": {"id": 9007199254740993}}', {}, "past 2^53"],
    [`{"text": ${'{"a":'.repeat(300)}1${"}".repeat(301)}`, {}, "nested more than 200"],
    [`{"text": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`, {}, "nested more than 200"],
    [{ text: "x", usd: "1" }, { costPath: "usd" }, "`usd`"],
    [{ text: "x", u: { input_tokens: 1, output_tokens: 1, total: 2 } }, { usagePath: "u" }, "unknown key `total`"],
    [{ text: "x", c: [{ tool: "a" }] }, { toolCallsPath: "c" }, "status` is missing"],
    [{ text: "x", t: ["a"], c: [] }, { toolsPath: "t", toolCallsPath: "c" }, "name different tools"],
    [{ text: "x", s: { ...system, user: "u" } }, { configPath: "s" }, "unknown key `user`"],
    [{ text: "x", s: system }, { configPath: "s", expectConfig: { model: "n" } }, 'the suite expects "n"'],
  ])("an invalid response errors the case (%#)", async (body, options, reason) => {
    const { result, verdict } = await measureResponse(body, options);
    expect([result.error_kind, verdict.status]).toEqual(["raised", "error"]);
    expect(verdict.reason).toContain(reason);
  });

  test("a BOM, and a huge integer that no check reads, are accepted", async () => {
    expect((await measureResponse('\ufeff{"trace": 9007199254740993, "text": "Paris"}')).answer.output).toBe("Paris");
  });

  test("a 429 and a 503 are retried, and a 400 is not", async () => {
    const statuses = [429, 503, 200, 400];
    const server = await startServer((_, response) =>
      sendResponse(response, statuses.shift(), { text: "no" }, { "retry-after": "0" }),
    );
    expect((await measureTarget(createTarget(server.url), { retries: 2 })).verdict.status).toBe("pass");
    expect((await measureTarget(createTarget(server.url), { retries: 2 })).verdict.reason).toContain(
      'HTTP 400: {"text":"no"}',
    );
    expect(server.requests).toHaveLength(4);
  });
});

describe("before the first call", () => {
  test.each([
    ['output_pth = "t"', "unknown key `output_pth`. Did you mean `output_path`?"],
    ['outputPath = "t"', "Did you mean `output_path`?"],
    ['output_path = "t"\nexpect_config = { model = "m" }', "`expect_config` needs `config_path`"],
    ['output_path = "t"\nheaders = { A = { env = "not a name" } }', "`headers.A"],
    ['output_path = "t"\nheaders = { A = "x\\ny" }', 'header "A" has a character'],
  ])("a TOML refusal names keys in snake_case: %s", async (keys, message) => {
    const { url } = await startServer(() => ({}));
    const suite = buildTomlSuite(`type = "http"\nurl = "${url}"\nbody = { q = "case.id" }\n${keys}`);
    const { code, stderr } = await makeProject({ ...ONE_CASE, "suite.toml": suite }).digline("run");
    expect(stderr).toContain(message);
    expect(code).toBe(64);
  });

  test.each([
    [{ url: "localhost/ask" }, "starts with http://"],
    [{ body: { q: "case.question" } }, "not a valid case reference"],
    [{ body: { messages: [{ content: "case.vars.q" }] } }, "would be the same for every case"],
    [{ configPath: "c", expectConfig: { modle: "m" } }, "Did you mean `model`?"],
    [{ configPath: "c", expectConfig: { model: null } }, "`model`"],
  ])("an invalid declaration is refused: %j", (options, message) => {
    expect(() => createTarget("http://127.0.0.1/", options)).toThrow(message);
  });

  test("an unreachable URL is refused, and nothing is stored", async () => {
    const url = await startTcpServer((socket) => socket.destroy());
    const suite = buildTomlSuite(`type = "http"\nurl = "${url}"\noutput_path = "t"\nbody = { q = "case.id" }`);
    const project = makeProject({ ...ONE_CASE, "suite.toml": suite });
    const { code, stderr } = await project.digline("run");
    expect(stderr).toContain(`The target is unreachable at ${url}`);
    expect([code, project.snapshot()]).toEqual([64, {}]);
  });

  test("a server that never responds is refused", async () => {
    const url = await startTcpServer((socket) => socket.resume());
    await expect(measureTarget(createTarget(url, { timeout: 0.1 }))).rejects.toThrow("no response within 0.1 s");
  });

  test("a server behind a proxy that never responds to CONNECT is refused", async () => {
    const app = await startTcpServer((socket) => socket.destroy());
    const proxy = await startTcpServer((socket) => socket.resume());
    setEnv({ https_proxy: proxy });
    await expect(measureTarget(createTarget(app.replace("http", "https"), { timeout: 0.1 }))).rejects.toThrow(
      "no response within",
    );
  });

  test("the HEAD request accepts any status, and carries no declared header", async () => {
    const rawRequests = [];
    const url = await startTcpServer((socket) =>
      socket.once("data", (data) => {
        const status = rawRequests.push(String(data)) === 1 ? 501 : 200;
        socket.end(`HTTP/1.1 ${status} X\r\nConnection: close\r\nContent-Length: 12\r\n\r\n{"text":"a"}`);
      }),
    );
    expect((await measureTarget(createTarget(url, { headers: { "X-Team": "geo" } }))).answer.output).toBe("a");
    expect(rawRequests.map((text) => `${text.slice(0, 4)} ${text.includes("X-Team")}`)).toEqual([
      "HEAD false",
      "POST true",
    ]);
  });
});
