import { EXIT } from "../../core/compare/exit-code.ts";
import { countMatches } from "../../util/collections.ts";
import { formatShellCommand } from "../../util/command-line.ts";
import type { CiMessages } from "../messages/ci.ts";
import { getMostSevereExitCode, type JudgedSuite, type SuiteResult, sortBySeverity } from "../suite-result.ts";
import { describeItem, type Item, SEVERITY, type Severity } from "../summary/items.ts";
import type { Summary } from "../summary/summary.ts";
import { toSingleLine } from "../text.ts";
import {
  escapeMarkdown,
  isWithinLimit,
  joinParagraphs,
  renderBulletList,
  renderCodeBlock,
  renderTable,
  renderWithinLimit,
} from "./syntax.ts";

const MAX_ROWS = 30;
const MAX_FAILURE_LENGTH = 3000;
const VERDICT_SIGNS = ["✅", "❌", "⚠️"];
const ITEM_SIGNS: Readonly<Record<Severity, string>> = { worse: "▼", unjudged: "!", note: "~", better: "▲" };

/** The workflow artifact that contains the runs. */
export interface RunArtifact {
  readonly workflowRun: string;
  readonly repository: string;
  readonly name: string;
  /** The gate's working directory, relative to the repository root; empty for the root. */
  readonly directory: string;
}

interface MarkdownContext {
  readonly messages: CiMessages;
  readonly notes?: readonly string[];
  readonly artifact?: RunArtifact;
}

/**
 * Renders `results`, most severe first, then the next commands. To fit the size limit, omits rows first and then
 * suites.
 */
export function renderMarkdown(results: readonly SuiteResult[], context: MarkdownContext): string {
  const { messages, notes = [] } = context;
  const sortedResults = sortBySeverity(results);
  const passedCount = countMatches(results, ({ exitCode }) => exitCode === EXIT.fine);
  const renderTruncated = (maxSuites: number, maxRows: number): string =>
    joinParagraphs(
      results.length > 1 &&
        `## ${getVerdictSign(getMostSevereExitCode(results))} ${messages.suitesPassed(passedCount, results.length)}`,
      ...sortedResults.slice(0, maxSuites).map((result) => renderSuite(result, maxRows, messages)),
      sortedResults.length > maxSuites && messages.omittedCount(sortedResults.length - maxSuites),
      renderBulletList(notes, maxRows, messages.omittedCount),
      renderCommands(
        sortedResults.slice(0, maxSuites).filter((result) => result.summary !== undefined),
        context,
      ),
    );
  const allSuitesText = renderWithinLimit((maxRows) => renderTruncated(sortedResults.length, maxRows), MAX_ROWS);
  return isWithinLimit(allSuitesText)
    ? allSuitesText
    : renderWithinLimit((maxSuites) => renderTruncated(maxSuites, 1), sortedResults.length);
}

function getVerdictSign(exitCode: number): string {
  return VERDICT_SIGNS[exitCode] ?? "⛔";
}

function renderSuite(result: SuiteResult, maxRows: number, messages: CiMessages): string {
  const title = `### ${getVerdictSign(result.exitCode)} ${escapeMarkdown(result.name)}`;
  if (!result.summary) {
    const cause = renderCodeBlock([result.failure.slice(0, MAX_FAILURE_LENGTH)], "text");
    return joinParagraphs(`${title} · ${messages.noVerdict(result.exitCode)}`, cause);
  }
  const { summary, baselineChange: change } = result;
  return joinParagraphs(
    `${title} · ${escapeMarkdown(summary.headline, 1000)}`,
    renderSummary(summary, maxRows, messages),
    change && `#### 📌 ${escapeMarkdown(change.sentence)}`,
    change?.accepted && `**${escapeMarkdown(change.accepted.headline, 1000)}**`,
    change?.accepted && renderSummary(change.accepted, maxRows, messages),
  );
}

function renderSummary(summary: Summary, maxRows: number, ciMessages: CiMessages): string {
  const { comparison, messages, items, changes } = summary;
  const renderItemTable = (tableItems: readonly Item[]): string =>
    joinParagraphs(
      renderTable(
        ciMessages.columns,
        tableItems.slice(0, maxRows).map((item) => renderItemCells(item, summary)),
      ),
      tableItems.length > maxRows && messages.omittedCount(tableItems.length - maxRows),
    );
  const improvements = items.filter(({ kind }) => SEVERITY[kind] === "better");
  const keys = `${messages.run} ${escapeMarkdown(comparison.runKey)} ${messages.againstBaseline} ${escapeMarkdown(comparison.baselineKey)}`;
  return joinParagraphs(
    ...summary.stalenessWarnings.map((warning) => `> ${escapeMarkdown(warning)}`),
    changes.length > 0 && `**${messages.changed}**`,
    renderBulletList(changes, maxRows, messages.omittedCount),
    renderItemTable(items.filter(({ kind }) => SEVERITY[kind] !== "better")),
    improvements.length > 0 &&
      joinParagraphs(
        `<details><summary>${ciMessages.improvements(improvements.length)}</summary>`,
        renderItemTable(improvements),
        "</details>",
      ),
    ...summary.remarks.map((remark) => escapeMarkdown(remark, 600)),
    `<sub>${keys}</sub>`,
  );
}

function renderItemCells(item: Item, { comparison, messages }: Summary): string[] {
  const { subject, scores, remark, reason } = describeItem(item, comparison, messages);
  return [
    `${ITEM_SIGNS[SEVERITY[item.kind]]} ${escapeMarkdown(subject, 150)}`,
    scores.replaceAll(" ", "&nbsp;"),
    [remark && `**${escapeMarkdown(remark)}**`, escapeMarkdown(reason)].filter(Boolean).join("<br>"),
  ];
}

/** One code block per step label, so that pasting a block runs only that step. The promote step is last. */
function renderCommands(judgedSuites: readonly JudgedSuite[], { artifact, messages }: MarkdownContext): string {
  const acceptLabel = judgedSuites[0]?.summary.messages.accept;
  const steps = [
    ...(artifact && judgedSuites.length > 0 ? buildDownloadCommands(judgedSuites, artifact) : []).map((command) => ({
      label: messages.fetchRun,
      command,
    })),
    ...judgedSuites.flatMap(({ summary }) => summary.next),
  ].sort((a, b) => Number(a.label === acceptLabel) - Number(b.label === acceptLabel));
  const blocks = [...Map.groupBy(steps, ({ label }) => label)].flatMap(([label, group]) => {
    const commands = group.map(({ command }) => toSingleLine(command));
    return [`**${escapeMarkdown(label)}**`, renderCodeBlock(commands, "sh")];
  });
  return joinParagraphs(...blocks);
}

function buildDownloadCommands(
  judgedSuites: readonly JudgedSuite[],
  { workflowRun, repository, name, directory }: RunArtifact,
): string[] {
  return [
    ...(directory ? [formatShellCommand(["cd", directory])] : []),
    "runs=$(mktemp -d)",
    `${formatShellCommand(["gh", "run", "download", workflowRun, "--repo", repository, "--name", name])} --dir "$runs"`,
    ...judgedSuites.map(
      ({ summary, command }) =>
        `${command("import")} "$runs"/${formatShellCommand([`${summary.comparison.runKey}.json`])}`,
    ),
  ];
}
