import { createRequire } from "node:module";
import { formatAddDevCommand } from "../system/package-manager.ts";
import { Refusal } from "../util/errors.ts";

interface Packages {
  ai: typeof import("ai");
  "@ai-sdk/openai": typeof import("@ai-sdk/openai");
  "@ai-sdk/openai-compatible": typeof import("@ai-sdk/openai-compatible");
  "@ai-sdk/anthropic": typeof import("@ai-sdk/anthropic");
  "@ai-sdk/amazon-bedrock": typeof import("@ai-sdk/amazon-bedrock");
}

/** The major versions that make up AI SDK 7. `peerDependencies` accepts any version, so that installing never conflicts. */
const REQUIRED_MAJOR: Readonly<Record<keyof Packages, number>> = {
  ai: 7,
  "@ai-sdk/openai": 4,
  "@ai-sdk/openai-compatible": 3,
  "@ai-sdk/anthropic": 4,
  "@ai-sdk/amazon-bedrock": 5,
};

const require = createRequire(import.meta.url);

/** Resolves from the working directory first, so that a globally installed digline finds the project's packages. */
function resolvePackagePath(specifier: string): string {
  const paths = [process.cwd(), ...(require.resolve.paths(specifier) ?? [])];
  return require.resolve(specifier, { paths });
}

function getInstalledVersion(name: string): string | undefined {
  try {
    return require(resolvePackagePath(`${name}/package.json`)).version;
  } catch {
    return undefined;
  }
}

/** Loads an optional peer. The refusal also covers `ai`, which every provider needs, so that one command fixes both. */
export function loadPackage<Name extends keyof Packages>(name: Name, requiredBy: string): Packages[Name] {
  const unmet = [...new Set(["ai", name] as const)]
    .map((peer) => ({ peer, required: `${peer}@${REQUIRED_MAJOR[peer]}`, installed: getInstalledVersion(peer) }))
    .filter(({ peer, installed = "" }) => Number.parseInt(installed, 10) !== REQUIRED_MAJOR[peer]);
  if (unmet.length === 0) return require(resolvePackagePath(name));
  const requirements = unmet.map(
    ({ required, installed }) => `${required} (${installed ? `${installed} is` : "not"} installed)`,
  );
  throw new Refusal("missing_dependency", `${requiredBy} needs ${requirements.join(" and ")}.`, {
    remedy: `Run: ${formatAddDevCommand(unmet.map(({ required }) => required))}`,
  });
}
