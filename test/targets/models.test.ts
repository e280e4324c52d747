import fs from "node:fs";
import { dirname } from "node:path";
import { createAnthropic } from "@ai-sdk/anthropic";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { costBudget, modelTarget } from "../../src/index.ts";
import { createLanguageModel } from "../../src/models/providers.ts";
import { CLI, makeProject, startProcess } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { buildTomlSuite, KEY, measureTarget, ONE_CASE, PRICING, PROVIDERS, sendResponse, setEnv } from "./support.ts";

const files = { "prompt.md": "Q: {q}" };
const measureModel = (options, settings = {}) =>
  measureTarget(modelTarget({ promptFile: "prompt.md", maxTokens: 50, ...options }), { files, ...settings });

/** Runs one case with `options`, and returns the run and the request that `provider` sent. */
async function captureRequest(provider, options = {}) {
  const { url, requests } = await startServer(() => provider.buildResponse("Paris"));
  const measured = await measureModel({ ...provider.configureModel(url), ...options });
  return { ...measured, ...requests[0], body: JSON.parse(requests[0].body) };
}

describe.each(Object.entries(PROVIDERS))("%s", (_, provider) => {
  test("answers, with its tokens, cost and prompt file recorded", async () => {
    const { url, body, run, result } = await captureRequest(provider, {
      system: "Be brief.",
      temperature: 0.5,
      pricing: PRICING,
    });
    expect(url).toBe(provider.path);
    expect(JSON.stringify(body)).toMatch(
      /(?=.*Be brief\.)(?=.*Q: Capital of France\?)(?=.*"temperature":0\.5)(?=.*okens":50)/,
    );
    expect(result.responses[0]).toMatchObject({
      ...{ output: "Paris", input: "Q: Capital of France?", cost_usd: 0.00014 },
      usage: { input_tokens: 100, cache_read_tokens: 20, output_tokens: 10 },
    });
    expect(run.artifacts["prompt.md"].text).toBe("Q: {q}");
    expect(run.target_config.values).toMatchObject({
      model: "m",
      max_tokens: 50,
      pricing: "declared",
      input_per_mtok: 1,
    });
  });

  test("a 429 and an overload are retried by the runner alone", async () => {
    const statuses = [429, 429, provider.overloadedStatus];
    const { url, requests } = await startServer((_, response) => {
      const status = statuses.shift();
      return status
        ? sendResponse(response, status, provider.buildError("Busy"), { "retry-after": "0" })
        : provider.buildResponse("Paris");
    });
    expect((await measureModel(provider.configureModel(url))).verdict.reason).toContain("HTTP 429: Busy");
    expect(requests).toHaveLength(1);
    expect((await measureModel(provider.configureModel(url), { retries: 2 })).answer.output).toBe("Paris");
  });

  test("uses neither the global fetch nor a registered telemetry integration", async () => {
    const [fetch, onStart] = [vi.fn(), vi.fn()];
    vi.stubGlobal("fetch", fetch).stubGlobal("AI_SDK_TELEMETRY_INTEGRATIONS", [{ onStart }]);
    onTestFinished(() => void vi.unstubAllGlobals());
    expect((await captureRequest(provider)).answer.output).toBe("Paris");
    expect([fetch.mock.calls, onStart.mock.calls]).toEqual([[], []]);
  });

  test("its Retry-After is read", async () => {
    const { url } = await startServer((_, response) =>
      sendResponse(response, 429, provider.buildError("Busy"), { "Retry-After": "3600" }),
    );
    expect((await measureModel(provider.configureModel(url), { retries: 2 })).verdict.reason).toContain(
      "a wait of 3600 s",
    );
  });

  test.each([
    [401, (buildError) => buildError(`Wrong key: ${KEY}`), "HTTP 401: Wrong key: ***"],
    [404, () => "<h1>Not here</h1>", "HTTP 404: <h1>Not here</h1>"],
    [200, () => ({ hello: 1 }), "not in the provider's format"],
  ])("a bad %i is an error, and is not retried", async (status, body, reason) => {
    const { url, requests } = await startServer((_, response) =>
      sendResponse(response, status, body(provider.buildError)),
    );
    const { verdict } = await measureModel(provider.configureModel(url), { retries: 2 });
    expect(verdict).toMatchObject({ status: "error", reason: expect.stringContaining(reason) });
    expect(requests).toHaveLength(1);
  });
});

describe("each provider's own options", () => {
  const { openai, compatible, anthropic, bedrock } = PROVIDERS;

  test("openai", async () => {
    const options = { responseFormat: { type: "json_object" }, extraBody: { seed: 7 } };
    const { body, headers, run } = await captureRequest(openai, options);
    const messages = [{ role: "user", content: "Q: Capital of France?" }];
    expect(body).toEqual({
      model: "m",
      messages,
      max_completion_tokens: 50,
      response_format: options.responseFormat,
      seed: 7,
    });
    expect(headers.authorization).toBe(`Bearer ${KEY}`);
    expect(run.target_config.values).toEqual({
      ...{ provider: "openai", model: "m", max_tokens: 50, response_format: "json_object" },
      ...{ resolved_model: "m-2025", fingerprint: "fp_1" },
    });
  });

  test.each(["openai", "compatible"])("%s: `system_fingerprint` is recorded", async (name) => {
    expect((await captureRequest(PROVIDERS[name])).run.target_config.values.fingerprint).toBe("fp_1");
  });

  test.each(["openai", "compatible"])("%s: a refusal is the output", async (name) => {
    const buildResponse = () => openai.buildResponse(null, "stop", { refusal: "Not this." });
    expect((await captureRequest({ ...PROVIDERS[name], buildResponse })).answer.output).toBe("Not this.");
  });

  test.each(["openai", "compatible"])("%s: without `completion_tokens` the cost is unknown", async (name) => {
    const buildResponse = (text) => ({ ...openai.buildResponse(text), usage: { prompt_tokens: 120 } });
    const { answer } = await captureRequest({ ...PROVIDERS[name], buildResponse }, { pricing: PRICING });
    expect(answer).toMatchObject({ output: "Paris", usage: undefined, costUsd: undefined });
  });

  // The model is only constructed: no request is sent.
  test.each(["openai", "anthropic"])("%s: a blank base URL variable counts as unset", (name) => {
    setEnv({ [`${name.toUpperCase()}_BASE_URL`]: "", [`${name.toUpperCase()}_API_KEY`]: KEY });
    expect(createLanguageModel({ model: `${name}/m` }, "The target").modelId).toBe("m");
  });

  test("anthropic: an SDK warning is printed once per process", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    await captureRequest(anthropic, { temperature: 1.5 });
    await captureRequest(anthropic, { temperature: 1.5 });
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/^m: 1\.5 exceeds/)]]);
  });

  test("openai: an exhausted quota is not retried", async () => {
    const { url, requests } = await startServer((_, response) =>
      sendResponse(response, 429, openai.buildError("No credit", "insufficient_quota")),
    );
    expect((await measureModel(openai.configureModel(url), { retries: 2 })).verdict.reason).toContain("No credit");
    expect(requests).toHaveLength(1);
  });

  test("openai: a tool call is reported, and not executed", async () => {
    const call = { id: "1", type: "function", function: { name: "look", arguments: '{"a":1}' } };
    const { url } = await startServer(() => openai.buildResponse(null, "tool_calls", { tool_calls: [call] }));
    const { answer } = await measureModel(openai.configureModel(url));
    expect(answer.toolCalls).toMatchObject([{ tool: "look", arguments: { a: 1 }, status: "not_reported" }]);
  });

  test("a compatible server needs no key and no token counts, and keeps its query", async () => {
    const { url, requests } = await startServer(() => ({ choices: [{ message: { content: "Paris" } }] }));
    const { run, answer } = await measureModel({
      provider: "openai/org/m",
      baseUrl: `${url}/v1/?api-version=1`,
      pricing: PRICING,
    });
    expect(requests[0].url).toBe("/v1/chat/completions?api-version=1");
    expect(requests[0].headers.authorization).toBeUndefined();
    expect(JSON.parse(requests[0].body)).toMatchObject({ model: "org/m", max_tokens: 50 });
    expect(answer).toMatchObject({ output: "Paris", usage: undefined, costUsd: undefined });
    expect(run.target_config.values.base_url).toBe(new URL(url).host);
    expect((await captureRequest(compatible, { tokenParam: "max_completion_tokens" })).body.max_tokens).toBeUndefined();
  });

  test("anthropic", async () => {
    const { body, headers, answer } = await captureRequest(anthropic, { prefill: "City:" });
    expect(body.messages.at(-1)).toEqual({ role: "assistant", content: [{ type: "text", text: "City:" }] });
    expect([headers["x-api-key"], answer.output]).toEqual([KEY, "City:Paris"]);
  });

  test("bedrock signs with the environment's keys, or sends its bearer token", async () => {
    const { body, headers } = await captureRequest(bedrock, { additionalRequestFields: { top_k: 5 } });
    expect(body.additionalModelRequestFields).toEqual({ top_k: 5 });
    expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=dummy-id\/\d{8}\/eu-west-1\/bedrock\//);
    setEnv({ AWS_BEARER_TOKEN_BEDROCK: "dummy-bearer" });
    expect((await captureRequest(bedrock)).headers.authorization).toBe("Bearer dummy-bearer");
  });

  test("any AI SDK model", async () => {
    const configureModel = (url) => ({ model: createAnthropic({ baseURL: url, apiKey: "dummy" })("m") });
    const { run, answer } = await captureRequest({ ...anthropic, configureModel });
    expect(answer.output).toBe("Paris");
    expect(run.target_config.values).toMatchObject({ provider: "anthropic", model: "m" });
  });
});

describe("prices", () => {
  test.each([[undefined], [{ inputPerMtok: 1, outputPerMtok: 3 }]])(
    "tokens without a rate have an unknown cost",
    async (pricing) => {
      const { url } = await startServer(() => PROVIDERS.openai.buildResponse("Paris"));
      const assertions = [costBudget({ maxUsd: 1, tolerance: 0 })];
      const { run, verdict } = await measureModel({ ...PROVIDERS.openai.configureModel(url), pricing }, { assertions });
      expect([verdict.status, run.usage.target.every_cost_known]).toEqual(["error", false]);
    },
  );
});

describe("in TOML", () => {
  const buildModelSuite = (url, extraKeys = "") =>
    buildTomlSuite(
      `type = "provider"\nprovider = "openai/m"\nbase_url = "${url}"\nprompt_file = "prompt.md"\n${extraKeys}`,
    );

  test("templates and the price hash are the Python tool's", async () => {
    const { url, requests } = await startServer(() => PROVIDERS.openai.buildResponse("Paris"));
    const project = makeProject({
      "cases.json":
        '[{"id": "a", "vars": {"s": "$& {n}", "n": 1.0, "i": 2, "t": true, "z": null, "o": {"é": [1.0, true], "a": 1}}}]',
      "prompt.md": '{s} {n} {t} {z} {o} {{i}} {"json": 1} {é}',
      "system.md": "Take {i}.",
      "suite.toml": buildModelSuite(
        url,
        'system_file = "system.md"\npricing = { input_per_mtok = 1, output_per_mtok = 2.5 }',
      ),
    });
    const run = project.storedRun(await project.run());
    expect(JSON.parse(requests[0].body).messages.map(({ content }) => content)).toEqual([
      "Take 2.",
      '$& {n} 1.0 True None {"a":1,"é":[1.0,true]} {2} {"json": 1} {é}',
    ]);
    expect([run.config_hash, Object.keys(run.artifacts)]).toEqual(["de7f7f3fa8f20855", ["prompt.md", "system.md"]]);
  });

  test("a package of another major version is refused with the installed and the required version", async () => {
    const { url, requests } = await startServer(() => ({}));
    const project = makeProject({
      ...ONE_CASE,
      ...files,
      "suite.toml": buildModelSuite(url),
      "node_modules/ai/package.json": { name: "ai", version: "6.0.357" },
      "node_modules/@ai-sdk/openai-compatible/package.json": { name: "@ai-sdk/openai-compatible", version: "3.0.0" },
    });
    const { code, stderr } = await project.digline("run");
    expect(stderr).toContain("The target openai/m needs ai@7 (6.0.357 is installed).");
    expect(stderr).toMatch(/ ai@7\n$/);
    expect([code, requests]).toEqual([64, []]);
  });

  test("missing packages are refused with the command that installs them", async () => {
    const { url } = await startServer(() => ({}));
    const project = makeProject({ ...ONE_CASE, ...files, "suite.toml": buildModelSuite(url) });
    fs.cpSync(dirname(CLI), project.path("alone"), { recursive: true });
    const { code, stderr } = await startProcess(process.execPath, ["alone/main.cjs", "run"], { cwd: project.root })
      .done;
    expect(stderr).toContain("needs ai@7 (not installed) and @ai-sdk/openai-compatible@3 (not installed).");
    expect(stderr).toContain("npm install --save-dev ai@7 @ai-sdk/openai-compatible@3");
    expect(code).toBe(64);
  });
});

describe("before any call", () => {
  test.each([
    ["openai", "OPENAI_API_KEY"],
    ["compatible", "LOCAL_ACCESS"],
    ["anthropic", "ANTHROPIC_API_KEY"],
    ["bedrock", "AWS_ACCESS_KEY_ID"],
    ["bedrock", "AWS_SECRET_ACCESS_KEY"],
  ])("%s without %s is refused", async (name, variable) => {
    const { url, requests } = await startServer(() => ({}));
    const options = PROVIDERS[name].configureModel(url);
    setEnv({ [variable]: "" });
    await expect(measureModel(options)).rejects.toMatchObject({
      name: "Refusal",
      message: expect.stringContaining(variable),
    });
    expect(requests).toEqual([]);
  });

  test.each([
    ["{qq}", 'prompt.md: the placeholder {qq} is not in the `vars` of case "fr". Did you mean `q`?'],
    ["{constructor}", "{constructor} is not in the `vars`"],
    ["\n", "is empty"],
  ])("the prompt %j is refused", async (prompt, message) => {
    const { url } = await startServer(() => ({}));
    await expect(
      measureModel(PROVIDERS.openai.configureModel(url), { files: { "prompt.md": prompt } }),
    ).rejects.toThrow(message);
  });

  test.each([
    [{}, "exactly one of `provider` and `model`"],
    [{ model: "gpt" }, "is not openai/MODEL"],
    [{ model: "antropic/m" }, "Did you mean `anthropic`?"],
    [{ model: "openai/m", prefill: "{" }, "`prefill` is not supported by openai"],
    [{ model: "openai/m", apiKey: "k" }, "a suite must not contain a credential"],
    [{ model: "openai/m", system: "a", systemFile: "b" }, "are mutually exclusive"],
    [{ model: "openai/m", pricing: { inputPerMtok: 1 } }, "`outputPerMtok` is missing"],
  ])("%j is refused", (options, message) => {
    expect(() => modelTarget({ promptFile: "prompt.md", ...options })).toThrow(message);
  });
});
