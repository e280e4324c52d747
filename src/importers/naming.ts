import { computeDigest, serializePythonJson, type TypedJson } from "../python-compat/json.ts";
import { compareCodePoints } from "../python-compat/text.ts";
import { maskSecrets } from "../system/secrets.ts";
import { getOwnProperty } from "../util/collections.ts";
import { isRecord } from "../util/json.ts";
import type { Attempt } from "./results.ts";

const MAX_NAME_LENGTH = 80;

/** The naming state stored in a baseline, which keeps case ids stable across imports. */
export interface Naming {
  /** A digest of each case's data, by id. */
  readonly cases?: Readonly<Record<string, string>>;
  /** For each component of `column`, the one value that ids omit, or null if ids include every value. */
  readonly unnamed?: readonly (string | null)[];
}

export interface NamedCase {
  readonly id: string;
  readonly digest: string;
  readonly attempts: readonly Attempt[];
}

/** Formats `value` as a masked one-line name. One over `MAX_NAME_LENGTH` is truncated and ends in a hash of the full name. */
export function toShortName(value: unknown): string {
  const formatValue = (part: unknown): string =>
    typeof part === "string" ? part : serializePythonJson(part as TypedJson, { unicode: true });
  const fields = isRecord(value) ? Object.keys(value).sort(compareCodePoints) : undefined;
  const fieldsText = fields?.map((key) => `${key}=${formatValue((value as Record<string, unknown>)[key])}`).join(", ");
  const name = maskSecrets(fieldsText ?? formatValue(value))
    .replace(/\s+/g, " ")
    .trim();
  if (name.length <= MAX_NAME_LENGTH) return name || "(no input)";
  return `${name.slice(0, MAX_NAME_LENGTH - 10).replace(/[\ud800-\udbff]$/, "")}… ${computeDigest(name).slice(0, 8)}`;
}

/**
 * Groups `attempts` into cases with minimal ids: an id includes `column` only if there are several, and a hash only if
 * several cases share a name. Ids in `baseline` are preserved, so adding rows never renames a case.
 */
export function nameCases(
  attempts: readonly Attempt[],
  baseline: Naming,
): { cases: NamedCase[]; unnamed: Naming["unnamed"] } {
  const unnamed = findOmittedColumnParts(attempts, baseline);
  const formatTitle = ({ name, data, column = [] }: Attempt): string => {
    const parts = column.filter((part, index) => part !== unnamed[index]);
    return (maskSecrets(name?.trim() ?? "") || toShortName(data)) + (parts.length > 0 ? ` [${parts.join(", ")}]` : "");
  };
  const cases = [...Map.groupBy(attempts, formatTitle)].flatMap(([title, sameNameAttempts]) => {
    const distinct = groupByDigest(sameNameAttempts);
    return [...distinct].map(([hash, repeats]): NamedCase => {
      const hashedId = `${title} #${hash.slice(0, 8)}`;
      const omitsHash =
        distinct.size === 1
          ? !getOwnProperty(baseline.cases, hashedId)
          : getOwnProperty(baseline.cases, title) === hash;
      return { id: omitsHash ? title : hashedId, digest: hash, attempts: repeats };
    });
  });
  return { cases, unnamed };
}

/** Groups attempts that share a name by case digest. */
function groupByDigest(sameNameAttempts: readonly Attempt[]): Map<string, Attempt[]> {
  const byData = Map.groupBy(sameNameAttempts, ({ data, expected }) => computeDigest([data, expected] as TypedJson));
  if (byData.size === sameNameAttempts.length) return byData;
  const split = [...byData].flatMap(([hash, sameDataAttempts]): [string, Attempt[]][] => {
    const byAssertions = Map.groupBy(sameDataAttempts, ({ assertions }) =>
      computeDigest([hash, assertions] as TypedJson),
    );
    return byAssertions.size === 1 ? [[hash, sameDataAttempts]] : [...byAssertions];
  });
  return new Map(split);
}

function findOmittedColumnParts(attempts: readonly Attempt[], baseline: Naming): (string | null)[] {
  const columns = attempts.flatMap(({ column }) => (column ? [column] : []));
  return (columns[0] ?? []).map((first, index) => {
    const baselineValue = baseline.unnamed?.[index];
    return baselineValue !== null && columns.every((column) => column[index] === first)
      ? first
      : (baselineValue ?? null);
  });
}

/** Returns a function that gives `""` for the first occurrence of a key, then ` 2`, ` 3` and so on. */
export function createSuffixCounter(): (key: string) => string {
  const counts = new Map<string, number>();
  return (key) => {
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count === 1 ? "" : ` ${count}`;
  };
}
