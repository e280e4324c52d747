import { findPromotionBlocker, formatFirstPromotion } from "../../core/compare/promotion.ts";
import { countCases, type ImportedRun, type ImportReport } from "../../core/history/import-report.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata } from "../../core/run/run.ts";
import { formatCount } from "../messages/locale.ts";
import { formatSuiteName, toSingleLine } from "../text.ts";
import { renderStep } from "./compare.ts";
import type { Colors } from "./layout.ts";
import { describeErrors, describeStatusCounts } from "./run.ts";

export function describeImport({ imported, baseline, command }: ImportReport, colors: Colors): string[] {
  const lines = imported.flatMap(({ source, run, alreadyStored: isAlreadyStored, remarks }) => {
    const statusCounts = describeStatusCounts(run, countCases);
    const importedFrom = getRunMetadata(run).imported_from;
    const destination = `${isAlreadyStored ? "was already in" : "is now in"} ${formatSuiteName(run)}`;
    return [
      toSingleLine(
        `${source}${importedFrom ? ` (${importedFrom})` : ""} ${destination}: ${formatCount(run.results.length, "case")}, ${statusCounts}`,
      ),
      ...describeErrors(run),
      ...remarks.map((remark) => colors.yellow(`! ${toSingleLine(remark)}`)),
    ];
  });
  const { run } = imported.at(-1) as ImportedRun;
  const key = keyOf(run);
  if (baseline)
    return [...lines, renderStep({ label: "Compare it", command: command("compare", "--run", key) }, colors)];
  if (findPromotionBlocker(run, undefined)) return lines;
  const promoteCommand = formatFirstPromotion(command, key);
  return [...lines, renderStep({ label: "Approve it as the baseline", command: promoteCommand }, colors)];
}
