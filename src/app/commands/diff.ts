import { type BySide, diff, mapSides, SIDES, type StoredDiff } from "../../core/compare/diff.ts";
import { createNameRedactor } from "../../core/run/imported-names.ts";
import { redactRun } from "../../core/run/redact.ts";
import type { DeclaredProject } from "../project/project.ts";
import { tryReadBaseline } from "../project/resolve-baseline.ts";
import { findRun, listResolutionNotes } from "../project/resolve-run.ts";
import { assertCompleteRun } from "./compare.ts";

/** `references` are resolved by `findRun`. With `redacted`, both runs are redacted before the diff. */
export function diffStored(
  project: DeclaredProject,
  references: BySide<string>,
  { redacted = false } = {},
): StoredDiff {
  const foundRuns = mapSides((side) => findRun(project, references[side]));
  for (const side of SIDES) assertCompleteRun(foundRuns[side].run);
  const baseline = foundRuns.left.latest || foundRuns.right.latest ? tryReadBaseline(project.store) : undefined;
  const names = createNameRedactor(foundRuns.left.run, foundRuns.right.run);
  const { left, right } = mapSides((side) =>
    redacted ? redactRun(foundRuns[side].run, project.suite?.disclosure ?? {}, names) : foundRuns[side].run,
  );
  return { ...diff(left, right), notes: mapSides((side) => listResolutionNotes(foundRuns[side], baseline)) };
}
