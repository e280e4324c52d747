import { runProcess, type SignalHandling } from "./lifecycle.ts";
import { runProgram } from "./program.ts";

/** Every command that reads `interruptSignal` must be listed here. */
function selectSignalHandling([command = "", ...flags]: readonly string[]): SignalHandling {
  // The MCP server runs no user code; its workers do.
  if (command === "mcp") return flags.includes("--answer-call") ? "watchdog" : "listener";
  return ["run", "gate", "rejudge", "view"].includes(command) ? "watchdog" : "default";
}

const args = process.argv.slice(2);
runProcess(() => runProgram(args), selectSignalHandling(args));
