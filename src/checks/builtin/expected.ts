import leven from "leven";
import { getOutputKind } from "../../core/run/case.ts";
import { createErrorScore } from "../../core/run/sampling.ts";
import type { Check, CheckOptions } from "../check.ts";
import { ALL_KINDS, createBinaryScore, declareCheck } from "../declare.ts";
import { formatOutputText, isEqualJson, toWireJson } from "../values.ts";

/** The output is exactly the case's `expected`. */
export function equals(options: CheckOptions = {}): Check {
  return declareCheck(options, {
    type: "equals",
    className: "Equals",
    describe: () => ({ accepts: ALL_KINDS }),
    prepare:
      () =>
      ({ output }, { expected }) => {
        if (expected === undefined) return createErrorScore("the case has no `expected`");
        const [outputKind, expectedKind] = [getOutputKind(output), getOutputKind(expected)];
        if (outputKind !== expectedKind)
          return createErrorScore(`the output is ${outputKind}, and \`expected\` is ${expectedKind}`);
        const isEqual =
          outputKind === "text" ? output === expected : isEqualJson(toWireJson(output), toWireJson(expected));
        return createBinaryScore(isEqual, `the output ${isEqual ? "equals" : "differs from"} the expected one`);
      },
  });
}

/** The maximum product of the two lengths, which takes one to two seconds. */
const MAX_LENGTH_PRODUCT = 20_000 ** 2;

/** Similarity to the case's `expected`: 1 minus the edit distance divided by the longer length. */
export function levenshtein(options: CheckOptions = {}): Check {
  return declareCheck(options, {
    type: "levenshtein",
    className: "Levenshtein",
    describe: () => ({ threshold: 0.9 }),
    prepare:
      () =>
      ({ output }, { expected }) => {
        if (typeof expected !== "string") return createErrorScore("the case has no text as its `expected`");
        const [outputText, expectedText] = toSingleCodeUnits(formatOutputText(output), expected);
        if (outputText.length * expectedText.length > MAX_LENGTH_PRODUCT && outputText !== expectedText) {
          return createErrorScore(
            `texts of ${outputText.length} and ${expectedText.length} characters are too long to compare`,
          );
        }
        const [distance, length] = [leven(outputText, expectedText), Math.max(outputText.length, expectedText.length)];
        const reason = `the edit distance from the expected text is ${distance} of ${length} characters`;
        return { score: 1 - distance / length, reason, metadata: { distance, length } };
      },
  });
}

/**
 * `leven` counts UTF-16 code units, so this maps each code point to one unit. Code points that are absent from the
 * other string share a single unit.
 */
function toSingleCodeUnits(left: string, right: string): [string, string] {
  if (!/[\ud800-\udfff]/.test(left + right)) return [left, right];
  const shared = [...new Set(left).intersection(new Set(right))];
  const units = new Map(shared.map((character, index) => [character, String.fromCharCode(index + 2)]));
  const encodeText = (text: string, fallbackUnit: string): string =>
    text.replace(/./gsu, (character) => units.get(character) ?? fallbackUnit);
  return [encodeText(left, "\0"), encodeText(right, "\x01")];
}
