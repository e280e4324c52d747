import type { ListedRun, RunList } from "../../core/history/run-list.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { abbreviateCommit, formatSuiteName, toSingleLine } from "../text.ts";
import { alignColumns, type Colors, joinBlocks } from "./layout.ts";

export function renderRunList(list: RunList, colors: Colors, command: CommandLine): string {
  const { runs, baselineKey } = list;
  const hasTargets = runs.some(({ target }) => target !== undefined);
  const getCells = (run: ListedRun): string[] => [
    `${run.key === baselineKey ? "*" : run.rejudgedFrom ? "~" : " "} ${run.key}`,
    toSingleLine(run.environment, 30),
    ...(hasTargets ? [toSingleLine(run.target ?? "-", 30)] : []),
    toSingleLine(abbreviateCommit(run.commit ?? "-"), 30),
    ...[run.cases, run.checks.pass, run.checks.fail, run.checks.error].map(String),
  ];
  const header = ["  KEY", "ENV", ...(hasTargets ? ["TARGET"] : []), "COMMIT", "CASES", "PASS", "FAIL", "ERROR"];
  const [heading = "", ...lines] = alignColumns([header, ...runs.map(getCells)]);
  const isBaselineListed = runs.some(({ key }) => key === baselineKey);
  return joinBlocks(
    [
      colors.bold(formatSuiteName(list)),
      ...(runs.length === 0
        ? [`No runs yet. Make one: ${colors.cyan(command("run"))}`]
        : [colors.dim(heading), ...lines]),
    ],
    [
      isBaselineListed && colors.dim("* the baseline"),
      runs.some(({ rejudgedFrom }) => rejudgedFrom) && colors.dim("~ rejudged"),
      baselineKey && !isBaselineListed
        ? `The baseline is ${toSingleLine(baselineKey)}; its run is not on this machine.`
        : undefined,
      ...list.unfinished.map((key) => `Unfinished: ${colors.cyan(command("run", "--resume", key))}`),
      ...list.unreadable.map((reason) => colors.yellow(`! ${toSingleLine(reason)}`)),
    ],
  );
}
