import { EXIT } from "../../core/compare/exit-code.ts";
import type { Position } from "../../core/compare/pairing.ts";
import { describeItem, filterProblems, type Item, SEVERITY } from "../summary/items.ts";
import type { Summary } from "../summary/summary.ts";
import { formatRowName, toSingleLine } from "../text.ts";

// Maps a comparison to test cases: one for each row, and one for the gate.

/**
 * Name of the gate's own test. The gate can fail without a failing row: on a pin, a stale run or a drop over many
 * cases.
 */
export const WHOLE_GATE = "the gate as a whole";

const MAX_ITEMS = 15;

export interface Problem {
  readonly severity: "worse" | "unjudged";
  readonly message: string;
}

export function toProblem(item: Item, { comparison, messages }: Summary): Problem {
  const { subject, scores, remark, reason } = describeItem(item, comparison, messages);
  const details = [scores, remark].filter(Boolean).join(", ");
  return {
    severity: SEVERITY[item.kind] === "worse" ? "worse" : "unjudged",
    message: toSingleLine([toSingleLine(subject, 200), details, reason].filter(Boolean).join(": "), 1000),
  };
}

export function getPositionKey({ caseId, checkId }: Pick<Position, "caseId" | "checkId">): string {
  return `${checkId}\n${caseId}`;
}

/** Keyed by `getPositionKey`. A check that also failed in the baseline has no entry. */
export function findRowProblems(summary: Summary): Map<string, Problem> {
  return new Map(
    filterProblems(summary.items)
      .toReversed()
      .flatMap((item) => {
        const problem = toProblem(item, summary);
        return item.rows.map((row) => [getPositionKey(row), problem] as const);
      }),
  );
}

/** Returns a problem if and only if `summary.exitCode` is not 0. */
export function findGateProblem(summary: Summary): Problem | undefined {
  if (summary.exitCode === EXIT.fine) return undefined;
  const { messages, changes, comparison } = summary;
  const items = filterProblems(summary.items);
  const lines = [
    summary.headline,
    ...summary.stalenessWarnings,
    ...items.slice(0, MAX_ITEMS).map((item) => toProblem(item, summary).message),
    ...(items.length > MAX_ITEMS ? [messages.omittedCount(items.length - MAX_ITEMS)] : []),
    ...(changes.length > 0 ? [toSingleLine(`${messages.changed}: ${changes.join(" · ")}`, 1000)] : []),
    ...summary.remarks,
    `${messages.run} ${comparison.runKey} ${messages.againstBaseline} ${comparison.baselineKey}`,
    ...summary.next.map(({ label, command }) => `${label}: ${command}`),
  ];
  return {
    severity: summary.exitCode === EXIT.worse ? "worse" : "unjudged",
    message: lines.map((line) => toSingleLine(line)).join("\n"),
  };
}

/** Formats test names as `case · check` and numbers duplicates, because test runners identify a test by its name. */
export function createTestNamer(): (caseId: string, check: string) => string {
  const nameCounts = new Map<string, number>();
  return (caseId, check) => {
    const name = toSingleLine(formatRowName(caseId, check));
    const count = (nameCounts.get(name) ?? 0) + 1;
    nameCounts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  };
}
