import { mergeSorted } from "../../python-compat/text.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { differsOnlyInLineEndings } from "../run/line-endings.ts";
import type { Artifact, Run } from "../run/run.ts";

/** `unknown` means that one side is withheld or unrecorded, so it counts as neither changed nor the same. */
export type Change = "same" | "changed" | "new" | "missing" | "unknown";

export function isChange({ outcome }: { readonly outcome: Change }): boolean {
  return outcome !== "same" && outcome !== "unknown";
}

/** Classifies the change from `before` to `after`. `undefined` means that the side has no value. */
export function classifyChange(before: unknown, after: unknown): Change {
  if (before === undefined) return "new";
  if (after === undefined) return "missing";
  return before === after ? "same" : "changed";
}

export interface ArtifactDelta {
  readonly path: string;
  readonly outcome: Change;
  readonly before: Artifact | undefined;
  readonly after: Artifact | undefined;
}

export function computeArtifactDeltas(beforeRun: Run, afterRun: Run): ArtifactDelta[] {
  return mergeSorted(Object.keys(beforeRun.artifacts), Object.keys(afterRun.artifacts)).map((path) => {
    const [before, after] = [getOwnProperty(beforeRun.artifacts, path), getOwnProperty(afterRun.artifacts, path)];
    const outcome = before?.withheld || after?.withheld ? "unknown" : classifyChange(before?.sha, after?.sha);
    // A diff against a side that has only its digest would show every line as changed.
    if (outcome === "changed" && (before?.text === undefined || after?.text === undefined))
      return { path, outcome, before: { sha: before?.sha }, after: { sha: after?.sha } };
    return { path, outcome, before, after };
  });
}

/** Paths of pinned artifacts, by their state relative to the baseline. */
export interface Pins {
  /** Changed in more than its line endings, which git converts on checkout. */
  readonly drifted: readonly string[];
  /** Withheld on one side, so the digests cannot be compared. */
  readonly unchecked: readonly string[];
  /** Pinned by the run, and absent from the baseline's artifacts. */
  readonly unreferenced: readonly string[];
  /** Pinned by the baseline and not by the run. */
  readonly withdrawn: readonly string[];
  /** Pinned by the baseline, and the run lacks the file. */
  readonly gone: readonly string[];
  /** Both `gone` and `unreferenced` are non-empty: possibly a rename that hides an edit. */
  readonly lost: boolean;
}

export function classifyPins(deltas: readonly ArtifactDelta[], baseline: Run, run: Run): Pins {
  const listPinnedPaths = ({ pinned: paths = [] }: Run, outcome: Change): string[] =>
    deltas.filter((delta) => delta.outcome === outcome && paths.includes(delta.path)).map(({ path }) => path);
  const [unreferenced, gone] = [listPinnedPaths(run, "new"), listPinnedPaths(baseline, "missing")];
  return {
    drifted: listPinnedPaths(run, "changed").filter((path) => !differsOnlyInLineEndings(baseline, run, path)),
    unchecked: listPinnedPaths(run, "unknown"),
    unreferenced,
    withdrawn: (baseline.pinned ?? []).filter((path) => !run.pinned?.includes(path)),
    gone,
    lost: gone.length > 0 && unreferenced.length > 0,
  };
}

/** The paths that `promote` requires in `--accepting-pin`. */
export function listPinsToAccept(pins: Pins): string[] {
  return mergeSorted(pins.drifted, ...(pins.lost ? [pins.gone, pins.unreferenced] : []));
}
