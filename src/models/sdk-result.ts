import type { GenerateTextResult, LanguageModelUsage, StepResult, ToolSet } from "ai";
import type { Answer, ToolCall } from "../core/run/case.ts";
import type { ConfigValues, Tokens } from "../core/run/run.ts";
import { mergeSdkConfigs, SDK_CONFIG_MARKER } from "../core/run/sdk-models.ts";
import { addTokens, normalizeTokens } from "../core/run/usage.ts";
import { isRecord } from "../util/json.ts";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own bounds on a result's context and output
export type SdkResult = GenerateTextResult<ToolSet, any, any>;

export function isSdkResult(reply: object): reply is SdkResult {
  return "toolResults" in reply && "steps" in reply;
}

/** Reads the output, tool calls, step count, token usage and models of a `generateText` result. */
export function readSdkResult(result: SdkResult): Answer {
  return {
    output: getStructuredOutput(result) ?? result.text,
    usage: sumStepTokens(result.steps),
    toolCalls: collectToolCalls(result.steps),
    modelSteps: result.steps.length,
    config: readModelConfig(result.steps),
  };
}

/** `model` is the requested model, and `response.modelId` the one that answered. Undefined if no step names either. */
function readModelConfig(steps: readonly Partial<StepResult<ToolSet>>[]): ConfigValues | undefined {
  const configs = steps.flatMap(({ model: requested, response }) => {
    const model = requested?.modelId || response?.modelId;
    const provider = requested?.provider || "unknown";
    return model ? { ...SDK_CONFIG_MARKER, provider, model, resolved_model: response?.modelId || model } : [];
  });
  return configs.length > 0 ? mergeSdkConfigs(configs) : undefined;
}

/** The total is unknown if any step reports no usage. */
function sumStepTokens(steps: readonly StepResult<ToolSet>[]): Tokens | undefined {
  const tokens = steps.map(({ usage }) => toTokens(usage));
  return tokens.length > 0 && tokens.every((step) => step !== undefined) ? tokens.reduce(addTokens) : undefined;
}

function getStructuredOutput(result: SdkResult): Answer["output"] | undefined {
  try {
    return isRecord(result.output) ? result.output : undefined;
  } catch {
    // The SDK's getter throws when the last step gave no final output.
    return undefined;
  }
}

function collectToolCalls(steps: readonly StepResult<ToolSet>[]): ToolCall[] {
  return steps.flatMap(({ toolCalls, content }) =>
    toolCalls.map(({ toolName: tool, toolCallId, input }): ToolCall => {
      const lastPart = content.findLast((part) => "toolCallId" in part && part.toolCallId === toolCallId);
      if (lastPart?.type === "tool-result")
        return { tool, arguments: input, status: "success", result: lastPart.output };
      if (lastPart?.type === "tool-error")
        return { tool, arguments: input, status: "error", result: String(lastPart.error) };
      return { tool, arguments: input, status: "not_reported", resultAbsence: "not_reported" };
    }),
  );
}

/** The SDK's `inputTokens` includes cached tokens; the stored `input_tokens` excludes them. */
export function toTokens(usage: LanguageModelUsage): Tokens | undefined {
  const { inputTokens, outputTokens } = usage;
  // No prompt is empty, so `inputTokens` of 0 is the SDK's default for a missing count.
  if (!inputTokens || outputTokens === undefined) return undefined;
  // The SDK also defaults a missing `completion_tokens` to 0, which would understate the cost.
  if (outputTokens === 0 && usage.raw?.prompt_tokens != null && usage.raw.completion_tokens == null) return undefined;
  const { cacheReadTokens: read = 0, cacheWriteTokens: written = 0 } = usage.inputTokenDetails ?? {};
  const reasoningTokens = usage.outputTokenDetails?.reasoningTokens;
  const tokens = {
    input_tokens: inputTokens - read - written,
    // Some servers exclude reasoning tokens from `outputTokens`.
    output_tokens:
      reasoningTokens !== undefined && reasoningTokens > outputTokens ? outputTokens + reasoningTokens : outputTokens,
    cache_read_tokens: read,
    cache_write_tokens: written,
    thinking_tokens: reasoningTokens,
  };
  const areCounts = Object.values(tokens).every((count = 0) => Number.isSafeInteger(count) && count >= 0);
  return areCounts ? normalizeTokens(tokens) : undefined;
}
