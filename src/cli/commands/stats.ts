import { readPairedStats, readRunStats, type StatsRequest } from "../../app/commands/stats.ts";
import { toPairedStatsJson, toRunStatsJson } from "../../format/output/stats-json.ts";
import { renderPairedStats, renderRunStats } from "../../report/terminal/stats.ts";
import { Refusal } from "../../util/errors.ts";
import {
  addSuiteCommand,
  createRunOption,
  openProjectFromFlags,
  type ProjectFlags,
  parseNumber,
  type RegisterCommand,
} from "../options.ts";
import { printJson, printStdout, stdoutColors } from "../output.ts";

type StatsFlags = ProjectFlags & StatsRequest & { json?: boolean };

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(
    program,
    "stats [run] [other-run]",
    "each check's mean, and the drops it would catch; or two runs, paired",
  )
    .addOption(createRunOption())
    .option("--drop <size>", "size the suite to catch this drop in every case", parseNumber, 0.05)
    .option("--rate <rate>", "the false-alarm rate to assume (default: the declared one, else 0.05)", parseNumber)
    .option("--json", "print JSON")
    .action(async (left: string | undefined, right: string | undefined, flags: StatsFlags) => {
      if (left !== undefined && flags.run !== undefined)
        throw new Refusal("invalid_argument", "The run argument and --run are mutually exclusive.", {
          remedy: "Remove one of them.",
        });
      const project = await openProjectFromFlags(flags);
      if (left === undefined || right === undefined) {
        const stats = readRunStats(project, { ...flags, run: left ?? flags.run });
        return flags.json ? printJson(toRunStatsJson(stats)) : printStdout(renderRunStats(stats, stdoutColors));
      }
      const { checks, keys, labels } = readPairedStats(project, { left, right });
      return flags.json
        ? printJson(toPairedStatsJson(checks, keys))
        : printStdout(renderPairedStats(checks, keys, labels, stdoutColors));
    });
};
