import { diffWordsWithSpace } from "diff";
import { getScores, type StoredResponse, type Verdict } from "../../core/run/run.ts";
import type { PageMessages } from "../messages/page.ts";
import { truncateText } from "../text.ts";
import { type Child, type Html, html } from "./markup.ts";
import type { Entry, RenderContext } from "./render-context.ts";

const MAX_LENGTH = { input: 600, answer: 4000, context: 300 };
/** Above this edit distance, two answers have too little in common for highlighting to be useful. */
const MAX_EDIT_DISTANCE = 300;

interface ResponseView {
  readonly input: string | undefined;
  readonly text: string;
  readonly note: string | undefined;
}

/** Selects the response that `verdict` scored lowest, or the first if the score and response counts differ. */
function selectResponse(
  responses: readonly StoredResponse[] = [],
  verdict: Verdict | undefined,
  messages: PageMessages,
): ResponseView | undefined {
  const scores = verdict ? getScores(verdict) : [];
  const index = scores.length === responses.length ? scores.indexOf(Math.min(...scores)) : 0;
  const response = responses[index];
  if (response === undefined || response.withheld) return undefined;
  const toolCalls = (response.tool_calls ?? []).map((call) => `↳ ${call.tool ?? "?"}(${call.arguments ?? ""})`);
  const sampleLabel = responses.length > 1 ? messages.sample(index + 1, responses.length) : undefined;
  return {
    input: response.input,
    text: [...toolCalls, response.output ?? ""].join("\n"),
    note: response.oversize ? messages.oversize : sampleLabel,
  };
}

function renderResponse(
  label: string,
  { text, note }: ResponseView,
  content: Child = truncateText(text, MAX_LENGTH.answer),
): Html {
  return html`<div><small>${label}${note && ` · ${note}`}</small><p class="text reply">${content}</p></div>`;
}

function renderInput(input: string | undefined, messages: PageMessages): Child {
  return input && html`<p class="text"><small>${messages.input}</small> ${truncateText(input, MAX_LENGTH.input)}</p>`;
}

/** Renders the case's input and each run's answer, with a word diff. */
export function renderCaseAnswers(caseId: string, entry: Entry, context: RenderContext): Child {
  const { answers, sides, messages } = context;
  const left = selectResponse(answers.left?.get(caseId), entry.left, messages);
  const right = selectResponse(answers.right.get(caseId), entry.right, messages);
  if (left === undefined && right === undefined) return false;
  const renderedResponses =
    left && right
      ? renderResponsePair(left, right, context)
      : [left && renderResponse(sides.left ?? "", left), right && renderResponse(sides.right, right)];
  return html`<div class="stack">${renderInput(right?.input ?? left?.input, messages)}<div class="pair">${renderedResponses}</div></div>`;
}

function renderResponsePair(
  left: ResponseView,
  right: ResponseView,
  { sides, messages, neutral }: RenderContext,
): Child {
  if (left.text === right.text && left.text !== "") {
    return renderResponse(`${sides.left} · ${sides.right}`, { ...right, note: messages.sameAnswer });
  }
  const segments = computeWordDiff(left.text, right.text);
  const highlightLeft = (text: string): Html =>
    neutral ? html`<mark class="left">${text}</mark>` : html`<del class="bad">${text}</del>`;
  const highlightRight = (text: string): Html =>
    neutral ? html`<mark class="right">${text}</mark>` : html`<ins class="right">${text}</ins>`;
  return [
    renderResponse(sides.left ?? "", left, segments && renderDiffSide(segments, "left", highlightLeft)),
    renderResponse(sides.right, right, segments && renderDiffSide(segments, "right", highlightRight)),
  ];
}

/** A segment of a word diff. `left` equals `right` where the text is unchanged. */
type DiffSegment = { left: string; right: string };

function computeWordDiff(left: string, right: string): DiffSegment[] | undefined {
  const changes = diffWordsWithSpace(left, right, { maxEditLength: MAX_EDIT_DISTANCE });
  if (changes === undefined) return undefined;
  const segments: DiffSegment[] = [];
  let currentChange: DiffSegment | undefined;
  for (const [index, { value, added, removed }] of changes.entries()) {
    // Merge a space between two changed words into the change, so that a rewritten phrase is one highlight.
    const joinsChanges = currentChange !== undefined && value === " " && index < changes.length - 1;
    if (!added && !removed && !joinsChanges) currentChange = undefined;
    const segment = currentChange ?? { left: "", right: "" };
    if (segment !== currentChange) segments.push(segment);
    if (!added) segment.left += value;
    if (!removed) segment.right += value;
    if (added || removed) currentChange = segment;
  }
  return segments;
}

/**
 * In an answer over `MAX_LENGTH.answer`, unchanged segments are truncated first, so that a change near the end is still
 * shown.
 */
function renderDiffSide(
  segments: readonly DiffSegment[],
  side: keyof DiffSegment,
  highlight: (text: string) => Html,
): Child {
  const isLong = segments.reduce((length, segment) => length + segment[side].length, 0) > MAX_LENGTH.answer;
  let remainingLength = MAX_LENGTH.answer;
  return segments.map((segment) => {
    const isShared = segment.left === segment.right;
    const text = isShared && isLong ? truncateMiddle(segment[side]) : segment[side];
    if (remainingLength <= 0 || text === "") return false;
    const truncatedText = truncateText(text, remainingLength);
    remainingLength -= text.length;
    return isShared ? truncatedText : highlight(truncatedText);
  });
}

function truncateMiddle(text: string): string {
  return text.length > 2 * MAX_LENGTH.context
    ? `${truncateText(text, MAX_LENGTH.context)} ${text.slice(-MAX_LENGTH.context)}`
    : text;
}
