import { isChange } from "../../../core/compare/artifacts.ts";
import type { Comparison } from "../../../core/compare/compare.ts";
import type { Row } from "../../../core/compare/row.ts";
import { computeScoreDistributions } from "../../../core/compare/score-distributions.ts";
import type { StoredComparison } from "../../../core/compare/staleness.ts";
import { countVerdicts, isModelNameEchoed } from "../../../core/run/assessment.ts";
import type { Verdict } from "../../../core/run/run.ts";
import { getStatus } from "../../../core/run/sampling.ts";
import type { CommandLine } from "../../../util/command-line.ts";
import { computeLineDiff, groupHunks, joinHunks } from "../../../util/line-diff.ts";
import { INSPECT_MESSAGES, type InspectMessages } from "../../messages/inspect.ts";
import type { Locale } from "../../messages/locale.ts";
import { describeItem, SEVERITY } from "../../summary/items.ts";
import { describeScores, describeUncountedChange } from "../../summary/row-detail.ts";
import { type Summary, summarizeComparison } from "../../summary/summary.ts";
import { escapeControlCharacters, formatRowName, toSingleLine } from "../../text.ts";
import { renderComparison, renderStep } from "../compare.ts";
import { type Colors, joinBlocks } from "../layout.ts";
import { buildShowStep, buildSuspendedSection, type Entry, renderSection } from "./sections.ts";

/** Renders the output of `compare` untruncated, with each row's limits and sample scores. */
export function renderExplanation(
  comparison: StoredComparison,
  locale: Locale,
  colors: Colors,
  command: CommandLine,
): string {
  const summary = summarizeComparison(comparison, locale, command);
  const messages = INSPECT_MESSAGES[locale];
  const verdict = renderComparison({ ...summary, items: [], changes: [], remarks: [], next: [] }, colors, command);
  const listedRows = new Set(summary.items.flatMap((item) => item.rows));
  const otherRows = comparison.rows.filter((row) => !listedRows.has(row));
  const buildEntry = (row: Row): Entry => ({
    subject: formatRowName(row.caseId, row.check),
    scores: describeScores(row),
    remark: describeUncountedChange(row, messages),
    row,
  });
  const suspendedSection = buildSuspendedSection(comparison.run, messages);
  const newlySuspendedIds = new Set(comparison.lostEvidence.newlySuspended);
  const sections = [
    ...[...Map.groupBy(summary.items, (item) => item.kind)].map(([kind, items]) => ({
      title: summary.messages.kinds[kind],
      severity: SEVERITY[kind],
      entries: items.map((item) => ({ ...describeItem(item, comparison, summary.messages), row: item.rows[0] })),
    })),
    { title: messages.uncountedChanges, entries: otherRows.filter(({ delta }) => delta).map(buildEntry) },
    {
      title: messages.newChecks,
      entries: otherRows.filter(isNewAndPassing).map((row) => ({ ...buildEntry(row), row: {} })),
    },
    { ...suspendedSection, entries: suspendedSection.entries.filter(({ subject }) => !newlySuspendedIds.has(subject)) },
  ];
  const firstCaseId = [...listedRows].find((row) => row.scope === "case")?.caseId;
  return joinBlocks(
    [verdict.trimEnd()],
    ...sections.map((section) => renderSection(section, messages, colors)),
    renderChanges(summary, colors),
    ...renderFiles(comparison, colors),
    [...describeCases(comparison, messages), ...summary.remarks, ...describeCaveats(comparison, messages)].map((line) =>
      toSingleLine(line),
    ),
    [...buildShowStep(firstCaseId, comparison.runKey, messages, command), ...summary.next].map((step) =>
      renderStep(step, colors),
    ),
  );
}

function isNewAndPassing({ after, delta, calibration }: Row): boolean {
  return after?.status === "pass" && delta === null && !calibration;
}

function renderChanges({ changes, messages }: Summary, colors: Colors): string[] {
  return changes.length > 0
    ? [colors.bold(messages.changed), ...changes.map((change) => `  ${toSingleLine(change)}`)]
    : [];
}

function renderFiles({ artifacts }: Comparison, colors: Colors): string[][] {
  const lineStyles = { added: ["+", colors.green], removed: ["−", colors.red], kept: [" ", colors.dim] } as const;
  return artifacts.filter(isChange).map(({ path, before, after }) => {
    if (before?.text === undefined || after?.text === undefined) return [];
    const lines = joinHunks(
      groupHunks(computeLineDiff(before.text, after.text), 2).map((hunk) =>
        hunk.map(({ kind, text }) => lineStyles[kind][1](`  ${lineStyles[kind][0]} ${escapeControlCharacters(text)}`)),
      ),
      colors.dim("  …"),
    );
    return lines.length > 0 ? [colors.bold(toSingleLine(path)), ...lines] : [];
  });
}

function describeCases({ cases }: Comparison, messages: InspectMessages): string[] {
  return (["added", "removed", "edited"] as const)
    .filter((change) => cases[change].length > 0)
    .map((change) => `${messages.caseChanges[change]}: ${cases[change].join(", ")}`);
}

/** Lists caveats: uncompared settings, borderline verdicts, more extreme judge scores and an echoed model name. */
function describeCaveats(comparison: Comparison, messages: InspectMessages): string[] {
  const { run, rows, artifacts, targetConfig, judgeConfig, rules } = comparison;
  const uncomparedNames = [
    ...artifacts.map(({ outcome, path }) => ({ outcome, name: path })),
    ...[...targetConfig, ...judgeConfig].map(({ outcome, field }) => ({ outcome, name: field })),
    ...rules.map(({ outcome, rule, field }) => ({ outcome, name: `${rule} ${field}`.trim() })),
  ].flatMap(({ outcome, name }) => (outcome === "unknown" ? name : []));
  const borderlineCount = countVerdicts(
    run.results.filter(({ calibration }) => !calibration),
    isBorderline,
  );
  const extremeScoreNotes = computeScoreDistributions(rows).map(
    ({ check, run: runScores, reference: baselineScores }) =>
      baselineScores !== null &&
      runScores.extremes * baselineScores.scores > baselineScores.extremes * runScores.scores &&
      messages.extremeScores(
        check,
        `${runScores.extremes}/${runScores.scores}`,
        `${baselineScores.extremes}/${baselineScores.scores}`,
      ),
  );
  return [
    uncomparedNames.length > 0 && messages.notCompared([...new Set(uncomparedNames)].join(", ")),
    borderlineCount > 0 && messages.borderlineChecks(borderlineCount),
    ...extremeScoreNotes,
    isModelNameEchoed(run) && messages.modelNameEchoed,
  ].filter((caveat) => caveat !== false);
}

function isBorderline({ samples = [], threshold }: Verdict): boolean {
  return new Set(samples.map((score) => getStatus(score, threshold))).size > 1;
}
