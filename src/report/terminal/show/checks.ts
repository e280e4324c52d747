import type { CaseDetails } from "../../../core/compare/case-details.ts";
import type { Outcome, Row } from "../../../core/compare/row.ts";
import type { Verdict } from "../../../core/run/run.ts";
import { getOutputScores } from "../../../core/statistics/false-alarms/outputs.ts";
import { toText } from "../../../util/json.ts";
import type { CompareMessages } from "../../messages/compare.ts";
import type { InspectMessages } from "../../messages/inspect.ts";
import {
  describeCheckLimits,
  describeScores,
  describeUncountedChange,
  getSampleScores,
} from "../../summary/row-detail.ts";
import { formatScore, toSingleLine } from "../../text.ts";
import { type Colors, indentQuotedText } from "../layout.ts";

export type ShowMessages = InspectMessages & Pick<CompareMessages, "run" | "kinds" | "isBaseline">;

/** The key order is the display order, most severe first. */
const OUTCOME_COLORS: Readonly<Record<Outcome, keyof Colors>> = {
  regressed: "red",
  errored: "yellow",
  missing: "yellow",
  new: "bold",
  improved: "green",
  unchanged: "bold",
};

/** Returns one block of lines per check of the case. */
export function renderChecks({ rows, before }: CaseDetails, messages: ShowMessages, colors: Colors): string[][] {
  const rowsByOutcome = Map.groupBy(rows, (row): string => row.outcome);
  return Object.keys(OUTCOME_COLORS)
    .flatMap((outcome) => rowsByOutcome.get(outcome) ?? [])
    .map((row) => renderRow(row, before !== undefined, messages, colors));
}

function renderRow(row: Row, hasBaseline: boolean, messages: ShowMessages, colors: Colors): string[] {
  const { before, after, outcome, calibration } = row;
  const changeLabel = row.unconfirmed
    ? messages.kinds.unconfirmed
    : describeUncountedChange(row, messages) || messages.outcomes[outcome];
  const remarks = [
    hasBaseline && outcome !== "errored" && changeLabel,
    after && !calibration && messages.status[after.status],
  ];
  const applyColor = colors[calibration ? "bold" : OUTCOME_COLORS[outcome]];
  const renderSide = (label: string, verdict: Verdict | undefined): string[] => {
    if (verdict === undefined) return [];
    const scores = getSampleScores(verdict).map(formatScore).join(" ");
    const heading = [label, scores && `${messages.samples} ${scores}`].filter(Boolean).join(" · ");
    return [...(heading ? [colors.dim(`  ${heading}`)] : []), ...renderReasons(verdict, messages)];
  };
  const runLines = renderSide("", after);
  const isSameInBothRuns = before === undefined || renderSide("", before).join("\n") === runLines.join("\n");
  const limits = describeCheckLimits(row, messages).join(" · ");
  return [
    [
      colors.bold(applyColor(toSingleLine(row.check))),
      applyColor(describeScores(row)),
      remarks.filter(Boolean).join(", "),
    ]
      .filter(Boolean)
      .join("  "),
    ...(limits ? [colors.dim(`  ${limits}`)] : []),
    ...(isSameInBothRuns ? runLines : [...renderSide(messages.baseline, before), ...renderSide(messages.run, after)]),
  ];
}

/** Renders each sample's reason if recorded, otherwise the verdict's reason. */
function renderReasons(verdict: Verdict, messages: ShowMessages): string[] {
  const { reasons } = verdict.metadata;
  const verdictReason = verdict.reason === undefined ? [`  (${messages.withheld})`] : indentQuotedText(verdict.reason);
  const scores = verdict.samples ? getOutputScores(verdict) : getSampleScores(verdict);
  // A custom check may store its own `metadata.reasons`, unrelated to samples.
  if (!Array.isArray(reasons) || reasons.length !== verdict.metadata.samples) return verdictReason;
  // An errored sample has a reason but no score. Unless its index is recorded, scores cannot be matched to reasons.
  const scoreLabels = scores.map((score) => (Number.isNaN(score) ? messages.status.error : formatScore(score)));
  const prefixes = reasons.map(
    (_, sampleIndex) =>
      `  #${sampleIndex + 1} ${scoreLabels.length === reasons.length ? `${scoreLabels[sampleIndex]} ` : ""}`,
  );
  const width = prefixes.reduce((maxWidth, prefix) => Math.max(maxWidth, prefix.length), 0);
  const lines = reasons.flatMap((reason, sampleIndex) =>
    indentQuotedText(toText(reason), "│ ").map(
      (line, lineIndex) => (lineIndex === 0 ? (prefixes[sampleIndex] as string) : "").padEnd(width) + line,
    ),
  );
  return verdict.status === "error" ? [...verdictReason, ...lines] : lines;
}
