import { normalizeCell, parseBooleanCell } from "../../format/parsers/boolean-cell.ts";
import { quoteText, Refusal } from "../../util/errors.ts";

const NOT_SUSPENDED_PATTERN =
  /^(?:(?:not|no longer|never)[ _-](?:suspended|skipped)|unsuspended|active|enabled|included?|keep|run(?:ning)?|live)\.?$/;

/** Symbols alone, a number, one or two letters, a spreadsheet error, or a phrase that may be a no. */
const AMBIGUOUS_PATTERN =
  /^(?:[^\p{L}\p{N}]+|[-+]?\d+(?:[.,]\d+)?|[a-z]{1,2}|#\p{L}[\p{L}\d/]*[!?]|never|maybe|okay|not (?:yet|now|any ?more)|no longer)$/u;

/** Returns whether `text` says that the case is not suspended. */
export function isNotSuspended(text: string): boolean {
  return parseBooleanCell(text) === false || NOT_SUSPENDED_PATTERN.test(normalizeCell(text));
}

/** Returns the reason in a table's `suspended` cell, or undefined if the cell says no. Throws if it could be either. */
export function parseSuspendedCell(cell: string): string | undefined {
  if (isNotSuspended(cell)) return undefined;
  const text = normalizeCell(cell);
  const [, firstClause] = /^(\p{L}[\p{L}/]*)(?:\s?[,;:(?]|\s\p{Pd})/u.exec(text) ?? [];
  const isAmbiguous = AMBIGUOUS_PATTERN.test(text) || (firstClause !== undefined && isNotSuspended(firstClause));
  if (!isAmbiguous || parseBooleanCell(cell)) return cell;
  throw new Refusal("invalid_input", `${quoteText(cell)} could be a reason to suspend the case, or could mean no.`, {
    remedy: "Leave the cell blank to run the case, or write the reason in words to suspend it.",
  });
}
