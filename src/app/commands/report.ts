import { type GateCode, getSingleRunExitCode } from "../../core/compare/exit-code.ts";
import { findPromotionBlocker, formatFirstPromotion } from "../../core/compare/promotion.ts";
import { assessRun } from "../../core/run/assessment.ts";
import { createNameRedactor } from "../../core/run/imported-names.ts";
import { keyOf } from "../../core/run/key.ts";
import { redact } from "../../core/run/redact.ts";
import type { Run } from "../../core/run/run.ts";
import { type Answers, getRecordedAnswers } from "../../core/run/run.ts";
import type { Page } from "../../report/html/document.ts";
import type { PageOptions } from "../../report/html/render-context.ts";
import { buildRunPage } from "../../report/html/run-page.ts";
import { buildVerdictPage } from "../../report/html/verdict-page.ts";
import type { Locale } from "../../report/messages/locale.ts";
import { PAGE_MESSAGES } from "../../report/messages/page.ts";
import { redactAssessment, redactComparison } from "../../report/summary/redact-comparison.ts";
import { summarizeComparison } from "../../report/summary/summary.ts";
import { readBaselineAnswers } from "../../store/answers.ts";
import { tryCatchRefusal } from "../../util/errors.ts";
import type { Project } from "../project/project.ts";
import { findRun } from "../project/resolve-run.ts";
import { readOwnBaseline } from "../project/suite-identity.ts";
import { compareStored } from "./compare.ts";

interface ReportRequest extends Pick<PageOptions, "caseLink"> {
  /** Defaults to `latest`, which cannot pass if it is stale. */
  readonly run?: string;
  readonly locale: Locale;
  /** Redacts the page for a reader outside the tenant. Also omits commands, which contain local paths. */
  readonly redacted?: boolean;
}

export interface Report {
  readonly page: Page;
  readonly exitCode: GateCode;
  readonly run: Run;
  /** The key of the baseline at render time. */
  readonly baselineKey: string | undefined;
  readonly notes: readonly string[];
}

const NO_ANSWERS: Answers = new Map();

/** Builds the verdict page of a stored run, or its single-run page if the suite has no baseline. */
export async function buildReport(project: Project, request: ReportRequest): Promise<Report> {
  const { locale, redacted, caseLink } = request;
  const baseline = readOwnBaseline(project);
  if (baseline === undefined) return buildSingleRunReport(project, request, "noBaseline");

  const unredacted = await compareStored(project, { run: request.run, baseline });
  const summary = summarizeComparison(
    redacted ? redactComparison(unredacted, project.suite?.disclosure) : unredacted,
    locale,
    project.command,
  );
  const right = redacted ? NO_ANSWERS : getRecordedAnswers(unredacted.run);
  const showsAnswers = right.size > 0 && (summary.items.length > 0 || unredacted.worse);
  // The verdict does not depend on the answers, so a corrupt answers file only adds a note.
  const { result: left, refusalMessage } = tryCatchRefusal(() =>
    showsAnswers ? readBaselineAnswers(project.store, baseline) : NO_ANSWERS,
  );
  const notes = refusalMessage
    ? [...unredacted.notes, `The baseline's answers are left out. ${refusalMessage}`]
    : unredacted.notes;
  const page = buildVerdictPage(redacted ? { ...summary, next: [] } : summary, locale, {
    answers: { left, right },
    caseLink,
  });
  return { page, exitCode: summary.exitCode, run: unredacted.run, baselineKey: unredacted.baselineKey, notes };
}

export function buildSingleRunReport(
  project: Project,
  request: ReportRequest,
  messageKey: "noBaseline" | "isBaseline",
): Report {
  const { suite, command } = project;
  const { locale, redacted, caseLink } = request;
  const { run, notes } = findRun(project, request.run);
  const key = keyOf(run);
  const assessment = assessRun(run, suite?.cases);
  const approveStep = {
    label: PAGE_MESSAGES[locale].approveFirst,
    command: formatFirstPromotion(command, key),
  };
  const next = messageKey === "noBaseline" && !redacted && !findPromotionBlocker(run, suite) ? [approveStep] : [];
  const displayedRun = redacted ? redact(run, suite?.disclosure) : run;
  const displayedAssessment = redacted ? redactAssessment(assessment, createNameRedactor(run)) : assessment;
  const page = buildRunPage({ run: displayedRun, assessment: displayedAssessment, messageKey, next }, locale, {
    answers: { right: getRecordedAnswers(displayedRun) },
    caseLink,
  });
  return {
    page,
    exitCode: getSingleRunExitCode(assessment),
    run,
    baselineKey: messageKey === "isBaseline" ? key : undefined,
    notes,
  };
}
