import { joinHunks } from "../../util/line-diff.ts";
import type { PageMessages } from "../messages/page.ts";
import { truncateText } from "../text.ts";
import { formatName, renderOmittedCount, type Tone } from "./components.ts";
import { type Child, type Html, html } from "./markup.ts";

const DISPLAY_LIMITS = { phrases: 40, files: 10, lines: 120, lineLength: 2000 };

/** A line without `tone` is a context line, present in both runs. */
interface DiffLine {
  readonly tone?: Tone;
  readonly sign?: string;
  readonly text: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly remark?: string;
  readonly hunks: readonly (readonly DiffLine[])[];
}

/** Renders the differences between two systems, one list item per phrase. */
export function renderPhraseList(phrases: readonly string[], messages: PageMessages): Html {
  const listItems = phrases.slice(0, DISPLAY_LIMITS.phrases).map((phrase) => html`<li>${formatName(phrase)}</li>`);
  return html`<div><ul class="phrases">${listItems}</ul>${renderOmittedCount(phrases.length - listItems.length, messages)}</div>`;
}

export function renderChangedFiles<File>(
  files: readonly File[],
  toChangedFile: (file: File) => ChangedFile,
  messages: PageMessages,
): Child {
  return [
    files.slice(0, DISPLAY_LIMITS.files).map((file) => renderFileDiff(toChangedFile(file), messages)),
    renderOmittedCount(files.length - DISPLAY_LIMITS.files, messages),
  ];
}

function renderFileDiff({ path, remark, hunks }: ChangedFile, messages: PageMessages): Html {
  const lines = joinHunks(hunks, { text: "⋯" });
  const shownLines = lines.slice(0, DISPLAY_LIMITS.lines);
  if (lines.length > shownLines.length)
    shownLines.push({ text: messages.omittedCount(lines.length - shownLines.length) });
  const renderLine = ({ tone, sign = "", text }: DiffLine): Html =>
    html`<div class="${tone ?? "kept"}"><b>${formatName(sign)}</b><span>${truncateText(text, DISPLAY_LIMITS.lineLength) || " "}</span></div>`;
  return html`<div class="lines"><h3><code>${formatName(path)}</code> <small>${remark}</small></h3>${shownLines.map(renderLine)}</div>`;
}
