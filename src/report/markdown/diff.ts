import { SIDES } from "../../core/compare/diff.ts";
import { joinHunks } from "../../util/line-diff.ts";
import { type DiffSummary, describeDiffRow } from "../summary/diff.ts";
import type { FileText } from "../summary/diff-systems.ts";
import { toSingleLine } from "../text.ts";
import {
  escapeMarkdown,
  joinParagraphs,
  renderBulletList,
  renderCodeBlock,
  renderTable,
  renderWithinLimit,
} from "./syntax.ts";

const MAX_ROWS = 100;
const MAX_LINE_LENGTH = 500;

/** Neither run is a baseline, so there are no +/− signs or colors. The result fits in a pull-request comment. */
export function renderDiffMarkdown(summary: DiffSummary): string {
  return renderWithinLimit((maxRows) => renderTruncatedDiff(summary, maxRows), MAX_ROWS);
}

function renderTruncatedDiff(summary: DiffSummary, maxRows: number): string {
  const { messages, keys, labels, systems } = summary;
  const describeOmitted = ({ length }: readonly unknown[]): string | false =>
    length > maxRows && messages.omittedCount(length - maxRows);
  const renderRows = <Row>(header: string[], rows: readonly Row[], getCells: (row: Row) => string[]): string => {
    const escapeCells = (cells: string[]): string[] => cells.map((cell) => escapeMarkdown(cell));
    return joinParagraphs(
      renderTable(escapeCells(header), rows.slice(0, maxRows).map(getCells).map(escapeCells)),
      describeOmitted(rows),
    );
  };
  const labelWidth = Math.max(labels.left.length, labels.right.length);
  const renderFile = ({ path, remark, hunks }: FileText): string => {
    const lines = joinHunks(hunks, { side: undefined, text: "…" });
    const labelledLines = lines
      .slice(0, maxRows)
      .map(({ side, text }) =>
        toSingleLine(`${(side ? labels[side] : "").padEnd(labelWidth)} │ ${text}`, MAX_LINE_LENGTH),
      );
    return joinParagraphs(
      escapeMarkdown(`${path}: ${remark}`),
      labelledLines.length > 0 && renderCodeBlock(labelledLines, "text"),
      describeOmitted(lines),
    );
  };
  return joinParagraphs(
    `### ${messages.title}`,
    SIDES.map((side) => `- **${escapeMarkdown(labels[side])}**: ${escapeMarkdown(keys[side])}`).join("\n"),
    `#### ${messages.systemsTitle}`,
    renderRows(["", labels.left, labels.right], systems.settings, ({ name, left, right }) => [name, left, right]),
    ...systems.files.slice(0, maxRows).map(renderFile),
    describeOmitted(systems.files),
    ...systems.remarks.map((remark) => escapeMarkdown(remark)),
    `#### ${escapeMarkdown(summary.headline, 1000)}`,
    renderBulletList(summary.remarks, MAX_ROWS, messages.omittedCount),
    renderRows([messages.check, labels.left, labels.right, messages.favours, ""], summary.rows, (row) => {
      const { subject, left, right, favours, remark } = describeDiffRow(row, summary);
      return [subject, left, right, favours, remark];
    }),
  );
}
