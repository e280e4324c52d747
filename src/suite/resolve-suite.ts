import * as z from "zod/mini";
import { expandAggregate } from "../checks/builtin/aggregates.ts";
import { computeCheckId } from "../checks/identity.ts";
import { parseAgreement } from "../core/run/sampling.ts";
import { functionTarget } from "../targets/function/function-target.ts";
import { Refusal, withErrorContext } from "../util/errors.ts";
import { isRecord } from "../util/json.ts";
import { MAX_SAMPLES } from "../util/limits.ts";
import { assertShape, buildIntegerSchema, getNonEmptySchema, getPositiveSchema } from "../util/validation.ts";
import { loadCases } from "./cases/load-cases.ts";
import { computeConfigHash } from "./config-hash.ts";
import { assertConsistentSuite } from "./consistency.ts";
import type { SuiteDefinition } from "./definition.ts";
import { resolveProjectFile, type SuiteOrigin } from "./origin.ts";
import type { Suite, SuiteDeclaration } from "./suite.ts";

export async function resolveDeclaration(input: unknown, { location }: SuiteOrigin): Promise<SuiteDeclaration> {
  assertShape(buildDefinitionSchema(), input, location);
  const { tenant, environment, name, disclosure, target, targets } = input as SuiteDefinition;
  const namedTargets = Object.entries({ ...(target && { "": target }), ...targets }).map(
    ([targetName, suiteTarget]) =>
      [targetName, typeof suiteTarget === "function" ? functionTarget({ answer: suiteTarget }) : suiteTarget] as const,
  );
  if (namedTargets.length === 0) throw new Refusal("invalid_input", "`target` is missing.", { location });
  return { tenant, environment, name, disclosure, targets: new Map(namedTargets) };
}

export async function resolveSuite(input: unknown, origin: SuiteOrigin): Promise<Suite> {
  const { targets } = await resolveDeclaration(input, origin);
  const { assertions, target: _target, samples = 1, ...definition } = input as SuiteDefinition;
  const cases = await loadCases(definition.cases, origin);
  const casesFile =
    typeof definition.cases === "string" ? resolveProjectFile(origin, definition.cases).relativePath : undefined;
  return withErrorContext(origin.location, () => {
    const rules = {
      checks: assertions.flatMap((check) => (check.kind === "check" ? { ...check, id: computeCheckId(check) } : [])),
      aggregates: assertions.flatMap((item) => (item.kind === "aggregate" ? expandAggregate(item, cases) : [])),
      samples,
      minAgreement: resolveMinAgreement(samples, definition.minAgreement),
    };
    const configHashes = [...new Set(targets.values().map(({ priceDigest }) => computeConfigHash(rules, priceDigest)))];
    const suite = { ...definition, ...origin, ...rules, cases, casesFile, targets, configHashes };
    assertConsistentSuite(suite);
    return suite;
  });
}

function resolveMinAgreement(samples: number, input: number | string | undefined): number | undefined {
  if (input !== undefined) return parseAgreement(input, samples);
  if (samples === 1) return undefined;
  const majority = `"${Math.floor(samples / 2) + 1}/${samples}"`;
  throw new Refusal("invalid_input", `\`minAgreement\` is missing, and is required when \`samples\` is ${samples}.`, {
    remedy: `Set it to the fraction of samples that must agree, such as ${majority}.`,
  });
}

function buildDefinitionSchema(): z.ZodMiniType {
  const createKindGuard =
    (...kinds: unknown[]) =>
    (value: unknown) =>
      isRecord(value) && kinds.includes(value.kind);
  const target = z.custom(
    (value) => typeof value === "function" || createKindGuard("target")(value),
    "must be a function, httpTarget(…) or modelTarget(…)",
  );
  const names = z.optional(z.array(getNonEmptySchema()));
  return z.strictObject({
    tenant: getNonEmptySchema(),
    environment: getNonEmptySchema(),
    name: getNonEmptySchema(),
    cases: z.custom(
      (value) => ["string", "function"].includes(typeof value) || Array.isArray(value),
      "must be an array of cases, a file path or a function",
    ),
    target: z.optional(target),
    targets: z.optional(z.record(getNonEmptySchema(), target)),
    assertions: z.array(
      z.custom(createKindGuard("check", "aggregate"), "must be a check, such as contains({ needle })"),
    ),
    minAgreement: z.optional(z.union([z.number(), z.string()])),
    artifacts: names,
    pinned: names,
    recordResponses: z.optional(z.boolean()),
    commitAnswers: z.optional(z.boolean()),
    disclosure: z.optional(
      z.strictObject({ artifacts: z.optional(z.boolean()), scoreMetadata: names, runMetadata: names }),
    ),
    ...buildSettingsShape(),
  });
}

function buildSettingsShape(): z.core.$ZodLooseShape {
  return {
    samples: z.optional(buildIntegerSchema(1).check(z.lte(MAX_SAMPLES))),
    concurrency: z.optional(buildIntegerSchema(1).check(z.lte(1024))),
    timeout: z.optional(getPositiveSchema().check(z.lte(86_400))),
    retries: z.optional(buildIntegerSchema(0).check(z.lte(100))),
  };
}

/** Validates flags or library options against the same limits as the suite's settings. */
export function assertSettings(
  settings: Pick<SuiteDefinition, "samples" | "concurrency" | "timeout" | "retries">,
): void {
  assertShape(z.strictObject(buildSettingsShape()), settings, "Options");
}
