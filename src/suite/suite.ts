import type { AggregateRule } from "../checks/builtin/aggregates.ts";
import type { Check } from "../checks/check.ts";
import type { Case } from "../core/run/case.ts";
import type { Target } from "../targets/target.ts";
import { quoteList, quoteText, Refusal } from "../util/errors.ts";
import type { SuiteDefinition } from "./definition.ts";
import type { SuiteOrigin } from "./origin.ts";

export type SuiteCheck = Check & { readonly id: string };

type ResolvedKey = "cases" | "target" | "targets" | "assertions" | "samples" | "minAgreement";

/** A validated suite, with its cases loaded and its check ids computed. */
export interface Suite extends Omit<SuiteDefinition, ResolvedKey>, SuiteOrigin {
  readonly cases: readonly Case[];
  /** The file that `cases` were read from, if any, relative to the root. */
  readonly casesFile: string | undefined;
  readonly checks: readonly SuiteCheck[];
  readonly aggregates: readonly AggregateRule[];
  /** Keyed by name. The default `target` has the key `""`. */
  readonly targets: ReadonlyMap<string, Target>;
  readonly samples: number;
  readonly minAgreement: number | undefined;
  /** Usually one; targets with declared prices each have their own. */
  readonly configHashes: readonly string[];
}

/** Returns the target called `name`; if `name` is undefined, the default `target` or the only one. */
export function selectTarget({ targets }: Suite, name: string | undefined): [name: string, target: Target] {
  const selectedName = name ?? (targets.size === 1 ? [...targets.keys()].join() : "");
  const target = targets.get(selectedName);
  if (target !== undefined) return [selectedName, target];
  const names = [...targets.keys()].filter(Boolean);
  throw new Refusal(
    name === undefined ? "ambiguous" : "not_found",
    name === undefined ? "The suite has several targets." : `The suite has no target ${quoteText(name)}.`,
    {
      remedy:
        names.length > 0
          ? `Select one with --target: ${quoteList(names, 20)}.`
          : "Omit --target, or declare `targets`.",
    },
  );
}

/** The part of a suite that is known without reading its cases. */
export type SuiteDeclaration = Pick<Suite, "tenant" | "environment" | "name" | "targets" | "disclosure">;

/** Validates the definition `input`, and derives a `Suite` or a `SuiteDeclaration` from it. */
export type SuiteResolver<Resolved> = (input: unknown, origin: SuiteOrigin) => Promise<Resolved>;
