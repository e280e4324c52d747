import * as z from "zod/mini";
import { foldCase } from "../../python-compat/text.ts";
import { quoteText } from "../../util/errors.ts";
import { getNonEmptySchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { createBinaryScore, declareCheck } from "../declare.ts";
import type { PerCase } from "../from-var.ts";
import { formatOutputText } from "../values.ts";

export interface ContainsOptions extends CheckOptions {
  readonly needle: PerCase<string>;
  /** True by default. */
  readonly caseSensitive?: boolean;
}

export interface AffixOptions extends CheckOptions {
  readonly affix: PerCase<string>;
  /** `"start"` by default. */
  readonly at?: "start" | "end";
  /** True by default. */
  readonly caseSensitive?: boolean;
}

export function contains(options: ContainsOptions): Check {
  return declareNeedleCheck(options, "contains", "Contains", true);
}

export function notContains(options: ContainsOptions): Check {
  return declareNeedleCheck(options, "not_contains", "NotContains", false);
}

function declareNeedleCheck(options: ContainsOptions, type: string, className: string, shouldContain: boolean): Check {
  return declareCheck(options, {
    type,
    className,
    shape: { needle: getNonEmptySchema(), caseSensitive: z.optional(z.boolean()) },
    describe: ({ needle, caseSensitive = true }) => ({ parameters: { needle, case_sensitive: caseSensitive } }),
    prepare:
      ({ needle, caseSensitive = true }) =>
      ({ output }) => {
        const normalizeCase = caseSensitive ? String : foldCase;
        const found = normalizeCase(formatOutputText(output)).includes(normalizeCase(needle));
        return createBinaryScore(
          found === shouldContain,
          `${quoteText(needle)} is ${found ? "in" : "not in"} the output`,
        );
      },
  });
}

/** The output starts or ends with `affix`. Whitespace is not trimmed. */
export function affix(options: AffixOptions): Check {
  return declareCheck(options, {
    type: "affix",
    className: "Affix",
    shape: {
      affix: getNonEmptySchema(),
      at: z.optional(z.enum(["start", "end"])),
      caseSensitive: z.optional(z.boolean()),
    },
    describe: ({ affix, at = "start", caseSensitive = true }) => ({
      name: at === "end" ? "ends_with" : "starts_with",
      parameters: { affix, at, case_sensitive: caseSensitive },
    }),
    prepare:
      ({ affix, at = "start", caseSensitive = true }) =>
      ({ output }) => {
        const normalizeCase = caseSensitive ? String : foldCase;
        const found = normalizeCase(formatOutputText(output))[`${at}sWith`](normalizeCase(affix));
        return createBinaryScore(found, `the output ${found ? `${at}s` : `does not ${at}`} with ${quoteText(affix)}`);
      },
  });
}
