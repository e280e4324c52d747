import * as z from "zod/mini";
import { isRecord } from "../../util/json.ts";
import type { Check, CheckOptions } from "../check.ts";
import { createBinaryScore, declareCheck } from "../declare.ts";
import { formatOutputText } from "../values.ts";

export interface IsJsonOptions extends CheckOptions {
  /** `"any"` by default. */
  readonly topLevel?: "any" | "object" | "array";
}

/** The whole output parses as JSON. */
export function isJson(options: IsJsonOptions = {}): Check {
  return declareCheck(options, {
    type: "is_json",
    className: "IsJson",
    shape: { topLevel: z.optional(z.enum(["any", "object", "array"])) },
    describe: ({ topLevel = "any" }) => ({ parameters: { top_level: topLevel } }),
    prepare:
      ({ topLevel = "any" }) =>
      ({ output }) => {
        const value = tryParseJson(formatOutputText(output));
        if (value === undefined) return createBinaryScore(false, "the output is not JSON", { json_kind: "invalid" });
        const kind = Array.isArray(value) ? "array" : isRecord(value) ? "object" : "scalar";
        const matchesTopLevel = topLevel === "any" || topLevel === kind;
        return createBinaryScore(
          matchesTopLevel,
          `the output is a JSON ${kind}${matchesTopLevel ? "" : `, not an ${topLevel}`}`,
          {
            json_kind: kind,
          },
        );
      },
  });
}

/**
 * Returns undefined for invalid JSON. The parser's message is discarded because it quotes a truncated part of `text`.
 */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
