import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, jsonSchema, Output, tool } from "ai";
import { describe, expect, test } from "vitest";
import { priced } from "../../src/index.ts";
import { startServer } from "../support/server.ts";
import { measureTarget, PRICING, PROVIDERS } from "./support.ts";

test("an answer is stored in the form that both tools read", async () => {
  const { run, result, answer } = await measureTarget(() => ({
    output: { when: new Date(0), gone: undefined },
    costUsd: null,
    usage: { input_tokens: 3, output_tokens: 1, cache_read_tokens: 0 },
    toolCalls: [{ tool: "look", result: "ok", resultAbsence: "not_recorded" }],
    config: { provider: "p", model: "m", seed: undefined, index: "v2", base_url: "https://gateway.test/v1" },
    requestId: "the application's own",
  }));
  expect(answer.tools).toEqual(["look"]);
  expect(run.target_config.values).toEqual({ provider: "p", model: "m", index: "v2", base_url: "gateway.test" });
  expect(run.usage.target.every_cost_known).toBe(false);
  expect(result.responses[0]).toMatchObject({ output: '{"when":"1970-01-01T00:00:00.000Z"}' });
  expect(result.responses[0].usage).toEqual({ input_tokens: 3, output_tokens: 1 });
  expect(result.responses[0].tool_calls).toEqual([{ tool: "look", result: "ok" }]);
});

const cyclic = {};
cyclic.self = cyclic;

test.each([
  [undefined, "neither a string nor an object"],
  [{ text: "Paris" }, "neither a string nor an object"],
  [{ output: 4 }, "and is 4"],
  [{ output: [1] }, "a list of other things"],
  [{ output: Promise.resolve("Paris") }, "holds a Promise"],
  [{ output: { found: new Map() } }, "holds a Map"],
  [{ output: { score: Number.NaN } }, "holds NaN"],
  [{ output: cyclic }, "circular"],
  [{ output: "x", cost_usd: 1 }, "Did you mean `costUsd`?"],
  [{ output: "x", costUsd: -1 }, "`costUsd`"],
  [{ output: "x", costUsd: Number.NaN }, "`costUsd`"],
  [{ output: "x", latencyMs: Infinity }, "`latencyMs`"],
  [{ output: "x", input: {} }, "`input`"],
  [{ output: "x", usage: { inputTokens: 1, outputTokens: 1 } }, "Did you mean `input_tokens`?"],
  [{ output: "x", usage: { input_tokens: 1.5, output_tokens: 1 } }, "`input_tokens`"],
  [{ output: "x", usage: { input_tokens: 1, output_tokens: 1, thinking_tokens: 2 } }, "more thinking than output"],
  [{ output: "x", config: { model: "m" } }, "`provider` is missing"],
  [{ output: "x", config: { provider: "p", model: "m", stop: [] } }, "only text, numbers and booleans"],
  [{ output: "x", tools: [""] }, "`tools`"],
  [{ output: "x", toolCalls: [{ name: "look" }] }, "tool` is missing"],
  [{ output: "x", tools: ["a"], toolCalls: [{ tool: "b" }] }, "name different tools"],
  [{ output: "x", modelSteps: -1 }, "`modelSteps`"],
])("an invalid return value errors the case (%#)", async (returned, reason) => {
  const { result, verdict } = await measureTarget(() => returned);
  expect([result.error_kind, verdict.status]).toEqual(["shape", "error"]);
  expect(verdict.reason).toContain(reason);
});

describe("a generateText result", () => {
  const { buildResponse } = PROVIDERS.openai;
  async function createMockModel(...responses) {
    const { url } = await startServer(() => responses.shift());
    return createOpenAI({ baseURL: url, apiKey: "dummy" }).chat("m");
  }

  test("provides its text, tools, steps and tokens", async () => {
    const buildToolCall = (name) => ({ id: name, type: "function", function: { name, arguments: '{"city":"Paris"}' } });
    const model = await createMockModel(
      buildResponse(null, "tool_calls", { tool_calls: [buildToolCall("weather"), buildToolCall("tides")] }),
      buildResponse("Sunny."),
    );
    const inputSchema = jsonSchema({ type: "object" });
    const tools = {
      weather: tool({ inputSchema, execute: async () => ({ sky: "clear" }) }),
      tides: tool({ inputSchema, execute: () => Promise.reject(new Error("no sea")) }),
    };
    const { answer } = await measureTarget(({ vars }) =>
      generateText({ model, tools, prompt: vars.q, stopWhen: isStepCount(3) }),
    );
    expect(answer).toMatchObject({
      output: "Sunny.",
      modelSteps: 2,
      costUsd: undefined,
      usage: { input_tokens: 200, cache_read_tokens: 40, output_tokens: 20 },
      tools: ["weather", "tides"],
      toolCalls: [
        { tool: "weather", arguments: { city: "Paris" }, status: "success", result: { sky: "clear" } },
        { tool: "tides", status: "error", result: "Error: no sea" },
      ],
    });
  });

  test("from AI SDK 6, whose `usage` is the last step's, has the total of all steps", async () => {
    const steps = [100, 200].map((inputTokens) => ({
      usage: { inputTokens, outputTokens: 10 },
      toolCalls: [],
      content: [],
    }));
    const { answer } = await measureTarget(() => ({ text: "Sunny.", steps, toolResults: [], usage: steps[1].usage }));
    expect(answer.usage).toEqual({ input_tokens: 300, output_tokens: 20 });
  });

  test("provides its object, and a cost once it is priced", async () => {
    const model = await createMockModel(buildResponse('{"city": "Paris"}'));
    const output = Output.object({ schema: jsonSchema({ type: "object" }) });
    const { answer } = await measureTarget(async () =>
      priced(await generateText({ model, output, prompt: "?" }), PRICING),
    );
    expect(answer).toMatchObject({ output: { city: "Paris" }, costUsd: 0.00014, tools: [] });
  });
});
