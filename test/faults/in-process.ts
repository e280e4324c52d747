// Runs the CLI's commands without starting a process, which is fifty times faster.
import { vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };

// The bundler defines it for the real CLI, whose journals must resume here.
vi.stubGlobal("DIGLINE_VERSION", manifest.version);

const stdoutChunks = [];
// The CLI binds the stream's `write` when it is loaded.
const spy = vi.spyOn(process.stdout, "write");
process.stdout.write = (text) => stdoutChunks.push(text) > 0;
const { runProgram } = await import("../../src/cli/program.ts");
const { reportFailure } = await import("../../src/cli/lifecycle.ts");
spy.mockRestore();

for (const name of Object.keys(process.env)) if (/_proxy$|^GITHUB_|_API_KEY$/i.test(name)) delete process.env[name];

/** Runs `command` on `project`, and returns its exit code and output. */
export async function runInProcess(project, command, ...args) {
  const { write } = process.stderr;
  const stderrChunks = [];
  process.stderr.write = (text) => stderrChunks.push(text) > 0;
  try {
    const code = await runProgram([command, "--root", project.root, ...args]).catch(reportFailure);
    const stdout = stdoutChunks.splice(0).join("");
    return { code, stdout, stderr: stderrChunks.join(""), json: () => JSON.parse(stdout) };
  } finally {
    process.stderr.write = write;
  }
}

/** For test setup: throws unless the command exits 0. Returns its stdout. */
export async function runOrThrow(project, ...args) {
  const { code, stdout, stderr } = await runInProcess(project, ...args);
  if (code !== 0) throw new Error(`${args.join(" ")} exited ${code}: ${stdout}${stderr}`);
  return stdout.trim();
}
