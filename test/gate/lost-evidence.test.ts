import { expect, test } from "vitest";
import { createApprovedProject } from "../support/gated-project.ts";

const buildSuite = ({ fields = "", score = 0.95, sampling = "", scorer = "Number(output)" } = {}) => `
  cases: [{ id: "a", ${fields} }, { id: "b" }], ${sampling}
  target: ({ id }) => (id === "a" ? "${score}" : isBroken ? "0" : "1"),
  assertions: [d.custom({ name: "q", threshold: 0.7, score: ({ output }) => ${scorer} })]`;
const sampled = (count) => ({ sampling: `samples: ${count}, minAgreement: "1/${count}",` });

test.each([
  ["newly_suspended", {}, { fields: `suspended: "flaky"` }],
  ["cases_edited", { fields: `expected: "yes"` }, { fields: `expected: "no"` }],
  ["cases_edited", { fields: "vars: { level: 9 }" }, { fields: "vars: { level: 1 }" }],
  ["cases_edited", {}, { fields: `metadata: { note: "new" }` }],
  ["fewer_samples", sampled(3), sampled(2)],
  ["fewer_samples", sampled(2), {}],
])("%s is exit 2 until promoted, and a regression comes first (%j, then %j)", async (cause, before, after) => {
  const project = await createApprovedProject(buildSuite(before));
  project.define(buildSuite(after));
  const verdict = await project.gate();
  expect(verdict).toMatchObject({ exit_code: 2, unjudged_causes: [cause] });
  await project.promote(verdict);
  expect((await project.gate()).exit_code).toBe(0);
  project.define(buildSuite({ ...after, fields: `suspended: "flaky"` })).write({ broken: "" });
  expect((await project.gate()).exit_code).toBe(1);
});

test("more samples are exit 0", async () => {
  const project = await createApprovedProject(buildSuite(sampled(2)));
  project.define(buildSuite(sampled(3)));
  expect((await project.gate()).exit_code).toBe(0);
});

test("a suspended case keeps its approved score through two promotions, and is held to it when it returns", async () => {
  const project = await createApprovedProject(buildSuite());
  project.define(buildSuite({ fields: `suspended: "flaky"` }));
  await project.promote(await project.gate());
  await project.promote(await project.gate());
  project.define(buildSuite({ score: 0.71 }));
  const verdict = await project.gate();
  expect(verdict.exit_code).toBe(1);
  expect(verdict.deltas).toContainEqual(expect.objectContaining({ case_id: "a", before: 0.95, after: 0.71 }));
  project.define(buildSuite());
  expect((await project.gate()).exit_code).toBe(0);
});

test("a case that is edited while it is suspended is exit 2 at some point before it passes", async () => {
  const project = await createApprovedProject(buildSuite({ fields: "vars: { level: 9 }" }));
  project.define(buildSuite({ fields: `vars: { level: 9 }, suspended: "flaky"` }));
  await project.promote(await project.gate());
  project.define(buildSuite({ fields: "vars: { level: 1 }" }));
  expect(await project.gate()).toMatchObject({ exit_code: 2, unjudged_causes: ["cases_edited"] });
});

test("the verdict names an edited scoring function, and not one that was only reformatted", async () => {
  const project = await createApprovedProject(buildSuite());
  project.define(buildSuite({ scorer: "/* as a number */\n  Number( output )" }));
  expect((await project.digline("gate")).stdout).not.toContain("scoring code");
  project.define(buildSuite({ scorer: "Math.max(0.95, Number(output))" }));
  expect(await project.digline("gate")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("the scoring code of q"),
  });
});

test("older answers cannot overrule a newer run, by a resume or by a retry", async () => {
  const project = await createApprovedProject(`cases: [{ id: "a" }, { id: "b" }], concurrency: 1,
    target({ id }) {
      if (id === "b" && fs.existsSync("down") && fs.readFileSync("down", "utf8")) throw new Error("down");
      return { output: id === "a" && isBroken ? "no" : "yes", costUsd: 1 };
    },
    assertions: [d.contains({ needle: "yes" })]`);
  expect((await project.digline("gate", "--max-cost", "0.5")).code).toBe(2);
  const erroredKey = await project.write({ down: "true" }).run();
  project.write({ down: "", broken: "" });
  const { exit_code: exitCode, run_key: newerKey } = await project.gate();
  expect(exitCode).toBe(1);
  for (const flags of [["--resume"], ["--retry-errors", erroredKey]]) {
    expect(await project.digline("gate", ...flags)).toMatchObject({
      code: 64,
      stderr: expect.stringContaining(`measured again since, in run ${newerKey}`),
    });
  }
});
