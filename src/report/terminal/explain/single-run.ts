import { listVerdictsByStatus, type SingleRunExplanation } from "../../../core/compare/explanation.ts";
import { findPromotionBlocker, formatFirstPromotion } from "../../../core/compare/promotion.ts";
import { countStatuses } from "../../../core/history/run-list.ts";
import { computeConfigDeltas } from "../../../core/run/config.ts";
import type { Run } from "../../../core/run/run.ts";
import type { CommandLine } from "../../../util/command-line.ts";
import { COMPARE_MESSAGES, type CompareMessages } from "../../messages/compare.ts";
import { INSPECT_MESSAGES } from "../../messages/inspect.ts";
import type { Locale } from "../../messages/locale.ts";
import { describeUnjudged } from "../../summary/headline.ts";
import { formatRowName, formatScore, toSingleLine } from "../../text.ts";
import { renderStep } from "../compare.ts";
import { type Colors, joinBlocks } from "../layout.ts";
import { buildShowStep, buildSuspendedSection, type Entry, renderSection, type Section } from "./sections.ts";

/** Renders a run without a baseline: its errors, its failures and the measured system. */
export function renderSingleRun(
  explanation: SingleRunExplanation,
  locale: Locale,
  colors: Colors,
  command: CommandLine,
): string {
  const { run, runKey, assessment } = explanation;
  const [messages, compareMessages] = [INSPECT_MESSAGES[locale], COMPARE_MESSAGES[locale]];
  const { pass, fail, error } = countStatuses(run);
  const [failing, errored] = [listVerdictsByStatus(run, "fail"), listVerdictsByStatus(run, "error")];
  const sections: Section[] = [
    { title: compareMessages.kinds.errored, severity: "unjudged", entries: buildErrorEntries(run, compareMessages) },
    {
      title: compareMessages.kinds.scale,
      severity: "unjudged",
      entries: assessment.calibrationFailures.map(({ caseId, check, score, low, high }) => ({
        subject: formatRowName(caseId, check),
        scores: formatScore(score),
        remark: compareMessages.outsideBand(formatScore(low), formatScore(high)),
      })),
    },
    {
      title: messages.failing,
      entries: failing.map(({ caseId, verdict }) => ({
        subject: formatRowName(caseId, verdict.assertion),
        scores: formatScore(verdict.score),
        reason: verdict.reason,
        row: { after: verdict },
      })),
    },
    buildSuspendedSection(run, messages),
  ];
  const unjudgedReason = describeUnjudged(assessment, compareMessages);
  const systemDetails = describeSystem(run, compareMessages);
  const firstCaseId = [...errored, ...failing].find(({ scope }) => scope === "case")?.caseId;
  const approveStep = { label: messages.approve, command: formatFirstPromotion(command, runKey) };
  const nextSteps = [
    ...buildShowStep(firstCaseId, runKey, messages, command),
    ...(findPromotionBlocker(run, undefined) ? [] : [approveStep]),
  ];
  return joinBlocks(
    [
      unjudgedReason && colors.bold(colors.yellow(`? ${unjudgedReason}`)),
      colors.bold(messages.noBaseline(pass, fail, pass + fail + error)),
      colors.dim(`  ${compareMessages.run} ${toSingleLine(runKey)}`),
    ],
    ...sections.map((section) => renderSection(section, messages, colors)),
    [
      systemDetails.length > 0 && toSingleLine(`${messages.measured}: ${systemDetails.join(" · ")}`),
      run.rejudged_from !== undefined && toSingleLine(compareMessages.rejudged(run.rejudged_from)),
    ],
    nextSteps.map((step) => renderStep(step, colors)),
  );
}

/** A failed call errors every check of its case, so errors are grouped by case and reason. */
function buildErrorEntries(run: Run, messages: CompareMessages): Entry[] {
  const errorsByCause = Map.groupBy(listVerdictsByStatus(run, "error"), (entry) =>
    entry.scope === "case" ? `${entry.caseId}\n${entry.verdict.reason}` : entry,
  );
  return [...errorsByCause.values()].flatMap((group) =>
    group.slice(0, 1).map(({ caseId, verdict }) => ({
      subject: formatRowName(caseId, group.length > 1 ? messages.checkCount(group.length) : verdict.assertion),
      reason: verdict.reason,
    })),
  );
}

function describeSystem(run: Run, messages: CompareMessages): string[] {
  const settings = computeConfigDeltas({}, run.target_config).filter(({ withheld }) => !withheld);
  return [
    ...settings.map(({ field, after }) => `${field} ${after}`),
    ...(run.judge_config.identities ?? []).map((identity) => `${messages.judge} ${identity}`),
    ...Object.keys(run.artifacts),
  ];
}
