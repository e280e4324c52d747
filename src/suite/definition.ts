import type { Aggregate } from "../checks/builtin/aggregates.ts";
import type { Check } from "../checks/check.ts";
import type { AnyVars, CaseDefinition } from "../core/run/case.ts";
import type { Disclosure } from "../core/run/redact.ts";
import type { Target, TargetFunction } from "../targets/target.ts";

type Cases<Vars> = readonly CaseDefinition<Vars>[];

export interface SuiteDefinition<Vars = AnyVars> {
  /** The owner of the data. Runs of different tenants are never compared. */
  readonly tenant: string;
  readonly environment: string;
  readonly name: string;
  /** The cases, a file of them relative to the suite file, or a function that fetches them. */
  readonly cases: Cases<Vars> | string | (() => Cases<Vars> | Promise<Cases<Vars>>);
  /** The system under test. */
  readonly target?: Target | TargetFunction<NoInfer<Vars>>;
  /** Named targets for an A/B test, selected with `--target NAME`. */
  readonly targets?: Readonly<Record<string, Target | TargetFunction<NoInfer<Vars>>>>;
  readonly assertions: readonly (Check<NoInfer<Vars>> | Aggregate)[];
  /** The number of answers generated per case. 1 by default. */
  readonly samples?: number;
  /** The fraction of samples that must agree on pass or fail, such as `"2/3"`. Required if `samples` is above 1. */
  readonly minAgreement?: number | string;
  /** Files to record with each run, relative to the suite file. */
  readonly artifacts?: readonly string[];
  /** Artifacts that may not change without a person's approval. */
  readonly pinned?: readonly string[];
  /** Keep each answer in the run, for `show`, `report` and `rejudge`. */
  readonly recordResponses?: boolean;
  /** Keep the baseline's answers in a file to commit beside it, for reports on other machines. */
  readonly commitAnswers?: boolean;
  readonly disclosure?: Disclosure;
  /** Maximum number of calls in flight. */
  readonly concurrency?: number;
  /** The timeout in seconds for one call to the target, a judge or a custom check. */
  readonly timeout?: number;
  /** The maximum number of retries after a rate limit, a server error or a dropped connection. */
  readonly retries?: number;
}

/** Gives a suite its types: `vars` is inferred from the cases. */
export function defineSuite<Vars = AnyVars>(definition: SuiteDefinition<Vars>): SuiteDefinition<Vars> {
  return definition;
}
