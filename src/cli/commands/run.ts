import { InvalidArgumentError, Option } from "commander";
import type { RunRequest } from "../../app/commands/run.ts";
import { runRepeatedly } from "../../app/commands/run-repeatedly.ts";
import { renderSubsetRun } from "../../report/terminal/run-subset.ts";
import {
  addMeasureOptions,
  addResumeOptions,
  type MeasureFlags,
  type ResumeFlags,
  toMeasureRequest,
} from "../measure-options.ts";
import {
  addSuiteCommand,
  createListOption,
  openProjectFromFlags,
  type ProjectFlags,
  parseNumber,
  type RegisterCommand,
} from "../options.ts";
import { printStderr, printStdout, stdoutColors } from "../output.ts";
import { clearOutputFile, writeRunFile } from "../output-file.ts";
import { addStoredRunOptions, printStoredRun, type StoredRunFlags } from "../stored-run.ts";

interface RunFlags
  extends ProjectFlags,
    MeasureFlags,
    ResumeFlags,
    StoredRunFlags,
    Pick<RunRequest, "shard" | "samples"> {
  readonly case: string[];
  readonly group: string[];
  readonly repeat?: number;
  readonly out?: string;
}

export const registerCommand: RegisterCommand = (program, exit) => {
  const command = addSuiteCommand(program, "run", "measure the suite and store the run");
  addStoredRunOptions(addResumeOptions(addMeasureOptions(command)))
    .option("--out <file>", "also write the run here, for `digline import` on another machine")
    .addOption(
      new Option("--repeat <n>", "make N runs, as evidence for `digline findings`; they share --max-cost equally")
        .argParser(parseRepeat)
        .conflicts(["resume", "retryErrors", "out"]),
    )
    .optionsGroup("Part of the suite (stored apart, never gated):")
    .addOption(createListOption("--case <id>", "run a subset that includes this case"))
    .addOption(createListOption("--group <name>", "run a subset that includes this group"))
    .option("--samples <n>", "samples for a subset, instead of the suite's", parseNumber)
    .option("--shard <i/n>", "one of N parts, to join with `digline import`", parseShard)
    .action(async (flags: RunFlags) => {
      const project = await openProjectFromFlags(flags);
      if (flags.out) clearOutputFile(flags.out);
      const request = toMeasureRequest({ ...flags, cases: flags.case, groups: flags.group });
      const code = await runRepeatedly(project, request, (report) => {
        if (flags.out) writeRunFile(flags.out, report.run);
        if (report.rows === undefined || flags.json) printStoredRun(report, flags);
        else printStdout(renderSubsetRun(report.key, report.rows, stdoutColors));
      });
      if ((flags.repeat ?? 1) > 1) printStderr(`See what varied: ${project.command("findings")}`);
      exit(code);
    });
};

function parseRepeat(text: string): number {
  const repeatCount = parseNumber(text);
  if (Number.isInteger(repeatCount) && repeatCount >= 1 && repeatCount <= 1000) return repeatCount;
  throw new InvalidArgumentError("It must be an integer from 1 to 1000.");
}

function parseShard(text: string): RunRequest["shard"] {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (count === undefined) throw new InvalidArgumentError("Write it as I/N, such as 1/4.");
  return { index: Number(index), count: Number(count) };
}
