import * as z from "zod/mini";
import type { Answer, Case } from "../../core/run/case.ts";
import { createErrorScore, type SampleScore } from "../../core/run/sampling.ts";
import { isRecord } from "../../util/json.ts";
import { getNonEmptySchema } from "../../util/validation.ts";
import type { Check, CheckOptions } from "../check.ts";
import { declareCheck } from "../declare.ts";
import type { PerCase } from "../from-var.ts";
import { assertJudge, getJudgeIdentity, type Judge, type JudgeRequest, type JudgeTask } from "../judge/judge.ts";
import { formatOutputText } from "../values.ts";

export interface FaithfulnessOptions extends CheckOptions {
  readonly judge: Judge;
  readonly threshold: number;
}

export interface LlmRubricOptions extends FaithfulnessOptions {
  /** The criteria for a good answer, in natural language. */
  readonly rubric: PerCase<string>;
}

type Reply = Readonly<Record<string, unknown>>;

/** A judge scores the output against a rubric. */
export function llmRubric(options: LlmRubricOptions): Check {
  return declareCheck(options, {
    type: "llm_rubric",
    className: "LlmRubric",
    shape: { rubric: getNonEmptySchema(), judge: z.unknown() },
    requires: ["threshold", "tolerance"],
    describe: ({ judge, rubric }) => ({
      ...describeJudgedCheck(judge, "score", { rubric }),
      accepts: ["conversation", "text"],
    }),
    prepare:
      ({ judge, rubric }) =>
      async (answer, testCase, { callJudge }) =>
        parseJudgeReply(
          await callJudge(judge, { task: "score", rubric, ...getJudgeInputs(answer, testCase) }),
          parseRubricScore,
        ),
  });
}

/** The fraction of the output's claims that the case's `context` supports, as counted by a judge. */
export function faithfulness(options: FaithfulnessOptions): Check {
  return declareCheck(options, {
    type: "faithfulness",
    className: "Faithfulness",
    shape: { judge: z.unknown() },
    requires: ["threshold", "tolerance"],
    describe: ({ judge }) => describeJudgedCheck(judge, "claims"),
    prepare:
      ({ judge }) =>
      async (answer, testCase, { callJudge }) => {
        if (testCase.context.length === 0) return createErrorScore("the case has no `context` to be faithful to");
        return parseJudgeReply(
          await callJudge(judge, { task: "claims", ...getJudgeInputs(answer, testCase) }),
          parseClaimsScore,
        );
      },
  });
}

function describeJudgedCheck(judge: Judge, task: JudgeTask, parameters?: Check["parameters"]): Partial<Check> {
  assertJudge(judge);
  return { judge, judged: true, parameters: { ...parameters, judge: getJudgeIdentity(judge, task) } };
}

function getJudgeInputs(
  { input, output }: Answer,
  { context }: Case,
): Pick<JudgeRequest, "context" | "input" | "output"> {
  return { context, input, output: formatOutputText(output) };
}

/** A reply that is not a verdict is an error: never a 0, and never a pass. */
function parseJudgeReply(reply: unknown, toScore: (reply: Reply, reason: string) => SampleScore): SampleScore {
  if (!isRecord(reply)) {
    const isEmpty = reply == null || String(reply).trim() === "";
    return createErrorScore(
      isEmpty ? "the judge's reply is empty" : "the judge's reply is not an object with a verdict",
    );
  }
  const reason = typeof reply.reason === "string" ? reply.reason.trim() : "";
  if (reply.abstain) return createErrorScore(`the judge abstained${reason && `: ${reason}`}`);
  const sampleScore = toScore(reply, reason);
  return reason === "" && sampleScore.score !== null ? createErrorScore("the judge gave no reason") : sampleScore;
}

function parseRubricScore(reply: Reply, reason: string): SampleScore {
  const score = parseNumber(reply.score);
  if (score >= 0 && score <= 1) return { score, reason };
  return createErrorScore(
    Number.isNaN(score) ? "the judge gave no score" : `the judge's score ${score} is not from 0 to 1`,
  );
}

function parseClaimsScore(reply: Reply, reason: string): SampleScore {
  const [supported, total] = [parseNumber(reply.supported), parseNumber(reply.total)];
  if (![supported, total].every((count) => Number.isSafeInteger(count) && count >= 0)) {
    return createErrorScore("the judge gave no whole numbers as `supported` and `total`");
  }
  if (total === 0) return createErrorScore("the judge found no claim in the output");
  if (supported > total) return createErrorScore(`the judge counted ${supported} supported claims out of ${total}`);
  return {
    score: supported / total,
    reason: reason && `${supported} of ${total} claims are supported: ${reason}`,
    metadata: { claims_supported: supported, claims_total: total },
  };
}

/** Accepts numeric strings, which models often return. Any other non-number, including `true` and `""`, is NaN. */
function parseNumber(value: unknown): number {
  if (typeof value === "string") return Number.parseFloat(value) === Number(value) ? Number(value) : Number.NaN;
  return typeof value === "number" ? value : Number.NaN;
}
