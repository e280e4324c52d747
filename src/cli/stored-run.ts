import type { Command } from "commander";
import type { RunReport } from "../core/run/run-plan.ts";
import { toRunJson } from "../format/output/run-json.ts";
import { describeErrors, describeJudgeNoise, describePlan, describeStatusCounts } from "../report/terminal/run.ts";
import { parseNumber } from "./options.ts";
import { printJson, printNotes, printStderr, printStdout } from "./output.ts";

export interface StoredRunFlags {
  readonly json?: boolean;
  readonly acceptingBaselineSchema?: number;
}

/** Adds the options of a command that stores a run without gating it. */
export function addStoredRunOptions(command: Command): Command {
  return command
    .option("--json", "print JSON instead of the key")
    .option("--accepting-baseline-schema <n>", "measure although the baseline is at schema N", parseNumber);
}

/** Only the key, or the JSON, goes to stdout, so that a script can capture it. */
export function printStoredRun(report: RunReport, { json }: StoredRunFlags): void {
  const { run } = report;
  printNotes(report.notes);
  const judgeNoise = describeJudgeNoise(run);
  printStderr(describeStatusCounts(run), ...describeErrors(run), ...(judgeNoise ? [judgeNoise] : []));
  if (json) printJson({ ...toRunJson(report, describePlan(report.plan)), judge_reading: judgeNoise });
  else printStdout(`${report.key}\n`);
}
