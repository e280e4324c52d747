import { readFileSync } from "node:fs";
import { createRequire, registerHooks } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { computeSha256 } from "../util/hash.ts";
import { isPathInside } from "./paths.ts";

/** The digest of each module when it was loaded, by absolute path: a later edit does not reach the running code. */
const digestsByPath = new Map<string, string>();
const visitedModules = new WeakSet<object>();
let isHookRegistered = false;
let loadCount = 0;

/** `undefined` if `path` is not a readable file. CRLF counts as LF, because git converts it on checkout. */
export function computeFileDigest(path: string): string | undefined {
  try {
    const bytes = readFileSync(path);
    const normalized = bytes.includes("\r\n")
      ? Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")
      : bytes;
    return computeSha256(normalized).slice(0, 16);
  } catch {
    return undefined;
  }
}

export function recordLoadedFile(path: string): void {
  if (/[/\\]node_modules[/\\]/.test(path) || isPathInside(dirname(fileURLToPath(import.meta.url)), path)) return;
  const digest = computeFileDigest(path);
  if (digest === undefined) return;
  digestsByPath.set(path, digest);
  loadCount++;
}

/** From now on, records each ES module that Node loads. */
export function watchModuleLoads(): void {
  if (isHookRegistered) return;
  isHookRegistered = true;
  registerHooks({
    load(url, context, loadNext) {
      if (url.startsWith("file:")) recordLoadedFile(fileURLToPath(url));
      return loadNext(url, context);
    },
  });
}

/**
 * Returns the user's modules that this process has loaded. `loadCount` changes whenever `digestsByPath` does. No hook
 * sees the modules that jiti transforms, but jiti adds them to the CommonJS cache.
 */
export function collectLoadedModules(): { digestsByPath: ReadonlyMap<string, string>; loadCount: number } {
  for (const [path, module] of Object.entries(getModuleCache())) {
    if (module === undefined || visitedModules.has(module)) continue;
    visitedModules.add(module);
    recordLoadedFile(path);
  }
  return { digestsByPath, loadCount };
}

let moduleCache: NodeJS.Dict<object> | undefined;

function getModuleCache(): NodeJS.Dict<object> {
  moduleCache ??= createRequire(import.meta.url).cache;
  return moduleCache;
}
