import { buildReport } from "../../app/commands/report.ts";
import { renderBadge } from "../../report/html/components.ts";
import { renderDocument } from "../../report/html/document.ts";
import { PAGE_MESSAGES } from "../../report/messages/page.ts";
import { formatSuiteName, toSingleLine } from "../../report/text.ts";
import {
  addSuiteCommand,
  createLocaleOption,
  createRunOption,
  type LocaleFlag,
  openProjectFromFlags,
  type ProjectFlags,
  type RegisterCommand,
} from "../options.ts";
import { printNotes, printRaw, printStderr } from "../output.ts";
import { writeOutputFile } from "../output-file.ts";

type ReportFlags = ProjectFlags & LocaleFlag & { run?: string; out?: string; redacted?: boolean };

export const registerCommand: RegisterCommand = (program, exit) => {
  addSuiteCommand(program, "report", "write one self-contained HTML page on a run")
    .addOption(createRunOption())
    .option("--out <file>", "where to write it (default: stdout)")
    .addOption(createLocaleOption())
    .option("--redacted", "leave out reasons, answers, file contents and private settings")
    .addHelpText("after", "\nIt exits as `compare` does. With no baseline it reports on the run alone.")
    .action(async (flags: ReportFlags) => {
      const { locale, out, redacted } = flags;
      const { page, exitCode, run, notes } = await buildReport(await openProjectFromFlags(flags), flags);
      const aside = redacted && renderBadge({ tone: "note", sign: "■", label: PAGE_MESSAGES[locale].redacted });
      const document = renderDocument(page, { locale, subject: formatSuiteName(run), aside });
      printNotes(notes);
      if (out === undefined) printRaw(document);
      else {
        writeOutputFile(out, document);
        printStderr(page.title, `Wrote ${toSingleLine(out)}`);
      }
      exit(exitCode);
    });
};
