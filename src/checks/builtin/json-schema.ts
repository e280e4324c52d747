import * as z from "zod/mini";
import { withErrorContext } from "../../util/errors.ts";
import { isRecord, type JsonObject } from "../../util/json.ts";
import { toJsonValue } from "../../util/to-json-value.ts";
import type { Check, CheckOptions } from "../check.ts";
import { createBinaryScore, declareCheck } from "../declare.ts";
import { toWireJson } from "../values.ts";
import { tryParseJson } from "./is-json.ts";
import type { SchemaValidator } from "./json-schema-compile.ts";

export interface JsonSchemaOptions extends CheckOptions {
  /** Read as Draft 2020-12, whatever its `$schema` says. `format` is not checked. */
  readonly schema: object;
}

/** The output, parsed as JSON if it is text, is valid against a JSON Schema. */
export function jsonSchema(options: JsonSchemaOptions): Check {
  let compiled: Promise<SchemaValidator> | undefined;
  const open = (): Promise<SchemaValidator> => {
    compiled ??= import("./json-schema-compile.ts").then(({ compileSchema }) =>
      withErrorContext(options.name ?? "json_schema", () => compileSchema(toJsonValue(options.schema) as JsonObject)),
    );
    return compiled;
  };
  // A zod or valibot schema object would be interpreted as a JSON Schema that accepts nearly anything.
  const isPlainSchema = (value: unknown): boolean => isRecord(value) && !("parse" in value || "~run" in value);
  return declareCheck(options, {
    type: "json_schema",
    className: "JsonSchema",
    shape: {
      schema: z.custom(isPlainSchema, "must be a JSON Schema object. For a zod schema, pass z.toJSONSchema(schema)."),
    },
    describe: ({ schema }) => ({ accepts: ["structured", "text"], parameters: { schema: toJsonValue(schema) }, open }),
    prepare:
      () =>
      async ({ output }) => {
        const value = typeof output === "string" ? tryParseJson(output) : toWireJson(output);
        if (value === undefined) return createBinaryScore(false, "the output is not JSON");
        const violation = (await open())(value);
        return createBinaryScore(violation === undefined, violation ?? "the output fits the schema");
      },
  });
}
