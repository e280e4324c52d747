import { InvalidArgumentError, Option } from "commander";
import { importFiles } from "../../app/commands/import.ts";
import { getStoredRunsExitCode } from "../../core/compare/exit-code.ts";
import { keyOf } from "../../core/run/key.ts";
import { toImportJson } from "../../format/output/run-json.ts";
import { describeImport } from "../../report/terminal/import.ts";
import { type ProjectFlags, parseNumber, type RegisterCommand, toProjectOptions } from "../options.ts";
import { printJson, printStderr, printStdout, stderrColors } from "../output.ts";

type CheckLimitEntries = readonly (readonly [check: string, value: number])[];

interface ImportFlags extends ProjectFlags {
  readonly threshold: CheckLimitEntries;
  readonly tolerance: CheckLimitEntries;
  readonly falseAlarmRate: CheckLimitEntries;
  readonly rows?: number;
  readonly json?: boolean;
}

const FORMATS_HELP = `
Reads digline runs and shards, promptfoo JSON and JSONL, evalite JSON, vitest-evals JSON, and CSV or JSONL with the
columns case, check and score. It stores and never gates: follow it with \`digline compare\`.`;

export const registerCommand: RegisterCommand = (program, exit) => {
  program
    .command("import <files...>")
    .description("store another tool's results, or runs and shards made elsewhere")
    .option("--suite <name|file>", "the name to store results under, or the suite file of shards")
    .option("--root <dir>", "the directory that holds .digline (default: .)")
    .option("--tenant <name>", "whose results they are (default: the only tenant here, or `default`)")
    .option("--env <name>", "where they were measured (default: the baseline's)")
    .option("--json", "print JSON instead of the keys")
    .optionsGroup("For another tool's results (later imports inherit the baseline's limits):")
    .addOption(createLimitOption("--threshold", "the lowest score that passes, where the file has none", "0.5"))
    .addOption(createLimitOption("--tolerance", "how far a score may fall and count as unchanged", "0"))
    .addOption(createLimitOption("--false-alarm-rate", "how often an unchanged system may go red; 0 for none", "none"))
    .option("--rows <n>", "refuse a file that does not hold exactly N rows", parseNumber)
    .addHelpText("after", FORMATS_HELP)
    .action(async (files: string[], flags: ImportFlags) => {
      const limits = {
        threshold: Object.fromEntries(flags.threshold),
        tolerance: Object.fromEntries(flags.tolerance),
        false_alarm_rate: Object.fromEntries(flags.falseAlarmRate),
      };
      const report = await importFiles(
        { ...toProjectOptions(flags), suite: flags.suite },
        { files, limits: limits, rows: flags.rows },
      );
      printStderr(...describeImport(report, stderrColors));
      if (flags.json) printJson(toImportJson(report));
      else printStdout(report.imported.map(({ run }) => `${keyOf(run)}\n`).join(""));
      exit(getStoredRunsExitCode(report.imported.map(({ run }) => run)));
    });
};

function createLimitOption(flag: string, description: string, defaultLabel: string): Option {
  const addEntry = (text: string, entries: CheckLimitEntries): CheckLimitEntries => {
    const separatorIndex = text.lastIndexOf("=");
    const [check, value] = [text.slice(0, Math.max(separatorIndex, 0)), parseNumber(text.slice(separatorIndex + 1))];
    if (entries.some((entry) => entry[0] === check && entry[1] !== value))
      throw new InvalidArgumentError("It was given twice for the same check, with different values.");
    return [...entries, [check, value]];
  };
  return new Option(`${flag} <[check=]n>`, description).argParser(addEntry).default([], defaultLabel);
}
