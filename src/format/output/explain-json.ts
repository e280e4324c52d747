import { isChange } from "../../core/compare/artifacts.ts";
import type { Comparison } from "../../core/compare/compare.ts";
import { type Explanation, getExplanationExitCode, listVerdictsByStatus } from "../../core/compare/explanation.ts";
import type { Outcome, Row } from "../../core/compare/row.ts";
import { computeScoreDistributions } from "../../core/compare/score-distributions.ts";
import { countBorderlineVerdicts, countFlagged, countVerdicts, isModelNameEchoed } from "../../core/run/assessment.ts";
import { computeConfigDeltas } from "../../core/run/config.ts";
import { getSampleRange, type Run } from "../../core/run/run.ts";
import { compareCodePoints } from "../../python-compat/text.ts";
import { countMatches } from "../../util/collections.ts";
import { computeLineDiff, countChanges } from "../../util/line-diff.ts";
import { toFalseAlarmsJson, toNoiseJson } from "./compare-json.ts";
import type { CheckFact, ExplainJson, RunFact, SettingFact } from "./explain-schema.ts";
import { OUTPUT_VERSION } from "./json-output.ts";

export function toExplainJson(explanation: Explanation): ExplainJson {
  const { run } = explanation;
  const comparison = explanation.baseline && explanation;
  return {
    output_version: OUTPUT_VERSION,
    scope: comparison ? "comparison" : "run",
    exit_code: getExplanationExitCode(explanation),
    note: explanation.notes.join(" "),
    run_key: explanation.runKey,
    baseline_key: comparison?.baselineKey,
    unjudged_causes: comparison?.unjudgedCauses.length ? [...comparison.unjudgedCauses] : undefined,
    false_alarms: comparison && toFalseAlarmsJson(comparison),
    facts: [
      ...listRunFacts(explanation, comparison),
      ...(comparison ? listChangedSettings(comparison) : listRecordedSettings(run)),
      ...(comparison ? listChangedChecks(comparison.rows) : listFailingAndErroredChecks(run)),
      ...run.results
        .filter(({ suspended }) => suspended)
        .map(({ case_id }) => buildCheckFact("suspended", { case_id })),
    ],
  };
}

/** The fact kinds that are listed even when their count is 0. */
const ALWAYS_LISTED_KINDS: readonly string[] = ["cases", "checks", "unjudged", "suspended"];

function listRunFacts({ run, assessment }: Explanation, comparison: Comparison | undefined): RunFact[] {
  const rows = comparison?.rows ?? [];
  const toTrueOrUndefined = (condition: unknown): true | undefined => (condition ? true : undefined);
  // In output order. A number becomes the fact's `count`, and a boolean its `state`.
  const values: Record<Exclude<RunFact["kind"], "shape">, number | boolean | undefined> = {
    unreconciled: countFlagged(run, "unreconciled"),
    reference_unreconciled: comparison && countFlagged(comparison.baseline, "unreconciled"),
    calibration: assessment.calibrationFailures.length,
    comparability: toTrueOrUndefined(comparison?.judgeConfig.some(isChange)),
    rejudged: toTrueOrUndefined(run.rejudged_from),
    cases: run.results.length,
    checks: countVerdicts(run.results, () => true),
    misnamed: countFlagged(run, "misnamed"),
    unjudged: assessment.unjudged.length,
    suspended: assessment.suspended,
    on_the_line: countBorderlineVerdicts(run),
    denominator_moved: countMatches(rows, (row) => row.denominatorMoved),
    within_noise: countMatches(rows, (row) => row.withinNoise),
    suite_config: comparison && comparison.baseline.config_hash !== run.config_hash,
    echoed: toTrueOrUndefined(comparison && isModelNameEchoed(run, comparison.baseline)),
    canary: toTrueOrUndefined(comparison?.canaryMoved),
  };
  const buildRunFact = (kind: string, value?: number | boolean): RunFact => ({
    about: "run",
    kind: kind as RunFact["kind"],
    count: typeof value === "number" ? value : 0,
    state: typeof value === "boolean" ? value : null,
  });
  return [
    ...Object.entries(values)
      .filter(([kind, value]) => value !== undefined && (value !== 0 || ALWAYS_LISTED_KINDS.includes(kind)))
      .map(([kind, value]) => buildRunFact(kind, value)),
    ...computeScoreDistributions(rows).map((shape) => ({ ...buildRunFact("shape"), shape })),
  ];
}

function buildSettingFact(kind: SettingFact["kind"], name: string, overrides: Partial<SettingFact>): SettingFact {
  const defaults = { outcome: null, before: null, after: null, withheld: false, added: 0, removed: 0 };
  return { about: "setting", kind, name, ...defaults, ...overrides };
}

const CONFIG_KINDS = ["target", "judge"] as const;

function listChangedSettings(comparison: Comparison): SettingFact[] {
  const artifactFacts = comparison.artifacts.map(({ path, outcome, before, after }) => {
    const hasBothTexts = outcome === "changed" && before?.text !== undefined && after?.text !== undefined;
    const lines = hasBothTexts ? computeLineDiff(before.text, after.text) : [];
    return buildSettingFact("artifact", path, { outcome, withheld: outcome === "unknown", ...countChanges(lines) });
  });
  const configFacts = CONFIG_KINDS.flatMap((kind) =>
    comparison[`${kind}Config`].map(({ field, ...delta }) => buildSettingFact(kind, field, delta)),
  );
  const rules = comparison.rules.map(({ rule, field, outcome, before, after, direction, expansion }) =>
    buildSettingFact("rule", field ? `${rule}.${field}` : rule, {
      outcome,
      before,
      after,
      direction: direction || undefined,
      expansion: expansion || undefined,
    }),
  );
  return [...artifactFacts, ...configFacts, ...rules].filter(({ outcome }) => outcome !== "same");
}

function listRecordedSettings(run: Run): SettingFact[] {
  const artifactFacts = Object.entries(run.artifacts)
    .sort(([a], [b]) => compareCodePoints(a, b))
    .map(([path, { withheld = false }]) => buildSettingFact("artifact", path, { withheld }));
  const configFacts = CONFIG_KINDS.flatMap((kind) =>
    computeConfigDeltas({}, { ...run[`${kind}_config`], identities: [] })
      .sort((a, b) => Number(a.withheld) - Number(b.withheld))
      .map(({ field, after, withheld }) => buildSettingFact(kind, field, { after, withheld })),
  );
  return [...artifactFacts, ...configFacts];
}

function buildCheckFact(kind: CheckFact["kind"], overrides: Partial<CheckFact>): CheckFact {
  return {
    about: "check",
    kind,
    scope: "case",
    case_id: "",
    assertion: "",
    assertion_id: "",
    before: null,
    after: null,
    delta: null,
    threshold: null,
    before_interval: null,
    denominator_moved: false,
    ...toNoiseJson(undefined),
    noise_source: "",
    ...overrides,
  };
}

const OUTCOME_ORDER: readonly Outcome[] = ["regressed", "errored", "new", "missing", "improved", "unchanged"];

function listChangedChecks(rows: readonly Row[]): CheckFact[] {
  const isReportable = ({ calibration, outcome, before, after }: Row): boolean =>
    calibration ? after?.status === "error" : outcome !== "unchanged" || before?.score !== after?.score;
  // A fact has no `occurrence` field, so `before_interval` is null for a check that is duplicated in the baseline.
  const duplicatedRows = new Set(
    rows.flatMap((row, index) => (row.occurrence > 0 && row.before ? [rows[index - 1], row] : [])),
  );
  const byOutcome = Map.groupBy(rows.filter(isReportable), (row) => row.outcome);
  return OUTCOME_ORDER.flatMap((outcome) => byOutcome.get(outcome) ?? []).map((row) =>
    buildCheckFact(row.withinNoise ? "within_noise" : row.outcome, {
      scope: row.scope,
      case_id: row.caseId,
      assertion: row.check,
      assertion_id: row.checkId,
      before: row.before?.score ?? null,
      after: row.after?.score ?? null,
      delta: row.delta,
      threshold: row.after?.threshold ?? null,
      before_interval: duplicatedRows.has(row) ? null : (getSampleRange(row.before) ?? null),
      denominator_moved: row.denominatorMoved,
      ...toNoiseJson(row.floor),
      noise_source: row.floor ? "reference" : "",
    }),
  );
}

function listFailingAndErroredChecks(run: Run): CheckFact[] {
  return [...listVerdictsByStatus(run, "fail"), ...listVerdictsByStatus(run, "error")].map(
    ({ scope, caseId, verdict }) => {
      const range = verdict.status === "fail" ? getSampleRange(verdict) : undefined;
      return buildCheckFact(verdict.status === "fail" ? "failing" : "errored", {
        scope,
        case_id: caseId,
        assertion: verdict.assertion,
        assertion_id: verdict.assertion_id,
        after: verdict.score,
        threshold: verdict.threshold,
        ...toNoiseJson(range),
        noise_source: range ? "run" : "",
      });
    },
  );
}
