// Departures that generated documents cannot reach, because they depend on how a run is measured or on its own metadata.
import assert from "node:assert/strict";
import { join } from "node:path";
import { listDifferences } from "./agreement.ts";
import { recordDeparture } from "./departures.ts";
import { buildSuiteFiles } from "./documents.ts";
import { bindToProject, readNormalizedRun, startTargetServer } from "./interop.ts";
import { buildLiveSuites } from "./live-suites.ts";
import { buildArguments, parseCommandResult, readStoreFiles, runOurCommand, withProject, writeFiles } from "./tools.ts";

const SUITE_FILE = "typescript-suite.ts";
const SUITE_SOURCE = `import { accuracy, contains, custom, defineSuite } from "digline";
const edits = (process.env.EDITS ?? "").split(" ");
const isEdited = (edit, id) => id === "case 0" && edits.includes(edit);
let callCount = 0;
export default defineSuite({
  tenant: "acme", environment: "test", name: "support", samples: 3, minAgreement: "2/3",
  cases: Array.from({ length: 12 }, (_, index) => "case " + index).map((id) => ({
    id, label: "positive", vars: { isEdited: isEdited("data", id) }, ...(isEdited("suspend", id) && { suspended: "Flaky" }),
  })),
  target: ({ id }) => (isEdited("break", id) ? "yes" : isEdited("error", id) && ++callCount === 1 ? "yes ok ?" : "yes ok"),
  assertions: [
    contains({ needle: "ok", name: "rated", falseAlarmRate: 0.05 }),
    custom({ name: "scored", threshold: 0.5, tolerance: 0, score: ({ output }) => {
      if (output.endsWith("?")) throw new Error("No score");
      return { score: 1, metadata: { repeated: true } };
    } }),
    accuracy({ over: "scored", threshold: 0.5, tolerance: 0 }),
  ],
});`;

/** Each step measures the suite with `edits`. `codes` are the reference's exit code and this tool's. */
const STEPS = [
  { edits: "", isPromoted: true },
  { edits: "", codes: [0, 0], causes: [] },
  { edits: "data", codes: [0, 2], causes: ["cases_edited"], departure: "cases-edited" },
  { edits: "error", codes: [0, 2], causes: ["errored_samples"], departure: "errored-samples" },
  { edits: "break", codes: [1, 1], causes: [] },
  { edits: "suspend", codes: [0, 2], causes: ["newly_suspended"], commonCases: 11, departure: "common-cases" },
  { edits: "suspend", isPromoted: true },
  { edits: "break", codes: [0, 1], causes: [], commonCases: 12, departure: "suspended-scores" },
];

/** Checks both tools' verdicts on each of `STEPS`, and that every command of the reference reads the resulting store. */
export function checkOwnMetadata(runReference) {
  return withProject({ ...buildSuiteFiles([{ id: "case 1" }]), [SUITE_FILE]: SUITE_SOURCE }, async (root) => {
    const runPython = bindToProject(runReference, root);
    const keys = [];
    let baselineKey = "none";
    for (const { edits, isPromoted, codes, causes, commonCases, departure } of STEPS) {
      const runWithEdits = (args) => runOurCommand(args, { EDITS: edits });
      const runNode = bindToProject(runWithEdits, root, SUITE_FILE);
      const key = await runNode("run");
      keys.push(key);
      if (isPromoted) {
        await runNode("promote", "--run", key, "--replacing", baselineKey);
        baselineKey = key;
        continue;
      }
      const command = ["compare", "--run", key, "--json", "full"];
      const reference = parseCommandResult(await runReference(buildArguments(root, command)));
      const { code, json } = parseCommandResult(await runWithEdits(buildArguments(root, command, SUITE_FILE)));
      assert.deepEqual(
        [edits, [reference.code, code], json.unjudged_causes, json.deltas.at(-1).common_cases],
        [edits, codes, causes, commonCases],
      );
      if (departure) recordDeparture(departure);
      assert.equal((await runReference(buildArguments(root, ["explain", "--run", key]))).code, reference.code);
      await runPython("diff", baselineKey, key);
      await runPython("register", "--run", key, "--disposition", "unsure");
    }

    const storedFiles = readStoreFiles(join(root, ".digline"));
    for (const key of [
      "suspended_verdicts",
      "confirmations",
      "aggregates",
      "scorers",
      "min_agreement",
      "user_repeated",
    ])
      assert.ok(Object.values(storedFiles).join().includes(`"${key}"`), `No stored document has the key ${key}`);
    await runPython("list");
    await runPython("migrate");
    const { runs, unreadable, refused } = JSON.parse(await runPython("log", "--json"));
    assert.deepEqual([runs, unreadable, refused], [keys.length, 0, 0]);
  });
}

/** Checks that both tools' runs differ only in the `json_schema` verdict of a text output that is not JSON. */
export async function checkNonJsonOutput(runReference) {
  const { server, url } = await startTargetServer();
  const files = { ...buildLiveSuites(url).tools, "cases.json": [{ id: "a", vars: { output: "Sorry, no." } }] };
  await withProject(files, async (root) => {
    const measure = async (runTool) => readNormalizedRun(root, await bindToProject(runTool, root)("run"));
    const [expected, actual] = [await measure(runReference), await measure(runOurCommand)];
    const verdict = expected.results[0].verdicts.find(({ assertion }) => assertion === "json_schema");
    assert.equal(verdict.status, "error");
    Object.assign(verdict, { status: "fail", score: 0 });
    assert.deepEqual(listDifferences(expected, actual), []);
    recordDeparture("non-json-output");
  }).finally(() => server.close());
}

/** Checks the one departure that lowers an exit code: a pinned file whose only change is its line endings. */
export async function checkPinLineEndings(runReference) {
  const { server, url } = await startTargetServer();
  await withProject(buildLiveSuites(url).text, async (root) => {
    const runPython = bindToProject(runReference, root);
    function measure(prompt) {
      writeFiles(root, { "prompt.md": prompt });
      return runPython("run");
    }
    await runPython("promote", "--run", await measure("One\nTwo\n"), "--replacing", "none");
    for (const [prompt, isSameText] of [
      ["One\r\nTwo\r\n", true],
      ["One\r\nTwo", false],
      ["One\r\nToo\r\n", false],
    ]) {
      const args = buildArguments(root, ["compare", "--run", await measure(prompt), "--json", "full"]);
      const [reference, actual] = [await runReference(args), await runOurCommand(args)].map(parseCommandResult);
      assert.deepEqual(reference.json.unjudged_causes, ["pinned_drifted"]);
      const json = { ...reference.json, exit_code: 0, pinned_drifted: false, unjudged_causes: [] };
      assert.deepEqual(listDifferences(isSameText ? { code: 0, json } : reference, actual), []);
    }
    recordDeparture("line-endings");
  }).finally(() => server.close());
}
