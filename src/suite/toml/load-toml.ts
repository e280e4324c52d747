import * as z from "zod/mini";
import { convertErrorKeys, isTable, parseToml, type Table, toCamelCaseKeys } from "../../format/parsers/toml.ts";
import { toPlainJson } from "../../python-compat/json.ts";
import { readText } from "../../system/read-file.ts";
import { parseTargetTable } from "../../targets/from-table.ts";
import { mapValues } from "../../util/collections.ts";
import { isRefusal, Refusal, withErrorContext } from "../../util/errors.ts";
import { MAX_MB } from "../../util/limits.ts";
import { assertShape, buildRecordSchema, getNonEmptySchema } from "../../util/validation.ts";
import type { SuiteOrigin } from "../origin.ts";
import type { SuiteResolver } from "../suite.ts";
import { parseCheckTable } from "./checks.ts";

interface SuiteFile {
  readonly suite: Table;
  readonly assertions: readonly Table[];
  readonly target?: Table;
  readonly targets?: Readonly<Record<string, Table>>;
}

/** Converts a TOML file to the definition that a TypeScript suite would export, and resolves it. */
export async function loadTomlSuite<Resolved>(
  path: string,
  origin: SuiteOrigin,
  resolve: SuiteResolver<Resolved>,
): Promise<Resolved> {
  const { location } = origin;
  const document: unknown = parseToml(readText(path, location, MAX_MB.suite), location);
  assertShape(buildFileSchema(), document, location);
  const { suite, assertions, target, targets } = document as SuiteFile;
  if ("disclosure" in suite)
    throw new Refusal("invalid_input", "`disclosure` requires a TypeScript suite.", {
      location: `${location}, [suite]`,
    });
  const settings = toPlainJson(suite);
  assertShape(buildSettingsSchema(), settings, `${location}, [suite]`);
  const definition = {
    ...toCamelCaseKeys(settings as Table),
    assertions: assertions.map((table, index) =>
      withErrorContext(`${location}, [[assertions]] #${index + 1}`, () => parseCheckTable(table)),
    ),
    target: target && parseTargetTable(target, `${location}, [target]`),
    targets: targets && mapValues(targets, (table, name) => parseTargetTable(table, `${location}, [targets.${name}]`)),
  };
  return resolve(definition, origin).catch((error: unknown) => {
    // A refusal located in the cases file quotes that file's keys, which must not be converted.
    const isInSuiteFile =
      isRefusal(error) && (error.location === location || error.location?.startsWith(`${location}: `));
    throw isInSuiteFile ? convertErrorKeys(error) : error;
  });
}

function buildFileSchema(): z.ZodMiniType {
  const buildTableSchema = (header: string): z.ZodMiniType =>
    z.custom(isTable, { error: ({ input }) => (input === undefined ? undefined : `must be a table, under ${header}`) });
  return z.strictObject({
    suite: buildTableSchema("[suite]"),
    assertions: z.array(buildTableSchema("[[assertions]]"), "must be one or more tables, each under [[assertions]]"),
    target: z.optional(buildTableSchema("[target]")),
    targets: z.optional(buildRecordSchema(buildTableSchema("[targets.NAME]"))),
  });
}

/** Validates only the keys; `resolveSuite` validates the values. */
function buildSettingsSchema(): z.ZodMiniType {
  const identityKeys = ["tenant", "environment", "name"];
  const recordingKeys = ["artifacts", "pinned", "record_responses", "commit_answers"];
  const keys = [...identityKeys, ...recordingKeys, "samples", "min_agreement", "timeout", "retries", "concurrency"];
  return z.strictObject({
    ...Object.fromEntries(keys.map((key) => [key, z.optional(z.unknown())])),
    cases: getNonEmptySchema(),
  });
}
