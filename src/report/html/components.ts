import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run, type Status } from "../../core/run/run.ts";
import type { PageMessages } from "../messages/page.ts";
import type { Severity } from "../summary/items.ts";
import type { NextStep } from "../summary/summary.ts";
import { abbreviateCommit, formatTime, toSingleLine } from "../text.ts";
import { type Child, type Html, html } from "./markup.ts";

/** A color class. `left` and `right` identify the two runs of a diff and imply no ranking. */
export type Tone = "good" | "bad" | "warn" | "note" | "left" | "right";

/** Pairs the color with a symbol and a label, so that color is never the only indicator. */
export interface Badge {
  readonly tone: Tone;
  readonly sign: string;
  readonly label: string;
}

type BadgeStyle = Omit<Badge, "label">;

/** Indexed by exit code. */
export const VERDICT_STYLES: readonly [BadgeStyle, BadgeStyle, BadgeStyle] = [
  { tone: "good", sign: "✓" },
  { tone: "bad", sign: "✗" },
  { tone: "warn", sign: "?" },
];

export const SEVERITY_STYLES: Readonly<Record<Severity, BadgeStyle>> = {
  worse: { tone: "bad", sign: "▼" },
  unjudged: { tone: "warn", sign: "!" },
  note: { tone: "note", sign: "~" },
  better: { tone: "good", sign: "▲" },
};

export function getStatusBadge(status: Status, messages: PageMessages): Badge {
  return { ...VERDICT_STYLES[({ pass: 0, fail: 1, error: 2 } as const)[status]], label: messages.status[status] };
}

const MAX_NAME_LENGTH = 200;

/** Formats a case, check or file name as one line of at most `MAX_NAME_LENGTH` characters. */
export function formatName(text: string): string {
  return toSingleLine(text, MAX_NAME_LENGTH);
}

export function renderBadge({ tone, sign, label }: Badge): Html {
  return html`<span class="chip ${tone}"><span aria-hidden="true">${sign}</span> ${label}</span>`;
}

export function renderNotice(tone: Tone, text: string): Html {
  return html`<p class="notice ${tone}" role="status">${text}</p>`;
}

export function renderSection(title: string, ...content: Child[]): Html {
  return html`<section><h2>${title}</h2>${content}</section>`;
}

/** A section that is collapsed on screen and expanded in print. Renders nothing unless `count` is positive. */
export function renderCollapsible(title: string, count: number, content: Child): Child {
  return count > 0 && html`<details><summary>${title} (${count})</summary>${content}</details>`;
}

/** Renders a note that `count` items are omitted, if `count` is positive. */
export function renderOmittedCount(count: number, messages: PageMessages): Child {
  return count > 0 && html`<p class="soft">${messages.omittedCount(count)}</p>`;
}

/** A column heading, optionally with a CSS class. */
export type Column = string | readonly [heading: Child, className: string];

export function renderTable(columns: readonly Column[], rows: readonly Html[]): Html {
  const headerCells = columns.map((column) => {
    const [heading, className] = typeof column === "string" ? [column, ""] : column;
    return html`<th scope="col" class="figure ${className}">${heading}</th>`;
  });
  return html`<div class="card"><table><thead><tr>${headerCells}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

/** A cell that shows `label` on narrow screens, where the table header is hidden. */
export function renderNumberCell(label: string, value: Child): Html {
  return html`<td class="figure" data-label="${label}">${value}</td>`;
}

/** Renders the first sentence of `label` as the page heading, followed by the rest of it, `details` and `runs`. */
export function renderBanner({ tone, sign, label }: Badge, details: Child, runs: readonly Html[]): Html {
  const [firstSentence, ...otherSentences] = label.split(/(?<=\.) /);
  return html`<div class="card answer ${tone}">
<div><span class="sign" aria-hidden="true">${sign}</span><div class="stack"><h1>${firstSentence}</h1>${otherSentences.length > 0 && html`<p><b>${otherSentences.join(" ")}</b></p>`}${details}</div></div>
<dl class="pair">${runs}</dl></div>`;
}

export function renderRunIdentity(label: string, run: Run, messages: PageMessages): Html {
  const { target } = getRunMetadata(run);
  const attributes = [
    `${formatTime(run.created_at)} UTC`,
    run.environment,
    target && `target ${target}`,
    run.git_commit && `commit ${abbreviateCommit(run.git_commit)}`,
    run.promoted_at && messages.promotedAt(formatTime(run.promoted_at)),
  ];
  return html`<div><dt>${label}</dt><dd><code>${keyOf(run)}</code><br>
<small>${attributes.flatMap((attribute) => (attribute ? formatName(attribute) : [])).join(" · ")}</small></dd></div>`;
}

export function renderStepBlock({ label, command }: NextStep): Html {
  return html`<div><small>${label}</small><pre class="command">${command}</pre></div>`;
}

export function renderCommands(steps: readonly NextStep[], messages: PageMessages): Child {
  return (
    steps.length > 0 && renderSection(messages.nextSteps, html`<div class="card">${steps.map(renderStepBlock)}</div>`)
  );
}
