import type { Answers, Verdict } from "../../core/run/run.ts";
import type { PageMessages } from "../messages/page.ts";
import type { Badge } from "./components.ts";
import type { Sides } from "./plot.ts";

/** Page inputs other than the results. */
export interface PageOptions {
  /** Recorded responses by case id. */
  readonly answers: { readonly left?: Answers; readonly right: Answers };
  /** Returns the URL of a case's page. Absent where there are no case pages. */
  readonly caseLink?: (caseId: string) => string;
}

/** State shared by the components of one page. `left` is the baseline, or the first run of a diff. */
export interface RenderContext extends PageOptions {
  readonly messages: PageMessages;
  readonly sides: Sides;
  /** Set when neither run is a baseline, so nothing is styled as removed, added, worse or better. */
  readonly neutral?: boolean;
}

/** The display data of one result row. */
export interface Entry {
  readonly badge: Badge;
  readonly check: string;
  readonly left?: Verdict;
  readonly right?: Verdict;
  readonly scores: string;
  readonly remark?: string;
  /** The verdicts' reasons, each with its run's label where that is ambiguous. */
  readonly reasons?: readonly (readonly [reason: string | undefined, side?: string])[];
}

/** Results in display order. `toEntry` is called only for the items that are rendered. */
export interface Listing<Item> {
  readonly items: readonly Item[];
  /** Returns an empty string for a run-level result. */
  readonly getCaseId: (item: Item) => string;
  readonly toEntry: (item: Item) => Entry;
}
