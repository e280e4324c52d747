import { Writable } from "node:stream";
import { Option } from "commander";
import { resolveProjectRoot } from "../../app/project/project.ts";
import { interruptSignal } from "../lifecycle.ts";
import { type ProjectFlags, type RegisterCommand, toProjectOptions } from "../options.ts";
import { printRaw } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  program
    .command("mcp")
    .description("serve runs and verdicts to a coding agent, over MCP on stdio")
    .option("--root <dir>", "the project; no tool leaves it (default: .)")
    .option("--tenant <name>", "serve only this tenant's suites")
    .option("--env <name>", "serve only suites of this environment")
    .addOption(new Option("--answer-call").hideHelp())
    .action(async (flags: ProjectFlags & { answerCall?: boolean }) => {
      if (flags.answerCall)
        return (await import("../../mcp/worker.ts")).handleWorkerCall(toProjectOptions(flags), interruptSignal);
      const root = resolveProjectRoot(flags.root);
      const { serveMcp } = await import("../../mcp/server.ts");
      const stdout = new Writable({
        write(chunk: Uint8Array, _encoding, callback) {
          printRaw(chunk);
          callback();
        },
      });
      const scopeArgs = (["tenant", "env"] as const).flatMap((flag) =>
        flag in flags ? `--${flag}=${flags[flag]}` : [],
      );
      if (flags.root !== undefined) scopeArgs.push("--root=.");
      await serveMcp(
        { cwd: root, argv: [process.argv[1] as string, "mcp", "--answer-call", ...scopeArgs] },
        stdout,
        interruptSignal,
      );
    });
};
