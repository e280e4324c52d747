import * as z from "zod/mini";
import { deferSecretRegistration, registerIfSecret, registerUrlSecrets } from "../../system/secrets.ts";
import { Refusal, withErrorContext } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { type KeyCase, toCamelCaseKey } from "../../util/key-case.ts";
import { buildHttpUrlSchema, buildVariableNameSchema, readOptions } from "../../util/options.ts";
import {
  assertShape,
  buildRecordSchema,
  getNonEmptySchema,
  getObjectSchema,
  getPositiveSchema,
} from "../../util/validation.ts";
import { buildConfigShape } from "../answer.ts";
import type { Target } from "../target.ts";
import type { HttpTargetOptions } from "./options.ts";
import { createBodyBuilder } from "./request-body.ts";

/** Declares a target that sends one JSON POST request per sample. */
export function httpTarget(options: HttpTargetOptions): Target {
  return declareHttpTarget(options, "httpTarget", toCamelCaseKey);
}

export function declareHttpTarget(rawOptions: unknown, location: string, toKeyCase: KeyCase): Target {
  const options = readOptions<HttpTargetOptions>(rawOptions, buildHttpShape(), location, toKeyCase);
  deferSecretRegistration(() => {
    if (typeof options.url === "string") registerUrlSecrets(options.url);
    for (const [name, value] of Object.entries(options.headers ?? {}))
      if (typeof value === "string") registerIfSecret(name, value);
  });
  if (options.expectConfig) assertValidExpectConfig(options, location, toKeyCase);
  const buildBody = withErrorContext(location, () => createBodyBuilder(options.body));
  return {
    kind: "target",
    reportsLatency: options.latencyFromResponse !== undefined,
    open: async (context) => (await import("./open.ts")).openHttpTarget(options, buildBody, context),
  };
}

function buildHttpShape(): z.core.$ZodLooseShape {
  const path = z.optional(getNonEmptySchema());
  const allowEnvReference = (literal: z.ZodMiniType, description: string): z.ZodMiniType =>
    z.union(
      [literal, z.strictObject({ env: buildVariableNameSchema(), prefix: z.optional(z.string()) })],
      `must be ${description}, or hold \`env\`, the name of an environment variable, and an optional \`prefix\``,
    );
  return {
    url: allowEnvReference(buildHttpUrlSchema(), "an address that starts with http:// or https://"),
    headers: z.optional(buildRecordSchema(allowEnvReference(z.string(), "text"))),
    body: z.custom((value) => isRecord(value) || typeof value === "function", "must be a table of what to send"),
    timeout: z.optional(getPositiveSchema().check(z.lte(86_400))),
    outputPath: getNonEmptySchema(),
    costPath: path,
    latencyFromResponse: path,
    usagePath: path,
    toolsPath: path,
    toolCallsPath: path,
    configPath: path,
    expectConfig: z.optional(getObjectSchema()),
  };
}

function assertValidExpectConfig(
  { expectConfig = {}, configPath }: HttpTargetOptions,
  location: string,
  toKeyCase: KeyCase,
): void {
  const [expectKey, pathKey] = ["expectConfig", "configPath"].map((option) => `\`${toKeyCase(option)}\``);
  if (configPath === undefined) {
    throw new Refusal("invalid_input", `${expectKey} needs ${pathKey}.`, {
      location,
      remedy: `Set ${pathKey}, or remove ${expectKey}.`,
    });
  }
  if (Object.keys(expectConfig).length === 0) {
    throw new Refusal("invalid_input", `${expectKey} must not be empty.`, {
      location,
      remedy: "Add an expected value, such as `model`, or remove it.",
    });
  }
  assertShape(z.partial(z.strictObject(buildConfigShape())), expectConfig as unknown, `${location}: ${expectKey}`);
}
