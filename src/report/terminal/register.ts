import { EXIT } from "../../core/compare/exit-code.ts";
import type { Register, RegisterEntry } from "../../core/history/register.ts";
import { type CommandLine, formatShellCommand } from "../../util/command-line.ts";
import { LOG_MESSAGES, type LogMessages } from "../messages/log.ts";
import { formatTime, toSingleLine } from "../text.ts";
import { type Colors, joinBlocks } from "./layout.ts";

export function renderRegistration(entry: RegisterEntry, file: string, colors: Colors, command: CommandLine): string {
  const { run, baseline } = entry;
  const mayPromote = entry.disposition === "accepted" && !run.rejudged && run.key !== baseline.key;
  const promoteCommand = command("promote", "--run", run.key, "--replacing", baseline.key);
  return joinBlocks(renderDecision(entry, LOG_MESSAGES.en, colors), [
    `Commit it: ${colors.cyan(`git add ${formatShellCommand([file])}`)}`,
    mayPromote && `To make it the baseline too: ${colors.cyan(toSingleLine(promoteCommand))}`,
  ]);
}

export function renderRegister(register: Register, colors: Colors, command: CommandLine): string {
  const messages = LOG_MESSAGES.en;
  const exampleCommand = command("register", "--run", "latest", "--disposition", "accepted", "--note", "Why");
  return joinBlocks(
    [register.entries.length === 0 && `No decisions yet. Record one: ${colors.cyan(exampleCommand)}`],
    register.entries.flatMap((entry) => renderDecision(entry, messages, colors)),
    [register.torn && colors.yellow(`! ${messages.truncatedRegister}`)],
  );
}

export function renderDecision(entry: RegisterEntry, messages: LogMessages, colors: Colors): string[] {
  const { disposition, outcome, run, baseline, note } = entry;
  const applyColor = { accepted: colors.green, rejected: colors.red, unsure: colors.yellow }[disposition];
  const outcomeLabels = [
    entry.exit_code === EXIT.fine && messages.noWorse,
    entry.exit_code === EXIT.unjudged && messages.couldNotJudge,
    outcome.canary_moved && messages.canaryMoved,
    outcome.regressed > 0 && messages.regressed(outcome.regressed),
    outcome.improved > 0 && messages.improved(outcome.improved),
  ].filter(Boolean);
  const recordedAt = toSingleLine(formatTime(entry.recorded_at));
  return [
    `${recordedAt}  ${colors.bold(applyColor(messages.dispositions[disposition]))}  ${outcomeLabels.join(", ")}`,
    ...(note ? [`  ${toSingleLine(note)}`] : []),
    colors.dim(`  ${toSingleLine(`${run.key} ${messages.against} ${baseline.key}`)}`),
  ];
}
