import { deleteRun } from "../../app/commands/delete.ts";
import { renderDeletion } from "../../report/terminal/delete.ts";
import { addSuiteCommand, openProjectFromFlags, type ProjectFlags, type RegisterCommand } from "../options.ts";
import { printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "delete", "remove a run, its journal and every run rejudged from it")
    .requiredOption("--run <key>", "the run's whole key; never `latest` or the baseline's")
    .action(async (flags: ProjectFlags & { run: string }) => {
      const project = await openProjectFromFlags(flags);
      printStdout(renderDeletion(deleteRun(project, flags.run), stdoutColors, project.command));
    });
};
