import { toSingleLine } from "../report/text.ts";
import { isRecord } from "../util/json.ts";

/** In characters of compact JSON, so that a response does not fill an agent's context window. */
const MAX_RESPONSE_LENGTH = 40_000;
const MAX_PAGE_SIZE = 256;
const MAX_STRING_LENGTH = 1000;
/** No document type has this many fields, so an object with more keys is a map with user-defined keys. */
const MIN_KEY_LIMIT = 64;

/** A document, and the key of its array that grows with the suite. */
export interface Pageable {
  readonly document: object;
  readonly list: string;
  /**
   * The sort key of the item at `index` when paginating, ascending, so that the first page has the most relevant items.
   */
  readonly rank?: (index: number) => number;
}

/**
 * Returns `document` unchanged if it is within the limit, else a page of `list`, with `truncated` describing the
 * omissions.
 */
export function paginateResponse({ document, list, rank }: Pageable, offset = 0): object {
  if (offset === 0 && isWithinLimit(document)) return document;
  const { [list]: items = [], ...rest } = document as Record<string, unknown[]>;
  const sortedIndexes = [...items.keys()].sort((a, b) => (rank ? rank(a) - rank(b) : 0));
  for (let pageSize = MAX_PAGE_SIZE; ; pageSize /= 2) {
    const shortened = new Set<string>();
    const page = sortedIndexes.slice(offset, offset + pageSize).map((index) => items[index]);
    const nextOffset = offset + pageSize < items.length ? offset + pageSize : null;
    const truncatedDocument = truncateValue({ ...rest, [list]: page }, pageSize, "", shortened) as object;
    const response = {
      ...truncatedDocument,
      truncated: { list, total: items.length, next_offset: nextOffset, shortened: [...shortened] },
    };
    if (isWithinLimit(response)) return response;
    if (pageSize === 1)
      return {
        error: `A page of one item exceeds the limit of ${MAX_RESPONSE_LENGTH} characters. Use the digline CLI instead.`,
      };
  }
}

function isWithinLimit(document: object): boolean {
  return JSON.stringify(document).length <= MAX_RESPONSE_LENGTH;
}

function truncateValue(value: unknown, pageSize: number, field: string, shortened: Set<string>): unknown {
  const takeFirst = <Item>(items: Item[], count: number): Item[] => {
    if (items.length > count) shortened.add(field);
    return items.slice(0, count);
  };
  if (Array.isArray(value))
    return takeFirst(value, pageSize).map((item) => truncateValue(item, pageSize, field, shortened));
  if (isRecord(value)) {
    const entries = takeFirst(Object.entries(value), Math.max(pageSize, MIN_KEY_LIMIT));
    return Object.fromEntries(entries.map(([key, item]) => [key, truncateValue(item, pageSize, key, shortened)]));
  }
  if (typeof value !== "string" || value.length <= MAX_STRING_LENGTH) return value;
  shortened.add(field);
  return toSingleLine(value, MAX_STRING_LENGTH);
}
