import type { FindingView, GroupView } from "../findings/finding.ts";
import type { FindingsView } from "../findings/view.ts";
import { toSingleLine } from "../text.ts";
import { renderStep } from "./compare.ts";
import { alignColumns, type Colors, joinBlocks } from "./layout.ts";

const MAX_LENGTH = { subject: 100, line: 240 };

const VERDICT_STYLES = { found: ["!", "yellow"], quiet: ["✓", "green"], insufficient: ["?", "yellow"] } as const;

export function renderFindings(view: FindingsView, colors: Colors): string {
  const [sign, color] = VERDICT_STYLES[view.verdict];
  return joinBlocks(
    [colors.bold(colors[color](`${sign} ${view.headline}`)), ...view.coverage.map((line) => colors.dim(`  ${line}`))],
    ...view.findings.map((finding) => renderFinding(finding, colors)),
    view.groups.length === 0
      ? []
      : ["Every tally, newest first:", ...view.groups.flatMap((group) => renderGroup(group, colors))],
    [
      view.omittedCount > 0 && `… and ${view.omittedCount} more. Add --all to see them.`,
      ...view.remarks.map((remark) => colors.dim(remark)),
      ...view.nextSteps.map((step) => renderStep(step, colors)),
    ],
  );
}

function renderFinding(finding: FindingView, colors: Colors): string[] {
  const { isFlake, subject, counts, title, sharedConditions, caveat, nextSteps } = finding;
  const details = [
    ...(isFlake ? [] : renderContexts(finding)),
    colors.dim(`Equal: ${toSingleLine(sharedConditions, MAX_LENGTH.line)}`),
    ...(caveat ? [colors.dim(caveat)] : []),
    ...nextSteps.map((step) => renderStep(step, colors)),
  ];
  const heading = `${colors.yellow(isFlake ? "~" : "≠")} ${colors.bold(toSingleLine(subject, MAX_LENGTH.subject))}`;
  return [`${heading}  ${counts}  ${colors.yellow(`(${title})`)}`, ...indentLines(details)];
}

function renderGroup(group: GroupView, colors: Colors): string[] {
  const heading = `${toSingleLine(group.subject, MAX_LENGTH.subject)}  ${colors.dim(toSingleLine(group.revision, MAX_LENGTH.line))}`;
  return indentLines([heading, ...indentLines(renderContexts(group))]);
}

function renderContexts({ contexts, omittedContextCount }: GroupView): string[] {
  const lines = alignColumns(contexts.map(({ label, counts }) => [`${toSingleLine(label)}:`, counts]));
  return omittedContextCount > 0 ? [...lines, `… and ${omittedContextCount} more`] : lines;
}

function indentLines(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
