// Simulates `promote` and `gate` in memory. The declared samples are drawn directly, because the runner would take
// minutes. Failed judgings, extra samples, the refusal to promote and the verdict are the product's own code.
import { aggregateSampleScores } from "../../src/checks/aggregate-samples.ts";
import { llmRubric } from "../../src/checks/index.ts";
import { findPromotionBlocker } from "../../src/core/compare/promotion.ts";
import { compare, exitCode } from "../../src/core/index.ts";
import { buildVerdict } from "../../src/core/run/sampling.ts";
import { computeMean } from "../../src/core/statistics/estimates.ts";
import { countRatedVerdicts } from "../../src/core/statistics/false-alarms/broken-cases.ts";
import { createSeededRandom } from "../../src/core/statistics/random.ts";
import { listSuspects, planConfirmation } from "../../src/runner/confirm-breaks.ts";
import { CostLimit } from "../../src/runner/cost-limit.ts";
import { createExecutionContext } from "../../src/runner/execution-context.ts";
import { confirmSuspects } from "../../src/runner/measure-cases.ts";
import { buildRunDocument } from "../../src/runner/run-document.ts";
import { RunState } from "../../src/runner/run-state.ts";
import { scoreSample } from "../../src/runner/score-sample.ts";
import { resolveSuite } from "../../src/suite/resolve-suite.ts";
import { buildCase, buildRun } from "../support/documents.ts";
import { DECLARED, drawLevels } from "./systems.ts";

const MAX_BASELINE_DRAWS = 100;
const NO_HOOKS = { beforeExternalCall() {}, afterJudgeCall() {} };

/**
 * Gates `trials` independent runs of `system`, each against a baseline of its own. Returns the percentages of exit 1,
 * of exit 2 and of either, and the mean number of extra calls to the target per case.
 */
export async function simulateGates(system, trials, seed) {
  const simulator = new GateSimulator(system, createSeededRandom(seed));
  await simulator.open();
  const exitCounts = [0, 0, 0];
  for (let trial = 0; trial < trials; trial++) exitCounts[await simulator.runTrial()]++;
  return {
    worsePercent: (100 * exitCounts[1]) / trials,
    unjudgedPercent: (100 * exitCounts[2]) / trials,
    nonZeroPercent: (100 * (trials - exitCounts[0])) / trials,
    extraCallsPerCase: simulator.extraCallCount / trials / (system.cases ?? 100),
  };
}

/**
 * A share `failureRate` of the judgings get an unusable first reply, and a share `repeatFailureRate` of those get a
 * second one.
 */
class GateSimulator {
  extraCallCount = 0;
  #system;
  #random;
  #context;
  /** Each case's level in the run being measured. */
  #levels = [];
  #mustFail = false;
  #hasFailedOnce = false;

  constructor(system, random) {
    this.#system = { cases: 100, samples: 5, canaries: 0, failureRate: 0, repeatFailureRate: 0, ...system };
    this.#random = random;
  }

  async open() {
    const { shape, cases, samples, canaries } = this.#system;
    const judge = (request) => this.#judgeOutput(request);
    const falseAlarmRate = DECLARED.metadata.false_alarm_rate;
    const definition = {
      tenant: "acme",
      environment: "test",
      name: "support",
      cases: Array.from({ length: cases }, (_, index) => ({
        id: `case-${index}`,
        vars: { index },
        canary: index < canaries,
      })),
      samples,
      minAgreement: samples > 1 ? `${Math.floor(samples / 2) + 1}/${samples}` : undefined,
      target: ({ vars }) => {
        this.extraCallCount++;
        return JSON.stringify(shape.draw(this.#levels[vars.index], this.#random));
      },
      assertions: shape
        .draw(0, () => 0.5)
        .map((_, index) =>
          llmRubric({ name: `check-${index}`, rubric: String(index), judge, threshold: 0.5, falseAlarmRate }),
        ),
    };
    const directory = import.meta.dirname;
    const suite = await resolveSuite(definition, { root: directory, directory, location: "simulation" });
    const { signal } = new AbortController();
    const target = await suite.targets.get("").open({ cases: suite.cases, signal });
    // With one call at a time, the seed determines every draw.
    this.#context = await createExecutionContext({ suite, target, signal }, { concurrency: 1 });
  }

  /** Returns the exit code of one gate. */
  async runTrial() {
    const { suite } = this.#context;
    this.#levels = drawLevels(this.#random, this.#system);
    const baseline = await this.#drawBaseline();
    this.#levels = this.#levels.map(this.#system.change ?? Number);
    const run = await this.#confirmBreaks(await this.#drawRun(), baseline);
    return exitCode(compare(run, baseline, { declared: suite.cases }));
  }

  async #drawBaseline() {
    for (let attempt = 0; attempt < MAX_BASELINE_DRAWS; attempt++) {
      const run = await this.#drawRun();
      if (findPromotionBlocker(run, undefined) === undefined) return run;
    }
    throw new Error(`None of ${MAX_BASELINE_DRAWS} runs of "${this.#system.name}" can be promoted.`);
  }

  async #drawRun() {
    const { suite } = this.#context;
    const results = [];
    for (const [caseIndex, testCase] of suite.cases.entries()) {
      const outputs = [];
      while (outputs.length < suite.samples)
        outputs.push(this.#system.shape.draw(this.#levels[caseIndex], this.#random));
      const verdicts = [];
      for (const [checkIndex, check] of suite.checks.entries()) {
        const scores = [];
        for (const output of outputs) {
          const isFailure = this.#drawFailure(this.#system.failureRate);
          scores.push(isFailure ? await this.#scoreWithFailure(output, check, testCase) : output[checkIndex]);
        }
        verdicts.push(buildCheckVerdict(check, scores, suite.minAgreement));
      }
      results.push(buildCase(testCase.id, verdicts, testCase.canary ? { canary: true } : undefined));
    }
    return buildRun(results);
  }

  async #confirmBreaks(run, baseline) {
    const context = this.#context;
    const { suite } = context;
    const suspects = planConfirmation(suite, baseline) ? listSuspects(run, baseline, suite) : [];
    if (suspects.length === 0) return run;
    const state = new RunState(run.results.map((result) => ({ kind: "case", case: result })));
    const costLimit = new CostLimit(undefined, state.getUsage());
    await confirmSuspects(suspects, countRatedVerdicts(baseline), { state, context, costLimit, onSample() {} });
    const measured = suite.cases.map(({ id }) => state.getMeasuredCase(id));
    return buildRunDocument(run, measured, suite);
  }

  #drawFailure(rate) {
    return rate > 0 && this.#random() < rate;
  }

  /** Scores `output` with a judge whose first reply is unusable. */
  async #scoreWithFailure(output, check, testCase) {
    this.#mustFail = true;
    const answer = { output: JSON.stringify(output) };
    return (await scoreSample(check, answer, testCase, this.#context, NO_HOOKS, undefined)).score;
  }

  /** An output lists its score for each check, and `rubric` is the check's index. */
  #judgeOutput({ output, rubric }) {
    const { failureRate, repeatFailureRate } = this.#system;
    const isRepeat = this.#hasFailedOnce;
    const isUnusable = this.#mustFail || this.#drawFailure(isRepeat ? repeatFailureRate : failureRate);
    this.#mustFail = false;
    this.#hasFailedOnce = isUnusable && !isRepeat;
    return isUnusable ? { reason: "no score" } : { score: JSON.parse(output)[rubric], reason: "simulated" };
  }
}

function buildCheckVerdict(check, scores, minAgreement) {
  if (scores.includes(null)) {
    const sampleScores = scores.map((score) => ({ score, reason: "simulated" }));
    return aggregateSampleScores(check, sampleScores, minAgreement);
  }
  // Without an error, `compare` reads only these fields, which are faster to compute than the whole aggregate.
  const samples = scores.length > 1 ? scores : undefined;
  const metadata = samples && { samples: samples.length };
  return buildVerdict(check, { score: computeMean(scores), reason: "simulated", metadata, samples });
}
