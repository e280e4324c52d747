import { Command, CommanderError } from "commander";
import { EXIT } from "../core/compare/exit-code.ts";
import { escapeControlCharacters } from "../report/text.ts";
import { Refusal } from "../util/errors.ts";
import { VERSION } from "../util/version.ts";
import type { RegisterCommand } from "./options.ts";
import { initColors, printStderr, printStdout } from "./output.ts";

type CommandLoaders = Readonly<Record<string, () => Promise<{ registerCommand: RegisterCommand }>>>;

/** Grouped by `--help` heading. Only the requested command is loaded. */
const COMMANDS: Readonly<Record<string, CommandLoaders>> = {
  "Gate:": {
    gate: () => import("./commands/gate.ts"),
    run: () => import("./commands/run.ts"),
    compare: () => import("./commands/compare.ts"),
    promote: () => import("./commands/promote.ts"),
  },
  "Inspect:": {
    show: () => import("./commands/show.ts"),
    explain: () => import("./commands/explain.ts"),
    diff: () => import("./commands/diff.ts"),
    report: () => import("./commands/report.ts"),
    view: () => import("./commands/view.ts"),
    stats: () => import("./commands/stats.ts"),
    findings: () => import("./commands/findings.ts"),
    rejudge: () => import("./commands/rejudge.ts"),
  },
  "History:": {
    list: () => import("./commands/list.ts"),
    log: () => import("./commands/log.ts"),
    register: () => import("./commands/register.ts"),
    import: () => import("./commands/import.ts"),
    delete: () => import("./commands/delete.ts"),
    migrate: () => import("./commands/migrate.ts"),
  },
  "Set up:": {
    init: () => import("./commands/init.ts"),
    status: () => import("./commands/status.ts"),
    mcp: () => import("./commands/mcp.ts"),
  },
};

const EXIT_CODES_HELP =
  "\nExit codes: 0 fine, 1 worse, 2 could not judge, 64 bad usage or refused, 70 a bug in digline.";

export async function runProgram(argv: readonly string[]): Promise<number> {
  await initColors();
  const args = argv.length === 0 ? ["status"] : argv;
  const program = new Command("digline")
    .description("Tells whether your LLM feature got worse than the baseline you approved.")
    .version(`digline ${VERSION}`)
    .enablePositionalOptions()
    .addHelpText("afterAll", EXIT_CODES_HELP)
    .configureOutput({
      writeOut: printStdout,
      writeErr: (text) => printStderr(escapeControlCharacters(text.trimEnd()).replace(/^error:/, "digline:")),
    })
    .exitOverride();

  let code: number = EXIT.fine;
  const allCommands = Object.entries(COMMANDS).flatMap(([group, commands]) =>
    Object.entries(commands).map(([name, load]) => ({ group, name, load })),
  );
  const requestedCommands = allCommands.filter(({ name }) => name === args[0]);
  for (const { group, load } of requestedCommands.length > 0 ? requestedCommands : allCommands) {
    (await load()).registerCommand(program.commandsGroup(group), (result) => (code = result));
  }
  for (const command of program.commands) {
    rejectConflictingValues(command.showHelpAfterError(`See: digline ${command.name()} --help`));
  }

  try {
    await program.showHelpAfterError("See: digline --help").parseAsync(args, { from: "user" });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.refused;
    throw error;
  }
}

/** Refuses an option that is repeated with different values. Commander would silently use the last one. */
function rejectConflictingValues(command: Command): void {
  for (const option of command.options.filter(({ defaultValue }) => !Array.isArray(defaultValue))) {
    const values = new Set<unknown>();
    command.on(`option:${option.name()}`, (value) => {
      if (values.add(value).size === 1) return;
      throw new Refusal("invalid_argument", `${option.long} was given twice, as ${[...values].join(" and ")}.`, {
        remedy: "Remove one of them.",
      });
    });
  }
}
