import { AsyncLocalStorage } from "node:async_hooks";
import { syncBuiltinESMExports } from "node:module";
import { invalidateEnvironmentSecrets, maskSecrets } from "./secrets.ts";

/** Environment variables that are visible only to the asynchronous calls that `runInEnvScope` starts. */
export type EnvScope = Map<string, string>;

const scopeStorage = new AsyncLocalStorage<EnvScope>();
let activeScopeCount = 0;
let originalEnv = process.env;

/**
 * For the library, which shares its process with the caller. Setting and restoring `process.env` would expose one
 * call's variables to every call that overlaps with it.
 */
export async function runInEnvScope<Result>(work: () => Promise<Result>, scope: EnvScope = new Map()): Promise<Result> {
  if (activeScopeCount++ === 0) {
    originalEnv = process.env;
    replaceProcessEnv(createScopedEnv(originalEnv));
  }
  try {
    return await scopeStorage.run(scope, work);
  } finally {
    if (--activeScopeCount === 0) replaceProcessEnv(originalEnv);
  }
}

function replaceProcessEnv(env: NodeJS.ProcessEnv): void {
  process.env = env;
  // Updates `import { env } from "node:process"`.
  syncBuiltinESMExports();
}

export function getEnvScope(): EnvScope | undefined {
  return scopeStorage.getStore();
}

/** Sets each of `variables` that is not set yet: in the current scope, or for the process if there is none. */
export function setEnvDefaults(variables: NodeJS.Dict<string>): void {
  const scope = getEnvScope();
  for (const [name, value = ""] of Object.entries(variables)) {
    if (process.env[name] !== undefined) continue;
    if (scope === undefined) process.env[name] = value;
    else scope.set(name, value);
  }
  if (scope === undefined) return;
  // Registers the secrets now, because the next `maskSecrets` call may come from another scope.
  invalidateEnvironmentSecrets();
  maskSecrets("");
}

/** Returns a view of `env` that also has the variables of the reader's scope. */
function createScopedEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const getScoped = (name: string | symbol): string | undefined => getEnvScope()?.get(name as string);
  return new Proxy(env, {
    get: (_, name) => getScoped(name) ?? Reflect.get(env, name),
    has: (_, name) => getScoped(name) !== undefined || name in env,
    ownKeys: () => [...new Set([...Reflect.ownKeys(env), ...(getEnvScope()?.keys() ?? [])])],
    getOwnPropertyDescriptor(_, name) {
      const value = getScoped(name);
      if (value === undefined) return Reflect.getOwnPropertyDescriptor(env, name);
      return { value, writable: true, enumerable: true, configurable: true };
    },
    set(_, name, value) {
      if (getScoped(name) === undefined) return Reflect.set(env, name, value);
      getEnvScope()?.set(name as string, String(value));
      return true;
    },
    deleteProperty: (_, name) => getEnvScope()?.delete(name as string) || Reflect.deleteProperty(env, name),
  });
}
