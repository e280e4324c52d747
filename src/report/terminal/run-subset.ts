import type { Row } from "../../core/compare/row.ts";
import { formatRowName, formatScore, toSingleLine } from "../text.ts";
import { alignColumns, type Colors, joinBlocks } from "./layout.ts";

const SIGNS = { regressed: "▼", improved: "▲", unchanged: "=", new: "+", missing: "−", errored: "!" } as const;

export function renderSubsetRun(key: string, rows: readonly Row[], colors: Colors): string {
  const table = alignColumns(
    rows.map(({ outcome, caseId, check, before, after }) => [
      `${after?.status === "error" ? SIGNS.errored : SIGNS[outcome]} ${toSingleLine(formatRowName(caseId, check), 100)}`,
      `${before ? `${formatScore(before.score)} → ` : ""}${formatScore(after?.score)}`,
      after?.status ?? "",
    ]),
  );
  const lines = rows.flatMap(({ outcome, after }, index) => {
    const needsReason = after !== undefined && (after.status !== "pass" || outcome === "regressed");
    return [table[index], needsReason && `  ${colors.dim(toSingleLine(after.reason ?? "", 300))}`];
  });
  return joinBlocks([colors.bold("A subset, which gates nothing."), colors.dim(`  partial run ${key}`)], lines);
}
