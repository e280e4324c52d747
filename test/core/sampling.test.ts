import { describe, expect, test } from "vitest";
import {
  aggregateOutputScores,
  aggregateScores,
  buildVerdict,
  parseAgreement,
  parseRatio,
} from "../../src/core/run/sampling.ts";

const createSamples = (...scores) => scores.map((score, index) => ({ score, reason: `r${index}` }));

describe("aggregating samples", () => {
  test("returns a single sample unchanged", () => {
    expect(aggregateScores(createSamples(0.3), 0.5, 1)).toEqual({ score: 0.3, reason: "r0" });
  });

  test("returns the mean of the scored samples, with the reason of the first lowest", () => {
    expect(aggregateScores(createSamples(0.9, 0.2, null, 0.5, 0.2, 0.7), 0.5, 0.5)).toEqual({
      score: 0.5,
      reason: "mean of 5 samples (0.9, 0.2, 0.5, 0.2, 0.7); worst: r1",
      metadata: { agreement: 0.5, errored_samples: 1, samples: 6, scores: [0.9, 0.2, 0.5, 0.2, 0.7], spread: 0.7 },
      samples: [0.9, 0.2, 0.5, 0.2, 0.7],
      sampleMeans: false,
    });
  });

  test("is an error when none scored, or too few agree", () => {
    expect(aggregateScores(createSamples(null, null), 0.5, 0)).toEqual({
      score: null,
      reason: "all 2 samples errored: r0",
    });
    expect(aggregateScores(createSamples(1, 0, 1), 0.5, 1)).toEqual({
      score: null,
      reason: "only 2 of 3 samples agree, below min_agreement; worst: r1",
      metadata: { agreement: 0.666667, errored_samples: 0, samples: 3, scores: [1, 0, 1] },
    });
    expect(aggregateScores(createSamples(0, 0, null), 0.5, 1).reason).toContain("worst: r2");
    expect(aggregateScores(createSamples(0, 0, 1), 0.5, 2 / 3).score).toBe(0.333333);
  });

  test("averages common numeric metadata, keeps equal values, and sums the cost", () => {
    const aggregateMetadata = (...metadataList) =>
      aggregateScores(
        metadataList.map((metadata) => ({ score: 1, reason: "r", metadata })),
        0.5,
        1,
      ).metadata;
    const summary = { agreement: 1, errored_samples: 0, samples: 2, scores: [1, 1], spread: 0 };
    expect(
      aggregateMetadata(
        { cost_usd: 0.1, tools: ["a"], said: "x", once: 1 },
        { cost_usd: 0.3, tools: ["a"], said: "y" },
      ),
    ).toStrictEqual({ cost_usd: 0.2, total_cost_usd: 0.4, tools: ["a"], ...summary });
    expect(aggregateMetadata({ cost_usd: 0.1 }, {})).toStrictEqual(summary);
  });

  test("sets sampleMeans if any sample is itself an aggregate", () => {
    expect(
      aggregateScores([aggregateScores(createSamples(1, 1), 0.5, 1), ...createSamples(1)], 0.5, 1).sampleMeans,
    ).toBe(true);
  });
});

describe("under a declared rate", () => {
  const rule = { threshold: 0.5, falseAlarmRate: 0.05 };

  test("mixed statuses are allowed, and only errors count against agreement", () => {
    expect(aggregateOutputScores(rule, createSamples(1, 0), 1).score).toBe(0.5);
    expect(aggregateOutputScores({ threshold: 0.5 }, createSamples(1, 0), 1).score).toBeNull();
    expect(aggregateOutputScores(rule, createSamples(1, 1, null), 1).score).toBeNull();
  });

  test("a verdict records which outputs errored, and that a single output was judged repeatedly", () => {
    const listFlags = (outputs) =>
      Object.entries(aggregateOutputScores(rule, outputs, 0.5).metadata).flatMap(([key, value]) =>
        value === true ? key : [],
      );
    expect(listFlags(createSamples(1, null, 0, null))).toEqual(["errored_at_1", "errored_at_3"]);
    expect(listFlags([aggregateScores(createSamples(1, 1), 0.5, 1)])).toEqual(["repeated"]);
    expect(listFlags(createSamples(1))).toEqual([]);
  });
});

test("a ratio is a number, a decimal or k/n", () => {
  expect([0.6, "0.75", ".5", "1", "10.5", "2/4", " 12 / 16 "].map(parseRatio)).toEqual([
    0.6, 0.75, 0.5, 1, 10.5, 0.5, 0.75,
  ]);
  expect(parseRatio(1e-7)).toBe(1e-7);
  for (const text of ["", "most", "x1", "1x", "-1", "1/", "1/x", "1/2/3"]) expect(parseRatio(text), text).toBeNaN();
});

test("minAgreement must be a ratio that the sample count can produce", () => {
  expect(["1/5", 0.6, "5/5"].map((ratio) => parseAgreement(ratio, 5))).toEqual([0.2, 0.6, 1]);
  expect(parseAgreement(0.666667, 3)).toBe(0.666667);
  for (const ratio of [0, 0.5, "6/5", "most"]) {
    expect(() => parseAgreement(ratio, 5)).toThrow(
      `\`minAgreement\`: expected a ratio k/5 with k from 1 to 5; received ${ratio}.\nSet it to a ratio such as "3/5".`,
    );
  }
});

describe("a verdict", () => {
  const rule = { name: "quality", id: "id", threshold: 0.7, tolerance: 0.05 };
  const declared = { assertion: "quality", assertion_id: "id", threshold: 0.7, tolerance: 0.05, reason: "r" };

  test.each([
    [0.7, 0.7, "pass"],
    [0.6999996, 0.7, "pass"],
    [0.699999, 0.699999, "fail"],
    [null, null, "error"],
  ])("of %s records %s and is a %s", (score, stored, status) => {
    expect(buildVerdict(rule, { score, reason: "r" })).toEqual({ ...declared, metadata: {}, score: stored, status });
  });

  test("records its samples and all that its check declared", () => {
    const full = { ...rule, judged: true, floorStandardErrors: 2.0000001, falseAlarmRate: 0.01 };
    const sampled = { score: 0.8, samples: [0.9, 0.7], reason: "r" };
    expect(buildVerdict(full, { ...sampled, metadata: { n: 1 }, sampleMeans: true })).toEqual({
      ...declared,
      ...sampled,
      status: "pass",
      judged: true,
      floor_standard_errors: 2,
      metadata: { n: 1, false_alarm_rate: 0.01 },
      sample_min: 0.7,
      sample_max: 0.9,
      sample_means: true,
    });
  });
});

test("equal samples give their one reason, and a check with no rate records none", () => {
  expect(aggregateScores(createSamples(1, 1), 0.5, 1).reason).toBe("in all 2 samples: r0");
  expect(buildVerdict({ threshold: 0.5, tolerance: 0 }, createSamples(1)[0]).metadata).toStrictEqual({});
});
