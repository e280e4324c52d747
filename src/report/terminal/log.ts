import type { Log } from "../../core/history/log.ts";
import type { ModelChange, ModelIdentity, Span } from "../../core/history/model-identity.ts";
import type { Spread } from "../../core/history/spread.ts";
import type { Locale } from "../messages/locale.ts";
import { LOG_MESSAGES, type LogMessages } from "../messages/log.ts";
import { formatScore, formatTime, toSingleLine } from "../text.ts";
import { alignColumns, type Colors, joinBlocks } from "./layout.ts";
import { renderDecision } from "./register.ts";

export function renderLog(log: Log, locale: Locale, colors: Colors): string {
  const messages = LOG_MESSAGES[locale];
  const renderSection = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [colors.bold(title), ...lines.map((line) => `  ${line}`)];
  const renderTable = (rows: string[][]): string[] =>
    alignColumns(rows.map((cells) => cells.map((cell) => toSingleLine(cell))));
  // Omit the spans of a side that never declared a model.
  const hasDeclaredModel = ({ side }: Span): boolean =>
    log.spans.some((span) => span.side === side && span.absence !== "declared_nothing");
  const warnings = [
    ...log.unreadFiles.map(({ refusalMessage }) => refusalMessage),
    log.registerError,
    log.register_torn ? messages.truncatedRegister : undefined,
  ];
  return joinBlocks(
    [colors.bold(toSingleLine(formatHeadline(log, messages))), describeBaseline(log, messages)],
    log.rolls.map((change) => colors.yellow(`! ${toSingleLine(describeModelChange(change, messages))}`)),
    renderSection(
      messages.models,
      renderTable(log.spans.filter(hasDeclaredModel).map((span) => getSpanCells(span, messages))),
    ),
    renderSection(messages.aggregates, renderTable(log.spread.map((spread) => getSpreadCells(spread, messages)))),
    renderSection(
      messages.decisions,
      log.register.flatMap((entry) => renderDecision(entry, messages, colors)),
    ),
    [
      log.on_record_not_read.length > 0 && colors.dim(messages.runsNotLocal(log.on_record_not_read.length)),
      ...warnings.map((refusalMessage) => refusalMessage && colors.yellow(`! ${toSingleLine(refusalMessage)}`)),
    ],
  );
}

function formatHeadline({ tenant, suite, runs, replays, first, last, window }: Log, messages: LogMessages): string {
  const noRunsText = window.since || window.until ? messages.noRunsInWindow : messages.noRuns;
  const rejudged = replays.length > 0 ? ` (${messages.rejudged(replays.length)})` : "";
  return `${tenant}/${suite}: ${first && last ? `${messages.runCount(runs)}${rejudged}, ${formatPeriod(first, last)}` : noRunsText}`;
}

function describeBaseline({ reference }: Log, messages: LogMessages): string | undefined {
  if (reference === null) return undefined;
  const promotedAt = reference.promoted_at ? `, ${messages.promoted} ${formatTime(reference.promoted_at)}` : "";
  const model = reference.target.provider ? `, ${describeModelIdentity(reference.target, messages)}` : "";
  return toSingleLine(`${messages.baseline} ${reference.key}${promotedAt}${model}`);
}

function formatPeriod(first: string, last: string): string {
  return [...new Set([first, last].map(formatTime))].join(" – ");
}

function describeModelChange(change: ModelChange, messages: LogMessages): string {
  const requestedModel = `${messages.sides[change.side]} ${change.provider}/${change.sent}`;
  const period = messages.between(formatTime(change.last_before), formatTime(change.first_after));
  return `${messages.modelChanged(requestedModel, change.before, change.after)}, ${period}`;
}

function describeModelIdentity({ provider, sent, answered, absence }: ModelIdentity, messages: LogMessages): string {
  const requestedModel = provider ? `${provider}/${sent[0]}` : sent.join(", ");
  if (absence === null) return `${requestedModel} → ${answered}`;
  return requestedModel ? `${requestedModel} (${messages.absenceReasons[absence]})` : messages.absenceReasons[absence];
}

function getSpanCells(span: Span, messages: LogMessages): string[] {
  return [
    messages.sides[span.side],
    formatPeriod(span.first_seen, span.last_seen),
    messages.runCount(span.runs),
    span.environments.join(", "),
    describeModelIdentity(span, messages),
  ];
}

function getSpreadCells({ name, latest, reference, low, high, runs }: Spread, messages: LogMessages): string[] {
  return [
    name,
    `${messages.latest} ${formatScore(latest)}`,
    reference === null ? "" : `baseline ${formatScore(reference)}`,
    runs === 0 ? messages.noRepeats : messages.repeatRange(formatScore(low), formatScore(high), runs),
  ];
}
