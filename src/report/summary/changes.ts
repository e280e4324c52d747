import { type ArtifactDelta, isChange } from "../../core/compare/artifacts.ts";
import type { Comparison } from "../../core/compare/compare.ts";
import type { RuleDelta } from "../../core/compare/rules.ts";
import type { ConfigDelta } from "../../core/run/config.ts";
import { getRunMetadata } from "../../core/run/run.ts";
import { countMatches } from "../../util/collections.ts";
import type { Scalar } from "../../util/json.ts";
import { computeLineDiff, countChanges } from "../../util/line-diff.ts";
import type { CompareMessages } from "../messages/compare.ts";

/** Returns one phrase per change to the system or the rules: `prompt.md +1 −0`, `model a → b`. */
export function describeChanges(comparison: Comparison, messages: CompareMessages): string[] {
  const { run, baseline } = comparison;
  const describeIfChanged = (field: string, before: Scalar = null, after: Scalar = null): string[] =>
    before === after ? [] : [formatChange(field, before, after, messages)];
  const createSettingFormatter = (prefix: string) => (delta: ConfigDelta) =>
    formatChange(delta.field === "judge" ? messages.judge : prefix + delta.field, delta.before, delta.after, messages);
  const isJudgeReplaced = comparison.judgeConfig.some((delta) => delta.field === "judge" && isChange(delta));
  const judgeChanges = comparison.judgeConfig.filter(
    (delta) => isChange(delta) && (!isJudgeReplaced || delta.field === "judge"),
  );
  return [
    ...comparison.artifacts.filter(isChange).map((delta) => describeFile(delta, comparison, messages)),
    ...describeIfChanged(messages.target, getRunMetadata(baseline).target, getRunMetadata(run).target),
    ...comparison.targetConfig.filter(isChange).map(createSettingFormatter("")),
    ...(isJudgeReplaced
      ? describeIfChanged(
          messages.judge,
          baseline.judge_config.identities?.join(", "),
          run.judge_config.identities?.join(", "),
        )
      : judgeChanges.map(createSettingFormatter(`${messages.judge} `))),
    ...describeRules(comparison, messages),
    ...comparison.lostEvidence.editedScorers.map(messages.scorerEdited),
    ...describeIfChanged(messages.environment, baseline.environment, run.environment),
  ];
}

function formatChange(field: string, before: Scalar, after: Scalar, messages: CompareMessages): string {
  return `${field} ${before ?? messages.unset} → ${after ?? messages.unset}`;
}

function describeFile(
  { path, outcome, before, after }: ArtifactDelta,
  { run, baseline }: Comparison,
  messages: CompareMessages,
): string {
  const pinnedSuffix = (after ? run : baseline).pinned?.includes(path) ? ` (${messages.pinned})` : "";
  if (outcome !== "changed") return `${path} ${outcome === "new" ? messages.isNew : messages.isRemoved}${pinnedSuffix}`;
  const { added, removed } = countChanges(computeLineDiff(before?.text ?? "", after?.text ?? ""));
  const fallbackText =
    before?.text && after?.text && before.text !== after.text ? messages.lineEndingsOnly : messages.isChanged;
  return `${path} ${added + removed > 0 ? `+${added} −${removed}` : fallbackText}${pinnedSuffix}`;
}

function describeRules({ rules, run, baseline }: Comparison, messages: CompareMessages): string[] {
  const changedRules = rules.filter(isChange);
  if (changedRules.length === 0) return run.config_hash === baseline.config_hash ? [] : [messages.rulesChanged];
  const deltasByRule = Map.groupBy(changedRules, ({ rule }) => rule);
  return [...new Set(changedRules.map((delta) => describeRule(delta, deltasByRule.get(delta.rule) ?? [], messages)))];
}

export function describeRule(delta: RuleDelta, deltas: readonly RuleDelta[], messages: CompareMessages): string {
  const { rule, field, direction } = delta;
  if (field !== "") {
    return (
      formatChange(`${rule} ${field}`, delta.before, delta.after, messages) +
      (direction && ` (${messages.ruleDirections[direction]})`)
    );
  }
  // A check's parameters determine its id, so an edit appears as a `missing` and a `new` check with the same name.
  const hasOutcome = (outcome: string): boolean =>
    deltas.some((candidate) => candidate.rule === rule && candidate.outcome === outcome);
  if (hasOutcome("new") && hasOutcome("missing")) return messages.ruleEdited(rule);
  return delta.outcome === "new" ? messages.ruleAdded(rule) : messages.ruleRemoved(rule);
}

/** Returns remarks that qualify the verdict without affecting it. */
export function describeRemarks(
  { rows, pins, judgeConfig, run, falseAlarms }: Comparison,
  messages: CompareMessages,
): string[] {
  const withinNoiseCount = countMatches(rows, (row) => row.withinNoise && !row.calibration);
  return [
    falseAlarms?.decidedBy && messages.jointUnderApprovedRules,
    run.rejudged_from && messages.rejudged(run.rejudged_from),
    judgeConfig.some(isChange) && messages.judgeChanged,
    withinNoiseCount && messages.withinNoise(withinNoiseCount),
    pins.unchecked.length && messages.pinsUnchecked(pins.unchecked.length),
    pins.unreferenced.length && messages.pinsUnreferenced(pins.unreferenced.length),
    pins.withdrawn.length && messages.pinsWithdrawn(pins.withdrawn.length),
  ].filter((remark) => typeof remark === "string");
}
