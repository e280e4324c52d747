import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isForbiddenPath } from "../../core/compare/promotion.ts";
import { getRunMetadata } from "../../core/run/run.ts";
import { isSafeName, listStoredSuites, openStore, type Store } from "../../store/layout.ts";
import { runGit } from "../../system/git.ts";
import { isPathInside } from "../../system/paths.ts";
import { findStoreRoots, findSuiteFiles } from "../project/find-suites.ts";
import { tryReadBaseline } from "../project/resolve-baseline.ts";
import { findSuiteRoot, listAncestorRoots } from "../project/suite-root.ts";

/** A suite file and its root, as absolute paths. */
export interface SuiteEntry {
  readonly file: string;
  readonly root: string;
}

export interface StoredBaseline {
  readonly store: Store;
  /** The absolute path of the baseline's `suite_file`, which may no longer exist. */
  readonly file: string | undefined;
}

export interface Inventory {
  /** Sorted by `file`. */
  readonly suites: readonly SuiteEntry[];
  readonly baselines: readonly StoredBaseline[];
}

/**
 * Finds the suite files under `topDirectory`: by their names, and by the baselines that record them. No suite is
 * loaded. `boundary` is as for `findSuiteRoot`.
 */
export async function readInventory(topDirectory: string, boundary: string | undefined): Promise<Inventory> {
  const discovered = (await findSuiteFiles(topDirectory)).map((file) => ({
    file,
    root: findSuiteRoot(file, boundary),
  }));
  const roots = new Set([
    topDirectory,
    ...discovered.map(({ root }) => root),
    ...(await findStoreRoots(topDirectory)),
    ...(boundary === undefined ? listAncestorRoots(topDirectory) : []),
  ]);
  // A store above `topDirectory` also has the baselines of other directories.
  const baselines = [...roots]
    .flatMap(listBaselines)
    .filter(({ store, file }) => isPathInside(topDirectory, file ?? store.root));
  const recorded = baselines.flatMap(({ store, file }) => (file && existsSync(file) ? { file, root: store.root } : []));
  const entriesByKey = Map.groupBy(
    [...discovered, ...recorded],
    ({ file, root }) => `${realpathSync.native(file)}\0${root}`,
  );
  const suites = [...entriesByKey.values()].map(([entry]) => entry as SuiteEntry);
  return { suites: suites.sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file)), baselines };
}

function listBaselines(root: string): StoredBaseline[] {
  return listStoredSuites(root)
    .map((address) => openStore(root, address))
    .filter(({ baselineFile }) => existsSync(baselineFile))
    .map((store) => {
      const baseline = tryReadBaseline(store);
      const location = baseline && getRunMetadata(baseline).suite_file;
      return { store, file: location === undefined || isForbiddenPath(location) ? undefined : join(root, location) };
    });
}

/** A baseline that a git ref has and the working tree lacks. */
export type DeletedBaseline = Pick<Store, "tenant" | "suite" | "baselineFile">;

/** Returns none for an unknown `ref`, which each suite refuses. */
export async function findDeletedBaselines(topDirectory: string, ref: string): Promise<DeletedBaseline[]> {
  const listing = await runGit(topDirectory, ["ls-tree", "-r", "-z", "--name-only", "--end-of-options", ref]);
  return (listing?.toString().split("\0") ?? []).flatMap((relativePath) => {
    const [, tenant = "", suite = ""] =
      /(?:^|\/)\.digline\/([^/]+)\/baselines\/([^/]+)\.json$/.exec(relativePath) ?? [];
    const baselineFile = join(topDirectory, relativePath);
    return isSafeName(tenant) && isSafeName(suite) && !existsSync(baselineFile) ? { tenant, suite, baselineFile } : [];
  });
}
