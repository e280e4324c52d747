import type { CommandLine } from "../../util/command-line.ts";
import { toSingleLine } from "../text.ts";
import { type Colors, joinBlocks } from "./layout.ts";

interface DeletionResult {
  readonly key: string;
  readonly removed: readonly { readonly suite: string; readonly key: string; readonly hadDocument: boolean }[];
  readonly unreadableFiles: readonly string[];
}

export function renderDeletion(
  { key, removed, unreadableFiles }: DeletionResult,
  colors: Colors,
  command: CommandLine,
): string {
  const lines = removed.map((run) => {
    if (run.key !== key) return `Deleted ${toSingleLine(run.key)}, its replay in suite ${run.suite}`;
    return run.hadDocument ? `Deleted run ${key}` : `Deleted what was left of unfinished run ${key}`;
  });
  return joinBlocks(
    lines.length > 0
      ? lines
      : [`Nothing to delete: no run has the whole key ${key}.`, `See the keys: ${command("list")}`],
    unreadableFiles.map((path) =>
      colors.yellow(`! ${toSingleLine(path)} cannot be read. It was kept, and may be a replay.`),
    ),
  );
}
