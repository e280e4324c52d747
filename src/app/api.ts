import type { AnyVars } from "../core/run/case.ts";
import { keyOf } from "../core/run/key.ts";
import type { Run } from "../core/run/run.ts";
import type { SuiteDefinition } from "../suite/definition.ts";
import type { PromoteRequest, Promotion } from "./commands/promote.ts";
import type { RunRequest } from "./commands/run.ts";
import type { Project } from "./project/project.ts";

// The use cases are loaded on first use, because every suite file imports this module.

export interface RootOption {
  /**
   * The directory that holds `.digline`; a definition's paths are relative to it. Defaults to the nearest one above a
   * suite file, or else the working directory.
   */
  readonly root?: string;
}

export type RunOptions = RootOption & Omit<RunRequest, "launcher" | "observer">;

export type PromoteOptions = RootOption & Omit<PromoteRequest, "run"> & { readonly run: Run | string };

/** Opens the suite and calls `useCase`. Only code that these two call sees the variables of the root's `.env`. */
async function withProject<Vars, Result>(
  suite: SuiteDefinition<Vars> | string,
  root: string | undefined,
  useCase: (project: Project) => Promise<Result>,
): Promise<Result> {
  const { runInEnvScope } = await import("../system/env-scope.ts");
  const { openProject } = await import("./project/project.ts");
  return runInEnvScope(async () => useCase(await openProject({ suite: suite as SuiteDefinition | string, root })));
}

/** Runs a suite, given as a definition or a file's path, and stores the run. */
export async function runSuite<Vars = AnyVars>(
  suite: SuiteDefinition<Vars> | string,
  options: RunOptions = {},
): Promise<Run> {
  (await import("./api-options.ts")).assertRunOptions(options);
  const { runProject } = await import("./commands/run.ts");
  return (await withProject(suite, options.root, (project) => runProject(project, { ...options, launcher: "library" })))
    .run;
}

/** Makes a stored run the baseline. Refuses if the current baseline is not `expectedBaseline`. */
export async function promoteBaseline<Vars = AnyVars>(
  suite: SuiteDefinition<Vars> | string,
  options: PromoteOptions,
): Promise<Promotion> {
  const { promoteRun } = await import("./commands/promote.ts");
  const run = typeof options.run === "string" ? options.run : keyOf(options.run);
  return withProject(suite, options.root, (project) => promoteRun(project, { ...options, run }));
}
