import { gateAllSuites } from "../app/commands/gate-all.ts";
import { handleSuiteJob } from "../app/gate-all/suite-worker.ts";
import { OUTPUT_VERSION } from "../format/output/json-output.ts";
import { CI_MESSAGES } from "../report/messages/ci.ts";
import { getMostSevereExitCode, type SuiteResult, type SuiteResults } from "../report/suite-result.ts";
import { renderSuiteOverview } from "../report/terminal/gate-all.ts";
import { toCwdRelativePath } from "../system/paths.ts";
import { type MeasureFlags, toMeasureRequest } from "./measure-options.ts";
import { type ProjectFlags, toProjectOptions } from "./options.ts";
import { printJson, printNotes, printStdout, stdoutColors } from "./output.ts";
import { printSuiteResult, toVerdictJson, type VerdictFlags } from "./verdict.ts";

type GateAllFlags = ProjectFlags & MeasureFlags & VerdictFlags;

/** Prints each suite's result as it arrives, and then the overview. */
export async function runGateAll(flags: GateAllFlags): Promise<SuiteResults> {
  // A worker parses the same command line, so every flag applies to each suite.
  const worker = { argv: [process.argv[1] as string, "gate", "--suite-worker", ...process.argv.slice(3)] as const };
  const outcome = await gateAllSuites(toProjectOptions(flags), toMeasureRequest(flags), worker, (result) => {
    const hasHeading = result.summary !== undefined && !flags.json;
    if (hasHeading) printStdout(`${stdoutColors.bold(result.name)}\n`);
    printSuiteResult(result, flags);
    if (hasHeading) printStdout("\n");
  });
  if (flags.json) {
    printNotes(outcome.notes);
    printJson(toGateAllJson(outcome.results, flags));
  } else printStdout(renderSuiteOverview(outcome, CI_MESSAGES[flags.locale], stdoutColors));
  return outcome;
}

/** The command of the process that `runGateAll` starts for one suite. */
export function runSuiteWorker(flags: GateAllFlags): Promise<void> {
  return handleSuiteJob(toProjectOptions(flags), toMeasureRequest(flags));
}

function toGateAllJson(results: readonly SuiteResult[], flags: VerdictFlags): object {
  return {
    output_version: OUTPUT_VERSION,
    exit_code: getMostSevereExitCode(results),
    suites: results.map((result) => ({
      name: result.name,
      file: result.file && toCwdRelativePath(result.file),
      ...(result.summary
        ? toVerdictJson(result.summary, flags)
        : { exit_code: result.exitCode, error: result.failure }),
    })),
  };
}
