import type { Row } from "../../../core/compare/row.ts";
import type { Run } from "../../../core/run/run.ts";
import type { CommandLine } from "../../../util/command-line.ts";
import type { InspectMessages } from "../../messages/inspect.ts";
import type { ItemText, Severity } from "../../summary/items.ts";
import { describeCheckLimits, getSampleScores } from "../../summary/row-detail.ts";
import type { NextStep } from "../../summary/summary.ts";
import { formatScore, toSingleLine } from "../../text.ts";
import { type Colors, indentQuotedText } from "../layout.ts";

export interface Entry extends Partial<ItemText> {
  readonly subject: string;
  /** The source of the threshold, tolerance, noise floor and sample scores to show. */
  readonly row?: Partial<Row>;
}

export interface Section {
  readonly title: string;
  readonly severity?: Severity;
  readonly entries: readonly Entry[];
}

const SEVERITY_COLORS: Readonly<Record<Severity, keyof Colors>> = {
  worse: "red",
  unjudged: "yellow",
  note: "bold",
  better: "green",
};

export function renderSection(
  { title, severity = "note", entries }: Section,
  messages: InspectMessages,
  colors: Colors,
): string[] {
  if (entries.length === 0) return [];
  const applyColor = colors[SEVERITY_COLORS[severity]];
  const lines = entries.flatMap(({ subject, scores, remark, reason, row = {} }) => {
    const samples = [row.before, row.after].flatMap((verdict) =>
      verdict && getSampleScores(verdict).length > 0 ? getSampleScores(verdict).map(formatScore).join(" ") : "–",
    );
    const hasSamples = samples.some((side) => side !== "–");
    const details = [
      ...describeCheckLimits(row, messages),
      ...(hasSamples ? [`${messages.samples} ${samples.slice(row.before ? 0 : 1).join(" → ")}`] : []),
    ];
    const cells = [
      toSingleLine(subject),
      scores && applyColor(scores),
      remark && remark !== title && `(${toSingleLine(remark)})`,
    ];
    return [
      `  ${cells.filter(Boolean).join("  ")}`,
      ...(details.length > 0 ? [colors.dim(`    ${details.join(" · ")}`)] : []),
      ...(reason ? indentQuotedText(reason, "    │ ") : []),
    ];
  });
  return [colors.bold(applyColor(`${title.charAt(0).toUpperCase()}${title.slice(1)} (${entries.length})`)), ...lines];
}

export function buildSuspendedSection({ results }: Run, messages: InspectMessages): Section {
  const suspended = results.filter((result) => result.suspended);
  return {
    title: messages.suspended,
    entries: suspended.map((result) => ({ subject: result.case_id, reason: result.suspended_reason })),
  };
}

export function buildShowStep(
  caseId: string | undefined,
  runKey: string,
  messages: InspectMessages,
  command: CommandLine,
): NextStep[] {
  if (caseId === undefined) return [];
  const args = caseId.startsWith("-") ? ["--run", runKey, "--", caseId] : [caseId, "--run", runKey];
  return [{ label: messages.showCase, command: command("show", ...args) }];
}
