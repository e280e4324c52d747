import { formatFirstPromotion } from "../../core/compare/promotion.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { toSingleLine } from "../text.ts";
import { renderStep } from "./compare.ts";
import { type Colors, joinBlocks } from "./layout.ts";

export interface InitReport {
  readonly written: readonly string[];
  /** Files that already existed and were not overwritten. */
  readonly existing: readonly string[];
  /** Set if a suite was written. */
  readonly suiteFile: string | undefined;
  /** Set if the workflow was written below the top of the repository, where GitHub ignores it. */
  readonly misplacedWorkflow: string | undefined;
  readonly command: CommandLine;
}

export function renderInit(
  { written, existing, suiteFile, misplacedWorkflow, command }: InitReport,
  colors: Colors,
): string {
  const approvalCommand = `${command("run")} && ${formatFirstPromotion(command, "latest")}`;
  const steps = suiteFile
    ? [
        { label: "Approve a first baseline", command: approvalCommand },
        { label: "Then gate every change", command: command("gate") },
      ]
    : [{ label: "See what to do next", command: command("status") }];
  return joinBlocks(
    [
      ...written.map((file) => `${colors.green("+")} ${toSingleLine(file)}`),
      ...existing.map((file) => `= ${toSingleLine(file)} ${colors.dim("(already there, left as it is)")}`),
    ],
    [
      misplacedWorkflow &&
        colors.yellow(
          `! Move ${toSingleLine(misplacedWorkflow)} to the .github directory at the top of the repository, where GitHub reads it.`,
        ),
    ],
    steps.map((step) => renderStep(step, colors)),
    [
      suiteFile &&
        `The application in ${toSingleLine(suiteFile)} is simulated: replace \`answerQuestion\` with a call to yours.`,
    ],
  );
}
