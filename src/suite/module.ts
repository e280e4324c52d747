import { createRequire } from "node:module";
import { collectLoadedModules, watchModuleLoads } from "../system/loaded-modules.ts";
import { getErrorMessage, isRefusal, prefixLocation, Refusal } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";

/**
 * Evaluates a TypeScript or JavaScript suite file and returns its default export. Its `digline` import resolves to
 * `library`, the running copy, so a suite also works with a global install.
 */
export async function importSuite(path: string, location: string, library?: object): Promise<unknown> {
  const { createJiti } = createRequire(import.meta.url)("jiti") as typeof import("jiti");
  watchModuleLoads();
  let definition: unknown;
  try {
    const jiti = createJiti(path, { tsconfigPaths: true, virtualModules: library && { digline: library } });
    definition = await jiti.import(path, { default: true });
    // Hashes the modules now, before they can be edited.
    collectLoadedModules();
  } catch (error) {
    const line = error instanceof Error ? findStackLine(error.stack ?? "", path) : undefined;
    const errorLocation = line ? `${location}:${line}` : location;
    if (isRefusal(error)) throw prefixLocation(errorLocation, error);
    throw new Refusal("invalid_input", `failed to load: ${getErrorMessage(error).trim()}`, { location: errorLocation });
  }
  if (isRecord(definition) && ["name", "cases", "assertions"].some((key) => key in definition)) return definition;
  throw new Refusal("invalid_input", "the default export is not a suite definition.", {
    location,
    remedy: "End the file with: export default defineSuite({ … });",
  });
}

/** On Windows, jiti writes `path` with forward slashes. */
function findStackLine(stack: string, path: string): string | undefined {
  const normalizeSlashes = (text: string): string => text.replaceAll("\\", "/");
  return normalizeSlashes(stack)
    .split(`${normalizeSlashes(path)}:`)[1]
    ?.match(/^\d+/)?.[0];
}
