import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diff } from "../../src/core/compare/diff.ts";
import { keyOf } from "../../src/core/run/key.ts";
import { DIFF_MESSAGES } from "../../src/report/messages/diff.ts";
import { describeDiffRow, summarizeDiff } from "../../src/report/summary/diff.ts";
import { renderDiff } from "../../src/report/terminal/diff.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { anyRun } from "./arbitraries.ts";

const noColors = { bold: String, dim: String, red: String, green: String, yellow: String, cyan: String };
const renderRuns = (left, right, locale = "en") => renderDiff(summarizeDiff(diff(left, right), locale), noColors);
const diffVerdicts = (left, right) => diff(buildRun({ a: left }), buildRun({ a: right })).rows[0];
const withJudges = (...identities) => ({ judge_config: { identities } });

describe("one check", () => {
  test("differs only past the larger tolerance, after rounding", () => {
    expect(diffVerdicts(createVerdict(0.8, { tolerance: 0.1 }), createVerdict(0.7))).toMatchObject({
      outcome: "same",
      tolerance: 0.1,
    });
    expect(diffVerdicts(createVerdict(0.8), createVerdict(0.699999, { tolerance: 0.1 }))).toMatchObject({
      outcome: "differs",
      favours: "left",
      delta: -0.100001,
    });
  });

  test("a flip counts inside any tolerance, favours the side that passes, and has no intervals", () => {
    const row = diffVerdicts(createVerdict([0.4, 0.58], { tolerance: 1 }), createVerdict([0.4, 0.6], { tolerance: 1 }));
    expect(row).toMatchObject({ outcome: "differs", favours: "right", flipped: true, overlap: null });
    expect(row.intervals).toEqual({ left: undefined, right: undefined });
    expect(diffVerdicts(createVerdict(0.55), createVerdict(0.58, { threshold: 0.6 })).favours).toBe("left");
  });

  test("overlapping or touching intervals do not change the outcome", () => {
    expect(diffVerdicts(createVerdict([0.6, 0.7]), createVerdict([0.7, 0.8]))).toMatchObject({
      outcome: "differs",
      overlap: true,
    });
  });

  test("an error favours neither side", () => {
    expect(diffVerdicts(createVerdict(null), createVerdict(1))).toMatchObject({
      outcome: "errored",
      favours: "neither",
      delta: null,
    });
  });
});

test("aggregates follow the same rules, and disjoint intervals are reported", () => {
  const buildSide = (target, samples) =>
    buildRun({}, { aggregate: [createVerdict(samples, { name: "recall" })], metadata: { digline: { target } } });
  const text = renderRuns(buildSide("small", [0.6, 0.7]), buildSide("large", [0.8, 0.9]));
  expect(text).toContain("1 of 1 check differs: 0 favour small, 1 favours large.");
  expect(text).toContain("On 1 check, large is ahead and the two runs' observed intervals do not overlap.");
  expect(text).not.toContain("small is ahead");
  expect(text).toMatch(/recall +0.65 \(0.60–0.70\) +0.85 \(0.80–0.90\) +large +intervals apart/);
});

test("a sampled side against an unsampled one shows its interval and claims nothing", () => {
  const [left, right] = [
    buildRun({ a: createVerdict([0.6, 0.6, 0.7, 0.6, 0.7]) }),
    buildRun({ a: createVerdict(0.9) }),
  ];
  expect(diff(left, right).counts).toMatchObject({ differing: 1, intervalPairs: 0, exceeds: { left: 0, right: 0 } });
  expect(renderRuns(left, right)).toContain("0.64 (0.60–0.70)");
  expect(renderRuns(left, right)).not.toContain("interval");
});

describe("refusals name their cause and remedy, in either argument order", () => {
  const first = buildRun({ a: createVerdict(1) }, withJudges("p/one"));
  const buildOtherRun = (overrides) => buildRun({ a: createVerdict(1) }, { ...withJudges("p/one"), ...overrides });
  const unjudgedRun = buildOtherRun({ judge_config: {} });
  test.each([
    ["itself", first, /same run.*\nPick two different runs/],
    ["another tenant", buildOtherRun({ tenant: "zenith" }), /two tenants.*\nPick two runs of one tenant/],
    ["another suite", buildOtherRun({ suite: "sales" }), /two suites.*\nPick two runs of one suite/],
    ["other rules", buildOtherRun({ config_hash: "feedface" }), /different rules.*feedface.*\nRun one of them again/],
    ["another judge", buildOtherRun(withJudges("p/two")), /different judges.*p\/two.*\nRun or rejudge one/],
    ["no judge", unjudgedRun, new RegExp(`${keyOf(unjudgedRun)} recorded no judge.*p/one.*\nRun or rejudge one`)],
  ])("%s", (_, second, message) => {
    expect(() => diff(first, second)).toThrow(message);
    expect(() => diff(second, first)).toThrow(message);
  });
});

test("runs whose hashes differ only by a declared price can be diffed", () => {
  const buildPricedRun = (hash, rules) =>
    buildRun({}, { config_hash: hash, metadata: { digline: { rules_hash: rules } } });
  const unpriced = buildRun({}, { config_hash: "rules" });
  expect(diff(buildPricedRun("one", "rules"), buildPricedRun("two", "rules")).counts.total).toBe(0);
  expect(diff(buildPricedRun("one", "rules"), unpriced).counts.total).toBe(0);
  expect(() => diff(buildPricedRun("one", "rules"), buildPricedRun("two", "others"))).toThrow("different rules");
});

test("the report says when the two runs did not see the same case, or the same judge settings", () => {
  const buildSide = (digest, temperature) =>
    buildRun(
      { a: createVerdict(1) },
      {
        metadata: { digline: { cases: { a: digest } } },
        judge_config: { identities: ["p/j"], values: { provider: "p", model: "j", temperature } },
      },
    );
  const text = renderRuns(buildSide("x", 0), buildSide("y", 1));
  expect(text).toContain("The data of 1 case differs between the runs: a.");
  expect(text).toMatch(/judge temperature +0 +1/);
});

test("labels are the targets, else the models, else the shortest distinct time", () => {
  const getLabels = (left, right) =>
    Object.values(summarizeDiff(diff(buildRun({}, left), buildRun({}, right)), "en").labels);
  const withModel = (name) => ({ target_config: { values: { provider: "p", model: name } } });
  const withTime = (time) => ({ created_at: `2026-03-${time}+00:00` });
  expect(getLabels(withModel("m1"), withModel("m2"))).toEqual(["m1", "m2"]);
  expect(getLabels(withTime("01T09:12:00"), withTime("01T11:40:00"))).toEqual(["09:12", "11:40"]);
  expect(getLabels(withTime("01T09:12:00"), withTime("02T09:12:00"))).toEqual(["2026-03-01 09:12", "2026-03-02 09:12"]);
  expect(getLabels(withTime("01T09:12:00"), withTime("01T09:12:00.000005"))).toEqual(["09:12:00", "09:12:00.000005"]);
});

describe("swapping the runs swaps the sides and nothing else", () => {
  const OPPOSITE = { left: "right", right: "left", only_left: "only_right", only_right: "only_left" };
  /** Exchanges every `left` and `right`, as a key or as a value. */
  const swapSides = (value) => {
    if (Array.isArray(value)) return value.map(swapSides);
    if (typeof value !== "object" || value === null) return OPPOSITE[value] ?? value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [OPPOSITE[key] ?? key, swapSides(item)]));
  };
  const splitClauses = (text) => text.split(/[:,.] ?/).sort();

  test("in the result", async () => {
    await fc.assert(
      fc.property(anyRun, anyRun, (a, b) => {
        const [forward, reverse] = [diff(a, b), diff(b, a)];
        const negated = reverse.rows.map((row) => ({ ...row, delta: row.delta && -row.delta }));
        expect(swapSides(negated)).toEqual(forward.rows);
        expect(swapSides(reverse.counts)).toEqual(forward.counts);
        const { favours, only, errored, withinTolerance, total } = forward.counts;
        expect(favours.left + favours.right + only.left + only.right + errored + withinTolerance).toBe(total);
      }),
    );
  });

  test("in the summary", async () => {
    const describeDiff = (left, right) => {
      const summary = summarizeDiff(diff(left, right), "en");
      const { labels, keys, systems, headline, remarks, rows } = summary;
      return {
        labels,
        keys,
        systems: { ...systems, files: systems.files.map((file) => ({ ...file, remark: splitClauses(file.remark) })) },
        headline: splitClauses(headline),
        remarks: remarks.toSorted(),
        rows: rows.map((row) => describeDiffRow(row, summary)),
      };
    };
    await fc.assert(
      fc.property(anyRun, anyRun, (a, b) => void expect(swapSides(describeDiff(b, a))).toEqual(describeDiff(a, b))),
    );
  });
});

describe.each([
  ["en", /reference|baseline|regress|improv|worse|better|before|after|still|already|→/i],
  ["it", /riferimento|baseline|regress|miglior|peggior|in calo|prima|dopo|ancora|già|→/i],
])("in %s, no directional term appears", (locale, directionalTerms) => {
  test("in the message table", () => {
    expect(Object.keys(DIFF_MESSAGES[locale])).toEqual(Object.keys(DIFF_MESSAGES.en));
    for (const message of Object.values(DIFF_MESSAGES[locale])) {
      expect(JSON.stringify(typeof message === "function" ? message(2, 3) : message)).not.toMatch(directionalTerms);
    }
  });

  test("in a report", async () => {
    await fc.assert(
      fc.property(anyRun, anyRun, (a, b) => void expect(renderRuns(a, b, locale)).not.toMatch(directionalTerms)),
    );
  });
});
