import { detectFindings, type FindingsRequest } from "../../app/commands/findings.ts";
import { toFindingsJson } from "../../report/findings/json.ts";
import { buildFindingsView } from "../../report/findings/view.ts";
import { renderFindings } from "../../report/terminal/findings.ts";
import { addSuiteCommand, openProjectFromFlags, type ProjectFlags, type RegisterCommand } from "../options.ts";
import { printJson, printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "findings", "tell flaky checks from those that differ by how they were run")
    .option("--case <id>", "only this case, with every tally")
    .option("--check <name|id>", "only this check, with every tally")
    .option("--dirty-legacy", "also compare runs with uncommitted edits and no evidence file")
    .option("--all", "every finding (default: 20 of each kind)")
    .option("--json", "print JSON")
    .action(async (flags: ProjectFlags & FindingsRequest & { json?: boolean }) => {
      const project = await openProjectFromFlags(flags);
      const findings = detectFindings(project, flags);
      if (flags.json) printJson(toFindingsJson(findings, project.command));
      else printStdout(renderFindings(buildFindingsView(findings, project.command), stdoutColors));
    });
};
