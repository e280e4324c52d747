import { describe, expect, test } from "vitest";
import { renderPromotion } from "../../src/report/terminal/promotion.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const RATE = { metadata: { false_alarm_rate: 0.05 } };

/** Maps `caseCount` case ids to the verdict that `getVerdict` returns for each index. */
const buildCases = (caseCount, getVerdict) =>
  Object.fromEntries(Array.from({ length: caseCount }, (_, index) => [`c${index}`, getVerdict(index)]));

function createStoredProject(approved, current, { baselineFields = {}, runFields = {} } = {}) {
  return makeProject().store({ baseline: buildRun(approved, baselineFields), runs: [buildRun(current, runFields)] });
}

/** A committed suite whose check returns the score `$SCORES[id][sample]`, by default 1. */
function createRepository(caseIds, checkFields, sampleCount) {
  const project = makeProject({
    "suite.mjs": buildSuiteSource(
      `samples: ${sampleCount}, minAgreement: "${Math.floor(sampleCount / 2) + 1}/${sampleCount}", cases: ${JSON.stringify(caseIds.map((id) => ({ id })))},
      target: ({ id, sample }) => String([scores[id] ?? 1].flat().at(sample % [scores[id]].flat().length)),
      assertions: [d.custom({ name: "quality", score: ({ output }) => Number(output), ${checkFields} })]`,
      `const scores = JSON.parse(process.env.SCORES ?? "{}");`,
    ),
  });
  const commitAll = () => {
    project.git("add", "-A");
    project.git("commit", "-qm", "change");
  };
  project.git("init", "-q");
  commitAll();
  const runWithScores = (scores, ...args) => project.start(args, { SCORES: JSON.stringify(scores) }).done;
  return { ...project, commitAll, runWithScores };
}

describe("the headline", () => {
  test("counts held, unconfirmed, tolerated and still failing checks apart, in every format", async () => {
    const createGraded = (score) => createVerdict(score, { name: "tone", tolerance: 0.05 });
    const project = createStoredProject(
      { ...buildCases(20, () => createVerdict(1, RATE)), lower: createGraded(0.9), failing: createGraded(0.2) },
      {
        ...buildCases(20, (index) => createVerdict(index < 2 ? 0 : 1, RATE)),
        lower: createGraded(0.87),
        failing: createGraded(0.2),
      },
      { runFields: { metadata: { digline: { imported_from: "promptfoo" } } } },
    );
    const headline = "No worse: 18 checks held, 2 fell unconfirmed, 1 fell within tolerance or noise, 1 still failing.";
    const terminal = await project.digline("compare", "--markdown", "out.md", "--junit", "out.xml");
    expect(terminal).toMatchObject({ code: 0, stdout: expect.stringContaining(headline) });
    for (const text of [project.read("out.md"), project.read("out.xml"), (await project.digline("report")).stdout])
      expect(text).toContain(headline);
    expect((await project.digline("compare", "--json")).json()).toMatchObject({
      sentence: headline,
      counts: { unchanged: 22 },
      standing: { held: 18, unconfirmed: 2, tolerated: 1, still_failing: 1 },
    });
    expect((await project.digline("compare", "--locale", "it")).stdout).toContain(
      "18 controlli tengono, 2 in calo non confermato, 1 in calo entro la tolleranza o il rumore, 1 fallisce ancora.",
    );
  });

  test("counts the still failing checks beside a regression", async () => {
    const project = createStoredProject(
      { a: createVerdict(1), b: createVerdict(0) },
      { a: createVerdict(0), b: createVerdict(0) },
    );
    expect((await project.digline("compare")).stdout).toContain("Worse: 1 check regressed. Checks: 1 still failing.");
  });

  test("does not describe one broken case as a drop across the cases", async () => {
    const createSampled = (score) => createVerdict(Array(8).fill(score), RATE);
    const project = createStoredProject(
      buildCases(20, () => createSampled(1)),
      buildCases(20, (index) => createSampled(index === 0 ? 0 : 1)),
    );
    const [check] = (await project.digline("compare", "--json")).json().false_alarms.checks;
    expect([check.fell, check.interval.high > 0]).toEqual([true, true]);
    const { code, stdout } = await project.digline("compare");
    expect([code, stdout.split("\n")[0]]).toEqual([1, "✗ Worse: 1 check regressed."]);
    expect(stdout).toContain("over 20 cases, of which 1 fell");
    expect((await project.digline("report")).stdout).not.toMatch(/across the cases|fell overall/);
  });

  test.each([
    [
      "cases_edited",
      "1 approved case was edited",
      (id) => ({ metadata: { digline: { cases: { a: id.repeat(16) } } } }),
    ],
    [
      "judge_changed",
      "the judge is not the approved one",
      (model) => ({ judge_config: { identities: [`openai/${model}`], values: { provider: "openai", model } } }),
    ],
  ])("does not call a higher score improved under %s", async (cause, description, buildFields) => {
    const project = createStoredProject(
      { a: createVerdict(0.2, { judged: true }) },
      { a: createVerdict(0.9, { judged: true }) },
      { baselineFields: buildFields("a"), runFields: buildFields("b") },
    );
    for (const command of ["compare", "explain", "report"]) {
      const { code, stdout } = await project.digline(command);
      expect(code).toBe(2);
      expect(stdout).toContain(description);
      expect(stdout).not.toMatch(/improved|now passes|▲/i);
    }
    expect((await project.digline("explain", "--json")).json().unjudged_causes).toEqual([cause]);
  });
});

test("a known flake is a score within the range that the check has shown on one tree", async () => {
  const project = createRepository(["a"], "threshold: 1, tolerance: 0", 5);
  await project.approve();
  const fourOfFive = { a: [1, 1, 1, 1, 0] };
  await project.runWithScores(fourOfFive, "run");
  const gateWithScores = async (scores) => {
    const { code, stdout } = await project.runWithScores(scores, "gate");
    return [code, stdout.includes("known flake")];
  };
  expect(await gateWithScores(fourOfFive)).toEqual([1, true]);
  expect(await gateWithScores({ a: 0 })).toEqual([1, false]);
});

test("the command for an unconfirmed break gets the samples against --baseline-ref", async () => {
  const caseIds = Array.from({ length: 20 }, (_, index) => `c${index}`);
  const project = createRepository(caseIds, "threshold: 0.5, tolerance: 0, falseAlarmRate: 0.05", 2);
  const approvedKey = await project.approve();
  project.commitAll();
  // The store's baseline accepts the break, so only the baseline at HEAD makes the case a suspect.
  const broken = { c0: 0 };
  await project.runWithScores(broken, "run");
  await project.digline("promote", "--run", "latest", "--replacing", approvedKey);
  await project.runWithScores(broken, "run");
  const { code, stdout } = await project.digline("compare", "--baseline-ref", "HEAD");
  expect([code, stdout]).toEqual([2, expect.stringContaining("1 check looks broken")]);
  const args = stdout.match(/Measure again: .*digline (.*)/)[1].split(" ");
  expect(await project.runWithScores(broken, ...args)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("confirmed in"),
  });
});

describe("promote", () => {
  test("prints a mean change inside the tolerance", async () => {
    const project = createRepository(["a", "b"], "threshold: 0.7, tolerance: 0.05", 1);
    const approvedKey = await project.approve();
    expect((await project.runWithScores({ a: 0.95 }, "gate")).code).toBe(0);
    const { stdout } = await project.digline("promote", "--run", "latest", "--replacing", approvedKey);
    expect(stdout).toContain("quality  1.00 → 0.975  −0.025 over 2 cases");
  });

  test("warns only about a baseline over 100 MiB", () => {
    const colors = new Proxy({}, { get: () => (text) => text });
    const renderWithSize = (baselineBytes) =>
      renderPromotion({ key: "key", baseline: buildRun({}), baselineBytes, files: [".digline"] }, colors);
    expect(renderWithSize(104_857_600)).not.toContain("GitHub");
    expect(renderWithSize(104_857_601)).toContain("is 100.1 MiB, and GitHub rejects files over 100 MiB");
  });
});
