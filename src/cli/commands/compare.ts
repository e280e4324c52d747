import { compareStored } from "../../app/commands/compare.ts";
import { addSuiteCommand, createRunOption, type ProjectFlags, type RegisterCommand } from "../options.ts";
import { addVerdictOptions, runVerdictCommand, type VerdictFlags } from "../verdict.ts";

export const registerCommand: RegisterCommand = (program, exit) => {
  addVerdictOptions(
    addSuiteCommand(program, "compare", "compare a stored run with the baseline").addOption(createRunOption()),
  )
    .addHelpText("after", "\nA stale run gives exit 2 instead of 0, unless --run names it by its key.")
    .action(async (flags: ProjectFlags & VerdictFlags & { run?: string }) => {
      exit(
        await runVerdictCommand(flags, (project, baseline) =>
          compareStored(project, { run: flags.run, baseline, outputFiles: flags }),
        ),
      );
    });
};
