import { type Command, Option } from "commander";
import { judgeSuite, type VerdictRequest } from "../app/suite-verdict.ts";
import { toCompareFullJson, toCompareJson } from "../format/output/compare-json.ts";
import type { SuiteResults } from "../report/suite-result.ts";
import { getMostSevereExitCode, type JudgedSuite, type SuiteResult } from "../report/suite-result.ts";
import type { Summary } from "../report/summary/summary.ts";
import { renderComparison } from "../report/terminal/compare.ts";
import { toSingleLine } from "../report/text.ts";
import type { CommandLine } from "../util/command-line.ts";
import type { CiFlags } from "./ci-output.ts";
import { printFailure } from "./lifecycle.ts";
import { createLocaleOption, type ProjectFlags, toProjectOptions } from "./options.ts";
import { printJson, printNotes, printStdout, stdoutColors } from "./output.ts";

export interface VerdictFlags extends CiFlags, VerdictRequest {
  readonly json?: "headline" | "full";
}

/** Adds the options that `compare` and `gate` share. */
export function addVerdictOptions(command: Command): Command {
  return command
    .addOption(createLocaleOption())
    .addOption(
      new Option("--json [form]", "print JSON; `full` adds every row").choices(["headline", "full"]).preset("headline"),
    )
    .optionsGroup("For CI:")
    .option("--markdown <file>", "also write the verdict as Markdown, sized for a pull-request comment")
    .option("--junit <file>", "also write it as JUnit XML")
    .option("--artifact <dir>", "copy the run into this directory, to upload under the directory's name")
    .option("--baseline-ref <git-ref>", "judge against the baseline committed at that ref")
    .option("--accepted-since <git-ref>", "also show what the baseline has accepted since that ref")
    .optionsGroup("Options:");
}

/** Runs a command that gives one suite's verdict, and returns its exit code. */
export function runVerdictCommand(
  flags: ProjectFlags & VerdictFlags,
  produceComparison: Parameters<typeof judgeSuite>[2],
): Promise<number> {
  return withCiOutput(flags, async () => {
    const result = await judgeSuite({ ...toProjectOptions(flags), suite: flags.suite }, flags, produceComparison);
    printSuiteResult(result, flags);
    if (flags.json && result.summary) printJson(toVerdictJson(result.summary, flags));
    return { results: [result], notes: [] };
  });
}

/**
 * Returns the most severe exit code from `produceResults`. The CI renderers are loaded only if a flag or the
 * environment needs them.
 */
export async function withCiOutput(flags: CiFlags, produceResults: () => Promise<SuiteResults>): Promise<number> {
  const isEnabled = (flags.markdown ?? flags.junit ?? flags.artifact ?? process.env.GITHUB_ACTIONS) !== undefined;
  const publish = isEnabled ? (await import("./ci-output.ts")).prepareCiOutput(flags) : undefined;
  const { results, notes } = await produceResults();
  publish?.(results, notes);
  return getMostSevereExitCode(results);
}

/** Prints a failure, or a verdict as text unless `--json` is set. */
export function printSuiteResult(result: SuiteResult, { json, baselineRef, acceptedSince }: VerdictFlags): void {
  if (result.summary === undefined) {
    printFailure(result);
    return;
  }
  const { summary, baselineChange: change } = result;
  printNotes(summary.comparison.notes);
  if (json) return;
  printStdout(renderComparison(summary, stdoutColors, buildRefCommandLine(result, baselineRef)));
  if (change) printStdout(`\n${stdoutColors.bold(toSingleLine(change.sentence))}\n`);
  if (change?.accepted)
    printStdout(renderComparison(change.accepted, stdoutColors, buildRefCommandLine(result, acceptedSince)));
}

/** `explain` reads only the store's baseline, so with `ref` the suggested command is `compare --json full`. */
function buildRefCommandLine({ command }: JudgedSuite, ref: string | undefined): CommandLine {
  if (ref === undefined) return command;
  return (_explain, ...args) => command("compare", ...args, "--baseline-ref", ref, "--json", "full");
}

export function toVerdictJson({ comparison, headline }: Summary, { json }: VerdictFlags): object {
  return (json === "full" ? toCompareFullJson : toCompareJson)(comparison, headline);
}
