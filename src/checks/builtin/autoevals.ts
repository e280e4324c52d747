import * as z from "zod/mini";
import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { mapValues } from "../../util/collections.ts";
import { getErrorMessage } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { toJsonValue } from "../../util/to-json-value.ts";
import { buildFunctionSchema, getObjectSchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { declareCheck } from "../declare.ts";
import { isInstance } from "../from-var.ts";
import { parseScoreReply } from "./custom.ts";

export interface FromAutoevalsOptions extends CheckOptions {
  /** A scorer of the `autoevals` package, or any function of that shape. */
  readonly scorer: (args: never) => { readonly score: number | null } | Promise<{ readonly score: number | null }>;
  readonly threshold: number;
  /** Additional arguments for the scorer, such as `criteria`, or `input: fromVar("question")`. */
  readonly arguments?: Readonly<Record<string, unknown>>;
  /** True if the scorer calls a model, so that the check can be calibrated. */
  readonly judged?: boolean;
}

/** Calls `scorer` with `output` and, where defined, `input`, `expected` and `context`. */
export function fromAutoevals(options: FromAutoevalsOptions): Check {
  return declareCheck(options, {
    type: "autoevals",
    className: "FromAutoevals",
    shape: { scorer: buildFunctionSchema(), arguments: z.optional(getObjectSchema()), judged: z.optional(z.boolean()) },
    requires: ["threshold", "tolerance"],
    describe: ({ scorer, arguments: extraArguments, judged }) => ({
      judged,
      scorer,
      parameters: {
        scorer: `<${scorer.name || "function"}>`,
        arguments:
          extraArguments && mapValues(extraArguments, (value) => (isInstance(value) ? "<object>" : toJsonValue(value))),
      },
    }),
    prepare:
      ({ scorer, arguments: extraArguments }) =>
      async ({ output, input }, { expected, context }, { runUserCode }) => {
        const caseArguments = { output, input, expected, context: context.length > 0 ? context : undefined };
        // An undefined argument would replace one that `scorer.partial` has set.
        const definedArguments = Object.fromEntries(
          Object.entries(caseArguments).filter(([, value]) => value !== undefined),
        );
        return parseScorerReply(await runUserCode(() => scorer({ ...definedArguments, ...extraArguments } as never)));
      },
  });
}

function parseScorerReply(reply: unknown): SampleScore {
  if (!isRecord(reply)) return parseScoreReply(reply);
  const { name = "the scorer", score, metadata, error } = reply;
  if (error != null) return createErrorScore(`${name} failed: ${getErrorMessage(error)}`);
  // To autoevals, null means "skip". A skipped case must not pass.
  if (typeof score !== "number") return createErrorScore(`${name} gave no score`);
  const rationaleSuffix = isRecord(metadata) && typeof metadata.rationale === "string" ? `: ${metadata.rationale}` : "";
  return parseScoreReply({ score, metadata, reason: `${name} gave ${roundTo6Decimals(score)}${rationaleSuffix}` });
}
