import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { renderWorkflow } from "../../src/app/project/workflow.ts";
import { detectPackageManager, formatAddDevCommand, getProgramName } from "../../src/system/package-manager.ts";
import { makeProject } from "../support/project.ts";

const YARN_4_LOCKFILE = "# generated\n\n__metadata:\n  version: 8\n";

const createRepository = (files) => makeProject({ ".git/HEAD": "", ...files });

function renderSteps(files, directory = ".") {
  const repository = createRepository(files);
  return parse(renderWorkflow(repository.path(directory), repository.root)).jobs.gate.steps;
}

describe("detection", () => {
  test.each([
    ["npm", {}],
    ["npm", { "npm-shrinkwrap.json": "" }],
    ["pnpm", { "pnpm-lock.yaml": "", "package-lock.json": "" }],
    ["bun", { "bun.lock": "" }],
    ["bun", { "bun.lockb": "", "yarn.lock": "" }],
    ["yarn", { "yarn.lock": "" }],
    ["npm", { "package.json": { packageManager: "npm@12.2.3" }, "yarn.lock": "" }],
    ["pnpm", { "package.json": { devEngines: { packageManager: { name: "pnpm" } } } }],
    ["bun", { "package.json": { devEngines: { packageManager: [{ name: "bun" }, { name: "npm" }] } } }],
    ["yarn", { "package.json": "{", "yarn.lock": "" }],
    ["yarn", { "package.json": { packageManager: 4 }, "yarn.lock": "" }],
    ["yarn", { "package.json": { packageManager: "constructor@1" }, "yarn.lock": "" }],
  ])("%s is detected from %j, in the project and in a workspace package", (name, files) => {
    const repository = createRepository({ ...files, "packages/app/package.json": {} });
    expect(detectPackageManager(repository.root).name).toBe(name);
    expect(detectPackageManager(repository.path("packages/app")).name).toBe(name);
  });

  test("the nearest lockfile is used, and none outside the repository", () => {
    const project = makeProject({ "yarn.lock": "", "app/bun.lock": "", "clone/.git": "" });
    expect(detectPackageManager(project.path("app"))).toMatchObject({ name: "bun", directory: project.path("app") });
    expect(detectPackageManager(project.path("clone"))).toEqual({ name: "npm", directory: project.path("clone") });
  });

  test.each([
    ["package-lock.json", "npm install --save-dev", "npx digline"],
    ["pnpm-lock.yaml", "pnpm add --save-dev", "pnpm exec digline"],
    ["bun.lock", "bun add --dev", "bun run digline"],
    ["yarn.lock", "yarn add --dev", "yarn digline"],
  ])("%s selects the suggested commands", (lockfile, addCommand, programName) => {
    const { root } = createRepository({ [lockfile]: "" });
    expect(formatAddDevCommand(["ai@7", "@ai-sdk/openai@4"], root)).toBe(`${addCommand} ai@7 @ai-sdk/openai@4`);
    expect(getProgramName({}, root)).toBe("digline");
    expect(getProgramName({ npm_lifecycle_script: "'digline'" }, root)).toBe(programName);
    expect(getProgramName({ npm_config_user_agent: "pnpm/12.31.0 npm/? node/?" }, root)).toBe(programName);
  });
});

describe("the workflow", () => {
  const EXCLUDE = "echo node_modules >> .git/info/exclude";

  test.each([
    [{ "package-lock.json": "" }, ["actions/setup-node@v7", "npm ci"]],
    [{ "pnpm-lock.yaml": "" }, ["pnpm/action-setup@v6", "actions/setup-node@v7", "pnpm install --frozen-lockfile"]],
    [{ "bun.lock": "" }, ["actions/setup-node@v7", "oven-sh/setup-bun@v2", "bun install --frozen-lockfile"]],
    [{ "yarn.lock": "" }, ["actions/setup-node@v7", "npm install --global yarn@1", "yarn install --frozen-lockfile"]],
    [
      { "package.json": { packageManager: "yarn@1.22.22" } },
      ["actions/setup-node@v7", "npm install --global corepack", "yarn install --frozen-lockfile"],
    ],
    [
      { "package.json": { packageManager: "yarn@4.19.0" } },
      ["actions/setup-node@v7", "npm install --global corepack", EXCLUDE, "yarn install --immutable"],
    ],
    [
      { "yarn.lock": YARN_4_LOCKFILE },
      ["actions/setup-node@v7", "npm install --global @yarnpkg/cli-dist@4", EXCLUDE, "yarn install --immutable"],
    ],
  ])("for %j installs with that manager, on Node 26, without persisted credentials", (files, installSteps) => {
    const steps = renderSteps(files);
    expect(steps.map(({ uses, run }) => uses ?? run)).toEqual([
      "actions/checkout@v7",
      ...installSteps,
      "./node_modules/digline",
    ]);
    expect(steps[0].with).toEqual({ "fetch-depth": 2, "persist-credentials": false });
    expect(steps.find(({ uses }) => uses === "actions/setup-node@v7").with["node-version"]).toBe(26);
  });

  test("sets pnpm's version only if package.json does not", () => {
    expect(renderSteps({ "pnpm-lock.yaml": "" })[1].with).toEqual({ version: 12 });
    expect(renderSteps({ "package.json": { packageManager: "pnpm@11.0.8" } })[1].with).toBeUndefined();
  });

  test.each(["node_modules/digline", "packages/app/node_modules/digline"])(
    "of a workspace package installs at the workspace root, and uses %s",
    (packagePath) => {
      const files = { "bun.lock": "", "packages/app/package.json": {}, [`${packagePath}/action.yml`]: "" };
      expect(renderSteps(files, "packages/app").slice(-2)).toEqual([
        { run: "bun install --frozen-lockfile" },
        { uses: `./${packagePath}`, with: { "working-directory": "packages/app" }, env: expect.anything() },
      ]);
    },
  );

  test.each(["app", "my #1: app", "2027", "true"])(
    "of a project in the subdirectory %j installs there",
    (directory) => {
      const files = {
        [`${directory}/pnpm-lock.yaml`]: "",
        [`${directory}/package.json`]: { packageManager: "pnpm@12" },
      };
      expect(renderSteps(files, directory).slice(1)).toMatchObject([
        { with: { package_json_file: `${directory}/package.json` } },
        { with: { "cache-dependency-path": `${directory}/pnpm-lock.yaml` } },
        { "working-directory": directory },
        { uses: `./${directory}/node_modules/digline`, with: { "working-directory": directory } },
      ]);
    },
  );
});
