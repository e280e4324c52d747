import { type Command, Option } from "commander";
import type { MeasureRequest, RunRequest } from "../app/commands/run.ts";
import { quoteText, Refusal } from "../util/errors.ts";
import { interruptSignal } from "./lifecycle.ts";
import { createListOption, parseNumber } from "./options.ts";
import { showProgress } from "./progress.ts";

export type MeasureFlags = Omit<MeasureRequest, "meta"> & { readonly meta: readonly string[] };
export type ResumeFlags = Pick<RunRequest, "resume" | "keepErrors" | "retryErrors">;

/** Adds the options of every command that makes paid calls. */
export function addMeasureOptions(command: Command): Command {
  return command
    .option("--target <name>", "which of the suite's named targets")
    .addOption(createListOption("--meta <key=value>", "metadata to store with the run"))
    .option("--concurrency <n>", "calls in flight (default: 8, or 1 under a latency budget)", parseNumber)
    .option("--timeout <seconds>", "for one call (default: 30 over HTTP, else 120)", parseNumber)
    .option("--retries <n>", "after a 429, a 5xx or a dropped connection (default: 8)", parseNumber)
    .option("--max-cost <usd>", "stop, with exit 2, once the run has spent more", parseNumber);
}

export function addResumeOptions(command: Command): Command {
  return command
    .addOption(new Option("--resume [key]", "continue an unfinished run").preset("latest"))
    .option("--keep-errors", "on a resume, do not repeat failed calls")
    .addOption(
      new Option("--retry-errors [key]", "make a new run that repeats only a run's failed calls").preset("latest"),
    );
}

export function toMeasureRequest<Flags extends MeasureFlags>(flags: Flags): Omit<Flags, "meta"> & MeasureRequest {
  return { ...flags, meta: parseMeta(flags.meta), signal: interruptSignal, observer: showProgress(), launcher: "cli" };
}

function parseMeta(pairs: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (key === undefined)
        throw new Refusal("invalid_argument", `--meta must be KEY=VALUE; received ${quoteText(pair)}.`);
      return [key, value];
    }),
  );
}
