import type { Case } from "../../core/run/case.ts";
import { serializePythonJson, type TypedJson } from "../../python-compat/json.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import { getCaseEntry } from "../case-values.ts";

const PLACEHOLDER = /\{([A-Za-z_]\w*)\}/g;

/** Returns a function that renders `text`. Throws a `Refusal` if one of `cases` lacks a placeholder's variable. */
export function compileTemplate(text: string, location: string, cases: readonly Case[]): (testCase: Case) => string {
  for (const name of new Set(Array.from(text.matchAll(PLACEHOLDER), (match) => match[1] as string))) {
    const invalidCase = cases.find(({ vars }) => !Object.hasOwn(vars, name) || vars[name] === undefined);
    if (invalidCase === undefined) continue;
    throw new Refusal(
      "invalid_input",
      `the placeholder {${name}} is not in the \`vars\` of case ${quoteText(invalidCase.id)}.${formatSuggestion(name, Object.keys(invalidCase.vars))}`,
      { location, remedy: `Add \`vars.${name}\` to the case, or correct the placeholder.` },
    );
  }
  return (testCase) =>
    text.replace(PLACEHOLDER, (_, name: string) => formatPythonValue(getCaseEntry(testCase, "vars", name)));
}

function formatPythonValue(value: TypedJson): string {
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "True" : "False";
  return value === null ? "None" : serializePythonJson(value, { unicode: true });
}
