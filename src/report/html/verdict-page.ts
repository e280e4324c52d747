import { type ArtifactDelta, isChange } from "../../core/compare/artifacts.ts";
import type { Comparison } from "../../core/compare/compare.ts";
import type { Row } from "../../core/compare/row.ts";
import { getStanding } from "../../core/history/row-tally.ts";
import { countMatches } from "../../util/collections.ts";
import { computeLineDiff, groupHunks } from "../../util/line-diff.ts";
import type { Locale } from "../messages/locale.ts";
import { PAGE_MESSAGES, type PageMessages } from "../messages/page.ts";
import { describeItem, type Item, type ItemKind, SEVERITY } from "../summary/items.ts";
import { isBroadDrop } from "../summary/noise.ts";
import type { Summary } from "../summary/summary.ts";
import { formatScore } from "../text.ts";
import { DISPLAY_LIMITS, renderBriefList, renderCaseLinks, renderCaseName, renderCaseSection } from "./cases.ts";
import { createCheckFlags, renderChecksSection } from "./checks.ts";
import {
  type Badge,
  formatName,
  renderBanner,
  renderCollapsible,
  renderCommands,
  renderNotice,
  renderOmittedCount,
  renderRunIdentity,
  renderSection,
  SEVERITY_STYLES,
  VERDICT_STYLES,
} from "./components.ts";
import type { Page } from "./document.ts";
import { type ChangedFile, renderChangedFiles, renderPhraseList } from "./files.ts";
import { type Child, html } from "./markup.ts";
import type { Entry, Listing, PageOptions, RenderContext } from "./render-context.ts";

/** The page of a comparison with the baseline: the verdict, the changes, the checks, then the worst cases. */
export function buildVerdictPage(summary: Summary, locale: Locale, options: PageOptions): Page {
  const { comparison, headline } = summary;
  const { run, baseline } = comparison;
  const messages = PAGE_MESSAGES[locale];
  const context: RenderContext = {
    ...options,
    messages,
    sides: { left: messages.baseline, right: messages.thisRun },
  };
  const isImprovement = ({ kind }: Item): boolean => SEVERITY[kind] === "better";
  const problems = buildItemListing(summary, (item) => !isImprovement(item));
  const selectUnchanged = (predicate: (row: Row) => boolean): Listing<Row> =>
    buildUnchangedListing(comparison.rows.filter(predicate), messages);
  // A check's mean can drop significantly without any regressed row. List the rows with the largest drops instead.
  const droppedCheckIds = new Set(
    comparison.falseAlarms?.checks.filter(({ fell }) => fell).map(({ checkId }) => checkId),
  );
  const drops = buildUnchangedListing(
    comparison.rows
      .filter((row) => droppedCheckIds.has(row.checkId) && (row.delta ?? 0) < 0)
      .sort((a, b) => (a.delta ?? 0) - (b.delta ?? 0)),
    messages,
  );
  const flags = [...Map.groupBy(summary.items, ({ kind }) => kind)].flatMap(([kind, items]) =>
    createCheckFlags(
      getKindBadge(kind, summary),
      items.flatMap(({ rows }) => rows),
    ),
  );
  for (const { checkId } of comparison.falseAlarms?.checks.filter(isBroadDrop) ?? [])
    flags.push({ checkId, badge: { ...SEVERITY_STYLES.worse, label: messages.overallDrop } });
  const details = [
    renderCaseLinks(problems, "case", context) || renderCaseLinks(drops, "drop", context),
    summary.remarks.map((remark) => html`<p>${remark}</p>`),
  ];
  const body = html`${summary.stalenessWarnings.map((warning) => renderNotice("warn", warning))}
${renderBanner({ ...VERDICT_STYLES[summary.exitCode], label: headline }, details, [
  renderRunIdentity(messages.baseline, baseline, messages),
  renderRunIdentity(messages.thisRun, run, messages),
])}
${renderChangesSection(summary, context)}
${renderChecksSection({ left: baseline, right: run }, flags, context)}
${renderCaseSection(messages.worstCases, problems, context, { anchor: "case", hint: getAnswersHint(comparison, context) })}
${renderCaseSection(messages.largestDrops, drops, context, { anchor: "drop", cards: 5 })}
${renderCaseSection(messages.improvements, buildItemListing(summary, isImprovement), context, { anchor: "gain", cards: 5 })}
${renderBriefList(
  messages.failingInBoth,
  selectUnchanged((row) => getStanding(row) === "stillFailing"),
  context,
)}
${renderBriefList(
  messages.withinNoise,
  selectUnchanged((row) => row.withinNoise || getStanding(row) === "tolerated"),
  context,
)}
${renderCaseChanges(comparison, context)}
${renderCommands(summary.next, messages)}`;
  return { title: headline, body };
}

function getKindBadge(kind: ItemKind, { messages }: Summary): Badge {
  const { tone, sign } = SEVERITY_STYLES[SEVERITY[kind]];
  // A canary fails when it moves in either direction, so its symbol is not an arrow.
  return { tone, sign: kind === "canary" ? "◆" : sign, label: messages.kinds[kind] };
}

function buildItemListing(summary: Summary, predicate: (item: Item) => boolean): Listing<Item> {
  const getCaseId = ({ rows }: Item): string =>
    rows.every((row) => row.caseId === rows[0].caseId) ? rows[0].caseId : "";
  const toEntry = (item: Item): Entry => {
    const { subject, scores, remark, reason } = describeItem(item, summary.comparison, summary.messages);
    const badge = getKindBadge(item.kind, summary);
    const singleRow = item.rows.length === 1 ? item.rows[0] : undefined;
    return {
      badge,
      check: stripPrefix(`${getCaseId(item)} · `, subject),
      left: singleRow?.before,
      right: singleRow?.after,
      scores,
      remark: remark === badge.label ? "" : stripPrefix(`${badge.label}, `, remark),
      reasons: [[reason]],
    };
  };
  return { items: summary.items.filter(predicate), getCaseId, toEntry };
}

/** Removes a `prefix` that the card's title or badge already shows. */
function stripPrefix(prefix: string, text: string): string {
  return text.startsWith(prefix) ? text.slice(prefix.length) : text;
}

function renderChangesSection(
  { changes, comparison: { artifacts, targetConfig, judgeConfig } }: Summary,
  context: RenderContext,
): Child {
  const { messages } = context;
  const withheldCount =
    countMatches(artifacts, ({ outcome }) => outcome === "unknown") +
    countMatches([...targetConfig, ...judgeConfig], ({ withheld }) => withheld);
  const phrases = withheldCount > 0 ? [...changes, messages.withheld(withheldCount)] : changes;
  const files = artifacts.filter((delta) => isChange(delta) && (delta.before?.text ?? delta.after?.text));
  const renderedList =
    phrases.length > 0 ? renderPhraseList(phrases, messages) : html`<p class="soft">${messages.nothingChanged}</p>`;
  return renderSection(
    messages.changesTitle,
    html`<div class="card">${renderedList}${renderChangedFiles(files, toChangedFile, messages)}</div>`,
  );
}

const DIFF_LINE_STYLES = { kept: {}, removed: { tone: "bad", sign: "−" }, added: { tone: "good", sign: "+" } } as const;

function toChangedFile({ path, before, after }: ArtifactDelta): ChangedFile {
  const hunks = groupHunks(computeLineDiff(before?.text ?? "", after?.text ?? ""));
  return { path, hunks: hunks.map((hunk) => hunk.map(({ kind, text }) => ({ ...DIFF_LINE_STYLES[kind], text }))) };
}

function getAnswersHint({ run, baseline }: Comparison, { answers, messages }: RenderContext): string | false {
  if (run.redacted || baseline.redacted) return false;
  if (answers.right.size === 0) return messages.answersUnrecorded;
  return answers.left?.size === 0 && messages.baselineAnswersUnavailable;
}

/**
 * Lists the `unchanged` rows among `rows`. They do not affect the exit code individually, but may interest a reviewer.
 */
function buildUnchangedListing(rows: readonly Row[], messages: PageMessages): Listing<Row> {
  const toEntry = ({ check, before, after }: Row): Entry => ({
    badge: { ...SEVERITY_STYLES.note, label: messages.status[after?.status ?? "error"] },
    check,
    left: before,
    right: after,
    scores: `${formatScore(before?.score)} → ${formatScore(after?.score)}`,
    reasons: [[after?.reason]],
  });
  const items = rows.filter((row) => row.outcome === "unchanged" && !row.calibration && !row.unconfirmed);
  return { items, getCaseId: (row) => row.caseId, toEntry };
}

function renderCaseChanges({ cases, run }: Comparison, context: RenderContext): Child {
  const { caseChange, caseChanges: title } = context.messages;
  const changedCases = [
    ...(["removed", "edited", "added"] as const).flatMap((change) =>
      cases[change].map((id) => [id, caseChange[change]]),
    ),
    ...run.results
      .filter(({ suspended }) => suspended)
      .map(({ case_id: id, suspended_reason: reason }) => [
        id,
        caseChange.suspended + (reason ? `: ${formatName(reason)}` : ""),
      ]),
  ];
  const renderedList = changedCases
    .slice(0, DISPLAY_LIMITS.lines)
    .map(([id = "", change]) => html`<li><b>${renderCaseName(id, context)}</b> ${change}</li>`);
  return renderCollapsible(title, changedCases.length, [
    html`<div class="card"><div><ul>${renderedList}</ul></div></div>`,
    renderOmittedCount(changedCases.length - renderedList.length, context.messages),
  ]);
}
