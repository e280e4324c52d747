import type { BySide } from "../../core/compare/diff.ts";
import { Refusal } from "../../util/errors.ts";

interface RunSelection {
  /** Run keys in no particular order, as checkboxes give them. */
  readonly selectedKeys: readonly string[];
  /** Defaults to the second of `selectedKeys`, or else to the baseline. */
  readonly againstKey: string | undefined;
}

type ComparisonPlan =
  { readonly kind: "verdict"; readonly run: string } | { readonly kind: "diff"; readonly keys: BySide<string> };

/** A comparison with the baseline gives a verdict. Any other pair of runs gives a neutral diff. */
export function planComparison(
  { selectedKeys, againstKey }: RunSelection,
  baselineKey: string | undefined,
): ComparisonPlan {
  const keys = againstKey === undefined ? [...selectedKeys] : [...selectedKeys, againstKey];
  // `selectedKeys` is unordered, so if one of two is the baseline, it becomes `against`.
  if (selectedKeys.length === 2 && keys[0] === baselineKey) keys.reverse();
  const [run, against = baselineKey] = keys;
  if (run === undefined || keys.length > 2)
    throw new Refusal("invalid_argument", `Expected 1 or 2 runs in \`run\` and \`against\`; received ${keys.length}.`, {
      remedy: "Select one run for its verdict, or two for a diff.",
    });
  if (run === against)
    throw new Refusal("invalid_argument", `Run ${run} cannot be compared with itself.`, {
      remedy: "Select two different runs.",
    });
  return against === undefined || against === baselineKey
    ? { kind: "verdict", run }
    : { kind: "diff", keys: { left: run, right: against } };
}
