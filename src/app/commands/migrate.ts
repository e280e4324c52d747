import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "../../core/run/run.ts";
import { NEWEST_SCHEMA, WRITTEN_SCHEMA } from "../../format/stored/migrations.ts";
import type { Migration } from "../../report/terminal/migrate.ts";
import { getBaselineLocation, readBaseline } from "../../store/baseline.ts";
import type { Store } from "../../store/layout.ts";
import { readSchemaVersion } from "../../store/raw-document.ts";
import { describeUnrecognizedFile, listRunFiles, readRun, rewriteRun } from "../../store/runs.ts";
import { swapBaseline } from "../../store/swap-baseline.ts";
import { toRelativePath } from "../../system/paths.ts";
import { isRefusal, Refusal } from "../../util/errors.ts";
import type { Project } from "../project/project.ts";

interface StoredDocument {
  readonly path: string;
  /** Returns the document, migrated in memory. */
  readonly read: () => Run | undefined;
  readonly write: (upgraded: Run) => unknown;
}

/** Rewrites a suite's older documents at `WRITTEN_SCHEMA`. A refused document is left unchanged. */
export async function migrateStore({ store }: Project, { dryRun = false } = {}): Promise<Migration> {
  const migrated: { location: string; from: number }[] = [];
  const refused = listRunFiles(store).unrecognizedFiles.map(
    (name) =>
      `${describeUnrecognizedFile(toRelativePath(store, join(store.runsDirectory, name)))} Move it out of that directory.`,
  );
  let current = 0;
  for (const { path, read, write } of listDocuments(store)) {
    const from = readSchemaVersion(store, path) ?? Number.NaN;
    if (from >= WRITTEN_SCHEMA && from <= NEWEST_SCHEMA) {
      current++;
      continue;
    }
    try {
      const upgraded = read();
      if (upgraded && !dryRun) await write(upgraded);
      migrated.push({ location: toRelativePath(store, path), from });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // A concurrently deleted document needs no migration.
      if (existsSync(path)) refused.push(error.message);
    }
  }
  const baseline = migrated.find(({ location }) => location === getBaselineLocation(store))?.location;
  return { dryRun, schema: WRITTEN_SCHEMA, migrated, baseline, current, refused };
}

/** Refuses if any document could not be migrated. */
export function assertAllMigrated({ refused }: Migration): void {
  if (refused.length > 0) throw new Refusal("invalid_input", "These were left as they are:", { remedy: refused });
}

function listDocuments(store: Store): StoredDocument[] {
  const runs = listRunFiles(store).keys.map((key) => ({
    path: join(store.runsDirectory, `${key}.json`),
    read: () => readRun(store, key),
    write: (run: Run) => rewriteRun(store, run),
  }));
  // Write back the baseline read during the swap, so that a concurrent promotion is preserved.
  const requireCurrentBaseline = (currentBaseline: Run | undefined): Run => {
    if (currentBaseline === undefined)
      throw new Refusal("conflict", `${getBaselineLocation(store)} was removed while it was being migrated.`);
    return currentBaseline;
  };
  const baseline = {
    path: store.baselineFile,
    read: () => readBaseline(store),
    write: () => swapBaseline(store, requireCurrentBaseline),
  };
  return existsSync(baseline.path) ? [...runs, baseline] : runs;
}
