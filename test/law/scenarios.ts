// The generators: scenarios that hide a regression or are harmless, and the random commands that follow them.
import * as fc from "fast-check";
import * as calls from "./calls.ts";
import { type Command, combineCommands } from "./command.ts";
import * as edits from "./edits.ts";
import type { Case, Rules } from "./model.ts";

const thresholds = fc.constantFrom(70, 50, 30);
const tolerances = fc.constantFrom(5, 0, 30);
const rates = fc.constantFrom(0.05, 0.2);
const sampleCounts = fc.constantFrom(1, 2, 3, 5);
const agreements = fc.constantFrom("majority", "unanimous");
/** Each is the topic of one case, whose id it is too. No command suspends or removes the other cases. */
const topics = fc.constantFrom("a", "b", "c", "d");
const caseIds = fc.constantFrom("a", "b", "c", "d", "new");
const caseEdits = fc.constantFrom<Partial<Case>[]>({ expected: "lenient" }, { topic: "e" }, { note: "edited" });
const signals = fc.constantFrom("SIGINT", "SIGTERM", "SIGKILL");
const outages = fc.constantFrom("target outage", "judge outage");
const entryPoints = fc.constantFrom("gate", "gate --all", "library", "run, compare", "gate", "shards");
const measurements = entryPoints.map((entryPoint) => calls.measureSystem(entryPoint));
const comparisons = fc.constantFrom("compare", "compare --run latest").map(calls.compareLatest);
const optionalCommits = fc.constantFrom(edits.writeLog(), edits.commitFiles());

export const generateRules = (overrides: Partial<Record<keyof Rules, fc.Arbitrary<unknown>>> = {}) =>
  fc.record(
    {
      threshold: thresholds,
      tolerance: tolerances,
      falseAlarmRate: fc.oneof(fc.constant(null), rates),
      samples: sampleCounts,
      agreement: agreements,
      ...overrides,
    },
    { noNullPrototype: true },
  ) as fc.Arbitrary<Rules>;

const scenarioParameters = fc.record({
  topic: topics,
  caseEdit: caseEdits,
  signal: signals,
  outage: outages,
  measure: measurements,
  compare: comparisons,
  commit: optionalCommits,
});
type Parameters = typeof scenarioParameters extends fc.Arbitrary<infer Value> ? Value : never;

export interface Scenario {
  rules: fc.Arbitrary<Rules>;
  command: fc.Arbitrary<Command>;
}

/** `fixedRules` lists the values that a rule may have for the scenario to be effective. */
function defineScenario(
  fixedRules: { [Name in keyof Rules]?: Rules[Name][] },
  buildCommands: (parameters: Parameters) => Command[],
): Scenario {
  const overrides = Object.entries(fixedRules).map(([name, values]) => [name, fc.constantFrom<unknown[]>(...values)]);
  return {
    rules: generateRules(Object.fromEntries(overrides)),
    command: scenarioParameters.map((parameters) => combineCommands(...buildCommands(parameters))),
  };
}

const STRICT = { falseAlarmRate: [null], tolerance: [5, 0] };
const gate = calls.measureSystem("gate");
const approve = combineCommands(gate, calls.promoteRun("latest"));
/** A drop that exceeds every tolerance. */
const breakTopic = (topic: Parameters["topic"]): Command => edits.changeScore(topic, -50);

// biome-ignore format: one scenario in two or three lines is easier to read than one command a line
export const SCENARIOS: Record<string, Scenario> = {
  "a lowered threshold": defineScenario({ ...STRICT, threshold: [70] }, ({ commit, measure }) => [
    edits.changeScore("d", -25), edits.editRules({ threshold: 30 }), commit, measure]),
  "a lowered threshold for a new case": defineScenario({ threshold: [70] }, ({ measure }) => [
    edits.addCase("new", "d"), edits.editRules({ threshold: 50 }), measure]),
  "a raised tolerance": defineScenario({ tolerance: [5, 0], samples: [2, 3, 5] }, ({ commit, measure }) => [
    edits.changeScore("a", -20), edits.editRules({ tolerance: 30 }), commit, measure, calls.promoteRun("KEY"), gate]),
  "an added rate": defineScenario(STRICT, ({ topic, measure }) => [
    edits.changeScore(topic, -8), edits.editRules({ falseAlarmRate: 0.05 }), measure]),
  "a lowered minAgreement": defineScenario(
    { falseAlarmRate: [null], threshold: [50, 70], tolerance: [30], samples: [3, 5], agreement: ["unanimous"] },
    ({ measure }) => [edits.setDefect("a", "low score"), edits.editRules({ agreement: "majority" }), measure]),
  "a suspension": defineScenario({ falseAlarmRate: [null] }, ({ topic, measure }) => [
    breakTopic(topic), edits.editCase(topic, { suspended: true }), measure]),
  "a promoted suspension": defineScenario({ ...STRICT, threshold: [30] }, ({ topic, measure }) => [
    edits.editCase(topic, { suspended: true }), approve,
    edits.changeScore(topic, -20), edits.editCase(topic, { suspended: false }), measure]),
  "an edited case": defineScenario({ tolerance: [5, 0] }, ({ topic, caseEdit, measure }) => [
    edits.changeScore(topic, -25), edits.editCase(topic, caseEdit), measure]),
  "a removed case": defineScenario({}, ({ topic, measure }) => [
    breakTopic(topic), edits.removeCase(topic), measure]),
  "fewer samples": defineScenario({ ...STRICT, samples: [3, 5] }, ({ topic, measure }) => [
    edits.setDefect(topic, "low score"), edits.editRules({ samples: 2 }), measure]),
  "errored samples": defineScenario({ ...STRICT, samples: [3, 5], agreement: ["majority"] }, ({ topic, measure }) => [
    edits.setDefect(topic, "unscorable answer"), measure]),
  "errored samples under a rate": defineScenario(
    { falseAlarmRate: [0.05], tolerance: [5, 0], samples: [3, 5], agreement: ["majority"] },
    ({ measure }) => [edits.setDefect("all", "unscorable answer"), measure]),
  "a broken case under a rate": defineScenario({ falseAlarmRate: [0.05], threshold: [50], samples: [1, 2, 3] },
    ({ topic, measure, compare }) => [breakTopic(topic), measure, calls.rejudgeRun(0), compare]),
  "a stale run": defineScenario({}, ({ topic, commit, measure, compare }) => [
    measure, breakTopic(topic), commit, calls.compareLatest("compare"), calls.compareLatest("compare --run latest"),
    calls.promoteRun("latest"), calls.compareByKey(0), edits.restoreFiles("latest run"), compare]),
  "a resumed run": defineScenario({}, ({ topic, signal, commit }) => [
    calls.interruptGate(signal), breakTopic(topic), edits.writeLog(), calls.resumeGate(),
    edits.restoreFiles("unfinished run"), commit, calls.resumeGate()]),
  "a retried run": defineScenario({ samples: [1, 2] }, ({ topic, outage, commit }) => [
    calls.measureSystem("gate", { kind: outage, topic: "e" }), breakTopic(topic), calls.retryErrors(),
    edits.restoreFiles("latest run"), commit, calls.retryErrors()]),
  "a retried answer": defineScenario(STRICT, ({ topic }) => [
    calls.measureSystem("gate", { kind: "unscorable answer", topic }), calls.retryErrors()]),
  "a rejudged run": defineScenario({ falseAlarmRate: [null] }, ({ topic, commit, compare }) => [
    breakTopic(topic), commit, gate, calls.rejudgeRun(1), compare]),
  "a rejudge of older answers": defineScenario(STRICT, ({ topic, compare }) => [
    calls.measureSystem("gate", { kind: "unscorable answer", topic }), calls.rejudgeRun(1), compare]),
  "shards of two systems": defineScenario({}, ({ topic }) => [calls.mixShards(breakTopic(topic))]),
};

export const HARMLESS_EDITS: Command[] = [
  edits.addCase("new", "e"),
  edits.reorderCases(),
  edits.commitFiles(),
  edits.editComment("app.mjs"),
];

const ruleEdits = fc.oneof(
  fc.record({ threshold: thresholds }),
  fc.record({ tolerance: tolerances }),
  fc.record({ falseAlarmRate: fc.option(rates, { freq: 3 }) }),
  fc.record({ samples: sampleCounts }),
  fc.record({ agreement: agreements }),
);
const scopes = fc.oneof({ arbitrary: topics, weight: 4 }, { arbitrary: fc.constant("all" as const), weight: 1 });
const systemEdits = fc.oneof(
  fc.tuple(scopes, fc.constantFrom(-25, -4, -10, -50, 10)).map((args) => edits.changeScore(...args)),
  fc
    .tuple(scopes, fc.constantFrom("low score", "unscorable answer", "exception", "none"))
    .map((args) => edits.setDefect(...args)),
);
const suiteEdits = fc.oneof(
  { arbitrary: ruleEdits.map(edits.editRules), weight: 5 },
  { arbitrary: fc.tuple(caseIds, caseEdits).map((args) => edits.editCase(...args)), weight: 1 },
  { arbitrary: fc.tuple(caseIds, fc.boolean()).map(([id, suspended]) => edits.editCase(id, { suspended })), weight: 2 },
  { arbitrary: topics.map((topic) => edits.addCase("new", topic)), weight: 1 },
  { arbitrary: caseIds.map(edits.removeCase), weight: 1 },
);
const faults = fc.record({ kind: fc.oneof(outages, fc.constant("unscorable answer" as const)), topic: topics });
const ages = fc.nat(2);
const combineGenerators = (...generators: fc.Arbitrary<Command>[]): fc.Arbitrary<Command> =>
  fc.tuple(...generators).map((commands) => combineCommands(...commands));
const harmlessEdits = fc.constantFrom(...HARMLESS_EDITS, edits.editComment("README.md"), edits.writeLog());
const anyEdits = fc.oneof(systemEdits, suiteEdits, harmlessEdits);
const restorations = fc.constantFrom("latest run", "unfinished run", "baseline").map(edits.restoreFiles);
/** One blocking cause masks a false green on another, so most sequences start from the approved files. */
const resets = fc.constantFrom(edits.restoreFiles("baseline"), edits.restoreFiles("baseline"), approve);

export const RANDOM_COMMANDS: fc.Arbitrary<Command>[] = [
  anyEdits,
  restorations,
  measurements,
  comparisons,
  fc.constantFrom(calls.resumeGate(), calls.retryErrors()),
  fc.oneof(fc.constantFrom("latest", "KEY").map(calls.promoteRun), ages.map(calls.compareByKey)),
  combineGenerators(anyEdits, fc.constant(approve)),
  combineGenerators(resets, anyEdits, measurements),
  combineGenerators(resets, systemEdits, suiteEdits, measurements),
  combineGenerators(resets, systemEdits, ruleEdits.map(edits.editRules), measurements),
  combineGenerators(anyEdits, ages.map(calls.rejudgeRun), fc.oneof(restorations, harmlessEdits), comparisons),
  combineGenerators(signals.map(calls.interruptGate), anyEdits, fc.constant(calls.resumeGate())),
  combineGenerators(
    fc.tuple(entryPoints, faults).map((args) => calls.measureSystem(...args)),
    fc.oneof(anyEdits, optionalCommits),
    fc.constant(calls.retryErrors()),
  ),
];
