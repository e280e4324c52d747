import { listVerdictsByStatus } from "../../core/compare/explanation.ts";
import { countStatuses } from "../../core/history/run-list.ts";
import type { CalibrationFailure, RunAssessment } from "../../core/run/assessment.ts";
import type { Run, Verdict } from "../../core/run/run.ts";
import { COMPARE_MESSAGES } from "../messages/compare.ts";
import type { Locale } from "../messages/locale.ts";
import { PAGE_MESSAGES } from "../messages/page.ts";
import { describeUnjudged } from "../summary/headline.ts";
import type { NextStep } from "../summary/summary.ts";
import { formatScore } from "../text.ts";
import { renderCaseLinks, renderCaseSection } from "./cases.ts";
import { createCheckFlags, renderChecksSection } from "./checks.ts";
import {
  type Badge,
  getStatusBadge,
  renderBanner,
  renderCommands,
  renderRunIdentity,
  SEVERITY_STYLES,
  VERDICT_STYLES,
} from "./components.ts";
import type { Page } from "./document.ts";
import { html } from "./markup.ts";
import type { Entry, Listing, PageOptions, RenderContext } from "./render-context.ts";

interface RunPageInput {
  readonly run: Run;
  readonly assessment: RunAssessment;
  /** Key of the message that explains why the run is not compared. */
  readonly messageKey: "noBaseline" | "isBaseline";
  readonly next: readonly NextStep[];
}

interface ProblemVerdict {
  readonly caseId: string;
  readonly verdict: Verdict;
  readonly band?: CalibrationFailure;
}

/** The page of a run without a comparison. The run can have failing checks or be unjudged, but cannot be worse. */
export function buildRunPage(
  { run, assessment, messageKey, next }: RunPageInput,
  locale: Locale,
  options: PageOptions,
): Page {
  const [messages, compareMessages] = [PAGE_MESSAGES[locale], COMPARE_MESSAGES[locale]];
  const context: RenderContext = { ...options, messages, sides: { right: messages.thisRun } };
  const getBadge = ({ verdict, band }: ProblemVerdict): Badge =>
    band
      ? { ...SEVERITY_STYLES.unjudged, label: compareMessages.kinds.scale }
      : getStatusBadge(verdict.status, messages);
  const toEntry = (problem: ProblemVerdict): Entry => ({
    badge: getBadge(problem),
    check: problem.verdict.assertion,
    right: problem.verdict,
    scores: problem.verdict.score === null ? "" : formatScore(problem.verdict.score),
    remark: problem.band && compareMessages.outsideBand(formatScore(problem.band.low), formatScore(problem.band.high)),
    reasons: [[problem.verdict.reason]],
  });
  const listing: Listing<ProblemVerdict> = {
    items: listProblemVerdicts(run, assessment),
    getCaseId: ({ caseId }) => caseId,
    toEntry,
  };
  const flags = [...Map.groupBy(listing.items, (problem) => getBadge(problem).label).values()].flatMap((group) =>
    createCheckFlags(
      getBadge(group[0] as ProblemVerdict),
      group.map(({ verdict }) => ({ checkId: verdict.assertion_id })),
    ),
  );

  const { pass, fail, error } = countStatuses(run);
  const unjudgedReason = describeUnjudged(assessment, compareMessages);
  const title = unjudgedReason ?? `${messages.statusCounts(pass, fail, error)}.`;
  const bannerStyle = unjudgedReason ? VERDICT_STYLES[2] : ({ tone: "note", sign: "i" } as const);
  const details = [html`<p>${messages[messageKey]}</p>`, renderCaseLinks(listing, "case", context)];
  const body = html`${renderBanner({ ...bannerStyle, label: title }, details, [renderRunIdentity(messages.thisRun, run, messages)])}
${renderChecksSection({ right: run }, flags, context)}
${renderCaseSection(messages.failingCases, listing, context, { anchor: "case" })}
${renderCommands(next, messages)}`;
  return { title, body };
}

/** Errors and calibration failures first, then failing verdicts by ascending score. */
function listProblemVerdicts(run: Run, { calibrationFailures }: RunAssessment): ProblemVerdict[] {
  const calibrationProblems = calibrationFailures.map((band) => {
    const { verdicts = [] } = run.results.find((result) => result.case_id === band.caseId) ?? {};
    return {
      caseId: band.caseId,
      verdict: verdicts.find((verdict) => verdict.assertion_id === band.assertion_id) as Verdict,
      band,
    };
  });
  const failing = listVerdictsByStatus(run, "fail").sort((a, b) => Number(a.verdict.score) - Number(b.verdict.score));
  return [...listVerdictsByStatus(run, "error"), ...calibrationProblems, ...failing];
}
