import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";
import { compilePythonRegex } from "../../python-compat/regex.ts";
import { getErrorMessage, quoteText, Refusal } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import { runWithRegexTimeout } from "../regex-timeout.ts";

/** Returns the first schema violation, or undefined if `value` is valid. */
export type SchemaValidator = (value: unknown) => string | undefined;

export function compileSchema({ $schema: _draft, $async: _async, ...schema }: JsonObject): SchemaValidator {
  const ajv: Ajv2020 = new Ajv2020({
    strict: false,
    strictSchema: "log",
    validateFormats: false,
    ownProperties: true,
    code: { regExp: Object.assign((pattern: string) => compilePythonRegex(pattern), { code: "pythonRegex" }) },
    logger: { log() {}, error() {}, warn: (warning) => assertNoKeywordTypo(String(warning), ajv) },
  });
  try {
    const validate = ajv.compile(schema);
    // The last error is the outermost: those before it are the branches that an `anyOf` tried.
    return (value) =>
      runWithRegexTimeout(() => validate(value))
        ? undefined
        : formatSchemaError(validate.errors?.at(-1) as ErrorObject);
  } catch (error) {
    throw new Refusal(
      "invalid_input",
      `\`schema\` is not valid: ${getErrorMessage(error).replace(/^schema is invalid: data\/?|, data.*/gs, "")}`,
    );
  }
}

/** JSON Schema ignores unknown keywords, so a misspelled one would validate nothing. */
function assertNoKeywordTypo(warning: string, ajv: Ajv2020): void {
  const keyword = /unknown keyword: "([^$].{3,})"/.exec(warning)?.[1];
  const suggestion =
    keyword &&
    formatSuggestion(
      keyword,
      Object.keys(ajv.RULES.all).filter((known) => /^\w{4,}$/.test(known)),
    );
  if (suggestion) throw new Refusal("invalid_input", `\`${keyword}\` is not a JSON Schema keyword.${suggestion}`);
}

function formatSchemaError({ instancePath, message, params }: ErrorObject): string {
  const extraProperty = params.additionalProperty ?? params.unevaluatedProperty;
  const detail =
    extraProperty === undefined
      ? params.allowedValues && JSON.stringify(params.allowedValues)
      : quoteText(extraProperty);
  return `${instancePath || "the output"} ${message?.replace("NOT", "not")}${detail ? `: ${detail}` : ""}`;
}
