import { filterKeysByFragment, keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { listUnfinishedKeys } from "../../store/journal-files.ts";
import { getPartialStore, isSafeName, type Store } from "../../store/layout.ts";
import { hasRun, listRunFiles, readRun } from "../../store/runs.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import { assertDeclared, type DeclaredProject } from "./project.ts";
import { requireBaseline, tryReadBaseline } from "./resolve-baseline.ts";

export const LATEST = "latest";
const BASELINE = "baseline";
const MAX_LISTED_KEYS = 5;

interface ResolvedReference {
  readonly key: string;
  /** The store that holds the run. Undefined if only the baseline has `key`. */
  readonly store: Store | undefined;
  /** Warnings about the resolution, such as ignored files. */
  readonly notes: readonly string[];
}

interface FoundRun extends Pick<ResolvedReference, "notes"> {
  readonly run: Run;
  /** The reference was `latest`. */
  readonly latest: boolean;
}

/**
 * Resolves `latest`, `baseline`, a key, a unique part of a key, or a target's name, which means its newest run. With
 * `partial`, it also finds subsets and shards.
 */
export function resolveRunReference(
  project: DeclaredProject,
  reference: string,
  { partial = false } = {},
): ResolvedReference {
  if (reference === LATEST) return resolveLatest(project);
  const stores = partial ? [project.store, getPartialStore(project.store)] : [project.store];
  const findStore = (key: string): Store | undefined => stores.find((store) => containsRun(store, key));
  const key = findStore(reference) ? reference : resolveAlias(project, reference, stores);
  return { key, store: findStore(key), notes: [] };
}

/** Reads the run for a command that only reads. */
export function findRun(
  project: DeclaredProject,
  reference: string = LATEST,
  options?: { partial?: boolean },
): FoundRun {
  return readResolvedRun(project, reference, resolveRunReference(project, reference, options));
}

/** Reads the run for a command that writes, which accepts only `latest` or a whole key. */
export function findExactRun(project: DeclaredProject, reference: string): FoundRun {
  const resolved = resolveRunReference(project, reference);
  const { key, store } = resolved;
  if (store === undefined) {
    throw new Refusal("not_found", `Suite ${project.store.suite} has no run ${key} here, only its baseline.`, {
      remedy: `Make one: ${project.command("run")}`,
    });
  }
  if (reference === LATEST || reference === key) return readResolvedRun(project, reference, resolved);
  throw new Refusal(
    "invalid_argument",
    `This command writes, so it takes a run's whole key, not ${quoteText(reference)}.`,
    {
      remedy: `Give: ${key}`,
    },
  );
}

/** Resolves `latest` or a whole key among the unfinished runs. */
export function resolveUnfinishedKey({ store, command }: DeclaredProject, reference: string): string {
  const key = listUnfinishedKeys(store).findLast((candidate) => reference === LATEST || candidate === reference);
  if (key !== undefined) return key;
  throw new Refusal(
    "not_found",
    `There is no unfinished run ${reference === LATEST ? "" : `${reference} `}to resume.`,
    {
      remedy: `Start a new one: ${command("run")}`,
    },
  );
}

/** `notes`, plus a warning if `baseline` is newer than the latest run. `findRun` itself reads only one file. */
export function listResolutionNotes({ run, notes, latest }: FoundRun, baseline: Run | undefined): readonly string[] {
  if (!latest || baseline === undefined || baseline.created_at <= run.created_at) return notes;
  return [...notes, `The baseline, ${keyOf(baseline)}, is newer than every run on this machine.`];
}

function readResolvedRun(
  project: DeclaredProject,
  reference: string,
  { key, store, notes }: ResolvedReference,
): FoundRun {
  const run = store ? readRun(store, key) : requireBaseline(project);
  // Without a suite, `--env` is checked against the run.
  if (project.suite === undefined) assertDeclared("--env", project.environment, run.environment);
  return { run, notes, latest: reference === LATEST };
}

function containsRun(store: Store, key: string): boolean {
  return isSafeName(key) && hasRun(store, key);
}

function resolveLatest({ store, command }: DeclaredProject): ResolvedReference {
  const { keys, unrecognizedFiles } = listRunFiles(store);
  const key = keys.at(-1);
  if (key === undefined)
    throw new Refusal("not_found", `Suite ${store.suite} has no runs yet.`, { remedy: `Make one: ${command("run")}` });
  const ignoredNote = `Ignored files that are not named like runs: ${unrecognizedFiles.join(", ")}.`;
  return { key, store, notes: unrecognizedFiles.length > 0 ? [ignoredNote] : [] };
}

/** Resolves `baseline`, a target's name, or a part of a key. */
function resolveAlias(project: DeclaredProject, reference: string, stores: readonly Store[]): string {
  if (reference === BASELINE) return keyOf(requireBaseline(project));
  if (reference !== "" && project.suite?.targets.has(reference)) return findNewestKeyOfTarget(project, reference);
  const baseline = tryReadBaseline(project.store);
  const storedKeys = [...stores.flatMap((store) => listRunFiles(store).keys), ...(baseline ? [keyOf(baseline)] : [])];
  const keys = [...new Set(storedKeys)].sort().reverse();
  const matches = filterKeysByFragment(reference, keys);
  if (matches.length === 0) throw createNotFoundRefusal(project, reference, keys);
  if (matches.length === 1) return matches[0] as string;
  throw new Refusal("ambiguous", `${quoteText(reference)} is part of ${matches.length} keys.`, {
    remedy: ["Give more of the one that you mean:", ...formatKeyList(project, matches)],
  });
}

function findNewestKeyOfTarget({ store, command }: DeclaredProject, target: string): string {
  const key = listRunFiles(store).keys.findLast(
    (candidate) => getRunMetadata(readRun(store, candidate)).target === target,
  );
  if (key !== undefined) return key;
  throw new Refusal("not_found", `Target ${quoteText(target)} has no runs yet.`, {
    remedy: `Make one: ${command("run", "--target", target)}`,
  });
}

function createNotFoundRefusal(project: DeclaredProject, reference: string, keys: readonly string[]): Refusal {
  const { store, command, suite } = project;
  if (containsRun(getPartialStore(store), reference)) {
    return new Refusal(
      "incompatible",
      `Run ${reference} holds only some of the suite's cases, so it cannot be compared, gated or promoted.`,
      { remedy: `Show one of them: ${command("show", "CASE", "--run", reference)}` },
    );
  }
  if (listUnfinishedKeys(store).includes(reference)) {
    return new Refusal("not_found", `Run ${reference} is unfinished.`, {
      remedy: `Finish it: ${command("run", "--resume", reference)}`,
    });
  }
  const names = [LATEST, BASELINE, ...(suite?.targets.keys() ?? []), ...keys].filter(Boolean);
  return new Refusal(
    "not_found",
    `Suite ${store.suite} has no run ${quoteText(reference)}.${formatSuggestion(reference, names)}`,
    {
      remedy: keys.length > 0 ? ["It has:", ...formatKeyList(project, keys)] : `Make one: ${command("run")}`,
    },
  );
}

function formatKeyList({ command }: DeclaredProject, keys: readonly string[]): string[] {
  const lines = keys.slice(0, MAX_LISTED_KEYS).map((key) => `  ${key}`);
  return keys.length > MAX_LISTED_KEYS ? [...lines, `See them all: ${command("list")}`] : lines;
}
