import * as z from "zod/mini";
import { compilePythonRegex } from "../../python-compat/regex.ts";
import { getNonEmptySchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { createBinaryScore, declareCheck } from "../declare.ts";
import type { PerCase } from "../from-var.ts";
import { createTimedSearch } from "../regex-timeout.ts";
import { formatOutputText } from "../values.ts";

export interface RegexOptions extends CheckOptions {
  /** A string uses Python's `re` syntax, in TOML too. A RegExp is used unchanged. */
  readonly pattern: PerCase<string | RegExp>;
}

/** The pattern matches somewhere in the output. */
export function regex(options: RegexOptions): Check {
  return declareCheck(options, {
    type: "regex",
    className: "Regex",
    shape: { pattern: z.union([getNonEmptySchema(), z.instanceof(RegExp)]) },
    describe: ({ pattern }) => ({
      parameters: pattern instanceof RegExp ? { pattern: pattern.source, flags: pattern.flags } : { pattern },
    }),
    prepare({ pattern }) {
      const hasMatch = createTimedSearch(typeof pattern === "string" ? compilePythonRegex(pattern) : pattern);
      const patternText = typeof pattern === "string" ? `/${pattern}/` : String(pattern);
      return ({ output }) => {
        const found = hasMatch(formatOutputText(output));
        return createBinaryScore(found, `the output ${found ? "matches" : "does not match"} ${patternText}`);
      };
    },
  });
}
