import { explainStored } from "../../app/commands/explain.ts";
import { getExplanationExitCode } from "../../core/compare/explanation.ts";
import { toExplainJson } from "../../format/output/explain-json.ts";
import { renderExplanation } from "../../report/terminal/explain/comparison.ts";
import { renderSingleRun } from "../../report/terminal/explain/single-run.ts";
import {
  addSuiteCommand,
  createLocaleOption,
  createRunOption,
  type LocaleFlag,
  openProjectFromFlags,
  type ProjectFlags,
  type RegisterCommand,
} from "../options.ts";
import { printJson, printNotes, printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program, exit) => {
  addSuiteCommand(program, "explain", "read a run at length: every check that moved, and what changed")
    .addOption(createRunOption())
    .addOption(createLocaleOption())
    .option("--json", "print the facts as JSON")
    .addHelpText("after", "\nIt exits as `compare` does. With no baseline it reads the run alone, and exits 0 or 2.")
    .action(async (flags: ProjectFlags & LocaleFlag & { run?: string; json?: boolean }) => {
      const project = await openProjectFromFlags(flags);
      const explanation = await explainStored(project, flags.run);
      printNotes(explanation.notes);
      if (flags.json) printJson(toExplainJson(explanation));
      else if (explanation.baseline)
        printStdout(renderExplanation(explanation, flags.locale, stdoutColors, project.command));
      else printStdout(renderSingleRun(explanation, flags.locale, stdoutColors, project.command));
      exit(getExplanationExitCode(explanation));
    });
};
