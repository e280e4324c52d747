import { afterAll, beforeAll, describe, test } from "vitest";
import { assertGateSuiteOptions } from "../app/api-options.ts";
import { gateProject } from "../app/commands/gate.ts";
import type { MeasureRequest } from "../app/commands/run.ts";
import { openProject, requireSuite } from "../app/project/project.ts";
import { readOwnBaseline } from "../app/project/suite-identity.ts";
import type { AnyVars } from "../core/run/case.ts";
import {
  createTestNamer,
  findGateProblem,
  findRowProblems,
  getPositionKey,
  type Problem,
  WHOLE_GATE,
} from "../report/ci/gate-tests.ts";
import { summarizeComparison } from "../report/summary/summary.ts";
import { escapeControlCharacters, escapeWorkflowCommands } from "../report/text.ts";
import { getApplicableChecks } from "../runner/plan-samples.ts";
import type { SuiteDefinition } from "../suite/definition.ts";
import { type EnvScope, runInEnvScope } from "../system/env-scope.ts";
import { formatExecCommand } from "../system/package-manager.ts";
import { maskSecrets } from "../system/secrets.ts";
import { getErrorMessage, isRefusal } from "../util/errors.ts";

export interface GateSuiteOptions extends Omit<MeasureRequest, "launcher" | "observer" | "signal"> {
  /** The directory that holds `.digline`. Defaults to the nearest one above the suite's file, or else the working directory. */
  readonly root?: string;
  /** The file that a definition was imported from. Its paths are then relative to that file, as for the command. */
  readonly file?: string;
}

/** Disables the hook timeout: the hook awaits the whole run, and each call has its own timeout. */
const NO_TIMEOUT = 0;

/**
 * Adds a test for each case and check of a suite, given as a definition or a file's path, and one for the gate as a
 * whole. The file fails exactly when `digline gate` would. It never promotes.
 */
export function gateSuite<Vars = AnyVars>(
  source: SuiteDefinition<Vars> | string,
  options: GateSuiteOptions = {},
): void {
  assertGateSuiteOptions(options);
  const { root, file, ...request } = options;
  describe(typeof source === "string" ? source : `${source?.tenant}/${source?.name}`, async () => {
    const envScope: EnvScope = new Map();
    // Errors are masked inside the scope, where the suite's variables are visible.
    const runScoped = <Result>(work: () => Promise<Result>): Promise<Result> =>
      runInEnvScope(() => work().catch(rethrowMasked), envScope);
    const { project, suite } = await runScoped(async () => {
      const project = await openProject({ root, file, suite: source as SuiteDefinition, program: formatExecCommand() });
      return { project, suite: requireSuite(project, "gateSuite") };
    });
    let problems: { rows: Map<string, Problem>; gate: Problem | undefined } | undefined;
    let headline = "";
    let hasFailed = false;
    const throwIfProblem = (problem: Problem | undefined): void => {
      if (problem === undefined) return;
      hasFailed = true;
      throw createTestError(problem.message);
    };

    // Not during collection: listing tests, or a filter that matches none of these, must make no paid call.
    beforeAll(async () => {
      const { comparison } = await runScoped(async () =>
        gateProject(project, { ...request, baseline: readOwnBaseline(project), launcher: "vitest" }),
      );
      const summary = summarizeComparison(comparison, "en", project.command);
      headline = summary.headline;
      problems = { rows: findRowProblems(summary), gate: findGateProblem(summary) };
    }, NO_TIMEOUT);

    const createTestName = createTestNamer();
    const formatTestName = (caseId: string, check: string): string =>
      escapeWorkflowCommands(createTestName(caseId, check));
    const addTest = (caseId: string, { id: checkId, name }: { id: string; name: string }): void =>
      test(formatTestName(caseId, name), () => throwIfProblem(problems?.rows.get(getPositionKey({ caseId, checkId }))));
    for (const testCase of suite.cases) {
      if (testCase.suspended) test.skip(formatTestName(testCase.id, "suspended"), () => {});
      for (const check of getApplicableChecks(suite, testCase)) addTest(testCase.id, check);
    }
    for (const aggregate of suite.aggregates) addTest("", aggregate);
    test(WHOLE_GATE, () => {
      throwIfProblem(problems?.gate);
      // A test also passes for a check that fell within its allowance, or that fails in the baseline too.
      console.info(headline);
    });

    // A name filter may have skipped every failing test.
    afterAll(() => {
      if (!hasFailed) throwIfProblem(problems?.gate);
    });
  });
}

/** `stack` is empty by default, because frames inside digline would only obscure `message`. */
function createTestError(message: string, stack = ""): Error {
  return Object.assign(new Error(escapeWorkflowCommands(message)), { name: "digline", stack });
}

/** Masks secrets, because a suite's error can contain an API key. A refusal loses its stack trace. */
function rethrowMasked(error: unknown): never {
  const stack = !isRefusal(error) && error instanceof Error ? error.stack : undefined;
  throw createTestError(escapeControlCharacters(maskSecrets(getErrorMessage(error))), stack && maskSecrets(stack));
}
