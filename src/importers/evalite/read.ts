import * as z from "zod/mini";
import { isRecord, toText } from "../../util/json.ts";
import { assertShape, getNonEmptySchema } from "../../util/validation.ts";
import {
  type Attempt,
  createMissingAttempt,
  findRationale,
  type Results,
  toImportedAnswer,
  toOptionalText,
  toSampleScore,
} from "../results.ts";

const rowSchema = z.looseObject({
  status: z.string(),
  duration: z.nullish(z.number()),
  scores: z.array(z.looseObject({ name: getNonEmptySchema() })),
});

const evalFields = { name: z.string(), status: z.string() };

// 1.x renamed an eval to a suite, and a result to an eval.
const fileSchema = z.looseObject({
  run: z.looseObject({ createdAt: z.string() }),
  evals: z.nullish(z.array(z.looseObject({ ...evalFields, results: z.array(rowSchema) }))),
  suites: z.nullish(z.array(z.looseObject({ ...evalFields, evals: z.array(rowSchema) }))),
});

export function readEvalite(document: unknown, location: string): Results {
  assertShape(fileSchema, document, `${location} is not an evalite result`);
  const evals = document.suites?.map((suite) => ({ ...suite, results: suite.evals })) ?? document.evals ?? [];
  const attempts = evals.flatMap(({ name, status, results }) => {
    const failedOutsideCases = status !== "success" && results.every((result) => result.status === "success");
    const missingAttempts = failedOutsideCases
      ? [createMissingAttempt(`(${name})`, "the eval failed outside its cases")]
      : [];
    return [...results.map((result) => toAttempt(result, name)), ...missingAttempts];
  });
  return {
    format: "evalite",
    attempts,
    rows: evals.reduce((count, { results }) => count + results.length, 0),
    shortfall: document.run.runType === "partial" ? "evalite marked the run as partial" : undefined,
    sourceId: `${toText(document.run.id)} ${document.run.createdAt}`,
  };
}

/** `success` means only that nothing threw. */
function toAttempt(
  { status, input, output, expected, duration, scores }: z.input<typeof rowSchema>,
  evalName: string,
): Attempt {
  const caseFields = { data: input, expected, column: [evalName] };
  if (status !== "success") {
    const errorMessage = toOptionalText(isRecord(output) ? (output.message ?? output) : output);
    return { ...caseFields, failure: (status === "fail" && errorMessage) || "it never finished", grades: [] };
  }
  return {
    ...caseFields,
    answer: toImportedAnswer(output, input, { latencyMs: duration ?? undefined }),
    grades: scores.map(({ name, score, metadata }) => ({
      check: name,
      score: toSampleScore(score, findRationale(metadata)),
    })),
  };
}
