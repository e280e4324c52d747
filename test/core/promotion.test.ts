import { describe, expect, test } from "vitest";
import { assertReplaces, findPromotionBlocker, isForbiddenPath, toBaseline } from "../../src/core/compare/promotion.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";

const passing = { a: createVerdict(1) };
const rules = { configHashes: ["0123456789abcdef"], cases: [{ id: "a" }] };
const buildRunWithPassingCase = (...cases) => buildRun([buildCase("a", [createVerdict(1)]), ...cases]);

describe("a run that cannot be a baseline", () => {
  const band = { calibration: { check: "quality", assertion_id: "id-quality", low: 0.3, high: 0.7 } };
  const buildErroredCase = (metadata) => buildCase("b", [createVerdict(null, { metadata })]);

  test.each([
    [
      'its artifact "../x" lies outside the project',
      buildRun(passing, { artifacts: { ok: { sha: "1" }, "../x": { sha: "1" } } }),
    ],
    ["other rules (config_hash old; the suite's is 0123456789abcdef)", buildRun(passing, { config_hash: "old" })],
    ["only rescored the answers of earlier", buildRun(passing, { rejudged_from: "earlier" })],
    ["unreconciled checks", buildRunWithPassingCase(buildErroredCase({ unreconciled: true }))],
    ["judged none of the suite's cases", buildRun({ b: createVerdict(1) })],
    ['errored checks, in "b"', buildRunWithPassingCase(buildErroredCase({}))],
    [
      'errored checks, in "f1"',
      buildRun(passing, { aggregate: [createVerdict(1), createVerdict(null, { name: "f1" })] }),
    ],
    ['outside the calibration band of "k"', buildRunWithPassingCase(buildCase("k", [createVerdict(0.9)], band))],
    ["reviewed cases", buildRunWithPassingCase(buildCase("b", [createVerdict(1)], { reviewed: {} }))],
  ])("%s", (cause, run) => {
    expect(findPromotionBlocker(run, rules)).toContain(cause);
  });

  test("lists every config_hash that the suite accepts", () => {
    expect(findPromotionBlocker(buildRun(passing), { ...rules, configHashes: ["x", "y"] })).toContain(
      "the suite's is x or y",
    );
  });

  test("excludes a failing run, a withheld external artifact and a run checked without a suite", () => {
    expect(
      findPromotionBlocker(buildRun({ a: createVerdict(0) }, { aggregate: [createVerdict(0)] }), rules),
    ).toBeUndefined();
    expect(
      findPromotionBlocker(buildRun(passing, { artifacts: { "../x": { withheld: true } } }), rules),
    ).toBeUndefined();
    expect(findPromotionBlocker(buildRun(passing, { config_hash: "old" }), undefined)).toBeUndefined();
  });
});

test("a path may not leave the project, nor enter .git or .digline", () => {
  const forbidden = ["/etc/x", "\\x", "C:x", "..", "../x", "a/../x", "a\\..\\x", "a/..", ".git/config", "a/.DIGLINE"];
  const allowed = ["prompt.md", "a/b", "ab:c", "a..b/c", "a../b", "..a", ".github/x", "a.git/x", "1:x"];
  expect([...forbidden, ...allowed].filter(isForbiddenPath)).toEqual(forbidden);
});

describe("replacing a baseline", () => {
  const buildKeyedRun = (name, overrides) => buildRun(passing, { created_at: name, config_hash: "h", ...overrides });
  const buildPins = (shas) => ({
    artifacts: Object.fromEntries(Object.entries(shas).map(([path, sha]) => [path, { sha }])),
    pinned: Object.keys(shas),
  });
  const getRefusalLines = (run, current, expectedBaseline, acceptingPins = []) => {
    const formatCommand = (...args) => args.join(" ");
    try {
      assertReplaces(run, current, { expectedBaseline, acceptingPins, baselinePath: "b.json", command: formatCommand });
    } catch (error) {
      return error.message.split("\n");
    }
  };

  test("succeeds when the current baseline is the expected one", () => {
    expect(getRefusalLines(buildKeyedRun("new"), undefined, null)).toBeUndefined();
    expect(getRefusalLines(buildKeyedRun("new"), buildKeyedRun("old"), "old-h")).toBeUndefined();
  });

  test("is refused when the baseline is missing", () => {
    expect(getRefusalLines(buildKeyedRun("new"), undefined, "old-h")).toEqual([
      'Run new-h was not promoted: you expected baseline old-h, and suite "support" has none now.',
      "See what removed it: git log -- b.json",
      "To create a new baseline: promote --run new-h --replacing none",
    ]);
  });

  test("is refused when another baseline replaced it", () => {
    expect(
      getRefusalLines(buildKeyedRun("new"), buildKeyedRun("concurrent", { promoted_at: "noon" }), "old-h"),
    ).toEqual([
      'Run new-h was not promoted: you expected baseline old-h, but suite "support" now has concurrent-h (promoted noon).',
      "Compare with the current baseline: compare --run new-h",
      "If you still accept the run: promote --run new-h --replacing concurrent-h",
    ]);
    expect(getRefusalLines(buildKeyedRun("new"), buildKeyedRun("concurrent"), null)[0]).toContain(
      'expected no baseline (none), but suite "support" now has concurrent-h.',
    );
  });

  test("is refused when only one of the two is projected", () => {
    expect(getRefusalLines(buildKeyedRun("new"), buildKeyedRun("old", { projected: true }), "old-h")).toEqual([
      "Run old-h is projected (its names are replaced by tokens), and the other run is not.",
      "Use two documents with the same value of `projected`.",
    ]);
  });

  test("needs each pin that changed to be accepted, and no other", () => {
    const [run, current] = [
      buildKeyedRun("new", buildPins({ x: "2", y: "1" })),
      buildKeyedRun("old", buildPins({ x: "1", y: "1" })),
    ];
    const remedy = "To promote the run: promote --run new-h --replacing old-h --accepting-pin x";
    const unaccepted = ['Run new-h was not promoted: pinned files changed or moved since the baseline: "x".', remedy];
    expect(getRefusalLines(run, current, "old-h")).toEqual(unaccepted);
    expect(getRefusalLines(run, current, "old-h", ["y"])).toEqual(unaccepted);
    expect(getRefusalLines(run, current, "old-h", ["x"])).toBeUndefined();
    expect(getRefusalLines(run, current, "old-h", ["x", "y"])).toEqual([
      'Run new-h was not promoted: --accepting-pin names "y", where no pin changed.',
      remedy,
    ]);
  });

  test("needs both paths of a renamed pin, and none for an added or removed pin", () => {
    const current = buildKeyedRun("old", buildPins({ x: "1" }));
    expect(getRefusalLines(buildKeyedRun("new", buildPins({ y: "1" })), current, "old-h")[0]).toContain(
      'baseline: "x", "y".',
    );
    expect(getRefusalLines(buildKeyedRun("new", buildPins({ x: "1", y: "1" })), current, "old-h")).toBeUndefined();
    expect(getRefusalLines(buildKeyedRun("new"), current, "old-h")).toBeUndefined();
  });
});

test("a baseline is the run with promoted_at and without responses", () => {
  const run = buildRunWithPassingCase(buildCase("b", [createVerdict(0)], { responses: [{ output: "private" }] }));
  const results = [buildCase("a", [createVerdict(1)]), buildCase("b", [createVerdict(0)])];
  expect(toBaseline(run, "noon")).toEqual({ ...run, results, promoted_at: "noon" });
});
