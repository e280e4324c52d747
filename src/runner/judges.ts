import {
  type Judge,
  type JudgeClient,
  type JudgeFunction,
  type ModelJudge,
  toModelOptions,
} from "../checks/judge/judge.ts";
import type { ModelOptions } from "../checks/judge/model.ts";
import { parseModelName } from "../checks/judge/model.ts";
import { buildJudgePrompt, computePromptDigest } from "../checks/judge/prompt.ts";
import type { RunMetadata, SystemConfig } from "../core/run/run.ts";
import { buildModelConfig } from "../models/model-config.ts";
import { computeDigest } from "../python-compat/json.ts";
import { mergeSorted } from "../python-compat/text.ts";
import type { Suite } from "../suite/suite.ts";
import { readCallCost } from "../targets/answer.ts";
import { isRecord } from "../util/json.ts";
import { toJsonValue } from "../util/to-json-value.ts";
import { getCommonValues } from "./run-document.ts";

const DEFAULT_JUDGE_MAX_TOKENS = 1024;

export async function openJudges(suite: Suite): Promise<Map<Judge, JudgeClient>> {
  const clients = new Map<Judge, JudgeClient>();
  for (const judge of listJudges(suite)) {
    if (typeof judge === "function") clients.set(judge, createFunctionClient(judge));
    else
      clients.set(judge, await (await import("../models/model-judge.ts")).openModelJudge(resolveJudgeOptions(judge)));
  }
  return clients;
}

/** The identities of the model judges and, if there is only one, the declared settings common to all its uses. */
export function buildJudgeConfig(suite: Suite): SystemConfig {
  const declared = listJudges(suite).flatMap((judge) =>
    typeof judge === "function" ? [] : [buildModelConfig(resolveJudgeOptions(judge))],
  );
  const identities = mergeSorted(declared.map(({ provider, model }) => `${provider}/${model}`));
  if (identities.length === 0) return {};
  if (identities.length > 1) return { identities };
  return { identities, values: { ...getCommonValues(declared), prompt_digest: computePromptDigest() } };
}

function listJudges({ checks }: Suite): Judge[] {
  return [...new Set(checks.flatMap(({ judge }) => judge ?? []))];
}

function resolveJudgeOptions(judge: ModelJudge): ModelOptions {
  const options = toModelOptions(judge);
  return { ...options, maxTokens: options.maxTokens ?? DEFAULT_JUDGE_MAX_TOKENS };
}

function createFunctionClient(judge: JudgeFunction): JudgeClient {
  return async (request, signal) => {
    const { system, user } = buildJudgePrompt(request);
    const reply: unknown = await judge({ ...request, prompt: `${system}\n\n${user}`, signal });
    if (!isRecord(reply)) return { reply };
    return { reply, ...readCallCost(reply, (field) => `the judge's \`${field}\``) };
  };
}

/** Digests of what scores each check, so that `compare` can tell when a judge or a scoring function changed. */
export function describeScorers({ checks }: Suite): RunMetadata["scorers"] {
  const entries = checks.flatMap((check): [id: string, { source: string } | { judge: string }][] => {
    const { id, judge, scorer = typeof judge === "function" ? judge : undefined } = check;
    if (scorer) return [[id, { source: computeSourceDigest(scorer) }]];
    if (judge === undefined) return [];
    // Its address, region and price do not shape its scores.
    const { model, temperature, maxTokens, extraBody, additionalRequestFields } = resolveJudgeOptions(
      judge as ModelJudge,
    );
    const settings = [
      parseModelName(model),
      temperature,
      maxTokens,
      extraBody,
      additionalRequestFields,
      computePromptDigest(),
    ];
    return [[id, { judge: computeDigest(toJsonValue(settings)) }]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Ignores what differs between the loaders of one function: comments, layout, quotes and the prefixes of imports. */
function computeSourceDigest(scorer: object): string {
  const code = Function.prototype.toString
    .call(scorer)
    .replace(/\/\*.*?\*\/|(?<![:\\])\/\/[^\n]*/gs, "")
    .replace(/\(0,\s*(?=_)|\b_\w+\.(?:default\b)?/g, "")
    .replace(/[\s"'`;,()]/g, "");
  return computeDigest(code);
}
