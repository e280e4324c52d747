import { isSingleObservation, listConditions, selectShownContexts } from "../../core/findings/basis.ts";
import type { Finding, Findings } from "../../core/findings/detectors.ts";
import { type ContextCounts, type Counts, type Group, getFirstRun, sumCounts } from "../../core/findings/groups.ts";
import { type Basis, CURRENT_BASIS, type ObservedRun } from "../../core/findings/history.ts";
import type { CommandLine } from "../../util/command-line.ts";
import type { NextStep } from "../summary/summary.ts";
import { abbreviateCommit } from "../text.ts";

/** Unescaped display text for one group of a job's runs. */
export interface GroupView {
  /** `case · check`. */
  readonly subject: string;
  /** `2 red, 3 green`. */
  readonly counts: string;
  /** `tree 5d6e7f8 at commit 1a2b3c4`. */
  readonly revision: string;
  /** Each context, labelled with the dimensions in which the contexts differ. */
  readonly contexts: readonly { readonly label: string; readonly counts: string }[];
  readonly omittedContextCount: number;
}

export interface FindingView extends GroupView {
  readonly caseId: string;
  readonly isFlake: boolean;
  /** `flaky`, or `runs differ in concurrency`. */
  readonly title: string;
  /** A self-contained sentence. */
  readonly summary: string;
  /** The conditions that are equal in all of the finding's runs. */
  readonly sharedConditions: string;
  /** A limitation of the evidence. */
  readonly caveat: string | undefined;
  readonly nextSteps: readonly NextStep[];
}

/** Dimensions shown in labels. `capture` rarely varies, so it is shown only when it differs. */
const DEFAULT_DIMENSIONS = ["mode", "concurrency", "siblings"];

const NOT_RECORDED = "These runs did not record the case's data, the launcher, concurrency or selection";
const CAVEATS: Readonly<Record<Basis, string | undefined>> = {
  "complete-validation-state": undefined,
  "legacy-clean-start": `${NOT_RECORDED}.`,
  "legacy-dirty-artifacts": `${NOT_RECORDED}, nor their edits and untracked files: a fix would look like this too.`,
};

export function buildGroupView(group: Group, checks: Findings["checks"]): GroupView {
  const { job, contexts: countsByContext } = group;
  const { commit, fixed, target } = getFirstRun(group);
  const tree = fixed.find(({ dimension }) => dimension === "state")?.label.slice(0, 7);
  const differingDimensions = listConditions(group).differing.map(({ dimension }) => dimension);
  const shownContexts = selectShownContexts(group);
  const revision = [tree && `tree ${tree}`, commit && `commit ${abbreviateCommit(commit)}`]
    .filter(Boolean)
    .join(" at ");
  return {
    subject: `${job.caseId} · ${checks.get(job.checkId) ?? job.checkId}${job.occurrence > 0 ? ` #${job.occurrence + 1}` : ""}`,
    counts: describeCounts(sumCounts(countsByContext)),
    revision: target === undefined ? revision : `${revision}, target ${target}`,
    contexts: shownContexts.map((contextCounts) => ({
      label: formatContextLabel(
        contextCounts,
        differingDimensions.length > 0 ? differingDimensions : DEFAULT_DIMENSIONS,
      ),
      counts: describeCounts(contextCounts),
    })),
    omittedContextCount: countsByContext.length - shownContexts.length,
  };
}

export function buildFindingView(finding: Finding, checks: Findings["checks"], command: CommandLine): FindingView {
  const view = buildGroupView(finding, checks);
  const { basis } = getFirstRun(finding);
  const isFlake = finding.detector === "same-tree-flake";
  const differingDimensions = listConditions(finding).differing.map(({ dimension }) => dimension);
  const matchingDimensions = DEFAULT_DIMENSIONS.filter((dimension) => !differingDimensions.includes(dimension));
  const [title, relation] =
    basis !== CURRENT_BASIS
      ? ["both at one commit", `in runs that started at ${view.revision}`]
      : isFlake
        ? ["flaky", "on the same tree, run the same way"]
        : [
            `runs differ in ${differingDimensions.join(", ")}`,
            `on the same tree, in runs that differ in ${differingDimensions.join(", ")}`,
          ];
  const sharedContext =
    basis === CURRENT_BASIS && matchingDimensions.length > 0
      ? `; ${formatContextLabel(finding.contexts[0] as ContextCounts, matchingDimensions)}`
      : "";
  return {
    ...view,
    caseId: finding.job.caseId,
    isFlake,
    title,
    summary: `${view.subject} was ${view.counts} ${relation}.`,
    sharedConditions: `${view.revision}, rules, setup${sharedContext}`,
    caveat: finding.contexts.some(isSingleObservation)
      ? "A way of running that was seen once may hide a flake."
      : CAVEATS[basis],
    nextSteps: buildNextSteps(finding, command),
  };
}

/** Formats the run's context, restricted to `dimensions` if given. */
export function formatContextLabel({ run }: ContextCounts, dimensions?: readonly string[]): string {
  const values = run.context.filter(({ dimension }) => dimensions?.includes(dimension) ?? true);
  const labels = values.map(({ dimension, label }) => (dimension === "concurrency" ? `${dimension} ${label}` : label));
  return labels.join(", ") || "way of running not recorded";
}

function describeCounts({ red, green, excluded }: Counts): string {
  const parts = [red && `${red} red`, green && `${green} green`, excluded && `${excluded} errored or skipped`];
  return parts.filter(Boolean).join(", ");
}

export function formatRepeatCommand(
  command: CommandLine,
  referenceRun: ObservedRun | undefined,
  flags: readonly string[],
): string {
  return command("run", ...(referenceRun?.target ? ["--target", referenceRun.target] : []), ...flags, "--repeat", "5");
}

function buildNextSteps({ job, contexts: countsByContext }: Finding, command: CommandLine): NextStep[] {
  const buildRerunStep = (
    label: string,
    run: ObservedRun | undefined,
    concurrency = run?.rerunOptions?.concurrency,
  ): NextStep[] =>
    run?.rerunOptions
      ? [
          {
            label,
            command: formatRepeatCommand(command, run, [
              ...run.rerunOptions.selection,
              "--concurrency",
              String(concurrency),
            ]),
          },
        ]
      : [];
  const repeatSteps = (["red", "green"] as const).flatMap((color) =>
    buildRerunStep(
      `Repeat the ${color} way`,
      countsByContext.find(
        (contextCounts) =>
          isSingleObservation(contextCounts) && contextCounts[color] > 0 && contextCounts.run.rerunOptions,
      )?.run,
    ),
  );
  if (repeatSteps.length > 0) return repeatSteps;

  const redContext = countsByContext.find((contextCounts) => contextCounts.red > 0) as ContextCounts;
  const operand = job.caseId.startsWith("-") ? ["--", job.caseId] : [job.caseId];
  const showStep = {
    label: "Read a red result",
    command: command("show", "--run", redContext.newestFailureKey as string, ...operand),
  };
  // If selection and concurrency both differ, rerunning the red selection at a green run's concurrency isolates the
  // cause.
  const greenInvocations = countsByContext.flatMap(
    (contextCounts) => (contextCounts.green > 0 && contextCounts.run.rerunOptions) || [],
  );
  const { selection, concurrency } = redContext.run.rerunOptions ?? {};
  const differsInBoth = greenInvocations.every(
    (invocation) => invocation.concurrency !== concurrency && `${invocation.selection}` !== `${selection}`,
  );
  return [
    showStep,
    ...(greenInvocations[0] && differsInBoth
      ? buildRerunStep("Change only the concurrency", redContext.run, greenInvocations[0].concurrency)
      : []),
  ];
}
