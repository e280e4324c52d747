import { roundTo6Decimals } from "../../python-compat/rounding.ts";
import { mergeSorted } from "../../python-compat/text.ts";
import { countMatches } from "../../util/collections.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { type ConfigDelta, computeConfigDeltas } from "../run/config.ts";
import { keyOf } from "../run/key.ts";
import { getRunMetadata, getSampleRange, type Interval, type Run, type Verdict } from "../run/run.ts";
import { type ArtifactDelta, computeArtifactDeltas } from "./artifacts.ts";
import { computeCaseChanges } from "./case-changes.ts";
import { assertComparableRuns } from "./compare.ts";
import { type Pair, type Position, pairRuns } from "./pairing.ts";

export const SIDES = ["left", "right"] as const;
export type Side = (typeof SIDES)[number];
export type BySide<Value> = Readonly<Record<Side, Value>>;

export function mapSides<Value>(createValue: (side: Side) => Value): BySide<Value> {
  return { left: createValue("left"), right: createValue("right") };
}

export const DIFF_OUTCOMES = ["same", "differs", "errored", "only_left", "only_right"] as const;
export type DiffOutcome = (typeof DIFF_OUTCOMES)[number];

/** One check on one case, or one aggregate, as two runs scored it. */
export interface DiffRow extends Position, BySide<Verdict | undefined> {
  readonly check: string;
  readonly outcome: DiffOutcome;
  readonly favours: Side | "neither";
  /** Right minus left. Null unless both sides have a score. */
  readonly delta: number | null;
  /** The larger of the two sides' tolerances. */
  readonly tolerance: number;
  /** The statuses differ, which makes the outcome `differs` regardless of `tolerance`. */
  readonly flipped: boolean;
  /** Each side's sample range. Undefined when `flipped`, because the status decides that outcome. */
  readonly intervals: BySide<Interval | undefined>;
  /** Whether `intervals` overlap; null unless both exist. Informational: it never changes `outcome`. */
  readonly overlap: boolean | null;
}

export interface DiffCounts {
  readonly total: number;
  /** Every row but those within tolerance. */
  readonly differing: number;
  readonly withinTolerance: number;
  readonly errored: number;
  readonly favours: BySide<number>;
  readonly only: BySide<number>;
  /** Differing rows that have two intervals. */
  readonly intervalPairs: number;
  /** Of `intervalPairs`, the rows that favour the side and whose intervals are disjoint. */
  readonly exceeds: BySide<number>;
}

/** The differences between two unapproved runs, with no verdict. In the deltas, `before` is the left side. */
export interface Diff extends BySide<Run> {
  readonly rows: readonly DiffRow[];
  readonly counts: DiffCounts;
  readonly artifacts: readonly ArtifactDelta[];
  readonly targetConfig: readonly ConfigDelta[];
  /** Both runs have the same judge identities, but the judges' settings may differ. */
  readonly judgeConfig: readonly ConfigDelta[];
  /** Ids of the cases whose data is known to differ between the runs. */
  readonly unlikeCases: readonly string[];
}

/** A diff of stored runs, with notes on how each run was resolved. */
export interface StoredDiff extends Diff {
  readonly notes: BySide<readonly string[]>;
}

/** Diffs two runs. Symmetric: swapping the arguments only swaps the sides of the result. */
export function diff(left: Run, right: Run): Diff {
  assertComparableRuns(left, right);
  assertTwoRunsOfOneSuite(left, right);
  assertSameJudges(left, right);
  const rows = pairRuns(left, right).map(diffPair);
  return {
    left,
    right,
    rows,
    counts: countRows(rows),
    artifacts: computeArtifactDeltas(left, right),
    targetConfig: computeConfigDeltas(left.target_config, right.target_config),
    judgeConfig: computeConfigDeltas(left.judge_config, right.judge_config),
    unlikeCases: computeCaseChanges(left, right).edited,
  };
}

function assertTwoRunsOfOneSuite(left: Run, right: Run): void {
  if (left.suite !== right.suite) {
    throw new Refusal(
      "incompatible",
      `These runs belong to two suites, ${quoteText(left.suite)} and ${quoteText(right.suite)}.`,
      { remedy: "Pick two runs of one suite." },
    );
  }
  if (keyOf(left) === keyOf(right)) {
    throw new Refusal("invalid_argument", `Both sides are the same run, ${keyOf(left)}.`, {
      remedy: "Pick two different runs.",
    });
  }
  // A declared price adds the model name to `config_hash`. The models may differ, so `rules_hash` takes precedence.
  const getRulesHash = (run: Run): string => getRunMetadata(run).rules_hash ?? run.config_hash;
  if (left.config_hash !== right.config_hash && getRulesHash(left) !== getRulesHash(right)) {
    throw new Refusal(
      "incompatible",
      `These runs were made under different rules (config_hash ${left.config_hash} and ${right.config_hash}), so their scores are not comparable.`,
      { remedy: "Run one of them again with the checks, thresholds and samples of the other." },
    );
  }
}

export function listJudges(run: Run): string[] {
  return mergeSorted(run.judge_config.identities ?? []);
}

function assertSameJudges(left: Run, right: Run): void {
  const [leftJudges, rightJudges] = [left, right].map((run) => listJudges(run).map(quoteText).join(", "));
  if (leftJudges === rightJudges) return;
  throw new Refusal(
    "incompatible",
    leftJudges && rightJudges
      ? `These runs had different judges (${leftJudges} against ${rightJudges}), so their scores are not comparable.`
      : `Run ${keyOf(leftJudges ? right : left)} recorded no judge and the other had ${leftJudges || rightJudges}, so their scores may not be comparable.`,
    { remedy: "Run or rejudge one of them with the judge of the other." },
  );
}

const NO_INTERVALS = { left: undefined, right: undefined };

function diffPair({ scope, caseId, checkId, occurrence, left, right }: Pair): DiffRow {
  const row: { -readonly [Key in keyof DiffRow]: DiffRow[Key] } = {
    scope,
    caseId,
    checkId,
    occurrence,
    check: ((left ?? right) as Verdict).assertion,
    outcome: left === undefined ? "only_right" : right === undefined ? "only_left" : "errored",
    favours: "neither",
    left,
    right,
    delta: null,
    tolerance: 0,
    flipped: false,
    intervals: NO_INTERVALS,
    overlap: null,
  };
  if (left?.score == null || right?.score == null) return row;

  const delta = roundTo6Decimals(right.score - left.score);
  row.delta = delta;
  row.tolerance = Math.max(left.tolerance, right.tolerance);
  row.flipped = left.status !== right.status;
  row.outcome = row.flipped || Math.abs(delta) > roundTo6Decimals(row.tolerance) ? "differs" : "same";
  if (row.outcome === "differs") row.favours = (row.flipped ? right.status === "pass" : delta > 0) ? "right" : "left";
  if (row.flipped) return row;

  const [leftRange, rightRange] = [getSampleRange(left), getSampleRange(right)];
  row.intervals = { left: leftRange, right: rightRange };
  if (leftRange && rightRange)
    row.overlap =
      roundTo6Decimals(leftRange.min) <= roundTo6Decimals(rightRange.max) &&
      roundTo6Decimals(rightRange.min) <= roundTo6Decimals(leftRange.max);
  return row;
}

function countRows(rows: readonly DiffRow[]): DiffCounts {
  const differing = rows.filter(({ outcome }) => outcome !== "same");
  return {
    total: rows.length,
    differing: differing.length,
    withinTolerance: rows.length - differing.length,
    errored: countMatches(differing, ({ outcome }) => outcome === "errored"),
    favours: mapSides((side) => countMatches(differing, ({ favours }) => favours === side)),
    only: mapSides((side) => countMatches(differing, ({ outcome }) => outcome === `only_${side}`)),
    intervalPairs: countMatches(differing, ({ overlap }) => overlap !== null),
    exceeds: mapSides((side) =>
      countMatches(differing, ({ favours, overlap }) => favours === side && overlap === false),
    ),
  };
}
