import type { JudgeClient, JudgeResult } from "../checks/judge/judge.ts";
import type { ModelOptions } from "../checks/judge/model.ts";
import { buildJudgePrompt } from "../checks/judge/prompt.ts";
import { extractVerdicts } from "../checks/judge/reply.ts";
import { formatExcerpt } from "../system/secrets.ts";
import { type Completion, openModel } from "./model-call.ts";

export async function openModelJudge(options: ModelOptions): Promise<JudgeClient> {
  const callModel = await openModel(options, "judge");
  return async (request, signal) => {
    const completion = await callModel(buildJudgePrompt(request), signal);
    return { ...completion.cost, observed: completion.observed, ...readVerdict(completion, request.output, options) };
  };
}

function readVerdict(
  { result, refusal }: Completion,
  judgedOutput: string,
  { maxTokens }: ModelOptions,
): Pick<JudgeResult, "reply" | "failure"> {
  const { text, finishReason } = result;
  const createFailure = (failure: string, detail = ""): Pick<JudgeResult, "reply" | "failure"> => ({
    reply: undefined,
    failure: [failure, formatExcerpt(detail)].filter(Boolean).join(": "),
  });
  if (refusal || finishReason === "content-filter")
    return createFailure("the judge refused to answer", refusal ?? text);
  if (finishReason === "length")
    return createFailure(`the judge's reply was cut off at its limit of ${maxTokens} tokens`);
  if (finishReason === "error") return createFailure("the judge stopped on an error", text);
  if (text.trim() === "") return createFailure("the judge's reply is empty");
  const verdicts = extractVerdicts(text, judgedOutput);
  if (verdicts.length > 1) return createFailure("the judge's reply holds several verdicts", text);
  return verdicts.length === 1
    ? { reply: verdicts[0] }
    : createFailure("the judge's reply holds no verdict of its own in JSON", text);
}
