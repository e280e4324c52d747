// Approves a baseline, changes the prompt and shows the gate going red, all in a temporary copy of this directory.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../dist/cli/main.cjs", import.meta.url));
const NEW_LINE = "Do not encourage refunds.";

const tempDirectory = mkdtempSync(join(tmpdir(), "digline-demo-"));
cpSync(fileURLToPath(new URL(".", import.meta.url)), tempDirectory, {
  recursive: true,
  filter: (path) => basename(path) !== ".digline",
});
const server = spawn(process.execPath, ["server.mjs"], {
  cwd: tempDirectory,
  env: { PORT: "0" },
  stdio: ["ignore", "pipe", "inherit"],
});

try {
  const url = String(await once(server.stdout, "data")).trim();
  // The regression below is intentional, so it must not annotate the CI job that runs this demo.
  const env = { ...process.env, APP_URL: url, GITHUB_ACTIONS: undefined, GITHUB_STEP_SUMMARY: undefined };
  const runDigline = (command, expectedExitCode) => {
    console.log(`\n$ digline ${command}`);
    const { status } = spawnSync(process.execPath, [CLI, ...command.split(" ")], {
      cwd: tempDirectory,
      env,
      stdio: "inherit",
    });
    if (status !== expectedExitCode)
      throw new Error(`digline ${command} exited ${status}; expected ${expectedExitCode}.`);
  };

  console.log(`1. A support bot listens at ${url}; its model and the judge are simulated. Approve a baseline.`);
  runDigline("run", 0);
  runDigline("promote --run latest --replacing none", 0);

  console.log("\n2. Nothing has changed, so the gate is green.");
  runDigline("gate", 0);

  console.log(`\n3. Someone adds a line to prompt.md: "${NEW_LINE}"`);
  appendFileSync(join(tempDirectory, "prompt.md"), `${NEW_LINE}\n`);
  runDigline("gate", 1);

  console.log("\nThe gate exited 1. Every check still passes its threshold, so only the baseline shows the drop.");
} finally {
  server.kill();
  await once(server, "close");
  rmSync(tempDirectory, { recursive: true, force: true });
}
