// A model-based test of exit 0. RUNS=n sets the total number of sequences, SEED=n varies them, and
// DIGLINE_CLI=PATH tests another build.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareLatest, measureSystem } from "./calls.ts";
import { type Command, combineCommands } from "./command.ts";
import { changeScore, editCase, editRules, restoreFiles } from "./edits.ts";
import type { Rules } from "./model.ts";
import { BLOCKING_CAUSES } from "./oracle.ts";
import { createRepository } from "./repository.ts";
import { generateRules, HARMLESS_EDITS, RANDOM_COMMANDS, SCENARIOS } from "./scenarios.ts";

const scenarios = Object.entries(SCENARIOS).map(([name, scenario], index) => ({ name, index, ...scenario }));
const numRuns = Math.ceil(Number(process.env.RUNS ?? 1) / scenarios.length);
const seed = fc.readConfigureGlobal().seed as number;
/** Shrinking repeats a sequence many times. */
const timeout = 600_000 * numRuns;
const coverage = new Set<string>();

async function runCommands(rules: Rules, commands: Iterable<Command>, reached = coverage): Promise<void> {
  const { model, project } = await createRepository(rules);
  await fc.asyncModelRun(() => ({ model, real: { project, coverage: reached } }), commands);
}

test.for(scenarios)("$name hides no regression, nor do random commands after it", { timeout }, async (scenario) => {
  const property = fc.asyncProperty(
    scenario.rules,
    scenario.command,
    fc.commands(RANDOM_COMMANDS, { maxCommands: 6, size: "max" }),
    (rules, command, commands) => runCommands(rules, [command, ...commands]),
  );
  // With one seed, every scenario would be followed by the same commands.
  await fc.assert(property, { numRuns, seed: seed * scenarios.length + scenario.index, plugins: [fc.unbiased()] });
});

test("harmless edits stay exit 0, and so does the workflow for shards", { timeout }, async () => {
  const orders = fc.shuffledSubarray(HARMLESS_EDITS, { minLength: HARMLESS_EDITS.length });
  const property = fc.asyncProperty(generateRules(), orders, async (rules, edits) => {
    const reached = new Set<string>();
    const entryPoints = ["gate --all", "library", "run, compare", "shards", "shards in clones"] as const;
    const gates = edits.map((edit) => combineCommands(edit, measureSystem("gate")));
    await runCommands(rules, [...gates, ...entryPoints.map((entryPoint) => measureSystem(entryPoint))], reached);
    // The oracle allowed no other exit code.
    expect(reached.intersection(new Set([...BLOCKING_CAUSES, "unspecified"]))).toEqual(new Set());
    for (const entry of reached) coverage.add(entry);
  });
  await fc.assert(property, { numRuns });
});

const STRICT_RULES: Rules = { threshold: 70, tolerance: 5, falseAlarmRate: null, samples: 2, agreement: "majority" };

test.for(["vitest", "mcp", "gate --all", "library"] as const)("%s follows the law", async (entryPoint) => {
  const measure = measureSystem(entryPoint);
  const reset = restoreFiles("baseline");
  await runCommands(STRICT_RULES, [
    combineCommands(...HARMLESS_EDITS, measure),
    combineCommands(changeScore("a", -20), editRules({ tolerance: 30 }), measure),
    combineCommands(reset, changeScore("b", -50), editCase("b", { suspended: true }), measure),
  ]);
});

test("MCP's compare rejects a run of other content", () =>
  runCommands(STRICT_RULES, [measureSystem("gate"), changeScore("a", -50), compareLatest("mcp compare")]));

const listOutcomes = (kinds: string[], exitCodes: number[]): string[] =>
  kinds.flatMap((kind) => exitCodes.map((exitCode) => `${kind}: exit ${exitCode}`));

test("the tests above reached each kind of command, each verdict and each cause", () => {
  const expected = new Set([
    ...["changeScore", "setDefect", "editComment", "editRules", "editCase", "addCase", "removeCase", "reorderCases"],
    ...["restoreFiles", "writeLog", "commitFiles", "interrupt", "mixShards", "rejudge", "promote --run KEY"],
    ...listOutcomes(["gate", "gate --all", "library", "mcp"], [0, 1, 2]),
    ...listOutcomes(["vitest"], [0, 1]),
    ...listOutcomes(["run, compare", "shards", "shards in clones", "compare --run KEY"], [0]),
    ...listOutcomes(["compare", "compare --run latest", "mcp compare"], [2]),
    ...listOutcomes(["gate --resume", "gate --retry-errors", "promote --run latest"], [0, 64]),
    ...BLOCKING_CAUSES,
  ]);
  expect(expected.difference(coverage)).toEqual(new Set());
});
