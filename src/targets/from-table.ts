import { type TypedJson, toPlainJson } from "../python-compat/json.ts";
import { mapValues } from "../util/collections.ts";
import { Refusal } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";
import { toSnakeCaseKey } from "../util/key-case.ts";
import { declareHttpTarget } from "./http/http-target.ts";
import { declareModelTarget } from "./model/model-target.ts";
import type { Target } from "./target.ts";

/** Parses a TOML `[target]` table. `location` names the table in a refusal. */
export function parseTargetTable(table: TypedJson | undefined, location = "[target]"): Target {
  if (!isRecord(table)) {
    throw new Refusal("invalid_input", table === undefined ? "the table is missing." : "must be a table.", {
      location,
    });
  }
  // Only `body` keeps its number types, because it is serialized into the request.
  const { type, ...options } = mapValues(table as Record<string, TypedJson>, (value, key) =>
    key === "body" ? value : toPlainJson(value),
  );
  if (type === "http") return declareHttpTarget(options, location, toSnakeCaseKey);
  if (type === "provider") return declareModelTarget(options, location, toSnakeCaseKey);
  const received = JSON.stringify(type) ?? "no value";
  throw new Refusal("invalid_input", `\`type\` must be "http" or "provider"; received ${received}.`, { location });
}
