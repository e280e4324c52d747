import type { Comparison } from "../../core/compare/compare.ts";
import { computeCheckMeans, createCheckNamer } from "../../core/history/check-means.ts";
import { countStatuses } from "../../core/history/run-list.ts";
import type { Run } from "../../core/run/run.ts";
import { computeMean } from "../../core/statistics/estimates.ts";
import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { formatShellCommand } from "../../util/command-line.ts";
import { COMPARE_MESSAGES } from "../messages/compare.ts";
import { formatCount } from "../messages/locale.ts";
import { describeRule } from "../summary/changes.ts";
import { filterProblems, listItems } from "../summary/items.ts";
import { isBroadDrop } from "../summary/noise.ts";
import { formatEstimate, formatScore, formatSuiteName, toSingleLine } from "../text.ts";
import { renderItems, renderStep } from "./compare.ts";
import { type Colors, joinBlocks } from "./layout.ts";

const MEBIBYTE = 2 ** 20;
/** GitHub rejects a push that contains a larger file. */
const GITHUB_FILE_LIMIT_BYTES = 100 * MEBIBYTE;

interface PromotionResult {
  readonly key: string;
  readonly baseline: Run;
  readonly baselineBytes: number;
  readonly files: readonly string[];
  readonly accepted: Comparison | undefined;
}

export function renderPromotion(
  { key, baseline, baselineBytes, files, accepted }: PromotionResult,
  colors: Colors,
): string {
  const { pass, fail } = countStatuses(baseline);
  const total = formatCount(pass + fail, "check");
  return joinBlocks(
    [
      colors.bold(colors.green(`✓ The baseline of ${formatSuiteName(baseline)} is now ${key}`)),
      fail > 0
        ? colors.yellow(`  ${fail} of ${total} ${fail === 1 ? "fails" : "fail"} in it.`)
        : `  ${total}, none failing.`,
    ],
    accepted ? renderAccepted(accepted, colors) : [],
    accepted ? renderMeanChanges(accepted, colors) : [],
    [baselineBytes > GITHUB_FILE_LIMIT_BYTES && colors.yellow(describeOversizedBaseline(baselineBytes))],
    [renderStep({ label: "Commit it", command: `git add ${formatShellCommand(files)}` }, colors)],
  );
}

function describeOversizedBaseline(baselineBytes: number): string {
  const sizeMebibytes = Math.ceil((10 * baselineBytes) / MEBIBYTE) / 10;
  return `! The baseline file is ${sizeMebibytes} MiB, and GitHub rejects files over 100 MiB. Split the suite before you commit it.`;
}

/**
 * One line for each check, over the cases that both sides scored, largest drop first. Drops inside the tolerance add up
 * over promotions, and no verdict reports them.
 */
function renderMeanChanges({ run, rows }: Comparison, colors: Colors): string[] {
  const checks = [...computeCheckMeans(run).values()];
  const getCheckName = createCheckNamer(checks);
  const rowsByCheckId = Map.groupBy(
    rows.filter(({ delta, calibration }) => delta !== null && !calibration),
    ({ checkId }) => checkId,
  );
  const changes = checks.flatMap((check) => {
    const checkRows = rowsByCheckId.get(check.id);
    if (checkRows === undefined) return [];
    const computeSideMean = (side: "before" | "after"): number =>
      computeMean(checkRows.map((row) => row[side]?.score as number));
    const [before, after] = [computeSideMean("before"), computeSideMean("after")];
    const change = roundTo6Decimals(after - before);
    const caseCount = check.aggregate ? "" : ` over ${formatCount(checkRows.length, "case")}`;
    const line = `  ${toSingleLine(getCheckName(check))}  ${formatScore(before)} → ${formatScore(after)}  ${formatEstimate(change)}${caseCount}`;
    return { change, line: change < 0 ? colors.yellow(line) : line };
  });
  const lines = changes.sort((a, b) => a.change - b.change).map(({ line }) => line);
  return lines.length > 0 ? ["Mean change against the replaced baseline:", ...lines] : [];
}

function renderAccepted(accepted: Comparison, colors: Colors): string[] {
  const messages = COMPARE_MESSAGES.en;
  const problems = filterProblems(listItems(accepted));
  const loosenedRules = accepted.rules.filter(({ direction }) => direction === "loosened");
  const { regressed } = accepted.counts;
  const counts = [
    regressed && formatCount(regressed, "regression"),
    accepted.worse &&
      !regressed &&
      (accepted.falseAlarms?.checks.some(isBroadDrop) ? "a drop across the cases" : "a drop in some cases"),
    accepted.cases.removed.length && formatCount(accepted.cases.removed.length, "removed case"),
    loosenedRules.length && formatCount(loosenedRules.length, "loosened rule"),
  ].filter(Boolean);
  if (counts.length + problems.length === 0) return [];
  return [
    `Accepted over ${toSingleLine(accepted.baselineKey)}: ${counts.join(", ")}`.trimEnd(),
    ...renderItems(problems, accepted, messages, colors).lines,
    ...loosenedRules.map(
      (rule) => `${colors.yellow("↓")} ${toSingleLine(describeRule(rule, accepted.rules, messages))}`,
    ),
  ];
}
