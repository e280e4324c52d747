import type { Findings } from "../../core/findings/detectors.ts";
import type { Exclusion } from "../../core/findings/history.ts";
import type { CommandLine } from "../../util/command-line.ts";
import { formatCount } from "../messages/locale.ts";
import type { NextStep } from "../summary/summary.ts";
import { buildFindingView, buildGroupView, type FindingView, formatRepeatCommand, type GroupView } from "./finding.ts";

/** Unescaped English display text for the findings, independent of the output format. */
export interface FindingsView {
  readonly verdict: "found" | "quiet" | "insufficient";
  readonly headline: string;
  /** How many runs were used, and why others were not. */
  readonly coverage: readonly string[];
  readonly findings: readonly FindingView[];
  /** The counts of every job that matches the filter; empty without a filter. */
  readonly groups: readonly GroupView[];
  /** The number of findings and groups omitted without `--all`. */
  readonly omittedCount: number;
  readonly remarks: readonly string[];
  /** Commands that collect the missing evidence. */
  readonly nextSteps: readonly NextStep[];
}

const EXCLUSION_REASONS: Readonly<Record<Exclusion, string>> = {
  "changed-during-run": "a file changed during the run; put what a run writes in .gitignore",
  "no-git": "made outside a git repository, or in a directory that it ignores",
  "no-head": "made before the first commit",
  unreadable: "git failed, or a changed file could not be read",
  submodule: "a submodule or nested repository had changes, or was not checked out",
  budget: "over 20,000 changed or untracked files, 64 MiB of them, or 5 s; commit or ignore them",
  resumed: "interrupted and resumed",
  imported: "made elsewhere, on an unknown tree",
  corrupt: "the evidence file is damaged",
  "unknown-version": "the evidence file needs another release of digline",
  "duplicate-job": "a case or a check is listed twice",
  "disagrees-with-run": "the evidence file does not match the run",
  "unreadable-run": "the run's file cannot be read",
  "no-commit": "no evidence file and no commit",
  withheld: "no evidence file, and settings or files are withheld",
  "dirty-legacy": "no evidence file, and uncommitted edits; --dirty-legacy compares such runs",
  "dirty-no-artifacts": "no evidence file, uncommitted edits, and no recorded file",
};

const UNRECORDED_FACTORS_NOTE =
  "No run records ignored files, environment variables, the provider, randomness, case order or other processes.";

export function buildFindingsView(result: Findings, command: CommandLine): FindingsView {
  const { runs, detectors, findings, groups = [], checks } = result;
  const [flakeCount = 0, divergenceCount = 0] = detectors.map((detector) => detector.findings);
  const [hasRepeatedRuns, hasVariedRuns] = detectors.map(({ status }) => status !== "insufficient-evidence");
  const verdict =
    flakeCount + divergenceCount > 0 ? "found" : hasRepeatedRuns || hasVariedRuns ? "quiet" : "insufficient";
  const parts = [
    (flakeCount > 0 || (verdict === "quiet" && hasRepeatedRuns)) && formatCount(flakeCount, "flake"),
    (divergenceCount > 0 || (verdict === "quiet" && hasVariedRuns)) &&
      `${formatCount(divergenceCount, "difference")} between ways of running`,
  ];
  return {
    verdict,
    headline:
      verdict === "insufficient"
        ? "Too little evidence: it takes two comparable runs with no edit between them."
        : `Found ${parts.filter(Boolean).join(" and ").replace(/\b0 /g, "no ")}.`,
    coverage: describeCoverage(runs),
    findings: findings.map((finding) => buildFindingView(finding, checks, command)),
    groups: groups.map((group) => buildGroupView(group, checks)),
    omittedCount: flakeCount + divergenceCount - findings.length + result.groupsTotal - groups.length,
    remarks: verdict === "found" ? [UNRECORDED_FACTORS_NOTE] : [],
    nextSteps:
      verdict === "found" || (hasRepeatedRuns && hasVariedRuns)
        ? []
        : [buildEvidenceStep(result, hasRepeatedRuns, command)],
  };
}

function buildEvidenceStep(
  { runs, newest, filter }: Findings,
  hasRepeatedRuns: boolean | undefined,
  command: CommandLine,
): NextStep {
  if (hasRepeatedRuns) {
    const concurrency = newest?.rerunOptions?.concurrency === 1 ? "8" : "1";
    return {
      label: "Try another concurrency",
      command: formatRepeatCommand(command, newest, ["--concurrency", concurrency]),
    };
  }
  const needsGit = runs.current === 0 && runs.excluded.some(([reason]) => reason === "no-git" || reason === "no-head");
  return {
    label: needsGit ? "Commit the project to git, then" : "Repeat a run",
    command: formatRepeatCommand(command, newest, filter.case === undefined ? [] : ["--case", filter.case]),
  };
}

function describeCoverage({ total, current, legacy, excluded }: Findings["runs"]): string[] {
  const usedCount = current + legacy;
  const legacyNote = legacy > 0 ? `; ${legacy} without an evidence file, matched by commit` : "";
  return [
    total === 0
      ? "No runs yet."
      : `${usedCount < total ? `${usedCount} of ` : ""}${formatCount(total, "run")} used${legacyNote}.`,
    ...excluded.map(([reason, count]) => `${count} left out (${reason}): ${EXCLUSION_REASONS[reason]}.`),
  ];
}
