// Compares against the Python tool's outputs, recorded by `npm run conformance -- --record`.
import { expect, test } from "vitest";
import { listDifferences, listDisagreements } from "../conformance/agreement.ts";
import { listCoveredItems, MUST_REACH } from "../conformance/coverage.ts";
import { readRecorded } from "../conformance/recorded.ts";
import { buildReleaseScenario, RELEASES } from "../conformance/releases.ts";
import { generateScenario } from "../conformance/scenarios.ts";
import { runOurCommand, runOursInProcess, runScenario } from "../conformance/tools.ts";

const recorded = readRecorded();
const generated = recorded.filter(({ name }) => !RELEASES.includes(name));

test.each(generated)("$name matches the Python tool's output", async ({ name, answers, restatedRows }) => {
  const scenario = { ...generateScenario(name), restatedRows };
  expect(listDisagreements(scenario, answers, await runScenario(runOursInProcess, scenario))).toEqual([]);
});

test("the recorded scenarios cover every rule and exit cause", () => {
  const covered = generated.flatMap(({ name, answers, restatedRows }) =>
    listCoveredItems({ ...generateScenario(name), restatedRows }, answers),
  );
  expect(MUST_REACH.filter((item) => !covered.includes(item))).toEqual([]);
});

test.each(RELEASES)("a store of Python digline %s matches that tool's output without migration", async (release) => {
  const { answers } = recorded.find(({ name }) => name === release);
  expect(answers.map(({ code }) => code)).toEqual([1, 0, 1, 0]);
  const scenario = buildReleaseScenario(release);
  expect(listDisagreements(scenario, answers, await runScenario(runOurCommand, scenario, "support"))).toEqual([]);
});

test("a changed value, a missing key and an unlisted key are each a difference; wording is not", () => {
  const reference = { json: { worse: false, counts: { new: 0 }, sentence: "Fine." } };
  expect(listDifferences(reference, { json: { ...reference.json, sentence: "No worse." } })).toEqual([]);
  expect(listDifferences(reference, { json: { worse: 0, counts: {}, sentence: "", extra: 1 } })).toHaveLength(3);
});

test("where a departure applies, the Python tool's own output is a disagreement", () => {
  for (const { name, answers, restatedRows } of generated) {
    const scenario = { ...generateScenario(name), restatedRows };
    const hasDeparture = listCoveredItems(scenario, answers).some((item) => item.startsWith("departure "));
    if (hasDeparture) expect(listDisagreements(scenario, answers, answers), name).not.toEqual([]);
  }
});
