import { describe, expect, test } from "vitest";
import { createSeededRandom } from "../../src/core/statistics/random.ts";
import { contains, httpTarget, latencyBudget, llmRubric, runSuite } from "../../src/index.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";

const buildCases = (count) => Array.from({ length: count }, (_, index) => ({ id: `c${index}`, vars: { n: index } }));
const runTestSuite = (fields, options = {}) =>
  runSuite(
    {
      tenant: "acme",
      environment: "test",
      name: "support",
      cases: buildCases(1),
      assertions: [contains({ needle: "yes" })],
      ...fields,
    },
    { root: makeProject().root, ...options },
  );
const createTarget = ({ url }) => httpTarget({ url, body: { n: "case.vars.n" }, outputPath: "text" });
const buildReply = ({ body }) => ({ text: JSON.parse(body).n % 3 ? "yes" : "no" });
const getFirstVerdict = ({ results }) => results[0].verdicts[0];

test("with one call in five failing, 1,000 cases end with the verdicts of a clean run", async () => {
  const random = createSeededRandom(1);
  const flakyServer = await startServer((request, response) =>
    random() < 0.2 ? response.writeHead(random() < 0.5 ? 429 : 503).end() : buildReply(request),
  );
  const [clean, retried] = await Promise.all(
    [await startServer(buildReply), flakyServer].map((server) =>
      runTestSuite({ cases: buildCases(1000), target: createTarget(server) }, { concurrency: 64 }),
    ),
  );
  expect(flakyServer.requests.length).toBeGreaterThan(1150);
  expect(retried.results).toEqual(clean.results);
  expect(clean.results.flatMap(({ verdicts }) => verdicts).filter(({ status }) => status === "pass")).toHaveLength(666);
});

test("Retry-After delays the whole pool, and the wait is not latency", async () => {
  const arrivalTimes = [];
  const server = await startServer(async (_, response) => {
    if (arrivalTimes.push(performance.now()) === 1) return response.writeHead(429, { "Retry-After": "1" }).end();
    await new Promise((resolve) => setTimeout(resolve, 200));
    return { text: "yes" };
  });
  const { results } = await runTestSuite(
    { cases: buildCases(6), target: createTarget(server), recordResponses: true },
    { concurrency: 2 },
  );
  // Only the call that was already in flight arrives during the wait.
  expect(arrivalTimes.filter((time) => time - arrivalTimes[0] < 1000)).toHaveLength(2);
  expect(results[0].responses[0].latency_ms).toBeLessThan(arrivalTimes[2] - arrivalTimes[0]);
});

describe("a failed call", () => {
  const countAttempts = async (fail, fields = {}) => {
    const server = await startServer((_, response) => fail(response) ?? response);
    const result = await runTestSuite({ target: createTarget(server), retries: 2, ...fields });
    return [server.requests.length, getFirstVerdict(result).status];
  };

  test.each([
    ["a 500", (response) => response.writeHead(500).end(), 3],
    ["a dropped connection", (response) => response.destroy(), 3],
    ["a 400", (response) => response.writeHead(400).end(), 1],
    ["a 401", (response) => response.writeHead(401).end(), 1],
    ["a wait of an hour", (response) => response.writeHead(429, { "retry-after": "3600" }).end(), 1],
    [
      "a wait until next year",
      (response) => response.writeHead(503, { "retry-after": new Date(Date.now() + 4e10).toUTCString() }).end(),
      1,
    ],
  ])("after %s", async (_, fail, expected) => {
    expect(await countAttempts(fail)).toEqual([expected, "error"]);
  });

  test("stops being retried after many consecutive calls have failed", async () => {
    const [calls] = await countAttempts((response) => response.writeHead(503).end(), {
      cases: buildCases(200),
      retries: 1,
    });
    expect(calls).toBeLessThan(240);
  });

  test("is retried when a function or a judge throws an SDK's error, and a judge's retry does not call the target again", async () => {
    const calls = { target: 0, judge: 0 };
    const createFlakyFunction = (name, error, value) => () =>
      ++calls[name] === 1 ? Promise.reject(Object.assign(new Error("busy"), error)) : value;
    const judge = createFlakyFunction("judge", { cause: { code: "ECONNRESET" } }, { score: 1, reason: "fine" });
    const target = createFlakyFunction(
      "target",
      { status: 429, headers: new Headers({ "retry-after-ms": "5" }) },
      "yes",
    );
    const result = await runTestSuite({
      target,
      assertions: [llmRubric({ rubric: "r", judge, threshold: 0.5, tolerance: 0 })],
    });
    expect([calls, getFirstVerdict(result).status]).toEqual([{ target: 2, judge: 2 }, "pass"]);
  });
});

test("a timeout reaches the user's code as an abort signal", async () => {
  let aborted = false;
  const result = await runTestSuite({
    timeout: 0.02,
    target: ({ signal }) => new Promise(() => signal.addEventListener("abort", () => (aborted = true))),
  });
  expect([aborted, getFirstVerdict(result).reason]).toEqual([true, expect.stringContaining("timeout of 0.02 s")]);
});

describe("concurrency", () => {
  const measurePeakConcurrency = async (fields, options) => {
    let [inFlight, maxInFlight] = [0, 0];
    const target = async () => {
      maxInFlight = Math.max(maxInFlight, ++inFlight);
      await new Promise((resolve) => setTimeout(resolve, 2));
      inFlight--;
      return "yes";
    };
    await runTestSuite({ cases: buildCases(20), target, ...fields }, options);
    return maxInFlight;
  };

  test("is 8, or 1 where a latency budget times the call, unless it is set", async () => {
    const timed = { assertions: [latencyBudget({ maxMs: 1000, tolerance: 0.1 })] };
    expect([
      await measurePeakConcurrency({}),
      await measurePeakConcurrency({}, { concurrency: 3 }),
      await measurePeakConcurrency(timed),
      await measurePeakConcurrency(timed, { concurrency: 4 }),
    ]).toEqual([8, 3, 1, 4]);
  });
});
