// Interoperability: each tool's command line operates on a store that the other tool wrote.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { listDifferences } from "./agreement.ts";
import { recordDeparture } from "./departures.ts";
import { BASELINE_FILE, buildSuiteFiles } from "./documents.ts";
import { buildLiveSuites, buildResponse } from "./live-suites.ts";
import { buildArguments, parseCommandResult, readStoreFiles, runOurCommand, withProject } from "./tools.ts";

/** Binds `runTool` to the project in `root`. The returned function asserts exit code 0 and returns stdout. */
export const bindToProject =
  (runTool, root, suite = undefined) =>
  async (...command) => {
    const { code, stdout, stderr } = await runTool(buildArguments(root, command, suite));
    assert.equal(code, 0, `${command.join(" ")} exited ${code}: ${stderr}`);
    return stdout.trim();
  };

async function assertEqualResults(runReference, root, ...command) {
  const args = buildArguments(root, command);
  const results = await Promise.all([runReference(args), runOurCommand(args)]);
  assert.ok(results[0].stdout, results[0].stderr);
  assert.deepEqual(listDifferences(...results.map(parseCommandResult)), []);
}

/** Reads the run `key` with `created_at`, `digline_version`, our own metadata and every `reason` cleared. */
export function readNormalizedRun(root, key) {
  const text = fs.readFileSync(join(root, `.digline/acme/runs/support/${key}.json`), "utf8");
  const run = JSON.parse(text, (name, value) => (name === "reason" ? "" : value));
  if (run.metadata.digline) recordDeparture("own-notes");
  for (const response of run.results.flatMap(({ responses = [] }) => responses)) delete response.metadata;
  return { ...run, created_at: null, digline_version: null, metadata: { ...run.metadata, digline: undefined } };
}

async function alternateTools(runReference, root) {
  const [runPython, runNode] = [runReference, runOurCommand].map((runTool) => bindToProject(runTool, root));
  const [pythonKey, nodeKey] = [await runPython("run"), await runNode("run")];
  assert.deepEqual(listDifferences(readNormalizedRun(root, pythonKey), readNormalizedRun(root, nodeKey)), []);

  await runNode("promote", "--run", pythonKey, "--replacing", "none");
  await assertEqualResults(runReference, root, "compare", "--run", nodeKey, "--json", "full");
  await runPython("register", "--run", nodeKey, "--disposition", "accepted");
  await runPython("promote", "--run", nodeKey, "--replacing", pythonKey);
  await assertEqualResults(runReference, root, "compare", "--run", pythonKey, "--json", "full");
  await runNode("register", "--run", pythonKey, "--disposition", "rejected");
  await assertEqualResults(runReference, root, "log", "--json");
  assert.equal(JSON.parse(await runPython("log", "--json")).register.length, 2);

  // `--max-cost` stops the run and leaves a journal. The reference must refuse to resume it, and ignore it in `run`.
  assert.equal(
    (await runOurCommand(buildArguments(root, ["run", "--concurrency", "1", "--max-cost", "0.001"]))).code,
    2,
  );
  assert.equal((await runReference(buildArguments(root, ["run", "--resume"]))).code, 64);
  recordDeparture("resume");
  await runPython("run");
}

/** Starts the loopback target of the TOML suites. */
export async function startTargetServer() {
  const server = createServer(async (request, response) => {
    response.end(request.method === "HEAD" ? "" : JSON.stringify(buildResponse(await json(request))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

/** Checks that both tools produce equal runs of a TOML suite, and that each promotes and registers the other's. */
export async function exchangeRuns(runReference, runCheck) {
  const { server, url } = await startTargetServer();
  const suites = Object.entries(buildLiveSuites(url));
  await Promise.all(
    suites.map(([name, files]) =>
      runCheck(`both tools run, promote and register the "${name}" suite`, () =>
        withProject(files, (root) => alternateTools(runReference, root)),
      ),
    ),
  );
  server.close();
}

const TYPESCRIPT_SUITE = `import { contains, defineSuite, llmRubric } from "digline";
export default defineSuite({
  tenant: "acme", environment: "test", name: "support", samples: 2, minAgreement: 1, recordResponses: true,
  cases: [{ id: "a" }, { id: "b" }],
  target: ({ id }) => {
    if (process.env.KILL_ON_CASE_ID === id) process.kill(process.pid, "SIGKILL");
    return { output: "lone surrogate: \\ud83d", toolCalls: [{ tool: null }], modelSteps: 2 };
  },
  assertions: [
    contains({ needle: "surrogate" }),
    llmRubric({ rubric: "Polite?", threshold: 0.5, tolerance: 0, judge: () => ({ score: 0.7, reason: "\\ud83d" }) }),
  ],
});`;

/** Checks that the reference works in a store with this tool's journals, subsets, evidence and repaired register. */
export function checkSharedStore(runReference) {
  const suiteFile = "typescript-suite.ts";
  return withProject({ ...buildSuiteFiles([{ id: "a" }]), [suiteFile]: TYPESCRIPT_SUITE }, async (root) => {
    const [runPython, runNode] = [bindToProject(runReference, root), bindToProject(runOurCommand, root, suiteFile)];
    const [firstKey, secondKey] = [await runNode("run"), await runNode("run")];
    await runNode("promote", "--run", firstKey, "--replacing", "none");
    await runOurCommand(buildArguments(root, ["run", "--case", "a"], suiteFile));
    await runOurCommand(buildArguments(root, ["run", "--concurrency", "1"], suiteFile), { KILL_ON_CASE_ID: "b" });
    await runNode("register", "--run", secondKey, "--disposition", "unsure", "--note", "Perché no? 😀");
    fs.appendFileSync(join(root, ".digline/acme/register/support.jsonl"), '{"baseline":');
    await runNode("register", "--run", secondKey, "--disposition", "accepted");
    const storedPaths = Object.keys(readStoreFiles(join(root, ".digline"))).join();
    for (const directory of [".partial", ".pending", ".evidence"]) {
      assert.ok(storedPaths.includes(directory), `Expected a file in ${directory}; the store has ${storedPaths}`);
    }

    const { run_key: latestKey, note } = JSON.parse(await runPython("compare", "--run", "latest", "--json"));
    assert.deepEqual({ latestKey, note }, { latestKey: secondKey, note: "" });
    await runPython("list");
    await runPython("migrate");
    await runPython("register", "--run", secondKey, "--disposition", "rejected");
    const { runs, unreadable, refused, register } = JSON.parse(await runPython("log", "--json"));
    assert.deepEqual([runs, unreadable, refused, register.length], [2, 0, 0, 3]);
    await runPython("delete", "--run", secondKey);
    await runNode("run", "--resume");
  });
}

/**
 * Checks that both tools' `migrate` write equal values, and that the reference opens both stores.
 * Returns `files` as the reference migrated them.
 */
export async function compareMigrations(runReference, files) {
  const migrateStore = (runTool, suite) =>
    withProject(files, async (root) => {
      await bindToProject(runTool, root, suite)("migrate");
      const { code } = await runReference(buildArguments(root, ["compare", "--run", "latest"], "suite.py"));
      assert.equal(code, 1);
      return readStoreFiles(join(root, ".digline"));
    });
  const [expected, actual] = await Promise.all([
    migrateStore(runReference, "suite.py"),
    migrateStore(runOurCommand, "support"),
  ]);
  assert.equal(JSON.parse(actual[BASELINE_FILE]).schema_version, 21);
  for (const [path, text] of Object.entries(expected)) {
    assert.deepEqual(listDifferences(JSON.parse(text), JSON.parse(actual[path])), [], path);
  }
  return { ...files, ...expected };
}
