import type { CaseDetails, CaseSide } from "../../../core/compare/case-details.ts";
import type { Case } from "../../../core/run/case.ts";
import { keyOf } from "../../../core/run/key.ts";
import { getRunMetadata } from "../../../core/run/run.ts";
import { toText } from "../../../util/json.ts";
import { COMPARE_MESSAGES } from "../../messages/compare.ts";
import { INSPECT_MESSAGES } from "../../messages/inspect.ts";
import type { Locale } from "../../messages/locale.ts";
import { formatScore, toSingleLine } from "../../text.ts";
import { alignColumns, type Colors, indentQuotedText, joinBlocks } from "../layout.ts";
import { renderChecks, type ShowMessages } from "./checks.ts";
import { renderResponses } from "./responses.ts";

export function renderCaseDetails(details: CaseDetails, locale: Locale, colors: Colors): string {
  const { before, after, declared } = details;
  const { run, againstBaseline, kinds, isBaseline } = COMPARE_MESSAGES[locale];
  const messages = { ...INSPECT_MESSAGES[locale], run, kinds, isBaseline };
  const keys = [[run, keyOf(after.run)], ...(before ? [[againstBaseline, keyOf(before.run)]] : [])];
  const inputLines = declared ? renderInput(declared) : [];
  const missingAnswersNote = describeMissingAnswers(before, after, messages);
  return joinBlocks(
    [
      colors.bold(toSingleLine(details.caseId)),
      ...alignColumns(keys).map((line) => colors.dim(`  ${toSingleLine(line)}`)),
      ...describeCase(details, messages).map((remark) => colors.yellow(toSingleLine(remark))),
    ],
    ...renderChecks(details, messages, colors),
    [inputLines.length > 0 && colors.bold(messages.input), ...inputLines],
    ...renderResponses(details, messages, colors),
    [missingAnswersNote && colors.dim(missingAnswersNote)],
  );
}

function describeCase(details: CaseDetails, messages: ShowMessages): string[] {
  const { before, after } = details;
  const { run, result } = after;
  const band = result?.calibration;
  return [
    details.isBaseline && messages.isBaseline,
    getRunMetadata(run).partial && messages.partialRun,
    result === undefined && messages.notInRun,
    before && before.result === undefined && messages.notInBaseline,
    result?.suspended && [messages.isSuspended, result.suspended_reason].filter(Boolean).join(": "),
    result?.canary && messages.isCanary,
    band && messages.calibrationBand(formatScore(band.low), formatScore(band.high)),
    details.editedSinceBaseline && messages.caseEdited,
    details.editedSinceRun && messages.editedSinceRun,
  ].filter((remark) => typeof remark === "string");
}

function describeMissingAnswers(before: CaseSide | undefined, after: CaseSide, messages: ShowMessages): string | false {
  const wasAnswered = ({ result }: CaseSide): boolean =>
    result !== undefined && !result.suspended && !result.calibration && !result.error_kind;
  if (wasAnswered(after) && after.answers.length === 0) return messages.noAnswers;
  return before !== undefined && wasAnswered(before) && before.answers.length === 0 && messages.noBaselineAnswers;
}

function renderInput({ vars, context, expected, calibration }: Case): string[] {
  const fields: [string, unknown][] = [
    ...Object.entries(vars),
    ...context.map((passage): [string, unknown] => ["context", passage]),
    ...Object.entries({ expected, input: calibration?.input, output: calibration?.output }),
  ];
  return fields.flatMap(([name, value]) => {
    if (value === undefined) return [];
    const lines = indentQuotedText(toText(value), "");
    return lines.length === 1
      ? [`  ${toSingleLine(name)}: ${lines[0]}`]
      : [`  ${toSingleLine(name)}:`, ...indentQuotedText(toText(value))];
  });
}
