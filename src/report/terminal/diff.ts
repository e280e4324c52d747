import { mapSides, SIDES } from "../../core/compare/diff.ts";
import { joinHunks } from "../../util/line-diff.ts";
import { type DiffSummary, describeDiffRow } from "../summary/diff.ts";
import type { FileText } from "../summary/diff-systems.ts";
import { escapeControlCharacters, toSingleLine } from "../text.ts";
import { renderStep } from "./compare.ts";
import { alignColumns, type Colors, joinBlocks } from "./layout.ts";

const MAX_COUNT = { rows: 30, lines: 30 };
const MAX_CELL_LENGTH = 60;

/** `seeAllCommand` is the command that prints the full diff. If it is absent, nothing is truncated. */
export function renderDiff(summary: DiffSummary, colors: Colors, seeAllCommand?: string): string {
  const { messages, keys, systems } = summary;
  const formatCell = (text: string): string => toSingleLine(text, seeAllCommand ? MAX_CELL_LENGTH : Infinity);
  const labels = mapSides((side) => toSingleLine(summary.labels[side]));
  const labelWidth = Math.max(labels.left.length, labels.right.length);
  const renderTable = (rows: readonly (readonly string[])[]): string[] =>
    alignColumns(rows.map((row) => row.map(formatCell))).map((line, index) => (index === 0 ? colors.dim(line) : line));

  let isTruncated = false;
  const renderTruncated = <Item>(
    items: readonly Item[],
    maxCount: number,
    render: (items: Item[]) => string[],
  ): string[] => {
    const omittedCount = seeAllCommand ? Math.max(0, items.length - maxCount) : 0;
    isTruncated ||= omittedCount > 0;
    return [
      ...render(items.slice(0, items.length - omittedCount)),
      ...(omittedCount > 0 ? [messages.omittedCount(omittedCount)] : []),
    ];
  };

  const renderFile = ({ path, remark, hunks }: FileText): string[] => [
    toSingleLine(`${path}: ${remark}`),
    ...renderTruncated(joinHunks(hunks, { side: undefined, text: "…" }), MAX_COUNT.lines, (lines) =>
      lines.map(({ side, text }) => {
        const line = `  ${(side ? labels[side] : "").padEnd(labelWidth)} │ ${escapeControlCharacters(text)}`;
        return side ? line : colors.dim(line);
      }),
    ),
  ];
  const settings = systems.settings.map(({ name, left, right }) => [name, left, right]);
  const differences = [
    ...(settings.length > 0 ? renderTable([["", labels.left, labels.right], ...settings]) : []),
    ...systems.files.flatMap(renderFile),
  ];
  const checks = renderTruncated(summary.rows, MAX_COUNT.rows, (rows) => {
    const cells = rows.map((row) => {
      const { subject, left, right, favours, remark } = describeDiffRow(row, summary);
      return [subject, left, right, favours, remark];
    });
    return cells.length > 0
      ? renderTable([[messages.check, labels.left, labels.right, messages.favours, ""], ...cells])
      : [];
  });

  return joinBlocks(
    SIDES.map((side) => `${colors.bold(labels[side].padEnd(labelWidth))}  ${colors.dim(toSingleLine(keys[side]))}`),
    [
      differences.length > 0 && colors.bold(messages.systemsTitle),
      ...differences.map((line) => `  ${line}`),
      ...systems.remarks.map((remark) => toSingleLine(remark)),
    ],
    [colors.bold(toSingleLine(summary.headline)), ...summary.remarks.map((remark) => toSingleLine(remark))],
    checks,
    [
      isTruncated &&
        seeAllCommand !== undefined &&
        renderStep({ label: messages.seeAll, command: seeAllCommand }, colors),
    ],
  );
}
