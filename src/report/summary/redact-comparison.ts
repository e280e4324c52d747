import { computeArtifactDeltas } from "../../core/compare/artifacts.ts";
import type { Row } from "../../core/compare/row.ts";
import type { StoredComparison } from "../../core/compare/staleness.ts";
import type { RunAssessment } from "../../core/run/assessment.ts";
import { computeConfigDeltas } from "../../core/run/config.ts";
import { createNameRedactor, type NameRedactor } from "../../core/run/imported-names.ts";
import { type Disclosure, redactRun, redactVerdict } from "../../core/run/redact.ts";

/** Keeps the outcomes and substitutes the redacted text. Comparing the redacted runs could change the exit code. */
export function redactComparison(comparison: StoredComparison, disclosure: Disclosure = {}): StoredComparison {
  const { cases, falseAlarms, knownFlakes, lostEvidence, pins } = comparison;
  const names = createNameRedactor(comparison.run, comparison.baseline);
  const { redactCaseId, redactCheckName } = names;
  const run = redactRun(comparison.run, disclosure, names);
  const baseline = redactRun(comparison.baseline, disclosure, names);
  const rows = comparison.rows.map(
    (row): Row => ({
      ...row,
      caseId: row.caseId && redactCaseId(row.caseId),
      check: redactCheckName(row.check),
      before: row.before && redactVerdict(row.before, disclosure, names),
      after: row.after && redactVerdict(row.after, disclosure, names),
    }),
  );
  return {
    ...comparison,
    run,
    baseline,
    rows,
    stale: comparison.stale.map((reason) => ("paths" in reason ? { ...reason, paths: [] } : reason)),
    knownFlakes: new Set(rows.filter((_, index) => knownFlakes?.has(comparison.rows[index] as Row))),
    assessment: redactAssessment(comparison.assessment, names),
    lostEvidence: {
      ...lostEvidence,
      newlySuspended: lostEvidence.newlySuspended.map(redactCaseId),
      editedCases: lostEvidence.editedCases.map(redactCaseId),
    },
    // Whether a case's data or a withheld artifact changed is also withheld, unless the exit code depends on it.
    cases: { ...cases, added: cases.added.map(redactCaseId), removed: cases.removed.map(redactCaseId), edited: [] },
    artifacts: computeArtifactDeltas(baseline, run).map((delta) =>
      pins.drifted.includes(delta.path) ? { ...delta, outcome: "changed" as const } : delta,
    ),
    targetConfig: computeConfigDeltas(baseline.target_config, run.target_config),
    judgeConfig: computeConfigDeltas(baseline.judge_config, run.judge_config),
    rules: comparison.rules.map((delta) => ({ ...delta, rule: redactCheckName(delta.rule) })),
    falseAlarms: falseAlarms && {
      ...falseAlarms,
      checks: falseAlarms.checks.map((change) => ({ ...change, check: redactCheckName(change.check) })),
    },
  };
}

export function redactAssessment(assessment: RunAssessment, { redactCaseId }: NameRedactor): RunAssessment {
  return { ...assessment, unjudged: assessment.unjudged.map(redactCaseId) };
}
