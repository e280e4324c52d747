import { formatJson } from "../format/output/json-output.ts";
import type { Colors } from "../report/terminal/layout.ts";
import { escapeWorkflowCommands, toSingleLine } from "../report/text.ts";

const NO_COLORS = { bold: String, dim: String, red: String, green: String, yellow: String, cyan: String };
export let stdoutColors: Colors = NO_COLORS;
export let stderrColors: Colors = NO_COLORS;

/** Loads chalk only if it could enable colour. */
export async function initColors(): Promise<void> {
  const { env, stdout, stderr } = process;
  if (env.NO_COLOR || !(stdout.isTTY || stderr.isTTY || env.FORCE_COLOR !== undefined)) return;
  ({ default: stdoutColors, chalkStderr: stderrColors } = await import("chalk"));
}

const writeStdout = process.stdout.write.bind(process.stdout);

/** Reserves stdout for results: all other output, such as a suite's `console.log`, is redirected to stderr. */
export function reserveStdout(): void {
  process.stdout.write = (...args: [string]) => process.stderr.write(...args);
}

/** Writes `text` to stdout unescaped, for a document that has its own escaping. */
export function printRaw(text: string | Uint8Array): void {
  writeStdout(text);
}

export function printStdout(text: string): void {
  printRaw(escapeWorkflowCommands(text));
}

export function printJson(document: object): void {
  printRaw(formatJson(document));
}

/** Writes progress and hints to stderr, one line per entry of `lines`. */
export function printStderr(...lines: readonly string[]): void {
  for (const line of lines) process.stderr.write(escapeWorkflowCommands(`${line}\n`));
}

/** Prints each of `notes`, which may quote user input, on a single line. */
export function printNotes(notes: readonly string[]): void {
  printStderr(...notes.map((note) => toSingleLine(note)));
}

/** Resolves once stdout and stderr are flushed, with the first write error on stdout, if any. */
export async function flushOutput(): Promise<NodeJS.ErrnoException | undefined> {
  await Promise.all([
    new Promise((resolve) => writeStdout("", resolve)),
    new Promise((resolve) => process.stderr.write("", resolve)),
  ]);
  return stdoutError;
}

let stdoutError: NodeJS.ErrnoException | undefined;
process.stdout.on("error", (error) => (stdoutError ??= error));
// A write error on stderr cannot be reported anywhere.
process.stderr.on("error", () => {});
