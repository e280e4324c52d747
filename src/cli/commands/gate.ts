import { Option } from "commander";
import { gateProject } from "../../app/commands/gate.ts";
import {
  addMeasureOptions,
  addResumeOptions,
  type MeasureFlags,
  type ResumeFlags,
  toMeasureRequest,
} from "../measure-options.ts";
import { addSuiteCommand, type ProjectFlags, type RegisterCommand } from "../options.ts";
import { addVerdictOptions, runVerdictCommand, type VerdictFlags, withCiOutput } from "../verdict.ts";

type GateFlags = ProjectFlags & MeasureFlags & ResumeFlags & VerdictFlags & { all?: boolean; suiteWorker?: boolean };

export const registerCommand: RegisterCommand = (program, exit) => {
  const allOption = new Option("--all", "gate every suite under the root, and exit with the most severe code");
  const command = addSuiteCommand(program, "gate", "run the suite and compare that run with the baseline").addOption(
    allOption.conflicts(["suite", "resume", "retryErrors"]),
  );
  command.addOption(new Option("--suite-worker").hideHelp());
  addVerdictOptions(addResumeOptions(addMeasureOptions(command))).action(async (flags: GateFlags) => {
    if (flags.suiteWorker) return (await import("../gate-all.ts")).runSuiteWorker(flags);
    if (flags.all)
      return exit(await withCiOutput(flags, async () => (await import("../gate-all.ts")).runGateAll(flags)));
    const code = await runVerdictCommand(flags, async (project, baseline) => {
      const report = await gateProject(project, { ...toMeasureRequest(flags), baseline });
      return report.comparison;
    });
    exit(code);
  });
};
