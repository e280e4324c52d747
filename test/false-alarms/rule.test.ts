import { describe, expect, test } from "vitest";
import { compare, exitCode, redact } from "../../src/core/index.ts";
import { aggregateOutputScores, aggregateScores, buildVerdict } from "../../src/core/run/sampling.ts";
import { isLikelyNoise } from "../../src/core/statistics/false-alarms/advice.ts";
import { createSeededRandom, drawNormal } from "../../src/core/statistics/random.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { simulateGates } from "./gate.ts";
import { BROKEN_SYSTEMS, DECLARED, drawPair, SAMPLE_COUNTS, SHAPES, SYSTEMS, UNCHANGED_SYSTEMS } from "./systems.ts";

const TRIALS = 150;
/** Three standard errors of a percentage measured over `trials`. */
const computeMargin = (expected, trials = TRIALS) => 3 * Math.sqrt((expected * (100 - expected)) / trials);

describe("in simulation", () => {
  test.each(SYSTEMS.map((system, seed) => [system.name, system, seed]))("%s", async (_, system, seed) => {
    const { nonZeroPercent: rejectionPercent } = await simulateGates(system, TRIALS, seed);
    if (system.expectedPower)
      expect(rejectionPercent).toBeGreaterThanOrEqual(system.expectedPower - computeMargin(system.expectedPower));
    else expect(rejectionPercent).toBeLessThanOrEqual(5 + computeMargin(5));
  });

  const listVariants = (systems, sampleCounts) =>
    systems.flatMap((system) => sampleCounts.map((samples) => [system.name, samples, { ...system, samples }]));

  test.each(listVariants(UNCHANGED_SYSTEMS, [2, 3, 5]))(
    "an unchanged system stays within the rate: %s, %i samples",
    async (_, samples, system) => {
      const trials = system.cases >= 1000 ? 10 : 60;
      const { nonZeroPercent, extraCallsPerCase } = await simulateGates(system, trials, samples);
      expect(nonZeroPercent).toBeLessThanOrEqual(5 + computeMargin(5, trials));
      expect(extraCallsPerCase).toBeLessThan(0.25);
    },
  );

  test.each(listVariants(BROKEN_SYSTEMS, SAMPLE_COUNTS))(
    "one steady case that breaks is always exit 1: %s, %i samples",
    async (_, samples, system) => {
      expect((await simulateGates(system, system.cases >= 1000 ? 2 : 15, samples)).worsePercent).toBe(100);
    },
  );

  test("a judging that fails once leaves no error, and one that fails twice is exit 2 at one sample", async () => {
    const system = { shape: SHAPES.passFail, cases: 20, samples: 1, start: () => 1, failureRate: 0.2 };
    expect((await simulateGates(system, 30, 1)).nonZeroPercent).toBe(0);
    // Each judging errors with probability 0.04, so 1 − 0.96^20 of the runs have an error.
    const { unjudgedPercent } = await simulateGates({ ...system, repeatFailureRate: 0.2 }, TRIALS, 1);
    expect(Math.abs(unjudgedPercent - 55.8)).toBeLessThan(computeMargin(55.8));
  });

  const rule = { name: "quality", id: "quality", threshold: 0.5, tolerance: 0, falseAlarmRate: 0.05 };
  const measureRejectionPercent = (scoreOutputs) => {
    const random = createSeededRandom(1);
    const drawRun = () =>
      buildRun(
        Array.from({ length: 30 }, (_, index) =>
          buildCase(`c${index}`, [buildVerdict(rule, aggregateOutputScores(rule, scoreOutputs(random), 0.1))]),
        ),
      );
    return (
      (100 * Array.from({ length: TRIALS }, () => compare(drawRun(), drawRun()).worse).filter(Boolean).length) / TRIALS
    );
  };

  test("repeated judgings of one output count as one score", () => {
    const drawRepeatedJudgings = (random) => {
      const level = 0.7 + 0.1 * drawNormal(random);
      return [
        aggregateScores(
          [0, 1, 2, 3, 4].map(() => ({ score: Math.min(1, level + 0.01 * random()), reason: "r" })),
          0.5,
          0.2,
        ),
      ];
    };
    expect(measureRejectionPercent(drawRepeatedJudgings)).toBeLessThanOrEqual(5 + computeMargin(5));
  });

  test("errored samples raise no alarm", () => {
    const drawSamples = (random) =>
      [0, 1, 2, 3, 4].map((index) => ({ score: index > 0 && random() < 0.3 ? null : random(), reason: "r" }));
    expect(measureRejectionPercent(drawSamples)).toBeLessThanOrEqual(5 + computeMargin(5));
  });
});

const buildScoredRun = (cases, getScores, rule = DECLARED) =>
  buildRun(
    Array.from({ length: cases }, (_, index) => buildCase(`c${index}`, [createVerdict(getScores(index), rule)])),
  );
const repeatValue = (count, score) => (count === 1 ? score : Array(count).fill(score));

test("a broken case is regressed, and a non-significant flip is not", () => {
  const baseline = buildScoredRun(20, (index) => (index === 1 ? [1, 1, 1, 0, 0] : repeatValue(5, 1)));
  const flipped = compare(
    buildScoredRun(20, (index) => (index === 1 ? [1, 1, 0, 0, 0] : repeatValue(5, 1))),
    baseline,
  );
  expect([exitCode(flipped), flipped.rows[1].outcome, flipped.rows[1].withinNoise]).toEqual([0, "unchanged", true]);
  const broken = compare(
    buildScoredRun(20, (index) => (index === 1 ? [1, 1, 0, 0, 0] : repeatValue(5, +(index !== 0)))),
    baseline,
  );
  expect(broken.rows.filter((row) => row.outcome === "regressed").map((row) => row.caseId)).toEqual(["c0"]);
  expect(broken.falseAlarms).toMatchObject({ rate: 0.05, worse: true, deep: true });
});

test("a fixed case is an improvement, and a canary that rises is a move", () => {
  const [baseline, run] = [0, 1].map((first) => buildScoredRun(20, (index) => repeatValue(5, index === 0 ? first : 1)));
  expect(compare(run, baseline)).toMatchObject({ worse: false, counts: { improved: 1 } });
  run.results[0].canary = true;
  expect(compare(run, baseline).canaryMoved).toBe(true);
});

test("a drop within the tolerance is never rejected, however significant", () => {
  const compareDrop = (tolerance) =>
    compare(
      buildScoredRun(50, () => repeatValue(5, 0.85), { ...DECLARED, tolerance }),
      buildScoredRun(50, () => repeatValue(5, 0.9), { ...DECLARED, tolerance }),
    );
  expect([0, 0.049, 0.05, 0.06].map((tolerance) => compareDrop(tolerance).worse)).toEqual([true, true, false, false]);
  expect(compareDrop(0).falseAlarms.checks).toMatchObject([{ fell: true, change: -0.05, cases: 50 }]);
});

test.each([
  [1, 6],
  [2, 3],
  [3, 2],
])("%i samples need %i cases", (samples, cases) => {
  const [small, enough] = [cases - 1, cases].map((count) => buildScoredRun(count, () => repeatValue(samples, 1)));
  expect(compare(small, small)).toMatchObject({
    unjudgedCauses: ["too_small"],
    falseAlarms: { checks: [{ needs: { cases } }] },
  });
  expect(exitCode(compare(enough, enough))).toBe(0);
  expect(
    exitCode(
      compare(
        buildScoredRun(cases, () => repeatValue(samples, 0)),
        enough,
      ),
    ),
  ).toBe(1);
});

test("one case needs four samples, zeros count against it, and a check that cannot fall needs nothing", () => {
  const getRequiredSize = (scores) =>
    compare(
      buildScoredRun(1, () => scores),
      buildScoredRun(1, () => scores),
    ).falseAlarms.checks[0].needs;
  expect(getRequiredSize([1, 1, 1])).toEqual({ cases: 2, samples: 4 });
  expect(getRequiredSize([1, 1, 1, 1])).toBeUndefined();
  expect(getRequiredSize([1, 1, 1, 0])).toMatchObject({ cases: 2 });
  expect(getRequiredSize([0, 0, 0])).toBeUndefined();
});

test("both runs are truncated to the smaller sample count", () => {
  expect(
    compare(
      buildScoredRun(2, () => repeatValue(9, 1)),
      buildScoredRun(2, () => repeatValue(2, 1)),
    ).unjudgedCauses,
  ).toEqual(["too_small"]);
});

test("the smallest declared rate applies, and a check without a rate is judged independently", () => {
  const buildThreeCheckRun = (undeclared) =>
    buildRun(
      Array.from({ length: 20 }, (_, index) =>
        buildCase(`c${index}`, [
          createVerdict(repeatValue(3, 1), { name: "a", ...DECLARED }),
          createVerdict(repeatValue(3, 1), { name: "b", metadata: { false_alarm_rate: 0.01 } }),
          createVerdict(index === 0 ? undeclared : 1, { name: "plain" }),
        ]),
      ),
    );
  expect(compare(buildThreeCheckRun(0.99), buildThreeCheckRun(1))).toMatchObject({
    worse: true,
    falseAlarms: { rate: 0.01, worse: false },
  });
});

test("redaction changes no verdict", () => {
  const { run, baseline } = drawPair(createSeededRandom(3), {
    shape: SHAPES.correlated,
    change: (level) => level - 0.02,
  });
  expect(compare(redact(run), redact(baseline)).falseAlarms).toEqual(compare(run, baseline).falseAlarms);
});

describe("through the command", () => {
  test("a case that looks broken in a run without extra samples is exit 2, with the command that takes them", async () => {
    const project = makeProject().store({
      baseline: buildScoredRun(10, () => 1),
      runs: [buildScoredRun(10, (index) => +(index !== 3))],
    });
    const { code, stdout } = await project.digline("compare");
    expect(code).toBe(2);
    expect(stdout).toMatch(/c3 · quality {2}1.00 → 0.00 {2}\(looks broken/);
    expect(stdout).toContain("quality: mean change −0.100 (95% interval");
    expect(stdout).toContain("digline gate");
  });

  test("a large drop that does not look broken is unconfirmed, with the command that samples it", async () => {
    const project = makeProject().store({
      baseline: buildScoredRun(10, () => 1),
      runs: [buildScoredRun(10, (index) => (index === 3 ? 0.6 : 1))],
    });
    const { code, stdout } = await project.digline("compare");
    expect(code).toBe(0);
    expect(stdout).toMatch(/▽ c3 · quality {2}1.00 → 0.60 {2}\(unconfirmed/);
    expect(stdout).toContain("digline run --case c3 --samples 20");
    expect((await project.digline("compare", "--json")).json().false_alarms.unconfirmed).toMatchObject([
      { case_id: "c3", before: 1, after: 0.6 },
    ]);
  });

  test("a broad drop exits 1 in both locales, and a too-small suite reports the required size", async () => {
    const { run, baseline } = drawPair(createSeededRandom(5), {
      shape: SHAPES.graded,
      change: (level) => level - 0.03,
    });
    const project = makeProject().store({ baseline, runs: [run] });
    expect(await project.digline("compare")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("1 check fell across the cases"),
    });
    expect((await project.digline("compare", "--locale", "it")).stdout).toContain("variazione media −0.0");
    const small = makeProject().store({ baseline: buildScoredRun(2, () => 1), runs: [buildScoredRun(2, () => 1)] });
    expect(await small.digline("compare")).toMatchObject({
      code: 2,
      stdout: expect.stringContaining("needs 6 cases, or 3 samples"),
    });
  });

  test("a regression that is likely noise exits 1 with advice; a significant one gets no advice", async () => {
    const getAdvice = async (change) => {
      const { run, baseline } = drawPair(createSeededRandom(2), {
        shape: SHAPES.graded,
        rule: { tolerance: 0.05 },
        change,
      });
      const { code, stdout } = await makeProject()
        .store({ baseline, runs: [run] })
        .digline("compare");
      return [code, stdout.includes("falseAlarmRate")];
    };
    expect(await getAdvice()).toEqual([1, true]);
    expect(await getAdvice((level) => level - 0.1)).toEqual([1, false]);
  });

  test("the advice is the same on a large suite", () => {
    const isAdvised = (change) => {
      const system = { shape: SHAPES.graded, cases: 5000, samples: 3, rule: { tolerance: 0.01 }, change };
      const { run, baseline } = drawPair(createSeededRandom(2), system);
      return isLikelyNoise(compare(run, baseline).rows);
    };
    // The second drop is certain, but inside the tolerance.
    expect([0, 0.005, 0.02].map((drop) => isAdvised((level) => level - drop))).toEqual([true, true, false]);
  });

  test("a suite stores and hashes its rate, and allows mixed sample statuses", async () => {
    const buildSource = (rate) => ({
      "suite.ts": buildSuiteSource(`cases: ["a", "b", "c"].map((id) => ({ id })), samples: 4, minAgreement: "3/4",
        target: ({ sample }) => (sample % 2 ? "yes" : "no"), assertions: [d.contains({ needle: "yes", ${rate} })]`),
    });
    const project = makeProject(buildSource("falseAlarmRate: 0.05"));
    const declared = project.storedRun(await project.run());
    expect(declared.results[0].verdicts[0]).toMatchObject({
      score: 0.5,
      tolerance: 0,
      samples: [0, 1, 0, 1],
      metadata: { false_alarm_rate: 0.05 },
    });
    const undeclared = project.storedRun((await project.write(buildSource("")).digline("run")).stdout.trim());
    expect(undeclared.results[0].verdicts[0].status).toBe("error");
    expect(undeclared.config_hash).not.toBe(declared.config_hash);
    const conflicting = await project.write(buildSource("falseAlarmRate: 0.05, floorStandardErrors: 2")).digline("run");
    expect(conflicting).toMatchObject({ code: 64, stderr: expect.stringContaining("mutually exclusive") });
  });
});
