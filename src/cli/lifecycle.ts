import { classifyFailure } from "../app/failure.ts";
import { EXIT } from "../core/compare/exit-code.ts";
import type { Failure } from "../report/suite-result.ts";
import { escapeControlCharacters, truncateText } from "../report/text.ts";
import { maskSecrets } from "../system/secrets.ts";
import { getErrorMessage } from "../util/errors.ts";
import { flushOutput, printStderr, reserveStdout, stderrColors } from "./output.ts";

/** The time that a command has to shut down after `interruptSignal` aborts. */
const SHUTDOWN_TIMEOUT_MS = 1000;

/** A refusal may quote a name of any length. */
const MAX_LINE_LENGTH = 4000;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * - `default`: the operating system ends the process, even while user code loops. It adds no start-up time.
 * - `listener`: the command shuts down on `interruptSignal`.
 * - `watchdog`: like `listener`, and the process is killed if user code blocks the shutdown.
 */
export type SignalHandling = "default" | "listener" | "watchdog";

const interruptController = new AbortController();
/** Aborts on one of `SIGNALS`, unless the command's `SignalHandling` is `default`. */
export const interruptSignal: AbortSignal = interruptController.signal;

const realExit = process.exit.bind(process);
let finalExitCode: number | undefined;

/** Runs `command` as the whole process. Only its result, or a failure mapped here, sets the exit code. */
export function runProcess(command: () => Promise<number>, signalHandling: SignalHandling): void {
  reserveStdout();
  installExitGuards();
  void installSignalHandling(signalHandling).then(command).catch(reportFailure).then(flushAndExit);
}

async function installSignalHandling(signalHandling: SignalHandling): Promise<void> {
  if (signalHandling === "default") return;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      interruptController.abort();
      setTimeout(() => abortProcess(EXIT.unjudged, "Interrupted."), SHUTDOWN_TIMEOUT_MS);
    });
  }
  if (signalHandling !== "watchdog") return;
  const { startSignalWatchdog } = await import("./signal-watchdog.ts");
  // Node's permission model may forbid threads, and no result depends on the watchdog.
  await startSignalWatchdog(SIGNALS, interruptSignal).catch(() => {});
}

/** Suite code runs in this process, and could otherwise end it with exit code 0, or with 1 on an uncaught error. */
function installExitGuards(): void {
  process.exit = (code) =>
    abortProcess(EXIT.refused, `The suite's code called process.exit(${code ?? ""}), so nothing was judged.`);
  // digline awaits all its own promises, so an uncaught error comes from the suite's code.
  const handleUncaughtError = (error: unknown): never =>
    abortProcess(EXIT.refused, `The suite's code threw outside any case: ${getErrorMessage(error)}`);
  process.on("uncaughtException", handleUncaughtError).on("unhandledRejection", handleUncaughtError);
  process.on("exit", () => abortProcess(EXIT.refused, "The suite waits on a promise that nothing will ever settle."));
}

function abortProcess(code: number, message: string): never {
  if (finalExitCode === undefined) printError(message);
  finalExitCode ??= code;
  return exitWithFinalCode();
}

async function flushAndExit(code: number): Promise<never> {
  finalExitCode ??= code;
  const failure = await flushOutput();
  // EPIPE means that the reader closed the pipe deliberately; any other write error lost the result.
  if (failure && failure.code !== "EPIPE") {
    printError(`Could not write the result: ${failure.message}`);
    finalExitCode = EXIT.refused;
  }
  return exitWithFinalCode();
}

/** Registers the last `exit` listener, so that a listener of the suite's cannot change the exit code. */
function exitWithFinalCode(): never {
  process.on("exit", () => realExit(finalExitCode));
  return realExit(finalExitCode);
}

/** Prints `error` and returns its exit code. */
export function reportFailure(error: unknown): number {
  const failure = classifyFailure(error);
  printFailure(failure);
  return failure.exitCode;
}

export function printFailure({ exitCode, failure, stack }: Failure): void {
  if (exitCode === EXIT.unjudged) printStderr(stderrColors.yellow(escapeControlCharacters(failure)));
  else printError(stack === undefined ? failure : `This is a bug in digline. Please report it.\n${stack}`);
}

function printError(message: string): void {
  const lines = maskSecrets(message)
    .split("\n")
    .map((line) => truncateText(line, MAX_LINE_LENGTH));
  printStderr(`${stderrColors.red("digline:")} ${escapeControlCharacters(lines.join("\n"))}`);
}
