import { isRecord } from "../../util/json.ts";
import type { Attempt } from "../results.ts";
import type { PromptfooFile } from "./schema.ts";

/** One result row of a test. */
interface TestCell {
  readonly filtered: boolean;
  readonly attempt: Attempt;
}

/**
 * Describes what `file` declares and `tests`, its rows by `testIdx`, lack. promptfoo does not record a filter such as
 * `-n`, which is therefore indistinguishable from an interruption.
 */
export function describeShortfall(file: PromptfooFile, tests: readonly (readonly TestCell[])[]): string | undefined {
  const cells = tests.flat();
  // The environment can disable expansion, which shows only in that the rows keep their lists.
  const expandsVars = !cells.some(({ attempt }) => countVarCombinations(attempt.data) > 1);
  const declaredCount = countDeclaredTests(file, expandsVars);
  if (tests.length < declaredCount)
    return `The file contains ${tests.length} of the ${declaredCount} tests in its configuration`;

  const { prompts, stats } = file.results;
  const resultCount = [stats?.successes, stats?.failures, stats?.errors].reduce<number>(
    (total, count) => total + (typeof count === "number" ? count : 0),
    0,
  );
  const matrixSize = cells.some(({ filtered }) => filtered) ? 0 : tests.length * (prompts?.length ?? 0);
  const expectedCount = Math.max(resultCount, matrixSize);
  return cells.length < expectedCount ? `The file contains ${cells.length} of its ${expectedCount} results` : undefined;
}

/** A lower bound: `scenarios` are not counted, and a reference to a file counts as one test. */
function countDeclaredTests({ config, runtimeOptions }: PromptfooFile, expandsVars: boolean): number {
  const defaultTest = toRecord(config?.defaultTest);
  const tests: unknown[] = Array.isArray(config?.tests) ? config.tests : [];
  return tests.map(toRecord).reduce((total, test) => {
    const { repeat } = { ...toRecord(defaultTest.options), ...toRecord(test.options) };
    const repeatCount = typeof repeat === "number" ? repeat : (runtimeOptions?.repeat ?? 1);
    const vars = { ...toRecord(defaultTest.vars), ...toRecord(test.vars) };
    return total + repeatCount * (expandsVars ? countVarCombinations(vars) : 1);
  }, 0);
}

/** promptfoo runs a test once for each combination of its vars that are lists of strings. */
function countVarCombinations(vars: unknown): number {
  return Object.values(toRecord(vars)).reduce<number>(
    (product, value) => product * (Array.isArray(value) && typeof value[0] === "string" ? value.length : 1),
    1,
  );
}

function toRecord(value: unknown): Readonly<Record<string, unknown>> {
  return isRecord(value) ? value : {};
}
