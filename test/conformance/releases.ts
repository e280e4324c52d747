// Stores written by three releases of the Python tool, each with a baseline and a regressed run.
import fs from "node:fs";
import { REFERENCE_VERSION } from "./install.ts";
import { readStoreFiles, resolveRepoPath } from "./tools.ts";

export const RELEASES = ["0.1.0", "0.15.3", REFERENCE_VERSION];
export const PYTHON_SUITE = fs.readFileSync(resolveRepoPath("test/fixtures/stores/suite.py"), "utf8");
export const getReleaseStorePath = (release) => resolveRepoPath(`test/fixtures/stores/${release}`);

export function buildReleaseScenario(release) {
  const files = readStoreFiles(getReleaseStorePath(release));
  const keys = Object.keys(files).flatMap((path) => /runs\/support\/(.*)\.json$/.exec(path)?.[1] ?? []);
  return {
    name: release,
    files: { ...files, "suite.py": PYTHON_SUITE, "prompt.md": "" },
    commands: [
      ["compare", "--run", "latest", "--json", "full"],
      ["diff", ...keys, "--json", "full"],
      ["explain", "--run", "latest", "--json"],
      ["log", "--json"],
    ],
  };
}
