import { mergeSorted } from "../../python-compat/text.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { quoteList, quoteText, Refusal } from "../../util/errors.ts";
import { assessRun, countFlagged, type DeclaredCase } from "../run/assessment.ts";
import { keyOf, NO_BASELINE } from "../run/key.ts";
import { getRunMetadata, type Run, withRunMetadata } from "../run/run.ts";
import { classifyPins, computeArtifactDeltas, listPinsToAccept } from "./artifacts.ts";
import { assertComparableRuns } from "./compare.ts";
import { collectSuspendedVerdicts } from "./suspended-cases.ts";

/** The suite that a run must still match. */
export interface CurrentRules {
  readonly configHashes: readonly string[];
  readonly cases: readonly DeclaredCase[];
}

/** The first reason why `run` cannot be promoted, independent of the current baseline; undefined if there is none. */
export function findPromotionBlocker(run: Run, rules: CurrentRules | undefined): string | undefined {
  const forbiddenArtifact = Object.entries(run.artifacts).find(
    ([path, { withheld }]) => !withheld && isForbiddenPath(path),
  );
  if (forbiddenArtifact)
    return `its artifact ${quoteText(forbiddenArtifact[0])} lies outside the project, and would be committed with it`;
  if (rules?.configHashes.includes(run.config_hash) === false) {
    return `it was made under other rules (config_hash ${run.config_hash}; the suite's is ${rules.configHashes.join(" or ")})`;
  }
  if (run.rejudged_from) return `it only rescored the answers of ${run.rejudged_from}, and measured nothing itself`;
  if (countFlagged(run, "unreconciled") > 0)
    return "it has unreconciled checks: two have the same id, so give them distinct names";
  const { nothingJudged, unjudged, calibrationFailures, reviewed } = assessRun(run, rules?.cases);
  if (nothingJudged) return "it judged none of the suite's cases";
  const errored = [...unjudged, ...run.aggregate.filter(({ status }) => status === "error").map((a) => a.assertion)];
  if (errored.length > 0) return `it has errored checks, in ${quoteList(errored)}`;
  if (calibrationFailures.length > 0) {
    return `the judge scored outside the calibration band of ${quoteList(calibrationFailures.map(({ caseId }) => caseId))}`;
  }
  return reviewed > 0 ? "it has reviewed cases, which this release does not support" : undefined;
}

export function isForbiddenPath(path: string): boolean {
  return /^(?:[/\\]|[a-z]:)|(?:^|[/\\])(?:\.\.|\.git|\.digline)(?:[/\\]|$)/i.test(path);
}

interface ReplacementOptions {
  /** The baseline key given in `--replacing`, or null if no baseline is expected. */
  readonly expectedBaseline: string | null;
  readonly acceptingPins: readonly string[];
  /** The baseline file's path, for the error message about a missing baseline. */
  readonly baselinePath: string;
  readonly command: CommandLine;
}

/** Throws unless the key of `current` is `expectedBaseline` and `acceptingPins` lists exactly the changed pins. */
export function assertReplaces(run: Run, current: Run | undefined, replacement: ReplacementOptions): void {
  const { expectedBaseline: expected, acceptingPins, baselinePath, command } = replacement;
  const key = keyOf(run);
  const currentKey = current ? keyOf(current) : null;
  const promoteArgs = ["--run", key, "--replacing", currentKey ?? NO_BASELINE];
  const prefix = `Run ${key} was not promoted`;

  if (current === undefined && expected !== null) {
    throw new Refusal(
      "conflict",
      `${prefix}: you expected baseline ${expected}, and suite ${quoteText(run.suite)} has none now.`,
      {
        remedy: [
          `See what removed it: git log -- ${baselinePath}`,
          `To create a new baseline: ${command("promote", ...promoteArgs)}`,
        ],
      },
    );
  }
  if (current !== undefined && currentKey !== expected) {
    const expectation = expected === null ? `no baseline (${NO_BASELINE})` : `baseline ${expected}`;
    const promotedAt = current.promoted_at ? ` (promoted ${current.promoted_at})` : "";
    throw new Refusal(
      "conflict",
      `${prefix}: you expected ${expectation}, but suite ${quoteText(run.suite)} now has ${currentKey}${promotedAt}.`,
      {
        remedy: [
          `Compare with the current baseline: ${command("compare", "--run", key)}`,
          `If you still accept the run: ${command("promote", ...promoteArgs)}`,
        ],
      },
    );
  }

  if (current) assertComparableRuns(run, current);
  const changedPins = current ? listPinsToAccept(classifyPins(computeArtifactDeltas(current, run), current, run)) : [];
  const unaccepted = changedPins.filter((path) => !acceptingPins.includes(path));
  const extraneous = mergeSorted(acceptingPins).filter((path) => !changedPins.includes(path));
  if (unaccepted.length + extraneous.length === 0) return;
  throw new Refusal(
    unaccepted.length > 0 ? "not_promotable" : "invalid_argument",
    unaccepted.length > 0
      ? `${prefix}: pinned files changed or moved since the baseline: ${quoteList(unaccepted)}.`
      : `${prefix}: --accepting-pin names ${quoteList(extraneous)}, where no pin changed.`,
    { remedy: `To promote the run: ${command("promote", ...promoteArgs, ...formatAcceptPinFlags(changedPins))}` },
  );
}

/** The command that approves a suite's first baseline. */
export function formatFirstPromotion(command: CommandLine, run: string): string {
  return command("promote", "--run", run, "--replacing", NO_BASELINE);
}

export function formatAcceptPinFlags(paths: readonly string[]): string[] {
  return paths.flatMap((path) => ["--accepting-pin", path]);
}

/**
 * The baseline document: `run` without its responses, extra samples and content record, plus `promoted_at` and the verdicts
 * that `replaced` approved for the cases that `run` suspends.
 */
export function toBaseline(run: Run, promotedAt: string, replaced?: Run): Run {
  const hasAnswers = run.results.some((result) => result.responses);
  const results = hasAnswers ? run.results.map((result) => ({ ...result, responses: undefined })) : run.results;
  const { confirmations, content, case_inputs: inputDigests, ...runMetadata } = getRunMetadata(run);
  const suspendedVerdicts = collectSuspendedVerdicts(run, replaced);
  const metadata =
    confirmations || content || inputDigests || suspendedVerdicts
      ? withRunMetadata(run.metadata, { ...runMetadata, suspended_verdicts: suspendedVerdicts })
      : run.metadata;
  return { ...run, results, metadata, promoted_at: promotedAt };
}
