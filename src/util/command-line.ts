/** Formats a digline command line for this user, including their `--suite` and `--root`. */
export type CommandLine = (verb: string, ...args: string[]) => string;

/** Joins `args`, quoted for a POSIX shell. */
export function formatShellCommand(args: readonly string[]): string {
  return args.map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`)).join(" ");
}
