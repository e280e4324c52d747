import { listRuns } from "../../app/commands/list.ts";
import { openDeclaredProject } from "../../app/project/project.ts";
import { toListJson } from "../../format/output/run-json.ts";
import { renderRunList } from "../../report/terminal/list.ts";
import { addSuiteCommand, type ProjectFlags, type RegisterCommand, toProjectOptions } from "../options.ts";
import { printJson, printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "list", "list the stored runs, newest first")
    .option("--json", "print JSON")
    .action(async (flags: ProjectFlags & { json?: boolean }) => {
      const project = await openDeclaredProject(toProjectOptions(flags));
      const list = listRuns(project);
      if (flags.json) printJson(toListJson(list));
      else printStdout(renderRunList(list, stdoutColors, project.command));
    });
};
