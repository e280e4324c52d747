import { createRequire, registerHooks } from "node:module";
import { getEnvScope } from "../system/env-scope.ts";

// A module that reads `process.env` when it is evaluated keeps the values in Node's caches. The library loads suites in
// the caller's process, so suites with different `.env` variables must not share the project's modules.

const { cache: commonJsCache } = createRequire(import.meta.url);
const NODE_MODULES_PATTERN = /[/\\]node_modules[/\\]/;
const OWN_DIRECTORY_URL = new URL(".", import.meta.url).href;

/** Keyed by the serialized variables of a scope. The id 0 stands for no variables. */
const environmentIds = new Map([["[]", 0]]);
/** The entries of `commonJsCache` that the previous suite added, which includes every file that jiti transpiled. */
let previousLoad = { environmentId: 0, paths: [] as string[] };
let loadQueue: Promise<unknown> = Promise.resolve();

function getEnvironmentId(): number {
  return environmentIds.getOrInsert(JSON.stringify([...(getEnvScope() ?? [])]), environmentIds.size);
}

// An ES module cannot be evicted from its cache, but each URL has its own instance.
registerHooks({
  resolve(specifier, context, nextResolve) {
    const resolved = nextResolve(specifier, context);
    if (!getEnvScope()?.size || !context.conditions.includes("import") || !isProjectModule(resolved.url))
      return resolved;
    const url = new URL(resolved.url);
    url.searchParams.set("digline-env", String(getEnvironmentId()));
    return { ...resolved, url: url.href };
  },
});

function isProjectModule(url: string): boolean {
  return url.startsWith("file:") && !NODE_MODULES_PATTERN.test(url) && !url.startsWith(OWN_DIRECTORY_URL);
}

/** Runs `load` once every earlier load has ended, without the modules that were loaded under other variables. */
export function loadInIsolation<Result>(load: () => Promise<Result>): Promise<Result> {
  const result = loadQueue.then(async () => {
    const environmentId = getEnvironmentId();
    if (environmentId !== previousLoad.environmentId) {
      for (const path of previousLoad.paths) delete commonJsCache[path];
      previousLoad = { environmentId, paths: [] };
    }
    const cachedPaths = new Set(Object.keys(commonJsCache));
    try {
      return await load();
    } finally {
      const addedPaths = Object.keys(commonJsCache).filter((path) => !cachedPaths.has(path));
      previousLoad.paths.push(...addedPaths.filter((path) => !NODE_MODULES_PATTERN.test(path)));
    }
  });
  loadQueue = result.catch(() => {});
  return result;
}
