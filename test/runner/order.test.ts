import * as fc from "fast-check";
import { expect, test } from "vitest";
import { accuracy, contains, runSuite } from "../../src/index.ts";
import { makeProject } from "../support/project.ts";

const caseArbitrary = fc.record({
  reply: fc.constantFrom("yes", "no", "throw"),
  model: fc.constantFrom("a", "a", "a", "b"),
  cents: fc.nat(99),
  ticks: fc.nat(20),
});

test("the order in which cases finish changes nothing in the run", async () => {
  const { root } = makeProject();
  const measureCases = async (cases, concurrency) => {
    const { created_at, ...run } = await runSuite(
      {
        tenant: "acme",
        environment: "test",
        name: "support",
        samples: 2,
        minAgreement: 1,
        cases: cases.map((vars, index) => ({ id: `c${index}`, label: "positive", vars })),
        async target({ vars }) {
          for (let tick = 0; tick < vars.ticks; tick++) await new Promise(setImmediate);
          if (vars.reply === "throw") throw new Error("down");
          return { output: vars.reply, costUsd: vars.cents / 7e5, config: { provider: "p", model: vars.model } };
        },
        assertions: [contains({ needle: "yes" }), accuracy({ over: "contains", threshold: 0.5, tolerance: 0 })],
      },
      { root, concurrency },
    );
    return run;
  };
  await fc.assert(
    fc.property(fc.array(caseArbitrary, { minLength: 1, maxLength: 8 }), async (cases) => {
      expect(await measureCases(cases, 8)).toEqual(await measureCases(cases, 1));
    }),
    { numRuns: 25 },
  );
});
