import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { httpTarget } from "../../src/index.ts";
import { selectProxyUrl } from "../../src/system/http-agent.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { buildTomlSuite, measureTarget, ONE_CASE, setEnv } from "./support.ts";

const measureUrl = (url, options = {}) => measureTarget(httpTarget({ url, body: {}, outputPath: "text", ...options }));
const encodeBasicAuth = (credentials) => `Basic ${Buffer.from(credentials).toString("base64")}`;

/** Starts `server` on loopback for one test, and returns its `host:port`. */
async function listenOnLoopback(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

// `selectProxyUrl` only reads the environment: these tests open no connection.
describe("proxy selection", () => {
  test.each([
    ["http", { http_proxy: "http://a.test", HTTP_PROXY: "http://b.test" }, "http://a.test/"],
    ["http", { http_proxy: "", HTTP_PROXY: "HTTP://B.test" }, "http://b.test/"],
    ["http", { https_proxy: "http://a.test" }, undefined],
    ["http", { http_proxy: "a.test:3128" }, "http://a.test:3128/"],
    ["https", { https_proxy: "a.test:3128" }, "https://a.test:3128/"],
    ["https", { http_proxy: "http://a.test", ALL_PROXY: "http://b.test" }, "http://b.test/"],
    ["https", { HTTPS_PROXY: "http://a.test", all_proxy: "http://b.test" }, "http://a.test/"],
    ["https", { all_proxy: "socks5://a.test", NO_PROXY: "app.test" }, undefined],
  ])("%s with %j selects %s", (scheme, env, expected) => {
    setEnv(env);
    expect(selectProxyUrl(new URL(`${scheme}://app.test`))).toBe(expected);
  });

  test.each([
    ["*", "api.app.test", true],
    ["other.test, API.app.test", "api.app.test", true],
    ["other.test api.app.test", "api.app.test", true],
    [".app.test", "api.app.test", true],
    ["*.app.test", "api.app.test", true],
    ["*app.test", "myapp.test", true],
    [".app.test:443", "api.app.test", true],
    ["[::1]", "[::1]:8443", true],
    ["app.test:8443", "app.test", false],
    ["app.test", "api.app.test", false],
    [".app.test", "app.test", false],
    [",", "app.test", false],
  ])("no_proxy=%j matches %s: %s", (noProxy, host, isDirect) => {
    setEnv({ https_proxy: "http://proxy.test", no_proxy: noProxy });
    expect(selectProxyUrl(new URL(`https://${host}`)) === undefined).toBe(isDirect);
  });

  test.each(["socks5://a.test", "http://", "http://me:100%@a.test"])("%s is refused", (proxyUrl) => {
    setEnv({ ALL_PROXY: proxyUrl });
    expect(() => selectProxyUrl(new URL("http://app.test"))).toThrow("ALL_PROXY: must be an http:// or https:// URL");
  });
});

test("an HTTP request carries the proxy's credentials", async () => {
  const proxy = await startServer(() => ({ text: "by proxy" }));
  const app = await startServer(() => ({ text: "direct" }));
  setEnv({ all_proxy: proxy.url.replace("http://", "me:p%40ss-1@") });
  expect((await measureUrl(app.url)).answer.output).toBe("by proxy");
  expect(proxy.requests[0].headers["proxy-authorization"]).toBe(encodeBasicAuth("me:p@ss-1"));
});

describe("a CONNECT tunnel", () => {
  test("is reused, verifies the server's certificate, and keeps the proxy's credentials from the server", async () => {
    const project = makeProject(ONE_CASE);
    const opensslArguments =
      "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", opensslArguments.split(" "), { cwd: project.root, stdio: "pipe" });
    const [appHeaders, connectRequests] = [[], []];
    const app = https.createServer(
      { key: project.read("key.pem"), cert: project.read("cert.pem") },
      (request, response) => {
        appHeaders.push(request.headers);
        response.end('{"text": "Paris"}');
      },
    );
    const appHost = await listenOnLoopback(app);
    const proxy = http.createServer().on("connect", (request, socket) => {
      connectRequests.push([request.url, request.headers["proxy-authorization"]]);
      const upstream = connect(app.address().port, "127.0.0.1").on("error", () => socket.destroy());
      socket.on("error", () => upstream.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    const env = { https_proxy: `http://me:p%40ss-1@${await listenOnLoopback(proxy)}` };
    const target = `type = "http"\nurl = "https://${appHost}"\noutput_path = "text"\nbody = { q = "case.id" }`;
    project.write({ "suite.toml": buildTomlSuite(target), "cases.json": [{ id: "a" }, { id: "b" }, { id: "c" }] });

    const trusted = await project.start(["run", "--concurrency", "1"], { ...env, NODE_EXTRA_CA_CERTS: "cert.pem" })
      .done;
    const { results } = project.storedRun(trusted.stdout.trim());
    expect(results.map(({ verdicts }) => verdicts[0].status)).toEqual(["pass", "pass", "pass"]);
    // One tunnel for the HEAD request, and one for all three cases.
    expect(connectRequests).toEqual(Array(2).fill([appHost, encodeBasicAuth("me:p@ss-1")]));
    expect(appHeaders.filter((headers) => "proxy-authorization" in headers)).toEqual([]);

    const untrusted = await project.start(["run"], env).done;
    expect(untrusted).toMatchObject({ code: 64, stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
  });

  test.each([
    ["is rejected", "HTTP/1.1 407 Denied\r\nContent-Length: 0\r\n\r\n", "407 Denied"],
    ["times out", "", "no response within 1 s"],
  ])("that %s is refused, and its socket is closed", async (_, connectResponse, message) => {
    const socketEnded = Promise.withResolvers();
    const proxy = http.createServer().on("connect", (_, socket) => {
      socket
        .on("end", () => socketEnded.resolve(socket.destroy()))
        .resume()
        .write(connectResponse);
    });
    setEnv({ https_proxy: `http://${await listenOnLoopback(proxy)}` });
    const app = await startServer(() => ({}));
    await expect(measureUrl(app.url.replace("http", "https"), { timeout: 1 })).rejects.toMatchObject({
      code: "unreachable",
      reason: expect.stringContaining(message),
    });
    await socketEnded.promise;
  });
});
