import * as z from "zod/mini";
import type { Answer } from "../../core/run/case.ts";
import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { buildIntegerSchema, getNonEmptySchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { ALL_KINDS, createBinaryScore, declareCheck } from "../declare.ts";
import type { PerCase } from "../from-var.ts";

export interface ToolsCalledOptions extends CheckOptions {
  /** Empty means that no tool may be called. */
  readonly expected: PerCase<readonly PerCase<string>[]>;
}

export interface SubsequenceOptions extends CheckOptions {
  readonly tools: PerCase<readonly PerCase<string>[]>;
}

export interface BeforeOptions extends CheckOptions {
  readonly first: PerCase<string>;
  readonly then: PerCase<string>;
}

export interface NeverOptions extends CheckOptions {
  readonly tool: PerCase<string>;
}

export interface MaxStepsOptions extends CheckOptions {
  readonly limit: PerCase<number>;
  /** Calls to the model, or calls to tools. */
  readonly count: "model" | "tool";
}

/** `null` is a call whose tool name was not reported. */
type ToolNames = readonly (string | null)[];

/** Exactly these tools were called, in this order. */
export function toolsCalled(options: ToolsCalledOptions): Check {
  return declareCheck(options, {
    type: "tools_called",
    className: "ToolsCalled",
    shape: { expected: z.array(getNonEmptySchema()) },
    describe: ({ expected }) => describeToolCheck({ expected }),
    prepare: ({ expected }) =>
      createToolNamesEvaluator(`expected ${formatToolNames(expected)}`, (names) => {
        const mayPass =
          names.length === expected.length &&
          names.every((name, index) => (name ?? expected[index]) === expected[index]);
        return { mustPass: mayPass && !names.includes(null), mayPass };
      }),
  });
}

/** These tools were called in this order, with any others between them. */
export function subsequence(options: SubsequenceOptions): Check {
  return declareCheck(options, {
    type: "subsequence",
    className: "Subsequence",
    shape: { tools: z.array(getNonEmptySchema()).check(z.minLength(1)) },
    describe: ({ tools }) => describeToolCheck({ tools }),
    prepare: ({ tools }) =>
      createToolNamesEvaluator(`expected ${formatToolNames(tools)} among them, in that order`, (names) => {
        const containsSubsequence = (unnamedMatches: boolean): boolean =>
          names.reduce((index, name) => index + Number(name === null ? unnamedMatches : name === tools[index]), 0) >=
          tools.length;
        return { mustPass: containsSubsequence(false), mayPass: containsSubsequence(true) };
      }),
  });
}

/** `then` is not called until `first` has been. It passes if `then` is never called. */
export function before(options: BeforeOptions): Check {
  return declareCheck(options, {
    type: "before",
    className: "Before",
    // biome-ignore lint/suspicious/noThenProperty: the option's name, and never a function
    shape: { first: getNonEmptySchema(), then: getNonEmptySchema() },
    describe: ({ first, then }) => describeToolCheck({ first, then }),
    prepare({ first, then }) {
      if (first === then)
        throw new Refusal("invalid_input", `\`first\` and \`then\` must differ; both are ${quoteText(first)}.`);
      return createToolNamesEvaluator(`${then} must wait for ${first}`, (names) => {
        const earliest = names.find((name) => name === first || name === then || name === null);
        return { mustPass: earliest !== then && earliest !== null, mayPass: earliest !== then };
      });
    },
  });
}

/** The tool is not called. */
export function never(options: NeverOptions): Check {
  return declareCheck(options, {
    type: "never",
    className: "Never",
    shape: { tool: getNonEmptySchema() },
    describe: ({ tool }) => describeToolCheck({ tool }),
    prepare: ({ tool }) =>
      createToolNamesEvaluator(`${tool} is forbidden`, (names) => {
        const mayPass = !names.includes(tool);
        return { mustPass: mayPass && !names.includes(null), mayPass };
      }),
  });
}

/** The answer took at most `limit` calls to the model, or to tools. */
export function maxSteps(options: MaxStepsOptions): Check {
  return declareCheck(options, {
    type: "max_steps",
    className: "MaxSteps",
    shape: { limit: buildIntegerSchema(1), count: z.enum(["model", "tool"]) },
    describe: ({ limit, count }) => describeToolCheck({ limit, count }),
    prepare:
      ({ limit, count }) =>
      (answer) => {
        const steps = count === "model" ? answer.modelSteps : getCalledToolNames(answer)?.length;
        if (steps === undefined) return createErrorScore(`the target does not report its ${count} calls`);
        const reason = `${steps} ${count} call${steps === 1 ? "" : "s"}, and the limit is ${limit}`;
        return createBinaryScore(steps <= limit, reason, { limit, steps });
      },
  });
}

export function describeToolCheck(parameters: Check["parameters"]): Partial<Check> {
  return { parameters, reads: "tools", accepts: ALL_KINDS };
}

function getCalledToolNames({ tools, toolCalls }: Answer): ToolNames | undefined {
  return tools ?? toolCalls?.map(({ tool }) => tool);
}

/** A call without a name is an error only where its name would decide the verdict. */
function createToolNamesEvaluator(
  rule: string,
  evaluateRule: (names: ToolNames) => { mustPass: boolean; mayPass: boolean },
): (answer: Answer) => SampleScore {
  return (answer) => {
    const names = getCalledToolNames(answer);
    if (names === undefined) return createErrorScore("the target does not report its tool calls");
    const { mustPass, mayPass } = evaluateRule(names);
    const called = `called ${formatToolNames(names)}`;
    if (mayPass && !mustPass) return createErrorScore(`${called}, and the verdict depends on the missing name`);
    return createBinaryScore(mustPass, mustPass ? called : `${called}; ${rule}`, {
      called: [...names],
      tool_calls: names.length,
    });
  };
}

function formatToolNames(names: ToolNames): string {
  return names.map((name) => name ?? "(unnamed)").join(" → ") || "no tool";
}
