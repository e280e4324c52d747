import { setTimeout } from "node:timers/promises";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contains, custom, latencyBudget, llmRubric, modelTarget, repeated, runSuite } from "../../src/index.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { PROVIDERS } from "../targets/support.ts";

const SUITE = { tenant: "acme", environment: "test", name: "support", retries: 0 };
const buildCases = (count) => Array.from({ length: count }, (_, index) => ({ id: `c${index}` }));
const buildRubric = (judge) => llmRubric({ rubric: "Polite?", judge, threshold: 0.5, tolerance: 0 });
const listStatuses = ({ results }) => results.flatMap(({ verdicts }) => verdicts.map(({ status }) => status));

describe("scheduling", () => {
  /** The most calls in flight at once: in all, to the target and the judge together, and for any one case. */
  async function measurePeaks(fields, options) {
    const inFlight = [];
    const peaks = { total: 0, perCase: 0 };
    const track = async (id, value) => {
      inFlight.push(id);
      peaks.total = Math.max(peaks.total, inFlight.length);
      peaks.perCase = Math.max(peaks.perCase, inFlight.filter((other) => other === id).length);
      await setTimeout(2);
      inFlight.splice(inFlight.indexOf(id), 1);
      return value;
    };
    const assertions = [
      buildRubric(({ output }) => track(output, { score: 1, reason: "fine" })),
      ...(fields.assertions ?? []),
    ];
    await runSuite(
      { ...SUITE, samples: 10, minAgreement: 1, target: ({ id }) => track(id, id), ...fields, assertions },
      { root: makeProject().root, ...options },
    );
    return peaks;
  }

  test("the samples of one case run concurrently, and `concurrency` bounds all calls", async () => {
    expect(await measurePeaks({ cases: buildCases(1) }, { concurrency: 40 })).toEqual({ total: 10, perCase: 10 });
    expect(await measurePeaks({ cases: buildCases(3) }, { concurrency: 6 })).toEqual({ total: 6, perCase: 6 });
  });

  test("under a latency budget, the samples of one case run one at a time", async () => {
    const fields = { cases: buildCases(3), assertions: [latencyBudget({ maxMs: 60_000, tolerance: 0.1 })] };
    expect(await measurePeaks(fields, { concurrency: 6 })).toEqual({ total: 3, perCase: 1 });
  });
});

describe("retryErrors", () => {
  test("repeats only the failed sample and the failed judging, also without `recordResponses`", async () => {
    const project = makeProject();
    const calls = [];
    let isDown = true;
    const call = (name, value) => {
      calls.push(name);
      if (isDown && ["target c0/1", "judge c1/2"].includes(name)) throw new Error("down");
      return value;
    };
    const suite = {
      ...SUITE,
      cases: buildCases(3),
      samples: 3,
      minAgreement: 1,
      target: ({ id, sample }) => call(`target ${id}/${sample}`, `answer to ${id}/${sample}`),
      assertions: [buildRubric(({ output }) => call(`judge ${output.slice(10)}`, { score: 1, reason: "fine" }))],
    };
    expect(listStatuses(await runSuite(suite, { root: project.root }))).toEqual(["error", "error", "pass"]);
    // The store holds the one answer that must be judged again, and no other.
    expect(JSON.stringify(project.snapshot()).match(/answer to c\d\/\d/g)).toEqual(["answer to c1/2"]);

    [isDown, calls.length] = [false, 0];
    const retried = await runSuite(suite, { root: project.root, retryErrors: "latest" });
    expect(calls.sort()).toEqual(["judge c0/1", "judge c1/2", "target c0/1"]);
    expect(retried.results).toEqual((await runSuite(suite, { root: project.root })).results);
  });

  test("does not draw an answer again because its samples disagree", async () => {
    const { root } = makeProject();
    const target = ({ sample }) => (sample === 0 ? "yes" : "no");
    const suite = {
      ...SUITE,
      cases: buildCases(1),
      samples: 2,
      minAgreement: 1,
      target,
      assertions: [contains({ needle: "yes" })],
    };
    expect(listStatuses(await runSuite(suite, { root }))).toEqual(["error"]);
    await expect(runSuite(suite, { root, retryErrors: "latest" })).rejects.toMatchObject({
      code: "incompatible",
      reason: expect.stringContaining("not from a failed call"),
    });
  });

  test("keeps the failing score of a masked answer, and draws a new one only for the failed judging", async () => {
    const { root } = makeProject();
    const answers = [`sk-${"a1".repeat(15)}`, "yes"];
    const judged = [];
    const judge = ({ output }) =>
      judged.push(output) === 1 ? Promise.reject(new Error("down")) : { score: 1, reason: "fine" };
    const suite = {
      ...SUITE,
      cases: buildCases(1),
      target: () => answers.shift(),
      assertions: [contains({ needle: "yes" }), buildRubric(judge)],
    };
    await runSuite(suite, { root });
    expect(listStatuses(await runSuite(suite, { root, retryErrors: "latest" }))).toEqual(["fail", "pass"]);
    expect(judged[1]).toBe("yes");
  });

  test("succeeds on a model target, beside a suspended case", async () => {
    const { root } = makeProject({ "prompt.md": "{q}" });
    let failing = ["first", "second"];
    const { url } = await startServer(({ body }, response) =>
      failing.some((word) => body.includes(word))
        ? response.writeHead(400).end("{}")
        : PROVIDERS.compatible.buildResponse("yes"),
    );
    const suite = {
      ...SUITE,
      cases: [
        { id: "off", vars: { q: "" }, suspended: "retired" },
        ...["first", "second"].map((q) => ({ id: q, vars: { q } })),
      ],
      target: modelTarget({ model: "openai/m", baseUrl: `${url}/v1`, promptFile: "prompt.md" }),
      assertions: [contains({ needle: "yes" })],
    };
    expect(listStatuses(await runSuite(suite, { root }))).toEqual(["error", "error"]);
    failing = ["second"];
    expect(listStatuses(await runSuite(suite, { root, retryErrors: "latest" }))).toEqual(["pass", "error"]);
    failing = [];
    const retried = await runSuite(suite, { root, retryErrors: "latest" });
    expect(listStatuses(retried)).toEqual(["pass", "pass"]);
    expect(retried.target_config).toEqual((await runSuite(suite, { root })).target_config);
  });
});

test("however a run is interrupted and resumed, it equals an uninterrupted one and repeats no finished call", async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 6 }),
      fc.array(fc.integer({ min: 1, max: 8 }), { maxLength: 3 }),
      fc.boolean(),
      async (concurrency, interruptAfter, recordResponses) => {
        const { root } = makeProject();
        let [controller, remainingCalls] = [new AbortController(), Infinity];
        const finished = [];
        const call = async (name, signal, value) => {
          if (--remainingCalls === 0) controller.abort();
          await setTimeout(1, undefined, { signal });
          finished.push(name);
          return value;
        };
        const suite = {
          ...SUITE,
          cases: buildCases(3),
          samples: 3,
          minAgreement: "2/3",
          recordResponses,
          target: ({ id, sample, signal }) =>
            call(`target ${id}/${sample}`, signal, {
              output: `${id}/${sample}`,
              costUsd: 0.01,
              latencyMs: 1,
              metadata: { sample },
            }),
          assertions: [
            buildRubric(({ output, signal }) =>
              call(`judge ${output}`, signal, { score: 0.6 + output.at(-1) / 10, reason: output }),
            ),
            custom({
              name: "metadata",
              score: ({ answer }) => answer.metadata.sample / 4 + 0.5,
              threshold: 0.5,
              tolerance: 0,
            }),
          ],
        };
        let [run, resume] = [undefined, undefined];
        for (const callCount of [...interruptAfter, Infinity]) {
          [controller, remainingCalls] = [new AbortController(), callCount];
          run ??= await runSuite(suite, { root, concurrency, resume, signal: controller.signal }).catch((error) => {
            expect(error.name).toBe("Unfinished");
          });
          resume = "latest";
        }
        expect([finished.length, new Set(finished).size]).toEqual([18, 18]);
        remainingCalls = Infinity;
        const expected = await runSuite(suite, { root });
        expect([run.results, run.usage]).toEqual([expected.results, expected.usage]);
      },
    ),
    { numRuns: 25 },
  );
});

test("kill -9 during a judging loses neither that answer nor the other samples, and `delete` removes the kept samples", async () => {
  const project = makeProject({
    "suite.mjs": `import fs from "node:fs";
      import { llmRubric } from "digline";
      const judge = ({ output }) => {
        if (output === process.env.KILL_AT) process.kill(process.pid, "SIGKILL");
        return output === "2" ? { abstain: true, reason: "unsure" } : { score: 1, reason: "fine" };
      };
      export default {
        tenant: "acme", environment: "test", name: "support", cases: [{ id: "a" }], samples: 3, minAgreement: 1, concurrency: 1,
        target: ({ sample }) => (fs.appendFileSync("calls.log", String(sample)), String(sample)),
        assertions: [llmRubric({ rubric: "Polite?", judge, threshold: 0.5, tolerance: 0 })],
      };`,
  });
  expect((await project.start(["run"], { KILL_AT: "1" }).done).signal).toBe("SIGKILL");
  const key = (await project.digline("run", "--resume")).stdout.trim();
  expect(project.read("calls.log")).toBe("012");
  expect(project.exists(`.digline/acme/runs/support/.samples/${key}.jsonl`)).toBe(true);
  await project.digline("delete", "--run", key);
  expect(Object.keys(project.snapshot()).filter((name) => name.includes(key))).toEqual([]);
});

test.each([
  [[0.1, 0.1, 0.9], 3],
  [[0.1, 0.1, null], 4],
])("a retry keeps the rounds %j of a repeated check that have a score", async (scores, callCount) => {
  const { root } = makeProject();
  const calls = [];
  const judge = () => {
    const score = scores[calls.push("call") - 1];
    return score === null ? Promise.reject(new Error("down")) : { score: score ?? 0.9, reason: "graded" };
  };
  const check = repeated({ samples: 3, minAgreement: "3/3", inner: buildRubric(judge) });
  const suite = { ...SUITE, cases: buildCases(1), target: () => "yes", assertions: [check] };
  const run = await runSuite(suite, { root });
  const retried = await runSuite(suite, { root, retryErrors: "latest" }).catch(() => run);
  expect([listStatuses(retried), calls.length]).toEqual([["error"], callCount]);
});

test("a free first call does not let `maxCost` start every other at once", async () => {
  let callCount = 0;
  const target = () => setTimeout(2, { output: "yes", costUsd: callCount++ === 0 ? 0 : 1 });
  const suite = { ...SUITE, cases: buildCases(20), target, assertions: [contains({ needle: "yes" })] };
  await expect(runSuite(suite, { root: makeProject().root, maxCost: 1.5 })).rejects.toThrow("over --max-cost");
  expect(callCount).toBeLessThanOrEqual(4);
});

test("`maxCost` stops a priced model whose server reports no usage", async () => {
  const { url, requests } = await startServer(() => ({
    ...PROVIDERS.compatible.buildResponse("yes"),
    usage: undefined,
  }));
  const pricing = { inputPerMtok: 1, outputPerMtok: 1 };
  const target = modelTarget({ model: "openai/m", baseUrl: `${url}/v1`, promptFile: "prompt.md", pricing });
  const suite = { ...SUITE, cases: buildCases(5), target, assertions: [contains({ needle: "yes" })] };
  const { root } = makeProject({ "prompt.md": "Hello" });
  await expect(runSuite(suite, { root, maxCost: 1 })).rejects.toThrow("cannot be enforced");
  expect(requests).toHaveLength(1);
});

test.each([
  [{ max_cost: 1 }, "Did you mean"],
  [{ cases: [] }, "`cases` must not be empty"],
  [{ retryErrors: true }, "latest"],
])("runSuite refuses the options %j before any call", async (options, message) => {
  const suite = { ...SUITE, cases: buildCases(1), target: () => "yes", assertions: [contains({ needle: "yes" })] };
  await expect(runSuite(suite, { root: makeProject().root, ...options })).rejects.toMatchObject({
    name: "Refusal",
    message: expect.stringContaining(message),
  });
});
