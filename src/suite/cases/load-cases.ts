import * as z from "zod/mini";
import type { Case, CaseDefinition } from "../../core/run/case.ts";
import { getErrorMessage, quoteText, Refusal } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { assertShape, createSchemaGetter, getNonEmptySchema } from "../../util/validation.ts";
import type { SuiteDefinition } from "../definition.ts";
import { resolveProjectFile, type SuiteOrigin } from "../origin.ts";
import { type CaseEntry, splitCaseList } from "./entry.ts";
import { readCaseFile } from "./file.ts";
import { isNotSuspended } from "./suspended.ts";

export async function loadCases(source: SuiteDefinition["cases"], origin: SuiteOrigin): Promise<Case[]> {
  if (typeof source === "string") {
    const file = resolveProjectFile(origin, source);
    return toCases(await readCaseFile(file), file.relativePath);
  }
  const location = `${origin.location}: \`cases\``;
  const data = await (async () => (typeof source === "function" ? source() : source))().catch((error: unknown) => {
    throw new Refusal("invalid_input", `the \`cases\` function failed: ${getErrorMessage(error)}`, {
      location: origin.location,
    });
  });
  return toCases(splitCaseList({ location, data }), location);
}

const getCaseSchema = createSchemaGetter(buildCaseSchema);

function toCases(entries: readonly CaseEntry[], source: string): Case[] {
  if (entries.length === 0)
    throw new Refusal("invalid_input", "no cases found; a suite requires at least one.", { location: source });
  const schema = getCaseSchema(entries.length);
  const locationById = new Map<string, string>();
  return entries.map(({ location, data, written }) => {
    if (!isRecord(data)) throw new Refusal("invalid_input", "a case must be an object with an `id`.", { location });
    assertShape(schema, data, location);
    const testCase = toCase(data as unknown as CaseDefinition, written as Case["written"]);
    const firstLocation = locationById.get(testCase.id)?.slice(source.length + 2);
    if (firstLocation)
      throw new Refusal("invalid_input", `duplicate id ${quoteText(testCase.id)}, first used at ${firstLocation}.`, {
        location,
        remedy: "Give each case a distinct `id`.",
      });
    locationById.set(testCase.id, location);
    return testCase;
  });
}

/** Exported datasets use null for absent fields, and often have numeric ids. */
function toCase(data: CaseDefinition, written: Case["written"]): Case {
  return {
    id: String(data.id),
    vars: data.vars ?? {},
    context: data.context ?? [],
    metadata: data.metadata ?? {},
    expected: data.expected ?? undefined,
    suspended: data.suspended ?? undefined,
    label: data.label ?? undefined,
    group: data.group ?? undefined,
    canary: data.canary || undefined,
    calibration: data.calibration ?? undefined,
    written,
  };
}

function buildCaseSchema(): z.ZodMiniType {
  const boundSchema = z.number().check(z.gt(0), z.lt(1));
  const recordSchema = z.custom(isRecord, "must be an object");
  const isNonEmpty = (value: unknown): boolean =>
    typeof value === "object" ? Object.keys(value ?? {}).length > 0 : typeof value === "string" && value !== "";
  return z.strictObject({
    id: z.union([getNonEmptySchema(), z.int()], {
      error: ({ input }) => (input === undefined ? undefined : "must be a string or an integer"),
    }),
    vars: z.nullish(recordSchema),
    expected: z.nullish(z.custom(isNonEmpty, "must be a non-empty string, object or list. Put a number in quotes.")),
    context: z.nullish(z.array(z.string())),
    metadata: z.nullish(recordSchema),
    suspended: z.nullish(
      z.string("must be the reason, as a string").check(
        z.minLength(1),
        z.refine((reason) => !isNotSuspended(reason), "must be the reason; omit it to run the case"),
      ),
    ),
    label: z.nullish(getNonEmptySchema()),
    group: z.nullish(getNonEmptySchema()),
    canary: z.nullish(z.boolean()),
    calibration: z.nullish(
      z.strictObject({
        output: z.string(),
        input: z.string(),
        check: getNonEmptySchema(),
        low: boundSchema,
        high: boundSchema,
      }),
    ),
  });
}
