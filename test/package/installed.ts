import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { REPO } from "../support/paths.ts";

/** The environment without the variables of the `npm run` that started the tests, which override a project's .npmrc. */
export const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry$)|GITHUB_|CI$)/.test(name)),
);

export const runCommand = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env: USER_ENV, encoding: "utf8", stdio: "pipe" });

export function createEmptyProject() {
  const directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "digline-installed-")));
  fs.writeFileSync(join(directory, "package.json"), '{ "name": "consumer", "private": true, "type": "module" }');
  return directory;
}

/** Packs the existing build into `directory`, and returns the tarball's path. */
export function packTarball(directory) {
  const filename = runCommand(REPO, "npm", "pack", "--silent", "--ignore-scripts", "--pack-destination", directory);
  return join(directory, filename.trim());
}

/** Installs the tarball in a new project outside the checkout. */
export function installTarball() {
  const directory = createEmptyProject();
  const tarball = packTarball(directory);
  runCommand(directory, "npm", "install", tarball);
  return { directory, tarball };
}
