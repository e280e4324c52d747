import * as z from "zod/mini";
import { countCodePoints, countWords } from "../../python-compat/text.ts";
import { Refusal } from "../../util/errors.ts";
import { buildIntegerSchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { createBinaryScore, declareCheck } from "../declare.ts";
import type { PerCase } from "../from-var.ts";
import { formatOutputText } from "../values.ts";

/** At least one of `minimum` and `maximum` is required. Both are inclusive. */
export interface LengthOptions extends CheckOptions {
  readonly minimum?: PerCase<number>;
  readonly maximum?: PerCase<number>;
  /** `"characters"` by default. */
  readonly unit?: "characters" | "words";
}

export function length(options: LengthOptions): Check {
  const boundSchema = z.optional(buildIntegerSchema(0));
  return declareCheck(options, {
    type: "length",
    className: "Length",
    shape: { minimum: boundSchema, maximum: boundSchema, unit: z.optional(z.enum(["characters", "words"])) },
    describe: ({ minimum = null, maximum = null, unit = "characters" }) => ({ parameters: { minimum, maximum, unit } }),
    prepare({ minimum, maximum, unit = "characters" }) {
      if (minimum === undefined && maximum === undefined)
        throw new Refusal("invalid_input", "`minimum` and `maximum` are both missing.", {
          remedy: "Set `minimum`, `maximum` or both.",
        });
      const [low, high] = [minimum ?? 0, maximum ?? Infinity];
      if (low > high) throw new Refusal("invalid_input", `\`minimum\` ${low} is greater than \`maximum\` ${high}.`);
      const bounds = { ...(maximum !== undefined && { maximum }), ...(minimum !== undefined && { minimum }) };
      return ({ output }) => {
        const length = (unit === "words" ? countWords : countCodePoints)(formatOutputText(output));
        const violation =
          length < low ? `, under the minimum of ${low}` : length > high ? `, over the maximum of ${high}` : "";
        const lengthText = `${length} ${length === 1 ? unit.slice(0, -1) : unit}`;
        return createBinaryScore(violation === "", `the output has ${lengthText}${violation}`, {
          length,
          ...bounds,
          unit,
        });
      };
    },
  });
}
