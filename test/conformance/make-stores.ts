// Regenerates test/fixtures/stores with the published releases: node test/conformance/make-stores.ts
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installRelease, REFERENCE_VERSION } from "./install.ts";
import { getReleaseStorePath, PYTHON_SUITE, RELEASES } from "./releases.ts";
import { buildArguments, createProcessRunner, writeFiles } from "./tools.ts";

for (const release of RELEASES) {
  const runRelease = createProcessRunner(
    join(installRelease(join(tmpdir(), `digline-release-${release}`), release), "digline"),
  );
  const root = fs.mkdtempSync(join(tmpdir(), "digline-store-"));
  const runOrThrow = async (command, env = {}) => {
    const { code, stdout, stderr } = await runRelease(buildArguments(root, command, "suite.py"), env);
    assert.equal(code, 0, stderr);
    return stdout.trim();
  };
  writeFiles(root, { "suite.py": PYTHON_SUITE, "prompt.md": "Be kind.\n" });
  await runOrThrow([
    "promote",
    "--run",
    await runOrThrow(["run"]),
    ...(release === REFERENCE_VERSION ? ["--replacing", "none"] : []),
  ]);
  writeFiles(root, { "prompt.md": "Be brief.\n" });
  const regressedKey = await runOrThrow(["run"], { DROP: "0.2" });
  if (release !== "0.1.0") await runOrThrow(["register", "--run", regressedKey, "--disposition", "rejected"]);

  // Copy only the tenant directory: the store's .gitignore would exclude the runs from git.
  fs.rmSync(getReleaseStorePath(release), { recursive: true, force: true });
  fs.cpSync(join(root, ".digline/acme"), join(getReleaseStorePath(release), "acme"), { recursive: true });
  fs.rmSync(root, { recursive: true });
}
