import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  detectPackageManager,
  isYarnClassic,
  listProjectAncestors,
  type PackageManager,
} from "../../system/package-manager.ts";
import { isPathInside, toRelativePath } from "../../system/paths.ts";

type YamlMap = Readonly<Record<string, string | undefined>>;

/** A step of a GitHub Actions job. Values are YAML source; an undefined value is omitted. */
type Step = Readonly<Record<string, string | YamlMap | undefined>>;

/** Formats a path relative to the repository root as a YAML scalar. Returns undefined for the root itself. */
type PathFormatter = (path: string) => string | undefined;

const HEADER = `# Expects digline in package.json and a committed baseline for each suite.
name: digline
on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: digline-\${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
`;

/** The workflow that installs the project in `root` with its own package manager and gates each pull request. */
export function renderWorkflow(root: string, repositoryRoot: string | undefined): string {
  const manager = detectPackageManager(root);
  const toRepositoryPath = (path: string): string =>
    toRelativePath({ root: repositoryRoot ?? manager.directory }, path);
  const formatPath: PathFormatter = (path) => {
    const relativePath = toRepositoryPath(path);
    return relativePath === "" ? undefined : formatYamlPath(relativePath);
  };
  const steps: Step[] = [
    {
      uses: "actions/checkout@v7",
      with: { "fetch-depth": "2 # fetches the base branch's baseline", "persist-credentials": "false" },
    },
    ...buildInstallSteps(manager, formatPath),
    {
      uses: formatYamlPath(`./${toRepositoryPath(findInstalledPackage(root, manager))}`),
      with: { "working-directory": formatPath(root) },
      env: { OPENAI_API_KEY: `\${{ secrets.OPENAI_API_KEY }} # whatever your suites need` },
    },
  ];
  return HEADER + steps.map(renderStep).join("");
}

/** In a workspace, a manager installs digline either in the package that depends on it or in the workspace root. */
function findInstalledPackage(root: string, manager: PackageManager): string {
  const candidates = listProjectAncestors(root)
    .filter((directory) => isPathInside(manager.directory, directory))
    .map((directory) => join(directory, "node_modules/digline"));
  return candidates.find((path) => existsSync(path)) ?? join(manager.directory, "node_modules/digline");
}

function buildInstallSteps(manager: PackageManager, formatPath: PathFormatter): Step[] {
  const { name, directory, lockfile, version } = manager;
  const workingDirectory = formatPath(directory);
  // The set-up actions search only the repository root for these two files.
  const lockfilePath = workingDirectory && lockfile && formatPath(lockfile);
  const manifestPath = workingDirectory && version && formatPath(join(directory, "package.json"));
  const buildNodeStep = (cache?: string): Step => ({
    uses: "actions/setup-node@v7",
    with: { "node-version": "26", cache, "cache-dependency-path": cache && lockfilePath },
  });
  const buildRunStep = (run: string): Step => ({ run, "working-directory": workingDirectory });

  switch (name) {
    case "npm":
      return [buildNodeStep("npm"), buildRunStep("npm ci")];
    case "pnpm":
      return [
        // The action fails if `version` differs from the one in package.json, and if neither is set.
        {
          uses: "pnpm/action-setup@v6",
          with: { version: version ? undefined : "12", package_json_file: manifestPath },
        },
        buildNodeStep("pnpm"),
        buildRunStep("pnpm install --frozen-lockfile"),
      ];
    case "bun":
      return [
        buildNodeStep(),
        { uses: "oven-sh/setup-bun@v2", with: { "bun-version-file": manifestPath } },
        buildRunStep("bun install --frozen-lockfile"),
      ];
    case "yarn": {
      const isClassic = isYarnClassic(manager);
      // Node 26 does not include Corepack. `cache: yarn` would run yarn before this step has installed it.
      const yarnPackage = version ? "corepack" : isClassic ? "yarn@1" : "@yarnpkg/cli-dist@4";
      const setupSteps = [buildNodeStep(), { run: `npm install --global ${yarnPackage}` }];
      if (isClassic) return [...setupSteps, buildRunStep("yarn install --frozen-lockfile")];
      return [
        ...setupSteps,
        { run: "echo node_modules >> .git/info/exclude" },
        {
          ...buildRunStep("yarn install --immutable"),
          env: { YARN_NODE_LINKER: "node-modules # GitHub cannot load an action from a Plug'n'Play archive" },
        },
      ];
    }
  }
}

/** Quotes `path` unless YAML reads it as a plain string. */
function formatYamlPath(path: string): string {
  return /^(?!(true|false|null)$)(\.\/|[a-z_])[\w./-]*$/i.test(path) ? path : JSON.stringify(path);
}

function renderMapLines(map: Step): string[] {
  return Object.entries(map).flatMap(([key, value]) => {
    if (typeof value === "string") return `${key}: ${value}`;
    const nestedLines = renderMapLines(value ?? {}).map((line) => `  ${line}`);
    return nestedLines.length > 0 ? [`${key}:`, ...nestedLines] : [];
  });
}

function renderStep(step: Step): string {
  return renderMapLines(step)
    .map((line, index) => `      ${index === 0 ? "-" : " "} ${line}\n`)
    .join("");
}
