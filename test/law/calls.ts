// Commands that call digline, and verify its exit code against the oracle.
import { type Command, defineCommand, type VerifyResult } from "./command.ts";
import {
  callMcpTool,
  ENTRY_POINTS,
  type EntryPoint,
  importShards,
  type Result,
  runCli,
  runShard,
} from "./entry-points.ts";
import {
  buildBaseline,
  type Fault,
  findLatestRun,
  findUnfinishedRun,
  getActiveCases,
  hasErroredSample,
  type Model,
  type Run,
} from "./model.ts";
import { CONTENT_REFUSAL, type Expectation, isCurrent, judgeLatestRun, judgePromotion, judgeRun } from "./oracle.ts";
import { listRunKeys, type Project } from "./repository.ts";

const createRun = (model: Model, fields: Partial<Run> = {}): Run => ({
  key: null,
  state: model.state,
  fault: null,
  origin: "measured",
  confirmedAgainst: model.baseline.key,
  hasOtherScoring: false,
  ...fields,
});

/** Gives `run` the key of the one stored run that the model does not have yet. */
function recordRun(model: Model, project: Project, run: Run): void {
  const keys = listRunKeys(project).filter((key) => !model.runs.some((known) => known.key === key));
  if (keys.length !== 1) throw new Error(`Expected 1 new run in the store, found ${keys.length}`);
  run.key = keys[0];
  if (!model.runs.includes(run)) model.runs.push(run);
}

export const measureSystem = (entryPoint: EntryPoint, fault: Fault | null = null): Command =>
  defineCommand(entryPoint, fault ? [fault] : [], async (model, project, verifyResult) => {
    const run = createRun(model, { fault, origin: entryPoint.startsWith("shards") ? "joined" : "measured" });
    const env = { FAULT: fault ? [fault.kind, fault.topic, model.state.rules.samples - 1].join() : "" };
    const { exitCodes, causes } = judgeRun(run, model.baseline);
    // vitest exits 1 for every verdict but 0.
    const allowedCodes = entryPoint === "vitest" ? exitCodes.map(Math.sign) : exitCodes;
    verifyResult(await ENTRY_POINTS[entryPoint](project, env), { exitCodes: allowedCodes, causes });
    recordRun(model, project, run);
  });

export const compareLatest = (form: "compare" | "compare --run latest" | "mcp compare"): Command =>
  defineCommand(form, [], async (model, project, verifyResult) => {
    const result = await (form === "mcp compare" ? callMcpTool(project, "compare", {}) : runCli(project, form));
    verifyResult(result, judgeLatestRun(model));
  });

/** The finished run that has `age` newer ones, or else the oldest. */
function findRunByAge({ runs }: Model, age: number): Run {
  const finishedRuns = runs.filter(({ key }) => key !== null);
  return finishedRuns.at(-1 - age) ?? finishedRuns[0];
}

export const compareByKey = (age: number): Command =>
  defineCommand(
    "compare --run KEY",
    [{ age }],
    async (model, project, verifyResult) => {
      const run = findRunByAge(model, age);
      verifyResult(await runCli(project, `compare --run ${run.key}`), judgeRun(run, model.baseline));
    },
    (model) => !findRunByAge(model, age).hasOtherScoring,
  );

export const promoteRun = (reference: "latest" | "KEY"): Command =>
  defineCommand(`promote --run ${reference}`, [], async (model, project, verifyResult) => {
    const run = findLatestRun(model);
    const name = reference === "KEY" ? run.key : "latest";
    const result = await runCli(project, `promote --run ${name} --replacing ${model.baseline.key}`);
    verifyResult(result, judgePromotion(model, reference === "KEY"));
    if (result.code === 0) model.baseline = buildBaseline(run, model.baseline);
  });

/** The target signals its own process during the last declared sample. */
export const interruptGate = (signal: "SIGINT" | "SIGTERM" | "SIGKILL"): Command =>
  defineCommand("interrupt", [signal], async (model, project, verifyResult) => {
    const callCount = getActiveCases(model.state).length * model.state.rules.samples;
    const result = await runCli(project, "gate", { INTERRUPT_AT_CALL: `${callCount}`, INTERRUPT_SIGNAL: signal });
    if (result.code !== null) verifyResult(result, { exitCodes: [2], causes: [] });
    model.runs.push(createRun(model));
  });

/** Verifies a resume or a retry that completes `run`, and records the run unless it was refused. */
function verifyContinuation(
  model: Model,
  project: Project,
  run: Run,
  result: Result,
  verifyResult: VerifyResult,
): void {
  const verdict = judgeRun(run, model.baseline);
  // Only a run that was measured here has the samples to continue from.
  const mayRefuse = run.origin !== "measured";
  const exitCodes = [...verdict.exitCodes, ...(mayRefuse ? [64] : [])];
  verifyResult(result, isCurrent(run, model) ? { ...verdict, exitCodes } : CONTENT_REFUSAL);
  if (result.code !== 64) recordRun(model, project, run);
}

export const resumeGate = (): Command =>
  defineCommand(
    "gate --resume",
    [],
    async (model, project, verifyResult) => {
      const run = findUnfinishedRun(model) as Run;
      run.confirmedAgainst = model.baseline.key;
      verifyContinuation(model, project, run, await runCli(project, "gate --resume"), verifyResult);
    },
    (model) => findUnfinishedRun(model) !== undefined,
  );

export const retryErrors = (): Command =>
  defineCommand(
    "gate --retry-errors",
    [],
    async (model, project, verifyResult) => {
      const { state, fault, origin, source } = findLatestRun(model);
      // An outage is over by now. An answer that the target gave is never drawn again.
      const remainingFault = fault?.kind === "unscorable answer" ? fault : null;
      const run = createRun(model, { state, origin, source, fault: remainingFault });
      verifyContinuation(model, project, run, await runCli(project, "gate --retry-errors"), verifyResult);
    },
    (model) => {
      const run = findLatestRun(model);
      // A joined run lacks the samples of its shards, so that its failed judgings need not be repeated.
      return hasErroredSample(run) && !run.hasOtherScoring && run.origin !== "joined";
    },
  );

function judgeRejudge(source: Run, model: Model): Expectation {
  const hasEditedInput = getActiveCases(model.state).some(({ id, topic }) =>
    getActiveCases(source.state).some((original) => original.id === id && original.topic !== topic),
  );
  if (hasEditedInput) return { exitCodes: [64], causes: ["edited case"] };
  return { exitCodes: isCurrent(source, model) && !hasErroredSample(source) ? [0] : [0, 64], causes: [] };
}

export const rejudgeRun = (age: number): Command =>
  defineCommand("rejudge", [{ age }], async (model, project, verifyResult) => {
    const source = findRunByAge(model, age);
    const result = await runCli(project, `rejudge --run ${source.key}`);
    verifyResult(result, judgeRejudge(source, model));
    if (result.code !== 0) return;
    const fault = source.fault?.kind === "judge outage" ? null : source.fault;
    const scoring = { fault, confirmedAgainst: null, hasOtherScoring: !isCurrent(source, model) };
    recordRun(model, project, { ...source, ...scoring, origin: "rejudged", source: source.source ?? source });
  });

/** Shards of two systems are no measurement of either, so `import` must refuse them. */
export const mixShards = (edit: Command): Command =>
  defineCommand("mixShards", [`${edit}`], async (model, project, verifyResult) => {
    const firstPath = await runShard(project, 1);
    await edit.run(model, { project, coverage: new Set() });
    verifyResult(await importShards(project, [firstPath, await runShard(project, 2)]), CONTENT_REFUSAL);
  });
