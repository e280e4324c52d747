import { type LogRequest, readLog } from "../../app/commands/log.ts";
import { openDeclaredProject } from "../../app/project/project.ts";
import { toLogJson } from "../../format/output/log-json.ts";
import { renderLog } from "../../report/terminal/log.ts";
import {
  addSuiteCommand,
  createLocaleOption,
  type LocaleFlag,
  type ProjectFlags,
  type RegisterCommand,
  toProjectOptions,
} from "../options.ts";
import { printJson, printStdout, stdoutColors } from "../output.ts";

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "log", "show which models answered over time, and what people decided")
    .option("--since <when>", "from this date (2026-09-14, in UTC) or time with its zone (2026-09-14T08:00+02:00)")
    .option("--until <when>", "up to and including this date or time")
    .addOption(createLocaleOption())
    .option("--json", "print JSON")
    .action(async (flags: ProjectFlags & LocaleFlag & LogRequest & { json?: boolean }) => {
      const log = readLog(await openDeclaredProject(toProjectOptions(flags)), flags);
      if (flags.json) printJson(toLogJson(log));
      else printStdout(renderLog(log, flags.locale, stdoutColors));
    });
};
