import { assertAllMigrated, migrateStore } from "../../app/commands/migrate.ts";
import { renderMigration } from "../../report/terminal/migrate.ts";
import { addSuiteCommand, openProjectFromFlags, type ProjectFlags, type RegisterCommand } from "../options.ts";
import { printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "migrate", "rewrite older runs and the baseline at the current schema")
    .option("--dry-run", "say what would change, and write nothing")
    .addHelpText("after", "\nThis tool reads older documents as they are. The Python tool needs them migrated.")
    .action(async (flags: ProjectFlags & { dryRun?: boolean }) => {
      const project = await openProjectFromFlags(flags);
      const migration = await migrateStore(project, flags);
      printStdout(renderMigration(migration, stdoutColors, project.command));
      assertAllMigrated(migration);
    });
};
