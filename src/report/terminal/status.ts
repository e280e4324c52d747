import { exitCode } from "../../core/compare/exit-code.ts";
import { type CurrentRules, findPromotionBlocker, formatFirstPromotion } from "../../core/compare/promotion.ts";
import type { StoredComparison } from "../../core/compare/staleness.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { type CommandLine, formatShellCommand } from "../../util/command-line.ts";
import { COMPARE_MESSAGES } from "../messages/compare.ts";
import { formatCount } from "../messages/locale.ts";
import { formatHeadline } from "../summary/headline.ts";
import { describeStaleness } from "../summary/staleness.ts";
import type { NextStep } from "../summary/summary.ts";
import { escapeControlCharacters, formatTruncatedList, toSingleLine } from "../text.ts";
import { renderStep } from "./compare.ts";
import { type Colors, joinBlocks } from "./layout.ts";
import { describeStatusCounts } from "./run.ts";

export interface SuiteStatus {
  readonly name: string;
  /** Absent for a suite that is known only from the store. */
  readonly rules: (CurrentRules & { readonly location: string; readonly targets: readonly string[] }) | undefined;
  readonly baseline: Run | undefined;
  /** The path for `git add`, if the baseline is not committed. */
  readonly uncommitted: string | undefined;
  /** The newest run, if it is newer than the baseline. */
  readonly latest: Run | undefined;
  readonly comparison: StoredComparison | undefined;
  readonly unfinished: string | undefined;
  readonly command: CommandLine;
}

export interface ProjectStatus {
  readonly suites: readonly (SuiteStatus | { readonly name: string; readonly problem: string })[];
  /** Suite files in subdirectories. */
  readonly nestedSuiteFiles: readonly string[];
  /** The nearest ancestor directory with a store. Set only if this directory has no suite. */
  readonly ancestorDirectory?: string;
  readonly command: CommandLine;
}

export function renderStatus(
  { suites, nestedSuiteFiles, ancestorDirectory, command }: ProjectStatus,
  colors: Colors,
): string {
  const renderCommand = (label: string, commandText: string): string =>
    renderStep({ label, command: commandText }, colors);
  const reports = suites.map((suite) =>
    "problem" in suite
      ? [
          colors.bold(toSingleLine(suite.name)),
          ...escapeControlCharacters(suite.problem)
            .split("\n")
            .map((line) => `  ${colors.yellow(line)}`),
        ]
      : renderSuite(suite, colors),
  );
  const [firstNestedFile] = nestedSuiteFiles;
  const isEmpty = suites.length === 0 && firstNestedFile === undefined;
  return joinBlocks(
    ...reports,
    firstNestedFile === undefined
      ? []
      : [
          `Suites in subdirectories: ${toSingleLine(formatTruncatedList(nestedSuiteFiles, 10))}`,
          renderCommand("Look at one", command("status", "--suite", firstNestedFile)),
        ],
    isEmpty
      ? [
          "There is no suite here yet.",
          ancestorDirectory &&
            renderCommand("A parent directory has one", `cd ${formatShellCommand([ancestorDirectory])}`),
          renderCommand("Write one that needs no key", command("init")),
          renderCommand("Or bring another tool's results", command("import", "FILE", "--suite", "NAME")),
        ]
      : [],
    [colors.dim("`digline --help` lists every command.")],
  );
}

function renderSuite(status: SuiteStatus, colors: Colors): string[] {
  const { name, rules, baseline, uncommitted, latest, comparison } = status;
  const importedFrom = getImportSource(status);
  const description = rules
    ? `${rules.location}, ${formatCount(rules.cases.length, "case")}`
    : importedFrom
      ? `imported from ${importedFrom}`
      : "stored";
  const promotionBlocker = latest && !baseline ? findPromotionBlocker(latest, rules) : undefined;
  const lines = [
    `baseline  ${baseline ? keyOf(baseline) : "none yet"}`,
    ...(latest
      ? [
          `latest    ${keyOf(latest)}`,
          `          ${comparison ? formatHeadline(comparison, "en") : describeStatusCounts(latest)}`,
        ]
      : []),
    ...(promotionBlocker ? [`          It cannot be approved: ${promotionBlocker}.`] : []),
    ...(comparison?.stale ?? []).map((staleness) => `          ${describeStaleness(staleness, COMPARE_MESSAGES.en)}`),
  ];
  const commitSteps = uncommitted
    ? [{ label: "Commit the baseline", command: `git add ${formatShellCommand([uncommitted])}` }]
    : [];
  return [
    `${colors.bold(name)} ${colors.dim(`(${toSingleLine(description)})`)}`,
    ...lines.map((line) => `  ${toSingleLine(line)}`),
    ...[...commitSteps, chooseNextStep(status, promotionBlocker)].map((step) => `  ${renderStep(step, colors)}`),
  ];
}

function getImportSource({ latest, baseline }: SuiteStatus): string | undefined {
  const run = latest ?? baseline;
  return run && getRunMetadata(run).imported_from;
}

function chooseNextStep(status: SuiteStatus, promotionBlocker: string | undefined): NextStep {
  const { rules, baseline, latest, comparison, unfinished, command } = status;
  const isImported = getImportSource(status) !== undefined;
  if (comparison && comparison.stale.length === 0 && exitCode(comparison) !== 0) {
    return { label: "See what changed", command: command("compare") };
  }
  if (!rules && !isImported) return { label: "Without its suite file it can only be read", command: command("list") };
  if (latest && !baseline && !promotionBlocker && !unfinished) {
    return { label: "Approve it", command: formatFirstPromotion(command, keyOf(latest)) };
  }
  if (!rules) return { label: "Import new results", command: command("import", "FILE") };

  const [subcommand, label] = baseline ? ["gate", "Gate the current code"] : ["run", "Measure it"];
  const baselineTarget = baseline && getRunMetadata(baseline).target;
  const target =
    rules.targets.length > 1 ? (baselineTarget ?? (rules.targets.includes("") ? "" : rules.targets[0])) : "";
  const flags = target ? ["--target", target] : [];
  if (unfinished)
    return { label: "Finish the interrupted run", command: command(subcommand, ...flags, "--resume", unfinished) };
  return { label, command: command(subcommand, ...flags) };
}
