import { expect, test } from "vitest";
import { contains, llmRubric, runSuite } from "../../src/index.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";

const buildCases = (count) => Array.from({ length: count }, (_, index) => ({ id: `c${index}`, vars: { index } }));
const neverSettle = () => new Promise(() => {});

/** Returns the indexes of the cases that errored. */
async function listErroredIndexes(caseCount, fields) {
  const suite = { tenant: "acme", environment: "test", name: "support", cases: buildCases(caseCount), timeout: 0.02 };
  const { results } = await runSuite(
    { ...suite, assertions: [contains({ needle: "yes" })], ...fields },
    { root: makeProject().root },
  );
  return results.flatMap(({ verdicts }, index) => (verdicts[0].status === "error" ? index : []));
}

test("a service that hangs gets few of 1,000 calls, and --retry-errors makes the others", async () => {
  let isHanging = true;
  const server = await startServer(() => (isHanging ? undefined : { text: "yes" }));
  const project = makeProject({
    "suite.ts": buildSuiteSource(`cases: ${JSON.stringify(buildCases(1000))},
      target: d.httpTarget({ url: "${server.url}", body: { id: "case.id" }, outputPath: "text" }),
      assertions: [d.contains({ needle: "yes" })]`),
  });
  const { code, stdout } = await project.digline("run", "--timeout", "0.5");
  expect(code).toBe(2);
  const { results } = project.storedRun(stdout.trim());
  expect(server.requests.length).toBeLessThanOrEqual(16 + 7 + 8);
  expect(results.every(({ verdicts }) => verdicts[0].status === "error")).toBe(true);
  expect(results.at(-1).verdicts[0].reason).toContain("not called: the service is down");

  isHanging = false;
  const retried = project.storedRun(await project.run("--retry-errors"));
  expect(retried.results.filter(({ verdicts }) => verdicts[0].status === "pass")).toHaveLength(1000);
});

test.each([
  ["hangs", neverSettle],
  ["times out in its own client", () => Promise.reject(new DOMException("timed out", "TimeoutError"))],
  ["is behind a gateway that times out", () => Promise.reject(Object.assign(new Error("504"), { status: 504 }))],
])("a judge that %s is skipped", async (_, fail) => {
  let callCount = 0;
  const judge = () => ++callCount && fail();
  const assertions = [llmRubric({ rubric: "r", judge, threshold: 0.5, tolerance: 0 })];
  expect(await listErroredIndexes(1000, { target: () => "yes", assertions, retries: 0 })).toHaveLength(1000);
  expect(callCount).toBeLessThanOrEqual(16 + 7 + 8);
});

test.each([1, 8, 64])("cases that hang among responsive ones skip nothing at concurrency %i", async (concurrency) => {
  const target = ({ vars }) => (vars.index % 3 === 0 ? neverSettle() : "yes");
  const expected = Array.from({ length: 80 }, (_, index) => index * 3);
  expect(await listErroredIndexes(240, { target, concurrency })).toEqual(expected);
});

test("after a range of cases that hang, the service is called again", async () => {
  const target = ({ vars }) => (vars.index < 40 ? neverSettle() : "yes");
  expect(Math.max(...(await listErroredIndexes(1000, { target })))).toBeLessThan(80);
});

test("a judge that hangs is skipped beside one that responds", async () => {
  const callCounts = { hanging: 0, responsive: 0 };
  const assertions = Object.entries({ hanging: neverSettle, responsive: () => ({ score: 1, reason: "fine" }) }).map(
    ([name, reply]) =>
      llmRubric({ name, rubric: name, judge: () => ++callCounts[name] && reply(), threshold: 0.5, tolerance: 0 }),
  );
  await listErroredIndexes(1000, { target: () => "yes", assertions });
  expect(callCounts.responsive).toBe(1000);
  expect(callCounts.hanging).toBeLessThanOrEqual(16 + 7 + 8);
});
