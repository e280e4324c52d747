import { readProjectStatus } from "../../app/commands/status.ts";
import { renderStatus } from "../../report/terminal/status.ts";
import { addSuiteCommand, type ProjectFlags, type RegisterCommand, toProjectOptions } from "../options.ts";
import { printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "status", "say where things stand and what to do next; bare `digline` does the same").action(
    async (flags: ProjectFlags) =>
      printStdout(renderStatus(await readProjectStatus(toProjectOptions(flags)), stdoutColors)),
  );
};
