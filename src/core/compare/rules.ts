import { compareCodePoints } from "../../python-compat/text.ts";
import { getIntegerField, parseGroupedName, type Verdict } from "../run/run.ts";
import { getFalseAlarmRate } from "../statistics/false-alarms/outputs.ts";
import type { Change } from "./artifacts.ts";
import type { Pair, Scope } from "./pairing.ts";

type Direction = "loosened" | "tightened" | "";

/** A rule that differs from the baseline's. `field` is empty when the whole check was added or removed. */
export interface RuleDelta {
  readonly rule: string;
  readonly checkId: string;
  readonly scope: Scope;
  readonly outcome: Change;
  readonly direction: Direction;
  readonly field: string;
  readonly before: number | null;
  readonly after: number | null;
  readonly expansion: "new_group" | "now_grouped" | "";
}

/** Run documents do not store rules, so each rule is inferred from its verdicts. */
interface Rule {
  readonly checkId: string;
  readonly scope: Scope;
  readonly occurrence: number;
  readonly before: Verdict[];
  readonly after: Verdict[];
}

type RuleChange = Pick<RuleDelta, "outcome"> & Partial<RuleDelta>;

export function computeRuleDeltas(pairs: readonly Pair[], configHashChanged: boolean): RuleDelta[] {
  const rules = collectRules(pairs);
  const hasCaseRules = (side: "before" | "after"): boolean =>
    rules.some((rule) => rule.scope === "case" && rule[side].length > 0);
  // The per-case rules of a side without case verdicts are unknown.
  const comparable = hasCaseRules("before") && hasCaseRules("after");
  const deltas = rules
    .filter((rule) => comparable || rule.scope === "run")
    .flatMap((rule) =>
      detectRuleChanges(rule, rules).map((change) => buildRuleDelta({ ...rule, name: getRuleName(rule) }, change)),
    );

  // `min_agreement` is not stored; a change to it is visible only as a different `config_hash`.
  const isSampled = (verdicts: readonly Verdict[]): boolean =>
    (getCommonValue(verdicts, getRequestedSampleCount) ?? 0) > 1;
  if (configHashChanged && rules.some((rule) => isSampled(rule.before) || isSampled(rule.after))) {
    deltas.push(buildRuleDelta({ name: "min_agreement", checkId: "", scope: "run" }, { outcome: "unknown" }));
  }
  return deltas;
}

function buildRuleDelta(rule: Pick<Rule, "checkId" | "scope"> & { name: string }, change: RuleChange): RuleDelta {
  const { name, checkId, scope } = rule;
  return {
    rule: name,
    checkId,
    scope,
    direction: "",
    field: "",
    before: null,
    after: null,
    expansion: "",
    ...change,
  };
}

function getRuleName({ before, after }: Rule): string {
  return ((after[0] ?? before[0]) as Verdict).assertion;
}

function collectRules(pairs: readonly Pair[]): Rule[] {
  const byId = new Map<string, Rule[]>();
  for (const { checkId, scope, occurrence, left: before, right: after } of pairs) {
    const rulesWithId = byId.get(checkId) ?? [];
    const ruleIndex = 2 * occurrence + Number(scope === "run");
    if (rulesWithId[ruleIndex] === undefined) byId.set(checkId, rulesWithId);
    rulesWithId[ruleIndex] ??= { checkId, scope, occurrence, before: [], after: [] };
    appendIfDistinct(rulesWithId[ruleIndex].before, before);
    appendIfDistinct(rulesWithId[ruleIndex].after, after);
  }
  return [...byId.values()]
    .flat()
    .sort(
      (a, b) =>
        compareCodePoints(a.scope, b.scope) || compareCodePoints(a.checkId, b.checkId) || a.occurrence - b.occurrence,
    );
}

/** Appends `verdict` unless its rule fields equal the last entry's, as they do for almost all verdicts of a rule. */
function appendIfDistinct(verdicts: Verdict[], verdict: Verdict | undefined): void {
  if (verdict === undefined) return;
  const last = verdicts[verdicts.length - 1];
  const isDuplicate =
    last !== undefined &&
    last.threshold === verdict.threshold &&
    last.tolerance === verdict.tolerance &&
    last.floor_standard_errors === verdict.floor_standard_errors &&
    last.metadata.samples === verdict.metadata.samples &&
    getFalseAlarmRate(last) === getFalseAlarmRate(verdict) &&
    (last.score === null) === (verdict.score === null);
  if (!isDuplicate) verdicts.push(verdict);
}

function detectRuleChanges(rule: Rule, allRules: readonly Rule[]): RuleChange[] {
  if (rule.before.length === 0)
    return [{ outcome: "new", direction: "tightened", expansion: classifyExpansion(rule, allRules) }];
  if (rule.after.length === 0) return [{ outcome: "missing", direction: "loosened" }];
  return [
    ...detectRequiredFieldChange(rule, "threshold", (verdict) => verdict.threshold, "tightened"),
    ...detectRequiredFieldChange(rule, "tolerance", (verdict) => verdict.tolerance, "loosened"),
    ...detectRequiredFieldChange(rule, "samples", getRequestedSampleCount, rule.scope === "case" ? "tightened" : ""),
    ...detectOptionalFieldChange(rule, "floor_standard_errors", (verdict) => verdict.floor_standard_errors, "loosened"),
    ...detectOptionalFieldChange(rule, "false_alarm_rate", getFalseAlarmRate, "tightened"),
  ];
}

type FieldReader = (verdict: Verdict) => number | undefined;

/** Detects a change in a numeric `field` that every check has. */
function detectRequiredFieldChange(
  rule: Rule,
  field: string,
  read: FieldReader,
  increaseDirection: Direction,
): RuleChange[] {
  const [before, after] = [getCommonValue(rule.before, read), getCommonValue(rule.after, read)];
  if (before === after) return [];
  if (before === null || after === null) return [{ outcome: "unknown", field, before, after }];
  const decreaseDirection = increaseDirection && (increaseDirection === "loosened" ? "tightened" : "loosened");
  return [
    { outcome: "changed", field, before, after, direction: after > before ? increaseDirection : decreaseDirection },
  ];
}

/** Detects a change in an optional numeric `field`. Declaring it loosens the rule, and removing it tightens it. */
function detectOptionalFieldChange(
  rule: Rule,
  field: string,
  read: FieldReader,
  increaseDirection: Direction,
): RuleChange[] {
  const readOrZero: FieldReader = (verdict) => read(verdict) ?? 0;
  const [before, after] = [getCommonValue(rule.before, readOrZero), getCommonValue(rule.after, readOrZero)];
  if (before === null || after === null) return [{ outcome: "unknown", field }];
  if (before === after) return [];
  const isLoosened = before === 0 || (after !== 0 && after > before === (increaseDirection === "loosened"));
  const direction = isLoosened ? "loosened" : "tightened";
  return [{ outcome: "changed", field, before: before || null, after: after || null, direction }];
}

function getRequestedSampleCount(verdict: Verdict): number | undefined {
  return getIntegerField(verdict.metadata, "samples") ?? (verdict.status === "error" ? undefined : 1);
}

/** The value that `read` returns for all `verdicts`, ignoring undefined; null if there are none or several. */
function getCommonValue(verdicts: readonly Verdict[], read: FieldReader): number | null {
  let commonValue: number | null = null;
  for (const verdict of verdicts) {
    const value = read(verdict);
    if (value === undefined) continue;
    if (commonValue !== null && commonValue !== value) return null;
    commonValue = value;
  }
  return commonValue;
}

function classifyExpansion(rule: Rule, allRules: readonly Rule[]): RuleDelta["expansion"] {
  const aggregate = rule.scope === "run" ? parseGroupedName(getRuleName(rule)) : undefined;
  if (aggregate === undefined) return "";
  const wasGrouped = allRules.some(({ before: [first] }) => first && parseGroupedName(first.assertion) === aggregate);
  return wasGrouped ? "new_group" : "now_grouped";
}
