import { type ArtifactDelta, type Change, classifyChange, isChange } from "../../core/compare/artifacts.ts";
import { type BySide, type Diff, mapSides, SIDES, type Side } from "../../core/compare/diff.ts";
import { type ConfigDelta, isRecorded } from "../../core/run/config.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { mergeSorted } from "../../python-compat/text.ts";
import { countMatches } from "../../util/collections.ts";
import type { Scalar } from "../../util/json.ts";
import { computeLineDiff, groupHunks } from "../../util/line-diff.ts";
import type { DiffMessages } from "../messages/diff.ts";
import { abbreviateCommit, formatTruncatedList } from "../text.ts";

/** A setting whose value differs: `model`, `a`, `b`. */
interface SettingText extends BySide<string> {
  readonly name: string;
}

interface FileLine {
  /** The only run that has this line; `undefined` for a context line, which both have. */
  readonly side: Side | undefined;
  readonly text: string;
}

export interface FileText {
  readonly path: string;
  /** `1 line only in a, 2 lines only in b`. */
  readonly remark: string;
  /** Unchanged lines between hunks are omitted. */
  readonly hunks: readonly (readonly FileLine[])[];
}

export interface SystemsText {
  readonly settings: readonly SettingText[];
  readonly files: readonly FileText[];
  /** What could not be compared, or that nothing is known to differ. */
  readonly remarks: readonly string[];
}

export function describeSystems(diff: Diff, labels: BySide<string>, messages: DiffMessages): SystemsText {
  const describeSetting = (name: string, { left, right }: BySide<Scalar | undefined>): SettingText[] =>
    left === right ? [] : [{ name, left: String(left ?? messages.unset), right: String(right ?? messages.unset) }];
  const describeIfBothRecorded = (name: string, getValue: (run: Run) => string | null | undefined): SettingText[] => {
    const values = mapSides((side) => getValue(diff[side]));
    return values.left && values.right ? describeSetting(name, values) : [];
  };
  const describeConfigDeltas = (deltas: readonly ConfigDelta[], prefix = ""): SettingText[] =>
    deltas
      .filter(isChange)
      .flatMap(({ field, before, after }) => describeSetting(prefix + field, { left: before, right: after }));
  const settings = [
    ...describeIfBothRecorded(messages.target, (run) => getRunMetadata(run).target),
    ...describeConfigDeltas(diff.targetConfig),
    ...describeConfigDeltas(diff.judgeConfig, `${messages.judge} `),
    ...describeIfBothRecorded(messages.environment, (run) => run.environment),
    ...describeIfBothRecorded(messages.commit, (run) => run.git_commit && abbreviateCommit(run.git_commit)),
  ];
  const files = pairOneSidedFiles(diff.artifacts.filter(isChange)).map((delta) =>
    describeFile(delta, diff, labels, messages),
  );
  const withheld = [
    ...diff.artifacts.filter(({ outcome }) => outcome === "unknown").map(({ path }) => path),
    ...diff.targetConfig.filter((delta) => delta.withheld).map(({ field }) => field),
    ...diff.judgeConfig.filter((delta) => delta.withheld).map(({ field }) => `${messages.judge} ${field}`),
  ];
  const unrecordedSides = SIDES.filter((side) => !isRecorded(diff[side].target_config));
  const remarks = [
    settings.length + files.length === 0 && messages.noKnownDifference,
    withheld.length > 0 && messages.withheld(formatTruncatedList(withheld, 8)),
    ...(unrecordedSides.length === 1 ? unrecordedSides.map((side) => messages.settingsUnrecorded(labels[side])) : []),
  ];
  return { settings, files, remarks: remarks.filter((remark) => remark !== false) };
}

/**
 * Two targets usually have separate prompt files. If both runs have equally many one-sided files, pairs them by index.
 */
function pairOneSidedFiles(deltas: readonly ArtifactDelta[]): readonly ArtifactDelta[] {
  const filterByOutcome = (expectedOutcome: Change): ArtifactDelta[] =>
    deltas.filter(({ outcome }) => outcome === expectedOutcome);
  const [leftOnlyFiles, rightOnlyFiles] = [filterByOutcome("missing"), filterByOutcome("new")];
  if (leftOnlyFiles.length !== rightOnlyFiles.length) return deltas;
  const paired = leftOnlyFiles.map(({ path, before }, index): ArtifactDelta => {
    const right = rightOnlyFiles[index] as ArtifactDelta;
    const outcome = classifyChange(before?.sha, right.after?.sha);
    return { path: mergeSorted([path, right.path]).join(" and "), outcome, before, after: right.after };
  });
  return [...filterByOutcome("changed"), ...paired];
}

function describeFile(delta: ArtifactDelta, diff: Diff, labels: BySide<string>, messages: DiffMessages): FileText {
  const { path, outcome } = delta;
  // The shortest diff is not unique. Ordering the runs by key makes the result independent of the argument order.
  const [removed, added] = keyOf(diff.left) < keyOf(diff.right) ? SIDES : (["right", "left"] as const);
  const files = { left: delta.before, right: delta.after };
  const hasText = SIDES.every((side) => files[side] === undefined || files[side].text !== undefined);
  const lines = hasText ? computeLineDiff(files[removed]?.text ?? "", files[added]?.text ?? "") : [];
  const sideByKind = { removed, added, kept: undefined };
  const lineCounts = SIDES.flatMap((side) => {
    const count = countMatches(lines, ({ kind }) => sideByKind[kind] === side);
    return count > 0 ? messages.linesOnlyIn(count, labels[side]) : [];
  });
  return {
    path,
    remark:
      outcome === "new" || outcome === "missing"
        ? messages.onlyIn(labels[outcome === "new" ? "right" : "left"])
        : lineCounts.join(", ") || (outcome === "same" ? messages.sameText : messages.fileDiffers),
    hunks: groupHunks(lines).map((hunk) => hunk.map(({ kind, text }) => ({ side: sideByKind[kind], text }))),
  };
}
