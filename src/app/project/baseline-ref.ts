import { classifyPins, computeArtifactDeltas } from "../../core/compare/artifacts.ts";
import type { StoredComparison } from "../../core/compare/staleness.ts";
import { countStatuses } from "../../core/history/run-list.ts";
import { keyOf, NO_BASELINE } from "../../core/run/key.ts";
import type { Run } from "../../core/run/run.ts";
import { CI_MESSAGES } from "../../report/messages/ci.ts";
import type { Locale } from "../../report/messages/locale.ts";
import type { BaselineChange } from "../../report/suite-result.ts";
import { type NextStep, summarizeComparison } from "../../report/summary/summary.ts";
import { abbreviateCommit } from "../../report/text.ts";
import { getBaselineLocation, parseBaseline, readBaselineBytes } from "../../store/baseline.ts";
import type { Store } from "../../store/layout.ts";
import { runGit } from "../../system/git.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { quoteText, Refusal, tryCatchRefusal, withErrorContext } from "../../util/errors.ts";
import { compareWith } from "../commands/compare.ts";
import type { Project } from "./project.ts";
import { tryReadBaseline } from "./resolve-baseline.ts";

/** The baseline committed at a git ref. */
export async function readBaselineAtRef({ store }: Project, ref: string): Promise<Run> {
  const bytes = await readBytesAtRef(store, ref);
  if (bytes !== undefined) return withErrorContext(`At ${ref}`, () => parseBaseline(store, bytes));
  throw new Refusal("not_found", `${getBaselineLocation(store)} is not committed at ${quoteText(ref)}.`, {
    remedy: "Name a ref that has it, or leave --baseline-ref out.",
  });
}

async function readBytesAtRef(store: Store, ref: string): Promise<Buffer | undefined> {
  const commit = await runGit(store.root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  if (commit)
    return runGit(store.root, ["cat-file", "blob", `${commit.toString().trim()}:./${getBaselineLocation(store)}`]);
  throw new Refusal("not_found", `git knows no commit ${quoteText(ref)} in ${store.root}.`, {
    remedy: "A shallow clone, as in CI, must fetch it first: git fetch origin BRANCH:refs/remotes/origin/BRANCH",
  });
}

/**
 * The next steps after a comparison with a ref's baseline. `--replacing` and the pins still refer to the store's
 * baseline. A `gate` keeps `ref`, because the baseline decides which cases get extra samples.
 */
export function listStoreNextSteps(
  project: Project,
  comparison: StoredComparison,
  ref: string,
  locale: Locale,
): readonly NextStep[] {
  const { run, runKey } = comparison;
  const currentBaseline = tryReadBaseline(project.store);
  const baselineKey = currentBaseline ? keyOf(currentBaseline) : NO_BASELINE;
  const pins = classifyPins(computeArtifactDeltas(currentBaseline ?? run, run), currentBaseline ?? run, run);
  const command: CommandLine = (verb, ...args) =>
    project.command(verb, ...args, ...(verb === "gate" ? ["--baseline-ref", ref] : []));
  const { next, messages } = summarizeComparison({ ...comparison, baselineKey, pins }, locale, command);
  return baselineKey === runKey ? next.filter(({ label }) => label !== messages.accept) : next;
}

/** Describes what the store's baseline accepts relative to the one at `ref`. Undefined if they are equivalent. */
export async function describeBaselineChange(
  project: Project,
  ref: string,
  locale: Locale,
): Promise<BaselineChange | undefined> {
  const { store } = project;
  const [messages, refLabel] = [CI_MESSAGES[locale], /^[0-9a-f]{40,}$/.test(ref) ? abbreviateCommit(ref) : ref];
  const [refBytes, currentBytes] = [await readBytesAtRef(store, ref), readBaselineBytes(store)];
  if (currentBytes === undefined || refBytes?.equals(currentBytes)) return undefined;
  const currentBaseline = parseBaseline(store, currentBytes);
  if (refBytes === undefined)
    return { sentence: messages.firstBaseline(refLabel, countStatuses(currentBaseline).fail) };
  const { result, refusalMessage } = tryCatchRefusal(() => {
    const comparison = compareWith(project, currentBaseline, parseBaseline(store, refBytes));
    const accepted = { ...summarizeComparison(comparison, locale, project.command), next: [] };
    // The same key with different bytes means a migration or changed line endings, unless the scores were edited.
    const isEquivalent =
      comparison.runKey === comparison.baselineKey && accepted.items.length + accepted.changes.length === 0;
    return isEquivalent ? undefined : { sentence: messages.newBaseline(refLabel), accepted };
  });
  // An unreadable baseline at `ref` is not an error, or the change that repairs it could never pass.
  return refusalMessage === undefined ? result : { sentence: messages.replacedUnreadable(refLabel) };
}
