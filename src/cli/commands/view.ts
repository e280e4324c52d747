import { once } from "node:events";
import { InvalidArgumentError } from "commander";
import { interruptSignal, reportFailure } from "../lifecycle.ts";
import {
  addSuiteCommand,
  createLocaleOption,
  type LocaleFlag,
  openProjectFromFlags,
  type ProjectFlags,
  type RegisterCommand,
} from "../options.ts";
import { printStderr, printStdout, stderrColors } from "../output.ts";

type ViewFlags = ProjectFlags & LocaleFlag & { host: string; port: number; allowPromote?: boolean; target?: string };

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "view", "browse the runs, trends and cases in a local web page")
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .option("--port <port>", "the port to listen on; 0 takes any free one", parsePort, 7373)
    .option("--allow-promote", "let the browser that opens the printed address promote runs")
    .option("--target <name>", "promote only runs of this named target")
    .addOption(createLocaleOption())
    .action(async (flags: ViewFlags) => {
      const project = await openProjectFromFlags(flags);
      const { startViewer } = await import("../../view/server.ts");
      const viewer = await startViewer(project, { ...flags, onBug: reportFailure });
      printStdout(`${viewer.url}\n`);
      if (viewer.isExposed)
        printStderr(stderrColors.yellow("! Whoever can reach this address can read every run: there is no login."));
      printStderr(
        `${flags.allowPromote ? "Open it in your browser: it works once, and lets that browser promote." : "Read-only."} Ctrl-C stops it.`,
      );
      if (!interruptSignal.aborted) await once(interruptSignal, "abort");
      viewer.close();
    });
};

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be an integer from 0 to 65535.");
}
