import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as d from "../../src/checks/index.ts";
import { computeStatus, computeVerdict } from "./support.ts";

const CHECKS = {
  toolsCalled: d.toolsCalled({ expected: ["a", "b"] }),
  subsequence: d.subsequence({ tools: ["a", "b"] }),
  // biome-ignore lint/suspicious/noThenProperty: the option's name
  before: d.before({ first: "a", then: "b" }),
  never: d.never({ tool: "b" }),
  maxSteps: d.maxSteps({ limit: 2, count: "tool" }),
};
const buildToolsAnswer = (tools) => ({ output: "", tools });

test.each([
  ["", "fail fail pass pass pass"],
  ["ab", "pass pass pass fail pass"],
  ["acb", "fail pass pass fail fail"],
  ["bab", "fail pass fail fail fail"],
  ["b", "fail fail fail fail pass"],
  ["ac", "fail fail pass pass pass"],
])("the calls %j get %s", async (tools, statuses) => {
  const actual = await Promise.all(
    Object.values(CHECKS).map((check) => computeStatus(check, buildToolsAnswer([...tools]))),
  );
  expect(actual.join(" ")).toBe(statuses);
});

describe.each(Object.entries(CHECKS))("%s", (_, check) => {
  test("errors when nothing is reported", async () => {
    expect(await computeStatus(check, "text")).toBe("error");
  });

  test("errors on a call without a name exactly when the name could decide", async () => {
    await fc.assert(
      fc.property(fc.array(fc.constantFrom("a", "b", "c", null), { maxLength: 4 }), async (tools) => {
        const completions = tools.reduce(
          (all, name) => all.flatMap((start) => (name ? [name] : ["a", "b", "c"]).map((next) => [...start, next])),
          [[]],
        );
        const possible = new Set(
          await Promise.all(completions.map((names) => computeStatus(check, buildToolsAnswer(names)))),
        );
        expect(await computeStatus(check, buildToolsAnswer(tools))).toBe(
          possible.size > 1 ? "error" : [...possible][0],
        );
      }),
    );
  });
});

test("maxSteps counts model calls where the target reports them", async () => {
  const check = d.maxSteps({ limit: 2, count: "model" });
  const statuses = [2, 3, undefined].map((modelSteps) => computeStatus(check, { ...buildToolsAnswer([]), modelSteps }));
  expect(await Promise.all(statuses)).toEqual(["pass", "fail", "error"]);
});

describe("toolCalledWith", () => {
  const options = { tool: "find", arguments: { city: "Rome", near: { km: 0.3 } } };
  const matchingArguments = { city: "Rome", near: { km: 0.1 + 0.2 } };
  const buildToolCallsAnswer = (...argumentsList) => ({
    output: "",
    toolCalls: argumentsList.map((args) => ({ tool: "find", arguments: args })),
  });

  test.each([
    [[matchingArguments], "pass", "pass"],
    [["{cut", JSON.stringify(matchingArguments)], "pass", "pass"],
    [[{ ...matchingArguments, page: 1 }], "fail", "pass"],
    [[{ ...matchingArguments, near: { km: 0.3, by: "car" } }], "fail", "fail"],
    [[null], "fail", "fail"],
    [[], "fail", "fail"],
    [["{cut", {}], "error", "error"],
  ])("the arguments %j are %s as exact and %s as a subset", async (argumentsList, exact, subset) => {
    expect(await computeStatus(d.toolCalledWith(options), buildToolCallsAnswer(...argumentsList))).toBe(exact);
    expect(
      await computeStatus(d.toolCalledWith({ ...options, match: "subset" }), buildToolCallsAnswer(...argumentsList)),
    ).toBe(subset);
  });

  test("reports the arguments that the closest call is missing", async () => {
    expect(
      await computeVerdict(
        d.toolCalledWith(options),
        buildToolCallsAnswer({}, { ...matchingArguments, city: "Milan" }),
      ),
    ).toMatchObject({
      reason: 'find was called without city = "Rome"',
      metadata: { arguments_matched: 1, arguments_expected: 2 },
    });
  });

  test("errors when only names are reported", async () => {
    expect(await computeStatus(d.toolCalledWith(options), buildToolsAnswer(["find"]))).toBe("error");
  });

  test("takes an argument from each case", async () => {
    const check = d.toolCalledWith({ tool: "find", arguments: { city: d.fromVar("city") } });
    const statuses = ["Rome", "Oslo"].map((city) =>
      computeStatus(check, buildToolCallsAnswer({ city: "Rome" }), { vars: { city } }),
    );
    expect(await Promise.all(statuses)).toEqual(["pass", "fail"]);
  });
});
