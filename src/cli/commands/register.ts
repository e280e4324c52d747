import { Option } from "commander";
import { listDecisions, type RegisterRequest, recordDecision } from "../../app/commands/register.ts";
import { DISPOSITIONS } from "../../core/history/register.ts";
import { toRegisterJson } from "../../format/output/log-json.ts";
import { renderRegister, renderRegistration } from "../../report/terminal/register.ts";
import { Refusal } from "../../util/errors.ts";
import { addSuiteCommand, openProjectFromFlags, type ProjectFlags, type RegisterCommand } from "../options.ts";
import { printJson, printNotes, printStdout, stdoutColors } from "../output.ts";

type RegisterFlags = ProjectFlags & Partial<RegisterRequest> & { list?: boolean; json?: boolean };

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "register", "record a person's decision about a run, or list the decisions")
    .option("--run <key>", "the run's whole key, or `latest`")
    .addOption(new Option("--disposition <decision>", "what the person decided").choices(DISPOSITIONS))
    .option("--note <text>", "why; it is committed with the register")
    .addOption(new Option("--list", "print the decisions, oldest first").conflicts(["run", "disposition", "note"]))
    .option("--json", "print JSON")
    .addHelpText("after", "\nA decision never changes the baseline or an exit code.")
    .action(({ list, ...flags }: RegisterFlags) => (list ? printDecisions(flags) : recordAndPrintDecision(flags)));
};

async function printDecisions(flags: RegisterFlags): Promise<void> {
  const project = await openProjectFromFlags(flags);
  const decisions = listDecisions(project);
  if (flags.json) printJson(toRegisterJson(decisions));
  else printStdout(renderRegister(decisions, stdoutColors, project.command));
}

async function recordAndPrintDecision({ run, disposition, note, ...flags }: RegisterFlags): Promise<void> {
  if (run === undefined || disposition === undefined) {
    throw new Refusal("invalid_argument", `${run === undefined ? "--run" : "--disposition"} is missing.`, {
      remedy: `Record a decision with --run KEY --disposition ${DISPOSITIONS.join("|")}, or read them with --list.`,
    });
  }
  const project = await openProjectFromFlags(flags);
  const { entry, file, notes } = await recordDecision(project, { run, disposition, note });
  printNotes(notes);
  if (flags.json) printJson(toRegisterJson({ entries: [entry], torn: false }));
  else printStdout(renderRegistration(entry, file, stdoutColors, project.command));
}
