import { keyOf } from "../run/key.ts";
import { getRunMetadata, type Run } from "../run/run.ts";
import { type BySide, mapSides } from "./diff.ts";

type Labeller = (run: Run) => string | undefined;

const createTimeLabeller =
  (start: number, end: number): Labeller =>
  (run) =>
    run.created_at.replace("+00:00", "").slice(start, end).replace("T", " ");

/**
 * The labels from the first of `labellers` that gives two distinct ones, else the run keys. A label depends only on its
 * run, never on the argument order.
 */
function findDistinctLabels(runs: BySide<Run>, labellers: readonly Labeller[]): BySide<string> {
  for (const labeller of labellers) {
    const { left, right } = mapSides((side) => labeller(runs[side]));
    if (left && right && left !== right) return { left, right };
  }
  return mapSides((side) => keyOf(runs[side]));
}

/** Labels for `--json`: `created_at` to the minute, else to the second, else the run key. */
export function formatTimeLabels(runs: BySide<Run>): BySide<string> {
  return findDistinctLabels(runs, [createTimeLabeller(0, 16), createTimeLabeller(0, 19)]);
}

/** Labels for display: the target names, else the models, else the shortest distinct part of `created_at`. */
export function formatShortLabels(runs: BySide<Run>): BySide<string> {
  const getDate = createTimeLabeller(0, 10);
  const start = getDate(runs.left) === getDate(runs.right) ? 11 : 0;
  return findDistinctLabels(runs, [
    (run) => getRunMetadata(run).target,
    (run) => run.target_config.values?.model?.toString(),
    ...[16, 19, 26].map((end) => createTimeLabeller(start, end)),
  ]);
}
