import type { BySide } from "../../core/compare/diff.ts";
import { POWER } from "../../core/statistics/power.ts";
import type { CheckStats, PairedStats, RunStats } from "../../core/statistics/run-stats.ts";
import { formatEstimate, toSingleLine } from "../text.ts";
import { alignColumns, type Colors, joinBlocks } from "./layout.ts";

const formatNumber = (value: number | null): string => value?.toFixed(3) ?? "unknown";

function renderTable(header: readonly string[], rows: readonly (readonly string[])[], colors: Colors): string[] {
  const [heading = "", ...lines] = alignColumns([header, ...rows]);
  return [colors.dim(heading), ...lines];
}

export function renderRunStats({ key, rate, drop, checks }: RunStats & { key: string }, colors: Colors): string {
  const formatCheckName = (check: CheckStats): string => toSingleLine(check.check, 40);
  const meanRows = checks.map((check) => [
    formatCheckName(check),
    formatNumber(check.mean),
    formatNumber(check.standardError),
    String(check.cases),
    String(check.samples),
  ]);
  const sensitivityRows = checks.flatMap((check) => {
    if (check.sensitivity === null) return [];
    const { broadDrop, singleDrop, samplesNeeded, casesNeeded } = check.sensitivity;
    const alternatives = [samplesNeeded && `${samplesNeeded} samples`, casesNeeded && `${casesNeeded} cases`].filter(
      Boolean,
    );
    const requirement = alternatives.join(", or ") || "a smaller tolerance";
    return [
      [
        formatCheckName(check) + (check.declaresRate ? "" : " *"),
        broadDrop?.toFixed(3) ?? "none",
        singleDrop?.toFixed(3) ?? "none",
        requirement,
      ],
    ];
  });
  const hasUndeclaredRate = checks.some(({ sensitivity, declaresRate }) => sensitivity && !declaresRate);
  if (checks.length === 0) return `Run ${toSingleLine(key)} scored no ordinary case.\n`;
  return joinBlocks(
    [
      colors.bold(`Run ${toSingleLine(key)}`),
      ...renderTable(["CHECK", "MEAN", "STD ERROR", "CASES", "SAMPLES"], meanRows, colors),
    ],
    sensitivityRows.length === 0
      ? [
          "With one sample a case, nothing shows how noisy a check is. Set `samples` to 2 or more to see what the suite would catch.",
        ]
      : [
          colors.bold(
            `The smallest drops caught ${POWER * 100}% of the time, at a false-alarm rate of ${rate} (estimated)`,
          ),
          ...renderTable(
            ["CHECK", "IN EVERY CASE", "IN ONE CASE", `TO CATCH ${drop} IN EVERY CASE`],
            sensitivityRows,
            colors,
          ),
          hasUndeclaredRate &&
            colors.dim("* if it declared that rate; today each of its cases is held to the tolerance alone"),
        ],
  );
}

export function renderPairedStats(
  checks: readonly PairedStats[],
  keys: BySide<string>,
  labels: BySide<string>,
  colors: Colors,
): string {
  const [left, right] = [toSingleLine(labels.left, 30), toSingleLine(labels.right, 30)];
  const rows = checks.map(({ check, cases, change, interval, ...means }) => {
    const conclusion =
      interval &&
      (interval.low > 0 ? `favours ${right}` : interval.high < 0 ? `favours ${left}` : "not distinguishable");
    const range = interval ? `${formatEstimate(interval.low)} to ${formatEstimate(interval.high)}` : "unknown";
    return [
      toSingleLine(check, 40),
      String(cases),
      formatNumber(means.left),
      formatNumber(means.right),
      formatEstimate(change),
      range,
      conclusion ?? "",
    ];
  });
  return joinBlocks(
    alignColumns([
      [left, toSingleLine(keys.left)],
      [right, toSingleLine(keys.right)],
    ]),
    rows.length === 0
      ? ["No case has a score in both runs."]
      : [
          ...renderTable(["CHECK", "CASES", left, right, "DIFFERENCE", "95% INTERVAL", ""], rows, colors),
          colors.dim(`The difference is ${right} minus ${left}, paired by case.`),
        ],
  );
}
