import { type Command, InvalidArgumentError, Option } from "commander";
import { openProject, type Project, type ProjectOptions } from "../app/project/project.ts";
import { LOCALES, type Locale } from "../report/messages/locale.ts";
import { getProgramName } from "../system/package-manager.ts";

export type ProjectFlags = Pick<ProjectOptions, "root" | "tenant" | "env"> & { readonly suite?: string };

export interface LocaleFlag {
  readonly locale: Locale;
}

/** Adds a command to `program`. Its action passes the exit code to `exit`; the default is 0. */
export type RegisterCommand = (program: Command, exit: (code: number) => void) => void;

/** Adds a command with the options that select one suite. */
export function addSuiteCommand(program: Command, usage: string, summary: string): Command {
  return program
    .command(usage)
    .description(summary)
    .optionsGroup("Which suite:")
    .option("--suite <file|name>", "a suite file, or a name to read the store alone (default: the only suite here)")
    .option("--root <dir>", "the directory that holds .digline (default: the nearest above the suite file, or .)")
    .option("--tenant <name>", "check the suite's tenant, or pick among stored suites")
    .option("--env <name>", "check the suite's environment")
    .optionsGroup("Options:");
}

export function toProjectOptions({ suite, root, tenant, env }: ProjectFlags): ProjectOptions {
  return {
    suite,
    root,
    tenant,
    env,
    program: getProgramName(),
    library: () => import("../app/library.ts"),
    ownsProcess: true,
  };
}

export function openProjectFromFlags(flags: ProjectFlags): Promise<Project> {
  return openProject(toProjectOptions(flags));
}

export function createLocaleOption(): Option {
  return new Option("--locale <locale>", "the language of the report").choices(LOCALES).default("en");
}

export function createRunOption(): Option {
  return new Option("--run <key>", "a key, a part that only one key has, `baseline` or `latest` (default: latest)");
}

/** Creates a repeatable option whose values are collected in an array. */
export function createListOption(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`)
    .argParser((value, values: string[] = []) => [...values, value])
    .default([], "none");
}

export function parseNumber(text: string): number {
  if (/^\d*\.?\d+(?:e-?\d+)?$/i.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number, such as 8 or 0.5.");
}
