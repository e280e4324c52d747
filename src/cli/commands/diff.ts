import { Option } from "commander";
import { diffStored } from "../../app/commands/diff.ts";
import { openDeclaredProject } from "../../app/project/project.ts";
import { toDiffFullJson, toDiffJson } from "../../format/output/diff-json.ts";
import { summarizeDiff } from "../../report/summary/diff.ts";
import { renderDiff } from "../../report/terminal/diff.ts";
import {
  addSuiteCommand,
  createLocaleOption,
  type LocaleFlag,
  type ProjectFlags,
  type RegisterCommand,
  toProjectOptions,
} from "../options.ts";
import { printJson, printNotes, printStdout, stdoutColors } from "../output.ts";
import { writeOutputFile } from "../output-file.ts";

type DiffFlags = ProjectFlags &
  LocaleFlag & { json?: "counts" | "full"; all?: boolean; redacted?: boolean; markdown?: string; html?: string };

const HELP = `
A run is a key, a part that only one key has, a target's name (its newest run), \`baseline\` or \`latest\`.
A diff is a report: it exits 0 whatever it finds. To gate, use \`compare\`.`;

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "diff <run> <other-run>", "set two runs side by side, approving neither")
    .addOption(createLocaleOption())
    .addOption(new Option("--json <form>", "print JSON; `full` adds every row").choices(["counts", "full"]))
    .option("--all", "print every row and line, however many")
    .option("--markdown <file>", "also write the report as Markdown")
    .option("--html <file>", "also write it as one self-contained page, with the recorded answers")
    .option("--redacted", "leave out answers, reasons and the text of files")
    .addHelpText("after", HELP)
    .action(async (left: string, right: string, flags: DiffFlags) => {
      const project = await openDeclaredProject(toProjectOptions(flags));
      const diff = diffStored(project, { left, right }, flags);
      printNotes([...diff.notes.left, ...diff.notes.right]);
      const summary = summarizeDiff(diff, flags.locale);
      if (flags.markdown !== undefined) {
        const { renderDiffMarkdown } = await import("../../report/markdown/diff.ts");
        writeOutputFile(flags.markdown, renderDiffMarkdown(summary));
      }
      if (flags.html !== undefined) {
        const { renderDiffPage } = await import("../../report/html/diff-page.ts");
        writeOutputFile(flags.html, renderDiffPage(summary, flags.locale));
      }
      const diffArgs = [summary.keys.left, summary.keys.right, ...(flags.redacted ? ["--redacted"] : [])];
      const showAllCommand = flags.all ? undefined : project.command("diff", ...diffArgs, "--all");
      if (flags.json) printJson((flags.json === "full" ? toDiffFullJson : toDiffJson)(diff, summary.headline));
      else printStdout(renderDiff(summary, stdoutColors, showAllCommand));
    });
};
