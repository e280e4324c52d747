import type { Aggregate } from "../../checks/builtin/aggregates.ts";
import type { Check } from "../../checks/check.ts";
import { fromVar } from "../../checks/from-var.ts";
import * as checks from "../../checks/index.ts";
import { parseJudgeTable } from "../../checks/judge/judge.ts";
import { convertErrorKeys, isTable, type Table, toCamelCaseKeys } from "../../format/parsers/toml.ts";
import { type TypedJson, toPlainJson } from "../../python-compat/json.ts";
import { getOwnProperty, mapValues } from "../../util/collections.ts";
import { quoteText, Refusal, withErrorContext } from "../../util/errors.ts";
import { formatSuggestion } from "../../util/suggest.ts";

const FACTORIES: Readonly<Record<string, (options: never) => Check | Aggregate>> = {
  equals: checks.equals,
  contains: checks.contains,
  not_contains: checks.notContains,
  affix: checks.affix,
  regex: checks.regex,
  length: checks.length,
  levenshtein: checks.levenshtein,
  is_json: checks.isJson,
  cost_budget: checks.costBudget,
  latency_budget: checks.latencyBudget,
  llm_rubric: checks.llmRubric,
  faithfulness: checks.faithfulness,
  json_schema: checks.jsonSchema,
  pii_absent: checks.piiAbsent,
  tools_called: checks.toolsCalled,
  tool_called_with: checks.toolCalledWith,
  subsequence: checks.subsequence,
  before: checks.before,
  never: checks.never,
  max_steps: checks.maxSteps,
  repeated: checks.repeated,
  precision: checks.precision,
  recall: checks.recall,
  accuracy: checks.accuracy,
  f1: checks.f1,
};

/** Parameters whose numbers are hashed with their TOML type, integer or float. */
const TYPED_NUMBER_PARAMETERS = ["max_usd", "max_ms", "minimum", "maximum", "schema", "arguments"];

/** Builds one `[[assertions]]` table with the factory that a TypeScript suite would call. */
export function parseCheckTable({ type, ...table }: Table): Check | Aggregate {
  const factory = getFactory(type);
  const options = toCamelCaseKeys(mapValues(table, parseOption));
  try {
    const assertion = factory(options as never);
    return assertion.kind === "check" ? preserveNumberTypes(assertion, table) : assertion;
  } catch (error) {
    throw convertErrorKeys(error);
  }
}

function getFactory(type: TypedJson | undefined): (typeof FACTORIES)[string] {
  const knownTypes = Object.keys(FACTORIES);
  const typeList = ` The types are ${knownTypes.join(", ")}.`;
  if (typeof type !== "string") throw new Refusal("invalid_input", `\`type\` is missing.${typeList}`);
  const factory = getOwnProperty(FACTORIES, type);
  if (factory) return factory;
  if (type === "custom" || type === "from_autoevals")
    throw new Refusal("invalid_input", `${quoteText(type)} requires a TypeScript suite.`);
  throw new Refusal(
    "invalid_input",
    `${quoteText(type)} is not a check type.${formatSuggestion(type, knownTypes) || typeList}`,
  );
}

function parseOption(value: TypedJson, key: string): unknown {
  if (key === "inner" && isTable(value)) return withErrorContext("`inner`", () => parseCheckTable(value));
  if (key === "judge") return parseJudgeTable(value);
  return key === "schema" ? toPlainJson(value) : parseVarReferences(value);
}

/** `{ var = "name" }` is TOML's `fromVar("name")`. */
function parseVarReferences(value: TypedJson): unknown {
  if (Array.isArray(value)) return value.map(parseVarReferences);
  if (!isTable(value)) return toPlainJson(value);
  return typeof value.var === "string" && Object.keys(value).length === 1
    ? fromVar(value.var)
    : mapValues(value, parseVarReferences);
}

function preserveNumberTypes(check: Check, table: Table): Check {
  const parameters = mapValues(check.parameters, (value, key) =>
    TYPED_NUMBER_PARAMETERS.includes(key) ? (table[key] ?? value) : value,
  );
  const integerLimits = (["threshold", "tolerance"] as const).filter((limit) => Number.isInteger(table[limit]));
  return { integerLimits, ...check, parameters };
}
