import { isErrored } from "../core/run/run.ts";
import { formatCount } from "../report/messages/locale.ts";
import { describePlan, describeUsage } from "../report/terminal/run.ts";
import type { RunObserver } from "../runner/execute-run.ts";
import { printStderr, stderrColors } from "./output.ts";

const BAR_WIDTH = 24;
const REDRAW_INTERVAL_MS = 80;

/** Prints the plan, a progress bar if stderr is a terminal, and finally the usage. */
export function showProgress(): RunObserver {
  const { stderr } = process;
  const counts = { total: 0, done: 0, errored: 0, retries: 0 };
  let lastDrawMs = -Infinity;
  const clearBar = (): void => void (stderr.isTTY && stderr.write("\r\x1b[K"));
  const drawBar = (): void => {
    if (!stderr.isTTY || performance.now() - lastDrawMs < REDRAW_INTERVAL_MS) return;
    lastDrawMs = performance.now();
    const filledWidth = Math.floor((BAR_WIDTH * counts.done) / Math.max(1, counts.total));
    const bar = stderrColors.cyan("█".repeat(filledWidth)) + stderrColors.dim("░".repeat(BAR_WIDTH - filledWidth));
    const errorCounts = [
      counts.errored && `${counts.errored} errored`,
      counts.retries && `${counts.retries} retried`,
    ].filter(Boolean);
    // The cursor returns to column 0, so that output from the suite's code overwrites the bar.
    stderr.write(`\x1b[K${bar} ${[`${counts.done}/${counts.total}`, ...errorCounts].join(", ")}\r`);
  };
  return {
    onConfirm(caseCount) {
      clearBar();
      printStderr(stderrColors.dim(`Sampling ${formatCount(caseCount, "case that looks", "cases that look")} broken.`));
    },
    onMeasured: clearBar,
    onStored(run) {
      printStderr(...describeUsage(run).map((line) => stderrColors.dim(line)));
    },
    onPlan(plan) {
      printStderr(stderrColors.dim(describePlan(plan)));
      Object.assign(counts, { total: plan.cases, done: 0, errored: 0, retries: 0 });
      drawBar();
    },
    onCase(result) {
      counts.done++;
      if (isErrored(result)) counts.errored++;
      drawBar();
    },
    onRetry() {
      counts.retries++;
      drawBar();
    },
  };
}
