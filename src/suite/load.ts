import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { getEnvScope, setEnvDefaults } from "../system/env-scope.ts";
import { toCwdRelativePath, toRelativePath } from "../system/paths.ts";
import { readText } from "../system/read-file.ts";
import { runInDirectory } from "../system/working-directory.ts";
import { Refusal } from "../util/errors.ts";
import { MAX_MB } from "../util/limits.ts";
import type { SuiteOrigin } from "./origin.ts";
import type { SuiteResolver } from "./suite.ts";

interface LoadOptions {
  /** Provides the module for the suite's `import "digline"`. */
  readonly library?: () => Promise<object>;
  readonly workingDirectory?: string;
}

/** Loads a TOML or TypeScript suite. Each format's libraries are imported on demand. */
export async function loadSuite<Resolved>(
  root: string,
  file: string,
  resolve: SuiteResolver<Resolved>,
  { library, workingDirectory }: LoadOptions = {},
): Promise<Resolved> {
  const { path, origin } = resolveSuiteFile(root, file);
  loadDotEnv(root);
  if (path.toLowerCase().endsWith(".toml"))
    return (await import("./toml/load-toml.ts")).loadTomlSuite(path, origin, resolve);
  const { importSuite } = await import("./module.ts");
  const load = async (): Promise<unknown> => importSuite(path, origin.location, await library?.());
  if (getEnvScope()) return resolve(await (await import("./module-isolation.ts")).loadInIsolation(load), origin);
  return runInDirectory(workingDirectory, async () => resolve(await load(), origin));
}

/** Resolves a `definition` that the caller has already imported. `file` is its path, if known. */
export function loadDefinition<Resolved>(
  root: string,
  definition: unknown,
  resolve: SuiteResolver<Resolved>,
  file?: string,
): Promise<Resolved> {
  loadDotEnv(root);
  return resolve(
    definition,
    file === undefined ? { root, directory: root, location: "The suite" } : resolveSuiteFile(root, file).origin,
  );
}

function resolveSuiteFile(root: string, file: string): { path: string; origin: SuiteOrigin } {
  if (!existsSync(file)) throw new Refusal("not_found", `The suite file ${toCwdRelativePath(file)} does not exist.`);
  const path = realpathSync.native(file);
  return { path, origin: { root, directory: dirname(path), location: toRelativePath({ root }, path) } };
}

/** Variables already in `process.env` take precedence over `.env`. */
function loadDotEnv(root: string): void {
  const path = join(root, ".env");
  if (!existsSync(path)) return;
  // `parseEnv` does not treat a lone CR as a line ending, and reads an indented comment that has a `=` as a variable.
  const text = readText(path, ".env", MAX_MB.suite)
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \t]+(?=#)/gm, "");
  setEnvDefaults(parseEnv(text));
}
