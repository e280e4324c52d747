import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { formatShellCommand } from "../util/command-line.ts";

/** In order of precedence. npm is last, because running it by accident leaves its lockfile beside another's. */
const MANAGERS = {
  pnpm: { lockfiles: ["pnpm-lock.yaml"], add: "pnpm add --save-dev", exec: "pnpm exec" },
  bun: { lockfiles: ["bun.lock", "bun.lockb"], add: "bun add --dev", exec: "bun run" },
  yarn: { lockfiles: ["yarn.lock"], add: "yarn add --dev", exec: "yarn" },
  npm: { lockfiles: ["package-lock.json", "npm-shrinkwrap.json"], add: "npm install --save-dev", exec: "npx" },
} as const;

export type PackageManagerName = keyof typeof MANAGERS;

const MANAGER_NAMES = Object.keys(MANAGERS) as PackageManagerName[];

export interface PackageManager {
  readonly name: PackageManagerName;
  /** The absolute directory in which dependencies are installed: the workspace root, or the project itself. */
  readonly directory: string;
  /** The absolute path of the lockfile, if there is one. */
  readonly lockfile?: string;
  /** The version or range that package.json in `directory` declares, if it declares one. */
  readonly version?: string;
}

/** `start` and its ancestors, up to the root of the git repository or else of the file system. */
export function listProjectAncestors(start: string): string[] {
  const directory = resolve(start);
  const isLast = dirname(directory) === directory || existsSync(join(directory, ".git"));
  return isLast ? [directory] : [directory, ...listProjectAncestors(dirname(directory))];
}

/** Reads `packageManager`, or else `devEngines.packageManager`. A missing or invalid package.json declares nothing. */
function readDeclaredManager(directory: string): PackageManager | undefined {
  try {
    const { packageManager, devEngines } = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
    const [engine] = [devEngines?.packageManager].flat();
    const [name, version] = packageManager?.split("@") ?? [engine?.name, engine?.version];
    if (!MANAGER_NAMES.includes(name)) return undefined;
    return { name, directory, version: typeof version === "string" ? version : undefined };
  } catch {
    return undefined;
  }
}

/**
 * Searches `start` and its ancestors for the nearest lockfile. A manager that a package.json declares on the way
 * excludes the lockfiles of the others. With no lockfile and no declaration, the result is npm.
 */
export function detectPackageManager(start = process.cwd()): PackageManager {
  let nearestDeclared: PackageManager | undefined;
  for (const directory of listProjectAncestors(start)) {
    const declared = readDeclaredManager(directory);
    nearestDeclared ??= declared;
    for (const name of nearestDeclared ? [nearestDeclared.name] : MANAGER_NAMES) {
      const lockfile = MANAGERS[name].lockfiles.map((file) => join(directory, file)).find((path) => existsSync(path));
      if (lockfile)
        return { name, directory, lockfile, version: declared?.name === name ? declared.version : undefined };
    }
  }
  return nearestDeclared ?? { name: "npm", directory: resolve(start) };
}

/** Whether the project uses Yarn 1, whose flags and lockfile format differ from those of Yarn 2 and later. */
export function isYarnClassic({ name, lockfile, version }: PackageManager): boolean {
  if (name !== "yarn") return false;
  if (version !== undefined) return /^\D*1\b/.test(version);
  return lockfile !== undefined && !/^__metadata:/m.test(readFileSync(lockfile, "utf8"));
}

/** The command that adds `packages`, such as `ai@7`, to the dev dependencies of the project in `directory`. */
export function formatAddDevCommand(packages: readonly string[], directory = process.cwd()): string {
  return `${MANAGERS[detectPackageManager(directory).name].add} ${formatShellCommand(packages)}`;
}

/** The command that starts the digline installed in the project in `directory`, such as `pnpm exec digline`. */
export function formatExecCommand(directory = process.cwd()): string {
  return `${MANAGERS[detectPackageManager(directory).name].exec} digline`;
}

/** The program name for suggested commands. If a package manager started this process, `digline` is not on PATH. */
export function getProgramName(env = process.env, directory = process.cwd()): string {
  const isStartedByManager =
    /^["']?digline\b/.test(env.npm_lifecycle_script ?? "") ||
    /^(pnpm|bun|yarn)\//.test(env.npm_config_user_agent ?? "");
  return isStartedByManager ? formatExecCommand(directory) : "digline";
}
