import { type DiffRow, mapSides, SIDES } from "../../core/compare/diff.ts";
import { getRecordedAnswers } from "../../core/run/run.ts";
import type { Locale } from "../messages/locale.ts";
import { PAGE_MESSAGES } from "../messages/page.ts";
import { type DiffSummary, describeDiffRow } from "../summary/diff.ts";
import type { FileText } from "../summary/diff-systems.ts";
import { formatSuiteName } from "../text.ts";
import { renderCaseLinks, renderCaseSection } from "./cases.ts";
import { createCheckFlags, renderChecksSection } from "./checks.ts";
import { type Badge, formatName, renderBanner, renderRunIdentity, renderSection } from "./components.ts";
import { type Page, renderDocument } from "./document.ts";
import { type ChangedFile, renderChangedFiles, renderPhraseList } from "./files.ts";
import { type Child, html } from "./markup.ts";
import type { Entry, Listing, PageOptions, RenderContext } from "./render-context.ts";

/** Renders the diff as a self-contained HTML document. */
export function renderDiffPage(summary: DiffSummary, locale: Locale): string {
  return renderDocument(buildDiffPage(summary, locale), { locale, subject: formatSuiteName(summary.diff.left) });
}

/** Neither run is a baseline, so no text, color or symbol on this page may rank one above the other. */
export function buildDiffPage(summary: DiffSummary, locale: Locale, caseLink?: PageOptions["caseLink"]): Page {
  const { diff, headline, rows } = summary;
  const messages = PAGE_MESSAGES[locale];
  const sides = mapSides((side) => formatName(summary.labels[side]));
  const context: RenderContext = {
    messages,
    sides,
    answers: mapSides((side) => getRecordedAnswers(diff[side])),
    caseLink,
    neutral: true,
  };
  const listing: Listing<DiffRow> = {
    items: rows,
    getCaseId: (row) => row.caseId,
    toEntry: (row) => buildEntry(row, summary),
  };
  const flags = [...Map.groupBy(rows, (row) => row.outcome + row.favours).values()].flatMap((group) =>
    createCheckFlags(getRowBadge(group[0] as DiffRow, summary), group),
  );
  const details = [renderCaseLinks(listing, "case", context), summary.remarks.map((remark) => html`<p>${remark}</p>`)];
  const runs = SIDES.map((side) => renderRunIdentity(sides[side], diff[side], messages));
  const body = html`<div class="neutral">${renderBanner({ tone: "note", sign: "⇄", label: headline }, details, runs)}
${renderSystemsSection(summary, context)}
${renderChecksSection(diff, flags, context)}
${renderCaseSection(messages.differingCases, listing, context, { anchor: "case" })}</div>`;
  return { title: summary.messages.title, body };
}

function getRowBadge({ favours, outcome }: DiffRow, { messages, labels }: DiffSummary): Badge {
  const side = SIDES.find((side) => favours === side || outcome === `only_${side}`);
  if (side === undefined) return { tone: "note", sign: "!", label: messages.status.error };
  const label = formatName(labels[side]);
  const sign = side === "left" ? "○" : "●";
  return { tone: side, sign, label: favours === side ? `${messages.favours} ${label}` : messages.onlyIn(label) };
}

function buildEntry(row: DiffRow, summary: DiffSummary): Entry {
  const { left, right, remark } = describeDiffRow(row, summary);
  return {
    badge: getRowBadge(row, summary),
    check: row.check,
    left: row.left,
    right: row.right,
    scores: `${left} | ${right}`,
    remark: row.outcome === "differs" ? remark : "",
    reasons: SIDES.map((side) => [row[side]?.reason, formatName(summary.labels[side])]),
  };
}

function renderSystemsSection(
  { systems: { settings, files, remarks }, labels, messages }: DiffSummary,
  context: RenderContext,
): Child {
  const phrases = [...settings.map((setting) => `${setting.name}: ${setting.left} | ${setting.right}`), ...remarks];
  const toChangedFile = (file: FileText): ChangedFile => ({
    ...file,
    hunks: file.hunks.map((hunk) => hunk.map(({ side, text }) => ({ tone: side, sign: side && labels[side], text }))),
  });
  return renderSection(
    messages.systemsTitle,
    html`<div class="card">${phrases.length > 0 && renderPhraseList(phrases, context.messages)}${renderChangedFiles(files, toChangedFile, context.messages)}</div>`,
  );
}
