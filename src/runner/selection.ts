import type { Case } from "../core/run/case.ts";
import type { RunMetadata } from "../core/run/run.ts";
import { compareCodePoints } from "../python-compat/text.ts";
import { quoteText, Refusal } from "../util/errors.ts";
import { formatSuggestion } from "../util/suggest.ts";

export interface Selection {
  /** Case ids. With `groups`, a case that matches either is selected. */
  readonly cases?: readonly string[];
  readonly groups?: readonly string[];
  /** Shard `index` of `count`; `index` is 1-based. */
  readonly shard?: { readonly index: number; readonly count: number };
}

interface SelectedCases {
  readonly cases: readonly Case[];
  readonly partial: RunMetadata["partial"];
}

export function selectCases(
  allCases: readonly Case[],
  { cases: ids = [], groups = [], shard }: Selection,
): SelectedCases {
  const isFiltered = ids.length + groups.length > 0;
  if (shard && isFiltered)
    throw new Refusal("invalid_argument", "--shard cannot be combined with --case or --group.", {
      remedy: "Remove --shard to run a subset, or --case and --group to split the whole suite.",
    });
  if (shard)
    return { cases: selectShard(allCases, shard.index, shard.count), partial: { shard: shard.index, of: shard.count } };
  if (!isFiltered) return { cases: allCases, partial: undefined };

  assertKnownNames("case", ids, new Set(allCases.map(({ id }) => id)));
  assertKnownNames("group", groups, new Set(allCases.flatMap(({ group }) => group ?? [])));
  return { cases: allCases.filter(({ id, group }) => ids.includes(id) || groups.includes(group ?? "")), partial: {} };
}

function assertKnownNames(kind: string, names: readonly string[], knownNames: ReadonlySet<string>): void {
  const unknownName = names.find((name) => !knownNames.has(name));
  if (unknownName !== undefined)
    throw new Refusal(
      "not_found",
      `The suite has no ${kind} ${quoteText(unknownName)}.${formatSuggestion(unknownName, knownNames)}`,
    );
}

/** Assigns cases round-robin in id order, so that a shard does not depend on the order of `allCases`. */
export function selectShard(allCases: readonly Case[], index: number, count: number): Case[] {
  if (!(Number.isSafeInteger(count) && Number.isInteger(index) && index >= 1 && index <= count)) {
    throw new Refusal(
      "invalid_argument",
      `--shard must be I/N, with integers 1 <= I <= N; received ${index}/${count}.`,
    );
  }
  const sortedIds = allCases.map(({ id }) => id).sort(compareCodePoints);
  const shardIds = new Set(sortedIds.filter((_, idIndex) => idIndex % count === index - 1));
  return allCases.filter(({ id }) => shardIds.has(id));
}
