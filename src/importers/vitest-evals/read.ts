import * as z from "zod/mini";
import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { Refusal } from "../../util/errors.ts";
import { toText } from "../../util/json.ts";
import { assertShape, getNonEmptySchema, getObjectSchema } from "../../util/validation.ts";
import {
  type Attempt,
  createMissingAttempt,
  findRationale,
  type Grade,
  type Results,
  toImportedAnswer,
  toSampleScore,
} from "../results.ts";

const harnessRunSchema = z.looseObject({
  session: z.nullish(z.looseObject({ events: z.nullish(z.array(getObjectSchema())) })),
});

const testSchema = z.looseObject({
  fullName: z.string(),
  status: z.string(),
  failureMessages: z.nullish(z.array(z.string())),
  meta: z.nullish(
    z.looseObject({
      eval: z.nullish(z.looseObject({ scores: z.array(z.looseObject({ name: z.nullish(getNonEmptySchema()) })) })),
      harness: z.nullish(z.looseObject({ run: z.nullish(harnessRunSchema) })),
    }),
  ),
});

const fileSchema = z.looseObject({
  startTime: z.number(),
  numTotalTests: z.nullish(z.number()),
  testResults: z.array(
    z.looseObject({
      name: z.string(),
      status: z.string(),
      message: z.nullish(z.string()),
      assertionResults: z.array(testSchema),
    }),
  ),
});

type Test = z.input<typeof testSchema>;

/** Matches the errors of `expect`: for a built-in matcher, a snapshot, a promise and a custom matcher. */
const FAILED_EXPECTATION = /^(?:AssertionError|Error: (?:Snapshot |promise re))|__VITEST_EXTEND_ASSERTION__/;

/** The legacy `evaluate` gives a task or a judge that threw a score of 0. */
const LEGACY_ERROR_PATTERN = /^(?:Task|Judge) failed: /;

export function readVitestEvals(document: unknown, location: string): Results {
  assertShape(fileSchema, document, `${location} is not a vitest report`);
  const tests = document.testResults.flatMap((file) => file.assertionResults);
  if (document.success === true && !tests.some(({ meta }) => meta?.eval || meta?.harness)) {
    throw new Refusal(
      "invalid_input",
      "the file is a vitest report with no scores: none of its tests ran through vitest-evals.",
      { location },
    );
  }
  const wasExecuted = ({ status }: Test): boolean => status !== "skipped" && status !== "todo";
  const attempts = document.testResults.flatMap(({ name, status, message, assertionResults }) => {
    const file = name.replace(/.*[/\\]/, "");
    const failedOutsideTests =
      message || (status === "failed" && assertionResults.every((test) => test.status !== "failed"));
    const missingAttempts = failedOutsideTests ? [createMissingAttempt(`(${file})`, message || "a hook failed")] : [];
    return [...assertionResults.filter(wasExecuted).map((test) => toAttempt(test, file)), ...missingAttempts];
  });
  const skippedCount = tests.length - tests.filter(wasExecuted).length;
  return {
    format: "vitest-evals",
    attempts,
    rows: tests.length,
    shortfall:
      tests.length < (document.numTotalTests ?? 0)
        ? `The file contains ${tests.length} of the ${document.numTotalTests} tests that vitest counted`
        : undefined,
    sourceId: String(document.startTime),
    warnings: skippedCount > 0 ? [`Left out ${skippedCount} of ${tests.length} tests, which vitest skipped.`] : [],
  };
}

function toAttempt(test: Test, file: string): Attempt {
  const { eval: evalMeta, harness } = test.meta ?? {};
  const input = harness?.run?.session?.events?.find(({ role }) => role === "user")?.content;
  const testScore = getTestScore(test);
  const grades = (evalMeta?.scores ?? []).map(({ name, score, metadata }): Grade => {
    const reason = findRationale(metadata);
    return {
      check: name ?? "judge",
      score: LEGACY_ERROR_PATTERN.test(toText(reason))
        ? createErrorScore(toText(reason))
        : toSampleScore(score, reason),
    };
  });
  return {
    name: test.fullName,
    data: [file, input ?? null],
    answer: toImportedAnswer(evalMeta?.output ?? harness?.run?.output, input),
    failure: testScore.score === null ? testScore.reason : undefined,
    // A plain `expect` records no score, so the test's status represents all such assertions.
    grades: [...grades, { check: "test", score: testScore, threshold: 1, strict: true }],
  };
}

function getTestScore({ status, failureMessages }: Test): SampleScore {
  if (status === "passed") return { score: 1, reason: "the test passed" };
  const assertionMessage = failureMessages?.find((message) => FAILED_EXPECTATION.test(message));
  const [reason] = (assertionMessage ?? failureMessages?.[0] ?? "it never finished").split(/\n\s+at |\n\n/, 1) as [
    string,
  ];
  return assertionMessage === undefined ? createErrorScore(reason) : { score: 0, reason };
}
