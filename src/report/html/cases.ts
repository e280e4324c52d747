import type { PageMessages } from "../messages/page.ts";
import { truncateText } from "../text.ts";
import { renderCaseAnswers } from "./answers.ts";
import {
  formatName,
  renderBadge,
  renderCollapsible,
  renderNumberCell,
  renderOmittedCount,
  renderSection,
  renderTable,
} from "./components.ts";
import { type Child, type Html, html } from "./markup.ts";
import { renderScorePlot, SCALE_COLUMN } from "./plot.ts";
import type { Entry, Listing, RenderContext } from "./render-context.ts";

/** Bounds page size and rendering time regardless of the suite's size. */
export const DISPLAY_LIMITS = { cards: 20, entriesInCard: 10, lines: 200 };
const MAX_REASON_LENGTH = 1500;

/**
 * Renders the first `cards` cases of `listing` as cards and the remaining items as a table. `anchor` prefixes the
 * cards' ids.
 */
export function renderCaseSection<Item>(
  title: string,
  listing: Listing<Item>,
  context: RenderContext,
  { anchor, cards = DISPLAY_LIMITS.cards, hint }: { anchor: string; cards?: number; hint?: string | false },
): Child {
  const itemsByCase = new Map<string, Item[]>();
  const remainingItems: Item[] = [];
  for (const item of listing.items) {
    const caseId = listing.getCaseId(item);
    if (!itemsByCase.has(caseId) && itemsByCase.size < cards) itemsByCase.set(caseId, []);
    const caseItems = itemsByCase.get(caseId);
    (caseItems && caseItems.length < DISPLAY_LIMITS.entriesInCard ? caseItems : remainingItems).push(item);
  }
  if (itemsByCase.size === 0) return false;
  return renderSection(
    title,
    [...itemsByCase].map(([caseId, items], index) =>
      renderCaseCard(`${anchor}-${index + 1}`, caseId, items.map(listing.toEntry), context),
    ),
    hint && html`<p class="soft">${hint}</p>`,
    renderBriefList(context.messages.otherCases, { ...listing, items: remainingItems }, context),
  );
}

/** Links to the first cards that `renderCaseSection` renders for `listing`. */
export function renderCaseLinks<Item>(listing: Listing<Item>, anchor: string, { messages }: RenderContext): Child {
  const caseIds = [...new Set(listing.items.map(listing.getCaseId))];
  const links = caseIds
    .slice(0, 5)
    .map(
      (id, index) =>
        html`<a href="#${anchor}-${index + 1}">${truncateText(formatName(id), 60) || messages.wholeRun}</a>`,
    );
  const omittedCount = caseIds.length > links.length && html`<span>+${caseIds.length - links.length}</span>`;
  return links.length > 0 && html`<p class="row"><span>${messages.caseLinksLabel}</span>${links}${omittedCount}</p>`;
}

export function renderCaseName(
  caseId: string,
  { caseLink, messages }: Pick<RenderContext, "caseLink" | "messages">,
): Child {
  if (caseId === "") return messages.wholeRun;
  return caseLink ? html`<a href="${caseLink(caseId)}">${formatName(caseId)}</a>` : formatName(caseId);
}

function renderCaseCard(id: string, caseId: string, entries: readonly Entry[], context: RenderContext): Html {
  return html`<article class="card" id="${id}"><h3>${renderCaseName(caseId, context)}</h3>
${entries.map((entry) => renderEntry(entry, context.messages))}${renderCaseAnswers(caseId, entries[0] as Entry, context)}</article>`;
}

export function renderEntry(
  { badge, check, left, right, scores, remark, reasons = [] }: Entry,
  messages: PageMessages,
): Html {
  const reasonParagraphs = reasons.map(
    ([reason, side]) =>
      reason &&
      html`<p class="text">${side && html`<small>${side}</small> `}${truncateText(reason, MAX_REASON_LENGTH)}</p>`,
  );
  return html`<div class="entry"><div><p class="row">${renderBadge(badge)}<b>${formatName(check)}</b><span class="figure">${scores}</span>
<span class="soft">${remark}</span></p>${reasonParagraphs}</div><div>${renderScorePlot(left, right, badge.tone, messages)}</div></div>`;
}

/** Renders a table row for each item, without reasons or answers. */
export function renderBriefList<Item>(
  title: string,
  { items, getCaseId, toEntry }: Listing<Item>,
  context: RenderContext,
): Child {
  const { messages } = context;
  const tableRows = items.slice(0, DISPLAY_LIMITS.lines).map((item) => {
    const { badge, check, left, right, scores } = toEntry(item);
    return html`<tr><th scope="row">${renderCaseName(getCaseId(item), context)}</th><td>${renderBadge(badge)} ${formatName(check)}</td>
<td class="scale">${renderScorePlot(left, right, badge.tone, messages)}</td>${renderNumberCell(messages.score, scores)}</tr>`;
  });
  return renderCollapsible(title, items.length, [
    renderTable([messages.case, messages.check, SCALE_COLUMN, messages.score], tableRows),
    renderOmittedCount(items.length - tableRows.length, messages),
  ]);
}
