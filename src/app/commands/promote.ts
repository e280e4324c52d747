import { statSync } from "node:fs";
import { type Comparison, compare } from "../../core/compare/compare.ts";
import { assertReplaces, findPromotionBlocker, toBaseline } from "../../core/compare/promotion.ts";
import { keyOf, NO_BASELINE } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { commitAnswers } from "../../store/answers.ts";
import { getBaselineLocation } from "../../store/baseline.ts";
import { swapBaseline } from "../../store/swap-baseline.ts";
import { getTimestamp } from "../../system/clock.ts";
import { toCwdRelativePath } from "../../system/paths.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { omitIgnoredText } from "../project/ignored-artifacts.ts";
import { type Project, requireSuite } from "../project/project.ts";
import { findExactRun } from "../project/resolve-run.ts";
import { describeSystemChange, listSystemChanges } from "../project/run-staleness.ts";
import { assertOwnBaseline, assertOwnPromotion } from "../project/suite-identity.ts";
import { assertCompleteRun } from "./compare.ts";

export interface PromoteRequest {
  /** A whole key, or `latest`, which must be of the current files and cases. */
  readonly run: string;
  /** The key of the baseline that the run was compared with, or null to state that there is none. */
  readonly expectedBaseline: string | null;
  readonly acceptingPins?: readonly string[];
  /** If set, the run must be of this named target. */
  readonly target?: string;
}

export interface Promotion {
  readonly key: string;
  readonly baseline: Run;
  /** The size of the baseline's file. */
  readonly baselineBytes: number;
  /** The paths to commit: relative to the root in the library, and to the working directory in the command. */
  readonly files: readonly string[];
  /** The comparison of the run with the baseline that it replaced. */
  readonly accepted: Comparison | undefined;
  /** How the system has changed since a run that was named by its key. */
  readonly notes: readonly string[];
}

/** Whether to offer a run for promotion. `promoteRun` still checks `expectedBaseline` and the pins. */
export type Promotability =
  { readonly status: "promotable" | "is_baseline" } | { readonly status: "blocked"; readonly reason: string };

/** Converts the text of `--replacing`, a key or `none`, to `expectedBaseline`. */
export function parseExpectedBaseline(replacing: string): string | null {
  return replacing === NO_BASELINE ? null : replacing;
}

/** Applies the checks of `promoteRun` that depend only on `run`, the suite and `target`, without throwing. */
export function assessPromotability(
  { suite }: Project,
  run: Run,
  { baselineKey, target }: { readonly baselineKey: string | undefined; readonly target: string | undefined },
): Promotability {
  if (keyOf(run) === baselineKey) return { status: "is_baseline" };
  if (isOfOtherTarget(run, target)) return { status: "blocked", reason: `it is not of target ${quoteText(target)}` };
  const reason =
    suite === undefined && !isImported(run)
      ? "the suite was opened by name; give its file with --suite"
      : findPromotionBlocker(run, suite);
  return reason === undefined ? { status: "promotable" } : { status: "blocked", reason };
}

function isOfOtherTarget(run: Run, target: string | undefined): target is string {
  return target !== undefined && target !== getRunMetadata(run).target;
}

/** Another tool's results have no suite file, so they have no current rules to match. */
function isImported(run: Run): boolean {
  return getRunMetadata(run).imported_from !== undefined;
}

export async function promoteRun(project: Project, request: PromoteRequest): Promise<Promotion> {
  const { store, command } = project;
  const { expectedBaseline, acceptingPins = [] } = request;
  if (expectedBaseline !== null && typeof expectedBaseline !== "string") {
    throw new Refusal(
      "invalid_argument",
      `\`expectedBaseline\` must be a string or null; received ${typeof expectedBaseline}.`,
      { remedy: "Pass the key of the baseline that you compared with, or null if there is none." },
    );
  }
  const { run, latest } = findExactRun(project, request.run);
  const key = keyOf(run);
  assertCompleteRun(run);
  assertOwnPromotion(project, run);
  if (isOfOtherTarget(run, request.target)) {
    throw new Refusal("not_promotable", `Run ${key} is not of target ${quoteText(request.target)}.`, {
      remedy: `See the targets: ${command("list")}`,
    });
  }
  const blocker = findPromotionBlocker(run, isImported(run) ? project.suite : requireSuite(project, "promote"));
  if (blocker) {
    const rerunCommand = isImported(run) ? command("import", "FILE") : command("run");
    throw new Refusal("not_promotable", `Run ${key} was not promoted: ${blocker}.`, {
      remedy: `Fix that and make a new run: ${rerunCommand}`,
    });
  }

  const changes = listSystemChanges(project, run).map(describeSystemChange);
  if (latest && changes.length > 0) {
    throw new Refusal("not_promotable", `Run ${key} was not promoted: since it was made, ${changes.join(" and ")}.`, {
      remedy: `Undo that change, or make a new run: ${command("run")}`,
    });
  }

  const committedRun = omitIgnoredText(store.root, run);
  const promotedAt = getTimestamp();
  const file = getBaselineLocation(store);
  const replaceBaseline = (currentBaseline: Run | undefined): Run => {
    if (currentBaseline) assertOwnBaseline(project, store, currentBaseline);
    assertReplaces(run, currentBaseline, { expectedBaseline, acceptingPins, baselinePath: file, command });
    return toBaseline(committedRun, promotedAt, currentBaseline);
  };
  const replaced = await swapBaseline(store, replaceBaseline);
  commitAnswers(store, run, project.suite?.commitAnswers === true);
  const baseline = toBaseline(committedRun, promotedAt, replaced);
  const baselineBytes = statSync(store.baselineFile).size;
  return {
    key,
    baseline,
    baselineBytes,
    files: [project.workingDirectory === undefined ? ".digline" : toCwdRelativePath(store.directory)],
    accepted: replaced && compare(run, replaced),
    notes: changes.map((change) => `Since this run was made, ${change}.`),
  };
}
