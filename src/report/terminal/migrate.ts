import { type CommandLine, formatShellCommand } from "../../util/command-line.ts";
import { formatCount } from "../messages/locale.ts";
import { type Colors, joinBlocks } from "./layout.ts";

export interface Migration {
  readonly dryRun: boolean;
  readonly schema: number;
  readonly migrated: readonly { readonly location: string; readonly from: number }[];
  /** The baseline's path, if it is in `migrated`. It is the only file to commit. */
  readonly baseline: string | undefined;
  /** The number of documents whose version is `schema` or newer. */
  readonly current: number;
  readonly refused: readonly string[];
}

export function renderMigration(migration: Migration, colors: Colors, command: CommandLine): string {
  const { dryRun, schema, migrated, baseline, current: currentCount, refused } = migration;
  const verb = dryRun ? "Would migrate" : "Migrated";
  const counts = [
    migrated.length > 0
      ? `${verb} ${formatCount(migrated.length, "document")} to schema ${schema}.`
      : "Nothing to migrate.",
    currentCount > 0 && `${currentCount} already at schema ${schema} or newer.`,
    refused.length > 0 && `${refused.length} refused.`,
  ];
  const documentLines = migrated.map(({ location, from: fromVersion }) => `  from ${fromVersion}  ${location}`);
  return joinBlocks(
    [colors.bold(counts.filter(Boolean).join(" ")), ...documentLines],
    [
      dryRun && migrated.length > 0 && `To write them: ${colors.cyan(command("migrate"))}`,
      !dryRun && baseline && `Commit it: ${colors.cyan(`git add ${formatShellCommand([baseline])}`)}`,
    ],
  );
}
