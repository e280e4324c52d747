import * as z from "zod/mini";
import { type ModelOptions, parseModelName } from "../../checks/judge/model.ts";
import { buildModelShape, resolveModelOptions } from "../../checks/judge/model-options.ts";
import { computePriceDigest } from "../../models/pricing.ts";
import { Refusal } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { type KeyCase, toCamelCaseKey } from "../../util/key-case.ts";
import { readOptions } from "../../util/options.ts";
import { getNonEmptySchema } from "../../util/validation.ts";
import type { Target } from "../target.ts";
import type { ModelTargetOptions, PromptOptions } from "./options.ts";

/** Declares a target that renders `promptFile` and sends it to a model, with one call per sample. */
export function modelTarget(options: ModelTargetOptions): Target {
  return declareModelTarget(options, "modelTarget", toCamelCaseKey);
}

export function declareModelTarget(rawOptions: unknown, location: string, toKeyCase: KeyCase): Target {
  if (isRecord(rawOptions) && toKeyCase("apiKey") in rawOptions) {
    throw new Refusal(
      "invalid_input",
      `\`${toKeyCase("apiKey")}\` is not accepted: a suite must not contain a credential.`,
      {
        location,
        remedy: `Set \`${toKeyCase("apiKeyEnv")}\` to the name of the environment variable that holds the key.`,
      },
    );
  }
  type ParsedOptions = PromptOptions & Partial<ModelOptions> & { provider?: string };
  const { provider, ...rest } = readOptions<ParsedOptions>(rawOptions, buildTargetShape(), location, toKeyCase);
  const model = provider ?? rest.model;
  if (model === undefined || (provider && rest.model)) {
    throw new Refusal("invalid_input", "exactly one of `provider` and `model` is required.", {
      location,
      remedy: 'Set one of them, as in `provider` = "openai/MODEL".',
    });
  }
  const options = resolveModelOptions({ ...rest, model }, location, toKeyCase);
  const { promptFile, system, systemFile, pricing } = options;
  if (system !== undefined && systemFile !== undefined) {
    throw new Refusal("invalid_input", `\`system\` and \`${toKeyCase("systemFile")}\` are mutually exclusive.`, {
      location,
      remedy: "Remove one of them.",
    });
  }
  return {
    kind: "target",
    artifacts: systemFile === undefined ? [promptFile] : [promptFile, systemFile],
    priceDigest: pricing && computePriceDigest(parseModelName(model).model, pricing),
    open: async (context) => (await import("./open.ts")).openModelTarget(options, context),
  };
}

function buildTargetShape(): z.core.$ZodLooseShape {
  const modelShape = buildModelShape();
  return {
    provider: z.optional(getNonEmptySchema()),
    ...modelShape,
    model: z.optional(modelShape.model),
    promptFile: getNonEmptySchema(),
    system: z.optional(z.string()),
    systemFile: z.optional(getNonEmptySchema()),
    prefill: z.optional(getNonEmptySchema()),
    responseFormat: z.optional(z.looseObject({ type: getNonEmptySchema() })),
  };
}
