import type { Case } from "../../core/run/case.ts";
import { isFloat, serializePythonJson, type TypedJson } from "../../python-compat/json.ts";
import { mapValues } from "../../util/collections.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { getCaseEntry, getCaseField } from "../case-values.ts";

export type BodyBuilder = (testCase: Case) => string | Promise<string>;

const REFERENCE = /^case\.(?:(id|expected|context)|(vars|metadata)\.(.+))$/s;

/** Returns a function that serializes a case's request body, byte-identical to the Python tool's. */
export function createBodyBuilder(body: object): BodyBuilder {
  const serializeBody = (value: unknown): string => serializePythonJson(value as TypedJson, { spaced: true });
  if (typeof body === "function") return async (testCase) => serializeBody(await body(testCase));
  assertReferences(body as TypedJson);
  return (testCase) =>
    serializeBody(replaceReferences(body as TypedJson, (reference) => resolveReference(reference, testCase)));
}

/** Recurses into objects, but not into arrays. */
function replaceReferences(value: TypedJson, replace: (reference: string) => TypedJson): TypedJson {
  if (typeof value === "string") return value.startsWith("case.") ? replace(value) : value;
  if (!isRecord(value) || isFloat(value) || value instanceof Date) return value;
  return mapValues(value as Record<string, TypedJson>, (item) => replaceReferences(item, replace));
}

function resolveReference(reference: string, testCase: Case): TypedJson {
  const [, field, table, key = ""] = REFERENCE.exec(reference) ?? [];
  return field
    ? getCaseField(testCase, field as keyof Case)
    : getCaseEntry(testCase, table as "vars" | "metadata", key);
}

function assertReferences(body: TypedJson): void {
  let hasReference = false;
  const literalBody = replaceReferences(body, (reference) => {
    hasReference = true;
    if (REFERENCE.test(reference)) return null;
    throw new Refusal(
      "invalid_input",
      `\`body\` contains ${quoteText(reference)}, which is not a valid case reference.`,
      {
        remedy: "Use case.id, case.expected, case.context, case.vars.NAME or case.metadata.NAME.",
      },
    );
  });
  const unresolvedReference = hasReference
    ? undefined
    : /case\.(?:vars|metadata)\.[\w-]+/.exec(serializePythonJson(literalBody))?.[0];
  if (unresolvedReference === undefined) return;
  throw new Refusal(
    "invalid_input",
    `\`body\` would be the same for every case: ${unresolvedReference} is only replaced as a whole string, outside any array.`,
    { remedy: "Move it, or give `body` as a function in a TypeScript suite." },
  );
}
