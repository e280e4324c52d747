import fs from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { CLI, makeProject, startProcess } from "./support/project.ts";

function copyInstallation() {
  const project = makeProject();
  fs.cpSync(dirname(CLI), project.root, { recursive: true });
  const printVersion = (...flags) =>
    startProcess(process.execPath, [...flags, "main.cjs", "--version"], {
      cwd: project.root,
      env: { TMPDIR: project.root },
    }).done;
  return { ...project, printVersion };
}

test("a corrupt compile cache is ignored", async () => {
  const copy = copyInstallation();
  const { stdout } = await copy.printVersion();
  const cacheFiles = Object.keys(copy.snapshot("node-compile-cache"));
  expect(cacheFiles.length).toBeGreaterThan(0);
  for (const name of cacheFiles) {
    const path = copy.path(`node-compile-cache/${name}`);
    fs.writeFileSync(
      path,
      fs.readFileSync(path).map((byte, index) => (index % 97 === 96 ? byte ^ 1 : byte)),
    );
  }
  expect(await copy.printVersion()).toMatchObject({ code: 0, stdout });
});

test("an older Node is refused with both versions", async () => {
  const copy = copyInstallation();
  copy.write({ "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "24.1.0" });' });
  expect(await copy.printVersion("--require", "./old.cjs")).toMatchObject({
    code: 64,
    stderr: expect.stringContaining(`Node 26 or later is required, and this is ${process.version}`),
  });
});

test("a damaged installation is exit 70, and never reads as a regression", async () => {
  const copy = copyInstallation();
  copy.write({ "start.cjs": `${copy.read("start.cjs").slice(0, 1000)}(((` });
  expect(await copy.printVersion()).toMatchObject({ code: 70, stderr: expect.stringContaining("Install it again") });
});
