import type { Comparison } from "../../core/compare/compare.ts";
import type { CommandLine } from "../../util/command-line.ts";
import type { CompareMessages } from "../messages/compare.ts";
import { describeItem, filterProblems, type Item, type ItemKind, SEVERITY, type Severity } from "../summary/items.ts";
import type { NextStep, Summary } from "../summary/summary.ts";
import { toSingleLine } from "../text.ts";
import { type Colors, joinBlocks } from "./layout.ts";

const MAX_COUNT = { problems: 15, notes: 5, improvements: 3, changes: 12 };
const MAX_LENGTH = { subject: 100, reason: 300, change: 160 };

/** Each color has a symbol, for output without color. */
const ITEM_STYLES: Readonly<Record<ItemKind, readonly [sign: string, color: keyof Colors]>> = {
  regressed: ["▼", "red"],
  canary: ["◆", "red"],
  errored: ["!", "yellow"],
  scale: ["!", "yellow"],
  failing: ["✗", "yellow"],
  missing: ["−", "yellow"],
  suspended: ["−", "yellow"],
  edited: ["~", "yellow"],
  incomplete: ["!", "yellow"],
  suspect: ["▽", "yellow"],
  unconfirmed: ["▽", "yellow"],
  incomparable: ["~", "dim"],
  improved: ["▲", "green"],
};
const VERDICT_STYLES = [
  ["✓", "green"],
  ["✗", "red"],
  ["?", "yellow"],
] as const;

export function renderComparison(summary: Summary, colors: Colors, command: CommandLine): string {
  const { comparison, messages, items } = summary;
  const [sign, color] = VERDICT_STYLES[summary.exitCode];
  const keyWidth = messages.againstBaseline.length;
  const renderedItems = renderItems(items, comparison, messages, colors);
  const seeAllStep = { label: messages.seeAll, command: command("explain", "--run", comparison.runKey) };
  return joinBlocks(
    [
      ...summary.stalenessWarnings.map((warning) => colors.yellow(`! ${toSingleLine(warning)}`)),
      colors.bold(colors[color](`${sign} ${summary.headline}`)),
      colors.dim(`  ${messages.run.padEnd(keyWidth)} ${toSingleLine(comparison.runKey)}`),
      colors.dim(`  ${messages.againstBaseline} ${toSingleLine(comparison.baselineKey)}`),
    ],
    renderedItems.lines,
    [...renderChanges(summary.changes, messages), ...summary.remarks.map((remark) => toSingleLine(remark))],
    [...(renderedItems.omittedCount > 0 ? [seeAllStep] : []), ...summary.next].map((step) => renderStep(step, colors)),
  );
}

export function renderItems(
  items: readonly Item[],
  comparison: Comparison,
  messages: CompareMessages,
  colors: Colors,
): { lines: string[]; omittedCount: number } {
  const filterBySeverity = (severity: Severity): Item[] => items.filter(({ kind }) => SEVERITY[kind] === severity);
  const shownItems = [
    ...filterProblems(items).slice(0, MAX_COUNT.problems),
    ...filterBySeverity("note").slice(0, MAX_COUNT.notes),
    ...filterBySeverity("better").slice(0, MAX_COUNT.improvements),
  ];
  const omittedCount = items.length - shownItems.length;
  const lines = shownItems.flatMap((item) => {
    const { subject, scores, remark, reason } = describeItem(item, comparison, messages);
    const [sign, color] = ITEM_STYLES[item.kind];
    const cells = [
      toSingleLine(subject, MAX_LENGTH.subject),
      scores && colors[color](scores),
      remark && colors.dim(`(${remark})`),
    ];
    const line = `${colors[color](sign)} ${cells.filter(Boolean).join("  ")}`;
    return reason ? [line, `  ${colors.dim(toSingleLine(reason, MAX_LENGTH.reason))}`] : [line];
  });
  return { lines: omittedCount > 0 ? [...lines, messages.omittedCount(omittedCount)] : lines, omittedCount };
}

function renderChanges(changes: readonly string[], messages: CompareMessages): string[] {
  const shownChanges = changes.slice(0, MAX_COUNT.changes).map((change) => toSingleLine(change, MAX_LENGTH.change));
  if (changes.length > shownChanges.length)
    shownChanges.push(messages.omittedCount(changes.length - shownChanges.length));
  if (shownChanges.length <= 2)
    return shownChanges.length === 0 ? [] : [`${messages.changed}: ${shownChanges.join(" · ")}`];
  return [`${messages.changed}:`, ...shownChanges.map((change) => `  ${change}`)];
}

export function renderStep({ label, command }: NextStep, colors: Colors): string {
  return `${label}: ${colors.cyan(toSingleLine(command))}`;
}
