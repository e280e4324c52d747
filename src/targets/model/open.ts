import type { ModelOptions } from "../../checks/judge/model.ts";
import type { ToolCall } from "../../core/run/case.ts";
import { openModel } from "../../models/model-call.ts";
import { buildModelConfig, dropNullValues } from "../../models/model-config.ts";
import { Refusal } from "../../util/errors.ts";
import type { OpenTarget, TargetContext } from "../target.ts";
import type { PromptOptions } from "./options.ts";
import { compileTemplate } from "./template.ts";

export async function openModelTarget(
  options: ModelOptions & PromptOptions,
  { cases, artifactText, signal: runSignal }: TargetContext,
): Promise<OpenTarget> {
  const { promptFile, systemFile, prefill = "", responseFormat } = options;
  const promptText = artifactText(promptFile);
  if (promptText.trim() === "") {
    throw new Refusal("invalid_input", "the prompt file is empty.", {
      location: promptFile,
      remedy: "Write the user message in it.",
    });
  }
  const renderPrompt = compileTemplate(promptText, promptFile, cases);
  const systemText = systemFile === undefined ? (options.system ?? "") : artifactText(systemFile);
  const renderSystemPrompt = compileTemplate(systemText, systemFile ?? "`system`", cases);
  const callModel = await openModel(options, "target", runSignal);
  return {
    config: dropNullValues({
      ...buildModelConfig(options),
      response_format: responseFormat?.type as string | undefined,
    }),
    async call(testCase, { signal }) {
      const user = renderPrompt(testCase);
      const request = { system: renderSystemPrompt(testCase) || undefined, user, prefill };
      const { result, cost, observed, refusal } = await callModel(request, signal);
      // The model may call tools that `extraBody` declares. The calls are reported, not executed.
      const toolCalls = result.toolCalls.map(
        ({ toolName, input }): ToolCall => ({
          tool: toolName || null,
          arguments: input,
          status: "not_reported",
          resultAbsence: "not_reported",
        }),
      );
      return {
        output: prefill + (result.text || (refusal ?? "")),
        input: user,
        ...cost,
        tools: toolCalls.map(({ tool }) => tool),
        toolCalls,
        modelSteps: 1,
        config: observed,
        metadata: { finish: result.finishReason },
      };
    },
  };
}
