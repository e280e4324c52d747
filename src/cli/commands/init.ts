import { initProject } from "../../app/commands/init.ts";
import { renderInit } from "../../report/terminal/init.ts";
import { type ProjectFlags, type RegisterCommand, toProjectOptions } from "../options.ts";
import { printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  program
    .command("init")
    .description("write a first suite that runs with no key; it overwrites nothing")
    .option("--suite <name>", "the suite's name, which names its files (default: support)")
    .option("--tenant <name>", "whose data it is (default: default)")
    .option("--root <dir>", "the directory to write in (default: .)")
    .option("--ci", "also write a GitHub Actions workflow that gates pull requests, for the project's package manager")
    .action(async (flags: ProjectFlags & { ci?: boolean }) => {
      printStdout(
        renderInit(await initProject({ ...toProjectOptions(flags), suite: flags.suite }, flags), stdoutColors),
      );
    });
};
