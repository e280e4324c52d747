import { listPinsToAccept } from "../../core/compare/artifacts.ts";
import { exitCode, type GateCode } from "../../core/compare/exit-code.ts";
import { findPromotionBlocker, formatAcceptPinFlags } from "../../core/compare/promotion.ts";
import type { StoredComparison } from "../../core/compare/staleness.ts";
import type { Verdict } from "../../core/run/run.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { countMatches } from "../../util/collections.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { COMPARE_MESSAGES, type CompareMessages } from "../messages/compare.ts";
import type { Locale } from "../messages/locale.ts";
import { describeChanges, describeRemarks } from "./changes.ts";
import { formatHeadline } from "./headline.ts";
import { type Item, listItems } from "./items.ts";
import { describeNoise } from "./noise.ts";
import { describeStaleness } from "./staleness.ts";

export interface NextStep {
  readonly label: string;
  readonly command: string;
}

/** The unescaped content of a comparison in display order, shared by all output formats. */
export interface Summary {
  readonly comparison: StoredComparison;
  readonly messages: CompareMessages;
  readonly exitCode: GateCode;
  /** One message per entry of `comparison.stale`. */
  readonly stalenessWarnings: readonly string[];
  readonly headline: string;
  /** Most severe first. `describeItem` formats one. */
  readonly items: readonly Item[];
  readonly changes: readonly string[];
  readonly remarks: readonly string[];
  readonly next: readonly NextStep[];
}

export function summarizeComparison(comparison: StoredComparison, locale: Locale, command: CommandLine): Summary {
  const messages = COMPARE_MESSAGES[locale];
  const items = listItems(comparison);
  const changes = describeChanges(comparison, messages);
  const { added, removed, edited } = comparison.cases;
  const hasChanges =
    comparison.worse ||
    comparison.lostEvidence.judgeChanged ||
    countMatches(items, ({ kind }) => kind !== "unconfirmed") +
      changes.length +
      added.length +
      removed.length +
      edited.length >
      0;
  return {
    comparison,
    messages,
    exitCode: exitCode(comparison),
    stalenessWarnings: comparison.stale.map((staleness) => describeStaleness(staleness, messages)),
    headline: formatHeadline(comparison, locale),
    items,
    changes,
    // Lazy, because the noise advice runs a permutation test over all samples and the JSON output does not use it.
    get remarks() {
      return [...describeNoise(comparison, messages), ...describeRemarks(comparison, messages)];
    },
    next: [
      ...buildFlakeSteps(comparison, messages, command),
      ...buildSamplingSteps(comparison, items, messages, command),
      ...buildGateSteps(comparison, hasChanges, messages, command),
    ],
  };
}

function buildSamplingSteps(
  { run }: StoredComparison,
  items: readonly Item[],
  messages: CompareMessages,
  command: CommandLine,
): NextStep[] {
  const unconfirmedCaseIds = new Set(
    items.filter(({ kind }) => kind === "unconfirmed").map(({ rows }) => rows[0].caseId),
  );
  if (unconfirmedCaseIds.size === 0 || getRunMetadata(run).imported_from) return [];
  const caseFlags = [...unconfirmedCaseIds].slice(0, 5).flatMap((id) => ["--case", id]);
  return [
    { label: messages.sampleMore, command: command("run", ...getTargetFlags(run), ...caseFlags, "--samples", "20") },
  ];
}

function buildFlakeSteps(
  { knownFlakes = new Set() }: StoredComparison,
  messages: CompareMessages,
  command: CommandLine,
): NextStep[] {
  return knownFlakes.size > 0 ? [{ label: messages.showFlakes, command: command("findings") }] : [];
}

function getTargetFlags(run: Run): string[] {
  const { target } = getRunMetadata(run);
  return target === undefined ? [] : ["--target", target];
}

function buildGateSteps(
  comparison: StoredComparison,
  hasChanges: boolean,
  messages: CompareMessages,
  command: CommandLine,
): NextStep[] {
  const { run, runKey, baselineKey, stale, assessment, pins } = comparison;
  const importedFrom = getRunMetadata(run).imported_from;
  const targetFlags = getTargetFlags(run);
  const mustRemeasure =
    comparison.unjudgedCauses.some((cause) => cause === "stale_run" || cause === "unconfirmed_break") ||
    stale.some(({ kind }) => kind === "old_rules");
  if (mustRemeasure)
    return importedFrom ? [] : [{ label: messages.measureAgain, command: command("gate", ...targetFlags) }];
  const canRetry = !importedFrom && !run.rejudged_from;
  const hasErrors = assessment.unjudged.length > 0 || comparison.unjudgedCauses.includes("errored_samples");
  if (canRetry && hasErrors && run.results.some(({ verdicts }) => verdicts.some(hasFailedCall))) {
    return [{ label: messages.retryErrors, command: command("gate", ...targetFlags, "--retry-errors", runKey) }];
  }
  if (canRetry && assessment.unjudged.length > 0)
    return [{ label: messages.measureAgain, command: command("gate", ...targetFlags) }];
  if (!hasChanges || findPromotionBlocker(run, undefined)) return [];
  const flags = ["--run", runKey, "--replacing", baselineKey, ...formatAcceptPinFlags(listPinsToAccept(pins))];
  return [{ label: messages.accept, command: command("promote", ...flags) }];
}

/** False for a verdict that is an error only because its samples disagree, which no retry changes. */
function hasFailedCall({ status, metadata }: Verdict): boolean {
  return (
    Boolean(metadata.errored_samples || metadata.errored_judgings) ||
    (status === "error" && metadata.errored_samples === undefined)
  );
}
