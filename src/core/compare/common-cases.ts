import { getOwnProperty } from "../../util/collections.ts";
import { computeMetricScore, type LabelledVerdict } from "../run/aggregate-metric.ts";
import { type AggregateInputs, isOrdinary, type Verdict } from "../run/run.ts";
import { buildVerdict, getVerdictRule } from "../run/sampling.ts";
import type { Pair } from "./pairing.ts";

/**
 * Recomputes both sides of each aggregate over the cases that both sides scored, if their counted cases differ or
 * `isRescored` says that case verdicts were changed. `inputs` are the run's: an edited label is a cause of its own.
 */
export function alignAggregates(
  pairs: readonly Pair[],
  inputs: AggregateInputs | undefined,
  isRescored: boolean,
): readonly Pair[] {
  if (inputs === undefined) return pairs;
  const positiveIds = new Set(inputs.positive);
  const pairsByCheck = Map.groupBy(
    pairs.filter((pair) => pair.scope === "case"),
    ({ left, right }) => ((right ?? left) as Verdict).assertion,
  );
  return pairs.map((pair) => {
    const { left, right } = pair;
    const definition = pair.scope === "run" ? getOwnProperty(inputs.rules, pair.checkId) : undefined;
    if (definition === undefined || left === undefined || right === undefined) return pair;
    const memberIds = definition.cases && new Set(definition.cases);
    const members = (pairsByCheck.get(definition.over) ?? []).filter(({ caseId }) => memberIds?.has(caseId) ?? true);
    const common = members.filter((member) => isCounted(member, "left") && isCounted(member, "right"));
    const isSameCases = [left, right].every(({ metadata }) => metadata.considered === common.length);
    if (common.length === 0 || (isSameCases && !isRescored)) return pair;
    const recompute = (verdict: Verdict, side: "left" | "right"): Verdict => {
      const counted = common.map(
        (member): LabelledVerdict => ({ positive: positiveIds.has(member.caseId), verdict: member[side] as Verdict }),
      );
      return buildVerdict(getVerdictRule(verdict), computeMetricScore(verdict.assertion, definition.metric, counted));
    };
    const [before, after] = [recompute(left, "left"), recompute(right, "right")];
    // Without a baseline value on the common cases, only the values over all cases can be compared.
    if (before.score === null) return pair;
    return { ...pair, left: before, right: after, commonCases: isSameCases ? undefined : common.length };
  });
}

function isCounted(pair: Pair, side: "left" | "right"): boolean {
  const result = pair[`${side}Case`];
  return pair[side]?.score != null && result !== undefined && isOrdinary(result);
}
