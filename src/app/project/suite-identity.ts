import { realpathSync } from "node:fs";
import { join } from "node:path";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { formatSuiteName } from "../../report/text.ts";
import { getBaselineLocation, readBaseline } from "../../store/baseline.ts";
import { listStoredSuites, openStore, type Store } from "../../store/layout.ts";
import { tryIgnoreMissing } from "../../system/read-file.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import type { Project } from "./project.ts";
import { tryReadBaseline } from "./resolve-baseline.ts";

// A suite's tenant and name select its baseline, so a copy of a suite file would use and replace the original's.

export const RENAME_REMEDY = "Give each suite file its own `name`; letter case does not count as a difference.";

/** Equal for two suites that share a baseline file, on a case-insensitive file system too. */
export function getSuiteIdentity(store: Store): string {
  return `${store.root}\0${formatSuiteName(store).toLowerCase()}`;
}

/** Returns `override` or else the store's baseline, if any. Refuses one that belongs to another suite file. */
export function readOwnBaseline(project: Project, override?: Run): Run | undefined {
  const baseline = override ?? readBaseline(project.store);
  if (baseline !== undefined) assertOwnBaseline(project, project.store, baseline);
  return baseline;
}

/** Refuses a run that another existing suite file made. */
export function assertOwnRun(project: Project, run: Run): void {
  const otherFile = findOtherSuiteFile(project, run);
  if (otherFile === undefined) return;
  throw new Refusal("conflict", `Run ${keyOf(run)} is of ${quoteText(otherFile)}, which has this tenant and name.`, {
    location: project.suite?.location,
    remedy: [RENAME_REMEDY, `Then make a new run: ${project.command("run")}`],
  });
}

/** Refuses to promote another suite file's run, or to shadow its baseline under a name that differs only in case. */
export function assertOwnPromotion(project: Project, run: Run): void {
  const { root } = project.store;
  const name = formatSuiteName(project.store).toLowerCase();
  for (const address of listStoredSuites(root).filter((other) => formatSuiteName(other).toLowerCase() === name)) {
    const store = openStore(root, address);
    const baseline = store.baselineFile === project.store.baselineFile ? undefined : tryReadBaseline(store);
    if (baseline !== undefined) assertOwnBaseline(project, store, baseline);
  }
  assertOwnRun(project, run);
}

/** Refuses a `baseline` of `store` that was approved from another existing suite file. */
export function assertOwnBaseline(project: Project, store: Store, baseline: Run): void {
  const otherFile = findOtherSuiteFile(project, baseline);
  if (otherFile === undefined) return;
  throw new Refusal(
    "conflict",
    `the baseline of ${formatSuiteName(store)} was approved from another suite file, ${quoteText(otherFile)}.`,
    {
      location: project.suite?.location,
      remedy: [RENAME_REMEDY, `If the suite has moved, delete that file, or else ${getBaselineLocation(store)}.`],
    },
  );
}

/** Returns the `suite_file` of `run` if that file still exists and is not the project's. A file may be moved. */
function findOtherSuiteFile({ store, suite }: Project, run: Run): string | undefined {
  const { suite_file: recordedFile } = getRunMetadata(run);
  if (suite === undefined || recordedFile === undefined || recordedFile === suite.location) return undefined;
  const [ownPath, recordedPath] = [suite.location, recordedFile].map((file) =>
    tryIgnoreMissing(() => realpathSync.native(join(store.root, file))),
  );
  // `ownPath` is undefined for a definition that was passed without its file.
  return ownPath !== undefined && recordedPath !== undefined && ownPath !== recordedPath ? recordedFile : undefined;
}
