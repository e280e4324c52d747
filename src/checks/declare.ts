import * as z from "zod/mini";
import type { Case } from "../core/run/case.ts";
import type { OutputKind } from "../core/run/run.ts";
import type { SampleScore } from "../core/run/sampling.ts";
import { RATE_LIMITS } from "../core/statistics/false-alarms/outputs.ts";
import { Refusal, withErrorContext } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";
import {
  assertShape,
  buildMinimumSchema,
  getNonEmptySchema,
  getPositiveSchema,
  getUnitIntervalSchema,
  memoizeValue,
} from "../util/validation.ts";
import { buildVoteSchema } from "./aggregate-samples.ts";
import type { Check, CheckOptions } from "./check.ts";
import { fillVars, type ResolvedOptions, usesVars } from "./from-var.ts";

export const ALL_KINDS: readonly OutputKind[] = ["conversation", "structured", "text"];

interface CheckType<Options> {
  /** The TOML `type`, which is also the default name. */
  readonly type: string;
  readonly className: string;
  /** The options that this check type adds to `CheckOptions`. Any of them may contain a `fromVar`. */
  readonly shape?: z.core.$ZodLooseShape;
  /** The limits that have no default for this check type. */
  readonly requires?: readonly ("threshold" | "tolerance")[];
  /** Returns the case-independent fields. `options` overrides its `name`, `accepts` and `threshold`. */
  readonly describe: (options: Options) => Partial<Check>;
  /** Called once, or once per case if an option uses `fromVar`. Throws a refusal for invalid options. */
  readonly prepare: (options: ResolvedOptions<Options>) => Check["evaluate"];
}

/** Validates a check's options, from TypeScript or TOML alike, and builds it. */
export function declareCheck<Options extends CheckOptions>(options: Options, checkType: CheckType<Options>): Check {
  const { type, className, shape = {}, requires = [] } = checkType;
  const perCaseKeys = Object.keys(shape).filter((key) => isRecord(options) && usesVars(options[key]));
  const deferredShape = Object.fromEntries(perCaseKeys.map((key) => [key, z.unknown()]));
  assertShape(z.strictObject({ ...getCommonShape(), ...shape, ...deferredShape }), options as unknown, type);
  return withErrorContext(type, () => {
    assertOneNoiseRule(options);
    const { floorStandardErrors, falseAlarmRate } = options;
    const declared = { threshold: options.threshold, tolerance: options.tolerance ?? (falseAlarmRate && 0) };
    const missingLimit = requires.find((limit) => declared[limit] === undefined);
    if (missingLimit)
      throw new Refusal("invalid_input", `\`${missingLimit}\` is missing, and this check has no default for it.`, {
        remedy: `Set \`${missingLimit}\`.`,
      });

    const defaults = checkType.describe(options);
    return {
      kind: "check",
      className,
      parameters: {},
      ...defaults,
      ...(perCaseKeys.length > 0
        ? preparePerCase(options, checkType)
        : { evaluate: checkType.prepare(options as ResolvedOptions<Options>) }),
      name: options.name ?? defaults.name ?? type,
      accepts: options.accepts ?? defaults.accepts ?? ["text"],
      threshold: declared.threshold ?? defaults.threshold ?? 1,
      tolerance: declared.tolerance ?? 0,
      floorStandardErrors,
      falseAlarmRate,
      atLeast: options.atLeast,
    };
  });
}

export function assertOneNoiseRule(options: CheckOptions): void {
  const rules = ["falseAlarmRate", "floorStandardErrors", "atLeast"] as const;
  const [first, second] = rules.filter((rule) => options[rule] !== undefined);
  if (second)
    throw new Refusal("invalid_input", `\`${first}\` and \`${second}\` are mutually exclusive.`, {
      remedy: "Remove one of them.",
    });
}

function preparePerCase<Options>(
  options: Options,
  checkType: CheckType<Options>,
): Pick<Check, "evaluate" | "assertApplicable"> {
  const schema = z.looseObject(checkType.shape ?? {});
  const prepareForCase = (testCase: Case): Check["evaluate"] => {
    const resolvedOptions = fillVars(options, testCase);
    assertShape(schema, resolvedOptions, "options resolved from `vars`");
    return checkType.prepare(resolvedOptions as ResolvedOptions<Options>);
  };
  return {
    assertApplicable: prepareForCase,
    evaluate: (answer, testCase, context) => prepareForCase(testCase)(answer, testCase, context),
  };
}

const getCommonShape = memoizeValue(
  (): z.core.$ZodLooseShape => ({
    name: z.optional(getNonEmptySchema()),
    threshold: z.optional(getUnitIntervalSchema()),
    tolerance: z.optional(buildMinimumSchema(0)),
    floorStandardErrors: z.optional(getPositiveSchema()),
    falseAlarmRate: z.optional(z.number().check(z.gte(RATE_LIMITS.lowest), z.lte(RATE_LIMITS.highest))),
    atLeast: z.optional(buildVoteSchema()),
    accepts: z.optional(z.array(z.enum(ALL_KINDS)).check(z.minLength(1))),
  }),
);

export function createBinaryScore(passed: boolean, reason: string, metadata?: SampleScore["metadata"]): SampleScore {
  return { score: passed ? 1 : 0, reason, metadata };
}
