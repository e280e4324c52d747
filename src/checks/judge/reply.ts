import { isRecord } from "../../util/json.ts";
import { tryParseJson } from "../builtin/is-json.ts";

const VERDICT_KEYS = ["score", "supported", "total", "abstain", "reason"];

/**
 * Extracts the distinct verdict objects from `reply`; they may be in a code fence, in prose or after a `<think>` block.
 * An object that also occurs in `judgedText` is a quotation, and is skipped.
 */
export function extractVerdicts(reply: string, judgedText: string): Record<string, unknown>[] {
  const answer = reply.replace(/^\s*<think>[\s\S]*?<\/think>/, "");
  const compactJudgedText = stripWhitespace(judgedText);
  const verdicts = new Map<string, Record<string, unknown>>();
  for (const block of findOuterBraceBlocks(answer)) {
    const [value, compactBlock] = [tryParseJson(block), stripWhitespace(block)];
    if (compactJudgedText.includes(compactBlock)) continue;
    if (isRecord(value) && VERDICT_KEYS.some((key) => key in value)) verdicts.set(compactBlock, value);
  }
  return [...verdicts.values()];
}

/** Yields each outermost `{…}`, ignoring braces inside its strings. */
function* findOuterBraceBlocks(text: string): Generator<string> {
  let [depth, start, inString] = [0, 0, false];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (inString && character === "\\") index++;
    else if (character === '"' && depth > 0) inString = !inString;
    else if (character === "{" && !inString && depth++ === 0) start = index;
    else if (character === "}" && !inString && depth > 0 && --depth === 0) yield text.slice(start, index + 1);
  }
}

function stripWhitespace(text: string): string {
  return text.replace(/\s+/g, "");
}
