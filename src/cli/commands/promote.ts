import { parseExpectedBaseline, promoteRun } from "../../app/commands/promote.ts";
import { renderPromotion } from "../../report/terminal/promotion.ts";
import { Refusal } from "../../util/errors.ts";
import {
  addSuiteCommand,
  createListOption,
  openProjectFromFlags,
  type ProjectFlags,
  type RegisterCommand,
} from "../options.ts";
import { printNotes, printStdout, stdoutColors } from "../output.ts";

type PromoteFlags = ProjectFlags & { run: string; replacing?: string; acceptingPin: string[]; target?: string };

const REPLACING_HELP = `
With --replacing, a baseline that moved since you compared is never replaced silently, but it can still be replaced
without a new comparison by copying its key from the refusal. There is no force flag.`;

export const registerCommand: RegisterCommand = (program) => {
  addSuiteCommand(program, "promote", "approve a run as the baseline")
    .requiredOption("--run <key>", "the run's whole key, or `latest`")
    .option("--replacing <key|none>", "required: the whole key of the baseline you compared with, or `none`")
    .addOption(createListOption("--accepting-pin <path>", "accept that a pinned file changed or moved"))
    .option("--target <name>", "check that the run is of this named target")
    .addHelpText("after", REPLACING_HELP)
    .action(async (flags: PromoteFlags) => {
      if (flags.replacing === undefined) {
        throw new Refusal("invalid_argument", "--replacing is missing.", {
          remedy:
            'Give the key that `compare` prints after "against baseline", or `none` for a suite\'s first baseline.',
        });
      }
      const promotion = await promoteRun(await openProjectFromFlags(flags), {
        run: flags.run,
        expectedBaseline: parseExpectedBaseline(flags.replacing),
        acceptingPins: flags.acceptingPin,
        target: flags.target,
      });
      printNotes(promotion.notes);
      printStdout(renderPromotion(promotion, stdoutColors));
    });
};
