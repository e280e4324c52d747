import type { SystemChange } from "../../core/compare/staleness.ts";
import { describeContentChange } from "../../core/run/content.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { listRunFiles, readRun } from "../../store/runs.ts";
import { computeCaseDigest } from "../../suite/cases/digest.ts";
import type { Suite } from "../../suite/suite.ts";
import { findContentChange, type OutputFiles } from "../../system/content-change.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { tryCatchRefusal } from "../../util/errors.ts";
import type { Project } from "./project.ts";

/** How the project's files and cases differ from those that `run` measured. Empty if `run` has no content record. */
export function listSystemChanges({ store, suite }: Project, run: Run, outputFiles?: OutputFiles): SystemChange[] {
  const { content } = getRunMetadata(run);
  if (content === undefined) return [];
  const change = findContentChange(store.root, content, outputFiles);
  // Digesting each case is slow, and needless if their file is unchanged.
  const isCasesFileSame = !change && suite?.casesFile !== undefined && Object.hasOwn(content.loaded, suite.casesFile);
  return [
    ...(change ? [{ kind: "changed_files" as const, ...change }] : []),
    ...(suite && !isCasesFileSame && !hasSameCases(run, suite) ? [{ kind: "changed_cases" as const }] : []),
  ];
}

export function describeSystemChange(change: SystemChange): string {
  return change.kind === "changed_files" ? describeContentChange(change) : "the suite's cases changed";
}

/** Cases may come from a function, so they are compared by value, in any order. */
function hasSameCases(run: Run, { cases }: Suite): boolean {
  const digests = getRunMetadata(run).cases;
  const suspendedIds = new Set(run.results.filter(({ suspended }) => suspended).map(({ case_id: id }) => id));
  return (
    cases.length === run.results.length &&
    cases.every(
      (testCase) =>
        suspendedIds.has(testCase.id) === (testCase.suspended !== undefined) &&
        getOwnProperty(digests, testCase.id) === computeCaseDigest(testCase),
    )
  );
}

/** For a rejudged `run`: the key of a run of its target that was measured after its answers were. */
export function findNewerThanAnswers(project: Project, run: Run): string | undefined {
  return run.rejudged_from && findNewerMeasurement(project, run.rejudged_from, getRunMetadata(run).target, keyOf(run));
}

/** The key of a whole run of `target` that was measured after the answers of `answersKey`, and before `endKey`. */
export function findNewerMeasurement(
  { store }: Project,
  answersKey: string,
  target: string | undefined,
  endKey?: string,
): string | undefined {
  let sourceKey = answersKey;
  for (const key of listRunFiles(store).keys.toReversed()) {
    if (key < sourceKey) break;
    const other = endKey === undefined || key < endKey ? tryCatchRefusal(() => readRun(store, key)).result : undefined;
    if (other === undefined) continue;
    if (key === sourceKey) sourceKey = other.rejudged_from ?? key;
    else if (!other.rejudged_from && getRunMetadata(other).target === target) return key;
  }
  return undefined;
}
