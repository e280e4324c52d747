import * as z from "zod/mini";
import type { AnyVars } from "../../core/run/case.ts";
import type { CheckScore } from "../../core/run/run.ts";
import { isRetryable } from "../../core/run/sample.ts";
import { aggregateScores, parseAgreement } from "../../core/run/sampling.ts";
import { toFloat } from "../../python-compat/json.ts";
import { Refusal, withErrorContext } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { assertShape, buildIntegerSchema, getNonEmptySchema } from "../../util/validation.ts";
import { buildVoteSchema, getJudgingScores } from "../aggregate-samples.ts";
import { applyCheck } from "../apply.ts";
import type { Check, CheckOptions, InferredCheck } from "../check.ts";
import { assertOneNoiseRule } from "../declare.ts";
import { getIdentityFields, getTypedLimit } from "../identity.ts";

/** The threshold, tolerance, noise rule and kinds are those of `inner`. */
export interface RepeatedOptions<Vars = AnyVars> extends Pick<CheckOptions, "name" | "atLeast"> {
  readonly inner: Check<Vars>;
  /** The number of evaluations per answer. */
  readonly samples: number;
  /** The fraction of evaluations that must agree on pass or fail, such as `"2/3"`. */
  readonly minAgreement: number | string;
}

const INNER_ONLY_OPTIONS = ["threshold", "tolerance", "floorStandardErrors", "falseAlarmRate", "accepts"];

/** Evaluates `inner` on each answer `samples` times and takes the mean, to reduce a judge's variance. */
export function repeated<Vars = AnyVars>(options: RepeatedOptions<Vars>): InferredCheck<Vars> {
  const misplacedKey = INNER_ONLY_OPTIONS.find((key) => isRecord(options) && key in options);
  if (misplacedKey)
    throw new Refusal("invalid_input", `\`${misplacedKey}\` is not an option of this check.`, {
      location: "repeated",
      remedy: `Set \`${misplacedKey}\` on the \`inner\` check.`,
    });
  assertShape(buildOptionsSchema(), options as unknown, "repeated");
  const { samples, atLeast } = options;
  const inner = options.inner as Check;
  return withErrorContext("repeated", () => {
    if (inner.atLeast !== undefined)
      throw new Refusal("invalid_input", "`atLeast` is not supported on the `inner` check.", {
        remedy: "Set `atLeast` on the `repeated` check.",
      });
    assertOneNoiseRule({ ...inner, atLeast });
    const minAgreement = parseAgreement(options.minAgreement, samples);
    const limits = { threshold: getTypedLimit(inner, "threshold"), tolerance: getTypedLimit(inner, "tolerance") };
    const check: Check = {
      ...inner,
      className: "Repeated",
      name: options.name ?? inner.name,
      parameters: { samples, min_agreement: toFloat(minAgreement), inner: { ...getIdentityFields(inner), ...limits } },
      atLeast,
      repeats: samples * (inner.repeats ?? 1),
      async evaluate(answer, testCase, context): Promise<CheckScore> {
        const rounds: CheckScore[] = [];
        while (rounds.length < samples) {
          const previous = context.previous?.rounds?.[rounds.length];
          const isKept = previous !== undefined && !isRetryable(previous);
          rounds.push(isKept ? previous : await applyCheck(inner, answer, testCase, { ...context, previous }));
        }
        const aggregated = aggregateScores(rounds, inner.threshold, minAgreement, inner.falseAlarmRate !== undefined);
        return {
          ...aggregated,
          judgings: getJudgingScores(rounds),
          rounds: rounds.some(isRetryable) ? rounds : undefined,
        };
      },
    };
    return check as InferredCheck<Vars>;
  });
}

function buildOptionsSchema(): z.ZodMiniType {
  return z.strictObject({
    inner: z.custom((value) => isRecord(value) && value.kind === "check", "must be a per-case check"),
    samples: buildIntegerSchema(2).check(z.lte(1000)),
    minAgreement: z.union([z.number(), z.string()]),
    name: z.optional(getNonEmptySchema()),
    atLeast: z.optional(buildVoteSchema()),
  });
}
