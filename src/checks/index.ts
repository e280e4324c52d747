// The public checks. The library entry point re-exports this module.
export { type Aggregate, type AggregateOptions, accuracy, f1, precision, recall } from "./builtin/aggregates.ts";
export { type FromAutoevalsOptions, fromAutoevals } from "./builtin/autoevals.ts";
export { type CostBudgetOptions, costBudget, type LatencyBudgetOptions, latencyBudget } from "./builtin/budgets.ts";
export { type CustomOptions, custom, type ScoreReply, type ScoreRequest } from "./builtin/custom.ts";
export { equals, levenshtein } from "./builtin/expected.ts";
export { type IsJsonOptions, isJson } from "./builtin/is-json.ts";
export { type JsonSchemaOptions, jsonSchema } from "./builtin/json-schema.ts";
export { type LengthOptions, length } from "./builtin/length.ts";
export { type FaithfulnessOptions, faithfulness, type LlmRubricOptions, llmRubric } from "./builtin/llm-judged.ts";
export { piiAbsent } from "./builtin/pii.ts";
export { type RegexOptions, regex } from "./builtin/regex.ts";
export { type RepeatedOptions, repeated } from "./builtin/repeated.ts";
export { type AffixOptions, affix, type ContainsOptions, contains, notContains } from "./builtin/substring.ts";
export { type ToolCalledWithOptions, toolCalledWith } from "./builtin/tool-arguments.ts";
export {
  type BeforeOptions,
  before,
  type MaxStepsOptions,
  maxSteps,
  type NeverOptions,
  never,
  type SubsequenceOptions,
  subsequence,
  type ToolsCalledOptions,
  toolsCalled,
} from "./builtin/tool-order.ts";
export type { Check, CheckOptions, InferredCheck } from "./check.ts";
export { type FromVar, fromVar, type PerCase } from "./from-var.ts";
export type { Judge, JudgeFunction, JudgeReply, JudgeRequest, ModelJudge } from "./judge/judge.ts";
