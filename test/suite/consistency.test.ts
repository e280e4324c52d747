import { expect, test } from "vitest";
import { buildToml, CONTAINS, captureRefusal, loadToml } from "./support.ts";

const SAMPLED = "samples = 2; min_agreement = 1";
const RUBRIC = `type = "llm_rubric"; rubric = "r"; judge = "openai/m"; threshold = 0.5; tolerance = 0`;
const NEEDLE = `type = "contains"; needle = { var = "word" }`;
const buildRecall = (over) => `type = "recall"; over = "${over}"; threshold = 1; tolerance = 0`;
const TOOLS_CALLED = `type = "tools_called"; expected = ["a", "b"]`;
const SUBSEQUENCE = `type = "subsequence"; tools = ["a", "b"]`;
const buildBefore = (first, then) => `type = "before"; first = "${first}"; then = "${then}"`;
const buildCalibration = (overrides = {}) => ({
  calibration: { output: "o", input: "", check: "llm_rubric", low: 0.2, high: 0.6, ...overrides },
});
const loadSuiteWith = (settings, checks, fields) =>
  loadToml(buildToml({ settings, checks }), [{ id: "one", ...fields }]);

test.each([
  ["", [buildRecall("contains")], {}, /at least one check/],
  ["", [CONTAINS, `${CONTAINS}; threshold = 0.5`], {}, /two "contains" checks have the same id/],
  ["", [CONTAINS, buildRecall("contains"), buildRecall("contains")], {}, /two "recall" checks/],
  ["", [CONTAINS, buildRecall("contain")], {}, /no check is named "contain". Did you mean `contains`/],
  ["", [CONTAINS, NEEDLE, buildRecall("contains")], {}, /several checks are named "contains"/],
  ["", [CONTAINS, buildRecall("contains")], { suspended: "later" }, /case "one": `label` is missing/],
  ["", [CONTAINS, buildRecall("contains")], { label: "Positive" }, /would count as negative/],
  ["commit_answers = true", [CONTAINS], {}, /`commit_answers` requires `record_responses`/],
  [SAMPLED, [`${RUBRIC}; at_least = "2/3"`], {}, /`at_least` counts 3 judgings, but each case gets 2/],
  ["", [CONTAINS], { canary: true }, /`samples` to be 2 or more/],
  [SAMPLED, [CONTAINS], { canary: true, group: "g" }, /cannot have a `group`/],
  [SAMPLED, [RUBRIC], { canary: true, ...buildCalibration() }, /mutually exclusive/],
  [SAMPLED, [RUBRIC], buildCalibration({ low: 0.7 }), /`low` 0.7 is greater than/],
  [SAMPLED, [RUBRIC], buildCalibration({ high: 1 }), /calibration\.high/],
  [SAMPLED, [CONTAINS], buildCalibration({ check: "contains" }), /not a judged check/],
  [SAMPLED, [`${RUBRIC}; at_least = "1/2"`], buildCalibration(), /`at_least`/],
  [
    "",
    [NEEDLE],
    { vars: { wrod: "x" } },
    /case "one": check "contains": `vars` has no key "word". Did you mean `wrod`/,
  ],
  ["", [NEEDLE], { vars: { word: "" } }, /`needle` must not be empty/],
  ["", [`type = "regex"; pattern = { var = "p" }`], { vars: { p: "(" } }, /case "one": check "regex": the pattern/],
  ["", [TOOLS_CALLED, `type = "never"; tool = "b"`], {}, /"tools_called" and "never" contradict/],
  ["", [TOOLS_CALLED, buildBefore("b", "a")], {}, /contradict/],
  ["", [TOOLS_CALLED, `type = "tool_called_with"; tool = "c"; arguments = { a = 1 }`], {}, /contradict/],
  ["", [`type = "max_steps"; limit = 1; count = "tool"`, SUBSEQUENCE], {}, /contradict/],
  ["", [buildBefore("a", "b"), buildBefore("b", "a")], {}, /contradict/],
])("%j with %j and a case %j is refused", async (settings, checks, fields, message) => {
  expect(await captureRefusal(loadSuiteWith(settings, checks, fields))).toMatch(message);
});

test.each([
  ["", [CONTAINS, `${CONTAINS}; threshold = 0.5; name = "loose"`], {}],
  ["", [NEEDLE], { suspended: "no word yet" }],
  [SAMPLED, [RUBRIC, NEEDLE, buildRecall("contains")], buildCalibration()],
  [SAMPLED, [`type = "repeated"; samples = 3; min_agreement = 1; at_least = "5/6"; [assertions.inner]; ${RUBRIC}`], {}],
  [
    "",
    [
      TOOLS_CALLED,
      SUBSEQUENCE,
      buildBefore("a", "b"),
      `type = "never"; tool = "c"`,
      `type = "max_steps"; limit = 1; count = "model"`,
    ],
    {},
  ],
  ["", [SUBSEQUENCE, buildBefore("b", "a")], {}],
])("%j with %j and a case %j loads", async (settings, checks, fields) => {
  expect((await loadSuiteWith(settings, checks, fields)).cases).toHaveLength(1);
});
