import { type RejudgeRequest, rejudgeRun } from "../../app/commands/rejudge.ts";
import { addMeasureOptions, type MeasureFlags, toMeasureRequest } from "../measure-options.ts";
import {
  addSuiteCommand,
  openProjectFromFlags,
  type ProjectFlags,
  parseNumber,
  type RegisterCommand,
} from "../options.ts";
import { addStoredRunOptions, printStoredRun, type StoredRunFlags } from "../stored-run.ts";

type RejudgeFlags = ProjectFlags & MeasureFlags & StoredRunFlags & Pick<RejudgeRequest, "run" | "judgeSamples">;

export const registerCommand: RegisterCommand = (program) => {
  const command = addSuiteCommand(program, "rejudge", "score a run's recorded answers again, under the current checks")
    .requiredOption("--run <key>", "the run's whole key, or `latest`")
    .option("--judge-samples <n>", "ask the judge N times about each answer, to measure its noise", parseNumber);
  addStoredRunOptions(addMeasureOptions(command)).action(async (flags: RejudgeFlags) => {
    const project = await openProjectFromFlags(flags);
    printStoredRun(await rejudgeRun(project, toMeasureRequest(flags)), flags);
  });
};
