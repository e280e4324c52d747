import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compare, exitCode } from "../../src/core/index.ts";
import { formatTimestamp, keyOf, parseKeyTimestamp } from "../../src/core/run/key.ts";
import { aggregateScores } from "../../src/core/run/sampling.ts";
import { serializeRunChunks } from "../../src/format/stored/run-chunks.ts";
import { parseRun, serializeRun } from "../../src/format/stored/run-document.ts";
import { formatPythonFloat, serializePythonJson, toFloat } from "../../src/python-compat/json.ts";
import { computeRoundedStdev, roundTo6Decimals } from "../../src/python-compat/rounding.ts";
import { compareCodePoints, countCodePoints, countWords, foldCase } from "../../src/python-compat/text.ts";
import { anyRun, anyScore } from "../support/arbitraries.ts";

const createShuffleArbitrary = (list) => fc.shuffledSubarray(list, { minLength: list.length });
const anyReorderedRun = anyRun.chain((run) =>
  createShuffleArbitrary(run.results).map((results) => [run, { ...run, results }]),
);

test("a run against itself is never worse", async () => {
  await fc.assert(fc.property(anyRun, (run) => exitCode(compare(run, run)) !== 1));
});

test("the order of cases changes nothing", async () => {
  const summarizeComparison = (run, baseline) => {
    const { rows, counts, worse, canaryMoved, unjudgedCauses, rules, falseAlarms, cases } = compare(run, baseline);
    return { rows, counts, worse, canaryMoved, unjudgedCauses, rules, falseAlarms, cases };
  };
  await fc.assert(
    fc.property(anyReorderedRun, anyReorderedRun, ([run, otherRun], [baseline, otherBaseline]) => {
      expect(summarizeComparison(otherRun, otherBaseline)).toEqual(summarizeComparison(run, baseline));
    }),
  );
});

test("a run that drops an approved case never passes", async () => {
  await fc.assert(
    fc.property(anyRun, fc.nat(), (baseline, index) => {
      const approved = baseline.results.filter(({ verdicts }) => verdicts.length > 0);
      fc.pre(approved.length > 0);
      const results = baseline.results.filter((result) => result !== approved[index % approved.length]);
      expect(exitCode(compare({ ...baseline, results }, baseline))).toBe(2);
    }),
  );
});

test("write then read is identity, unknown fields included", async () => {
  // JSON has no negative zero.
  const anyJson = fc.json({ maxDepth: 3 }).map((text) => JSON.parse(text));
  await fc.assert(
    fc.property(anyRun, anyJson, (known, extra) => {
      const run = { ...known, metadata: { extra }, from_a_later_release: extra };
      const text = serializeRun(run);
      expect(parseRun(text)).toEqual(run);
      expect(serializeRun(parseRun(text))).toBe(text);
    }),
  );
});

test("a run's chunks concatenate to its serialized text", async () => {
  await fc.assert(
    fc.property(anyRun, fc.nat(45), fc.string({ unit: "grapheme" }), (sourceRun, length, note) => {
      const results = Array.from({ length }, (_, index) => ({ ...sourceRun.results[0], case_id: `${index}${note}` }));
      const text = serializeRun({ ...sourceRun, results, metadata: { results: [], note } });
      expect([...serializeRunChunks(JSON.parse(text))].join("")).toBe(text);
    }),
  );
});

test("the order of samples does not change the aggregated score", async () => {
  const aggregateToScore = (scores) =>
    aggregateScores(
      scores.map((score) => ({ score, reason: "r" })),
      0.5,
      0.5,
    ).score;
  const samples = fc.array(fc.option(anyScore), { minLength: 2, maxLength: 9 });
  await fc.assert(
    fc.property(
      samples.chain((scores) => fc.tuple(fc.constant(scores), createShuffleArbitrary(scores))),
      ([original, permuted]) => aggregateToScore(original) === aggregateToScore(permuted),
    ),
  );
});

test("keys sort by timestamp, and round-trip it", async () => {
  const micros = fc.oneof(
    fc.integer({ min: 0, max: 4e15 }),
    fc.integer({ min: 0, max: 3 }).map((step) => 1.8e15 + step * 500_000),
  );
  const buildKey = (time) => keyOf({ created_at: formatTimestamp(time), config_hash: "abc" });
  await fc.assert(
    fc.property(micros, micros, (a, b) => buildKey(a) < buildKey(b) === a < b && parseKeyTimestamp(buildKey(a)) === a),
  );
  expect(formatTimestamp(1.8e15)).toBe("2027-01-15T08:00:00+00:00");
});

test("strings sort by code point", async () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "\ue000", "\uffff", "\u{10000}", "\u{10001}", "\u{1f600}"),
    maxLength: 3,
  });
  await fc.assert(
    fc.property(
      text,
      text,
      (a, b) => Math.sign(compareCodePoints(a, b)) === Buffer.compare(Buffer.from(a), Buffer.from(b)),
    ),
  );
});

test.each([
  [1 / 128, 0.007812],
  [3 / 128, 0.023438],
  [-1 / 128, -0.007812],
  [0.0000005, 0],
  [0.0000015, 0.000002],
  [0.1234565, 0.123456],
  [2 / 3, 0.666667],
  [1e16, 1e16],
  [12345678.1234567, 12345678.123457],
])("roundTo6Decimals(%s) is Python's %s", (value, rounded) => {
  expect(roundTo6Decimals(value)).toBe(rounded);
});

test.each([
  [[0.1, 0.1, 0.1, 0.100001], 0.000001],
  [[0.7, 0.7, 0.7, 0.700003], 0.000002],
  [[0.3, 0.3, 0.3, 0.812345], 0.256173],
  [[0.9, 0.9, 0.9, 0.123457], 0.388271],
])("the deviation of %j, a rounding tie, is Python's %s", (scores, deviation) => {
  expect(computeRoundedStdev(scores)).toBe(deviation);
});

test("JSON is serialized as in Python", () => {
  expect([1, -0, 0, 0.0001, 0.00001, 1.5e-10, 1e15, 1e16, 1e100].map(formatPythonFloat)).toEqual([
    "1.0",
    "-0.0",
    "0.0",
    "0.0001",
    "1e-05",
    "1.5e-10",
    "1000000000000000.0",
    "1e+16",
    "1e+100",
  ]);
  const value = { b: [1, toFloat(1), 0.1234567, null], 10: "è😀\x7f", 9: true, skipped: undefined };
  expect(serializePythonJson(value)).toBe('{"10":"\\u00e8\\ud83d\\ude00\\u007f","9":true,"b":[1,1.0,0.1234567,null]}');
  expect(serializePythonJson(value, { spaced: true, unicode: true, rounded: true })).toBe(
    '{"10": "è😀\x7f", "9": true, "b": [1, 1.0, 0.123457, null]}',
  );
});

test("text is folded and counted as Python does", () => {
  expect(["Straße", "STRAẞE", "ΟΔΟΣ", "οδος", "ı", "I"].map(foldCase)).toEqual([
    "strasse",
    "strasse",
    "οδοσ",
    "οδοσ",
    "ı",
    "i",
  ]);
  expect(["", " a  b\n", "a\x1cb\x85c", "a\ufeffb"].map(countWords)).toEqual([0, 2, 3, 1]);
  expect(["a😀b", "ab"].map(countCodePoints)).toEqual([3, 2]);
});
