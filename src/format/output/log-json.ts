import type { Log } from "../../core/history/log.ts";
import type { Register, RegisterEntry } from "../../core/history/register.ts";
import { countMatches } from "../../util/collections.ts";
import { decisionSchema } from "../stored/register-lines.ts";
import { OUTPUT_VERSION } from "./json-output.ts";
import type { DecisionJson, LogJson, RegisterJson } from "./log-schema.ts";

export function toLogJson({ unreadFiles, registerError, ...history }: Log): LogJson {
  const schemaVersions = unreadFiles.flatMap(({ fault }) => (typeof fault === "number" ? fault : []));
  return {
    ...history,
    output_version: OUTPUT_VERSION,
    skipped: Object.fromEntries(
      [...Map.groupBy(schemaVersions, String)].map(([schema, files]) => [schema, files.length]),
    ),
    unreadable: countMatches(unreadFiles, ({ fault }) => fault === "not_json"),
    refused: countMatches(unreadFiles, ({ fault }) => fault === "invalid"),
    register: history.register.map(toDecisionJson),
    register_unreadable: registerError !== undefined,
  };
}

export function toRegisterJson({ entries, torn }: Register): RegisterJson {
  return { output_version: OUTPUT_VERSION, register: entries.map(toDecisionJson), register_torn: torn };
}

function toDecisionJson(entry: RegisterEntry): DecisionJson {
  const { run, baseline, ...rest } = decisionSchema.parse(entry);
  return {
    ...rest,
    digline_version: rest.digline_version ?? "",
    run: { ...run, digline_version: run.digline_version ?? "" },
    baseline: { ...baseline, promoted_at: baseline.promoted_at || null },
  };
}
