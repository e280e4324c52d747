import { expect, test } from "vitest";
import { diff } from "../../src/core/compare/diff.ts";
import { formatShortLabels, formatTimeLabels } from "../../src/core/compare/diff-labels.ts";
import { buildRun, createVerdict } from "../support/documents.ts";

const diffVerdicts = (left, right) => diff(buildRun({ a: left }), buildRun({ a: right })).rows[0];

test("every row is counted once, by its outcome", () => {
  const [low, mid, high] = [
    [0.5, 0.6],
    [0.6, 0.8],
    [0.9, 1],
  ].map((samples) => createVerdict(samples));
  const left = buildRun({
    same: low,
    apart: low,
    touching: mid,
    flip: createVerdict(1),
    error: createVerdict(null),
    gone: low,
    lost: low,
  });
  const right = buildRun({ same: low, apart: high, touching: low, flip: createVerdict(0), error: low, come: low });
  const { rows, counts } = diff(left, right);
  expect(rows.map((row) => [row.caseId, row.outcome, row.favours, row.flipped, row.overlap])).toEqual([
    ["apart", "differs", "right", false, false],
    ["come", "only_right", "neither", false, null],
    ["error", "errored", "neither", false, null],
    ["flip", "differs", "left", true, null],
    ["gone", "only_left", "neither", false, null],
    ["lost", "only_left", "neither", false, null],
    ["same", "same", "neither", false, true],
    ["touching", "differs", "left", false, true],
  ]);
  expect(counts).toEqual({
    total: 8,
    differing: 7,
    withinTolerance: 1,
    errored: 1,
    favours: { left: 2, right: 1 },
    only: { left: 2, right: 1 },
    intervalPairs: 2,
    exceeds: { left: 0, right: 1 },
  });
  expect(diffVerdicts(high, low).overlap).toBe(false);
});

test("the judges are named in a refusal, in any order", () => {
  const buildJudgedRun = (...identities) => buildRun({}, { judge_config: { identities } });
  expect(() => diff(buildJudgedRun("b", "a"), buildJudgedRun("c"))).toThrow('("a", "b" against "c")');
  expect(diff(buildJudgedRun("b", "a"), buildJudgedRun("a", "b")).rows).toEqual([]);
});

test("runs with equal config_hash can be diffed, even if only one has rules_hash", () => {
  expect(diff(buildRun({}), buildRun({}, { metadata: { digline: { rules_hash: "rules" } } })).rows).toEqual([]);
});

test.each([
  ["09:12:00", "09:13:30", ["2026-03-01 09:12", "2026-03-01 09:13"]],
  ["09:12:00", "09:12:30", ["2026-03-01 09:12:00", "2026-03-01 09:12:30"]],
  ["09:12:00", "09:12:00.000005", ["2026-03-01T09-12-00-00-00-h", "2026-03-01T09-12-00-000005-00-00-h"]],
])("runs at %s and %s are labelled %j in JSON", (leftTime, rightTime, labels) => {
  const [left, right] = [leftTime, rightTime].map((time) =>
    buildRun({}, { created_at: `2026-03-01T${time}+00:00`, config_hash: "h" }),
  );
  expect(Object.values(formatTimeLabels({ left, right }))).toEqual(labels);
});

test("a target name is not used as a label if it is missing on one side or equal on both", () => {
  const buildRunAt = (time, overrides) =>
    buildRun({}, { created_at: `2026-03-01T${time}:00+00:00`, target_config: { values: { seed: 1 } }, ...overrides });
  const named = { metadata: { digline: { target: "small" } } };
  for (const [left, right] of [
    [named, {}],
    [{}, named],
    [named, named],
  ]) {
    expect(formatShortLabels({ left: buildRunAt("09:00", left), right: buildRunAt("10:00", right) })).toEqual({
      left: "09:00",
      right: "10:00",
    });
  }
});
