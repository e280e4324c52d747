import { afterEach, beforeEach, vi } from "vitest";
import { custom, runSuite } from "../../src/index.ts";
import { makeProject } from "../support/project.ts";

// In-process runs must see none of the machine's proxies, keys or provider addresses.
beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/_proxy$|^(OPENAI|ANTHROPIC|AWS)_/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

export function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

/** Runs a one-case suite in this process. `answers` are the answers that its check received. */
export async function measureTarget(target, { files = {}, ...fields } = {}) {
  const answers = [];
  const recordingCheck = custom({ name: "seen", score: ({ answer }) => answers.push(answer) > 0 });
  const cases = [{ id: "fr", vars: { q: "Capital of France?" } }];
  const suite = { tenant: "acme", environment: "test", name: "support", recordResponses: true, retries: 0 };
  const { root } = makeProject(files);
  const run = await runSuite({ ...suite, cases, assertions: [recordingCheck], target, ...fields }, { root });
  const [result] = run.results;
  return { run, result, verdict: result.verdicts[0], answers, answer: answers[0] };
}

export function sendResponse(response, status, body, headers = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return response.writeHead(status, { "content-type": "application/json", ...headers }).end(text);
}

/** A TOML suite with this `[target]`, whose default check expects "Paris" in the output. */
export const buildTomlSuite = (target, { suite = "", check = 'type = "contains"\nneedle = "Paris"' } = {}) => `[suite]
tenant = "acme"
environment = "test"
name = "support"
cases = "cases.json"
${suite}

[[assertions]]
${check}

[target]
${target}
`;

export const ONE_CASE = { "cases.json": [{ id: "fr", vars: { q: "Capital of France?" } }] };

// Each provider's responses and errors, in the format of its API reference.
// Every response reports 100 uncached input tokens, 20 cache read tokens and 10 output tokens.

const openaiApi = {
  path: "/v1/chat/completions",
  finishReasons: { done: "stop", truncated: "length", refused: "content_filter" },
  buildResponse: (content, finishReason = "stop", message = {}) => ({
    id: "chatcmpl-1",
    object: "chat.completion",
    created: 1_700_000_000,
    model: "m-2025",
    system_fingerprint: "fp_1",
    choices: [
      { index: 0, finish_reason: finishReason, message: { role: "assistant", content, refusal: null, ...message } },
    ],
    usage: {
      prompt_tokens: 120,
      completion_tokens: 10,
      total_tokens: 130,
      prompt_tokens_details: { cached_tokens: 20 },
    },
  }),
  buildError: (message, code = null) => ({ error: { message, type: "invalid_request_error", param: null, code } }),
  overloadedStatus: 503,
};

export const KEY = "dummy-Zq81Lm4Xv7Tb2Rk9Wd5Hn3Pc";

export const PROVIDERS = {
  openai: {
    ...openaiApi,
    configureModel(url) {
      setEnv({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1` });
      return { model: "openai/m" };
    },
  },
  compatible: {
    ...openaiApi,
    configureModel(url) {
      setEnv({ LOCAL_ACCESS: KEY });
      return { model: "openai/m", baseUrl: `${url}/v1`, apiKeyEnv: "LOCAL_ACCESS" };
    },
  },
  anthropic: {
    path: "/v1/messages",
    finishReasons: { done: "end_turn", truncated: "max_tokens", refused: "refusal" },
    buildResponse: (text, finishReason = "end_turn") => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      model: "m-2025",
      content: text ? [{ type: "text", text }] : [],
      stop_reason: finishReason,
      stop_sequence: null,
      usage: { input_tokens: 100, output_tokens: 10, cache_read_input_tokens: 20, cache_creation_input_tokens: 0 },
    }),
    buildError: (message) => ({ type: "error", error: { type: "api_error", message }, request_id: "req_1" }),
    overloadedStatus: 529,
    configureModel(url) {
      setEnv({ ANTHROPIC_API_KEY: KEY });
      return { model: "anthropic/m", baseUrl: url };
    },
  },
  bedrock: {
    path: "/model/m/converse",
    finishReasons: { done: "end_turn", truncated: "max_tokens", refused: "guardrail_intervened" },
    buildResponse: (text, finishReason = "end_turn") => ({
      output: { message: { role: "assistant", content: text ? [{ text }] : [] } },
      stopReason: finishReason,
      usage: { inputTokens: 100, outputTokens: 10, totalTokens: 130, cacheReadInputTokens: 20 },
      metrics: { latencyMs: 5 },
    }),
    buildError: (message) => ({ message }),
    overloadedStatus: 503,
    configureModel(url) {
      setEnv({ AWS_ACCESS_KEY_ID: "dummy-id", AWS_SECRET_ACCESS_KEY: KEY });
      return { model: "bedrock/m", baseUrl: url, region: "eu-west-1" };
    },
  },
};

/** One response above costs 0.00014 USD at these rates. */
export const PRICING = { inputPerMtok: 1, outputPerMtok: 3, cacheReadPerMtok: 0.5 };
