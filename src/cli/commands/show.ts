import { showCase } from "../../app/commands/show.ts";
import { renderCaseDetails } from "../../report/terminal/show/case.ts";
import {
  addSuiteCommand,
  createLocaleOption,
  createRunOption,
  type LocaleFlag,
  openProjectFromFlags,
  type ProjectFlags,
  type RegisterCommand,
} from "../options.ts";
import { printNotes, printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "show <case>", "see why one case moved: its scores, reasons, input and answers")
    .addOption(createRunOption())
    .addOption(createLocaleOption())
    .action(async (caseId: string, flags: ProjectFlags & LocaleFlag & { run?: string }) => {
      const details = showCase(await openProjectFromFlags(flags), caseId, flags.run);
      printNotes(details.notes);
      printStdout(renderCaseDetails(details, flags.locale, stdoutColors));
    });
};
