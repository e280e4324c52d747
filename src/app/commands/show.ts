import { computeCaseChanges } from "../../core/compare/case-changes.ts";
import type { CaseDetails, CaseSide } from "../../core/compare/case-details.ts";
import { assertComparableRuns, compare, compareSubset } from "../../core/compare/compare.ts";
import type { Row } from "../../core/compare/row.ts";
import { keyOf } from "../../core/run/key.ts";
import { getRunMetadata, type Run } from "../../core/run/run.ts";
import { readBaselineAnswers } from "../../store/answers.ts";
import { readBaseline } from "../../store/baseline.ts";
import { computeCaseDigest } from "../../suite/cases/digest.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { quoteList, quoteText, Refusal } from "../../util/errors.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import type { Project } from "../project/project.ts";
import { findRun, listResolutionNotes } from "../project/resolve-run.ts";

/** Returns the details of one case. The run may be a subset or a shard, and the baseline is optional. */
export function showCase(project: Project, caseId: string, reference?: string): CaseDetails {
  const foundRun = findRun(project, reference, { partial: true });
  const { run } = foundRun;
  const storedBaseline = readBaseline(project.store);
  const isBaseline = storedBaseline !== undefined && keyOf(storedBaseline) === keyOf(run);
  const baseline = isBaseline ? undefined : storedBaseline;
  if (baseline) assertComparableRuns(run, baseline);

  const buildCaseSide = (document: Run): CaseSide => {
    const result = document.results.findLast((candidate) => candidate.case_id === caseId);
    const isPromoted = document === baseline || document.promoted_at !== undefined;
    const answers = isPromoted ? readBaselineAnswers(project.store, document).get(caseId) : result?.responses;
    return { run: document, result, answers: answers ?? [] };
  };
  const [after, before] = [buildCaseSide(run), baseline && buildCaseSide(baseline)];
  const declared = project.suite?.cases.find(({ id }) => id === caseId);
  // A case that a partial run did not select is not reported as missing.
  if (after.result === undefined && (before?.result === undefined || getRunMetadata(run).partial)) {
    throw createCaseNotFoundRefusal(project, run, caseId);
  }
  const digest = getOwnProperty(getRunMetadata(run).cases, caseId);
  return {
    caseId,
    after,
    before,
    isBaseline,
    rows: buildRows(run, baseline).filter((row) => row.scope === "case" && row.caseId === caseId),
    declared,
    editedSinceBaseline: baseline !== undefined && computeCaseChanges(baseline, run).edited.includes(caseId),
    editedSinceRun: declared !== undefined && digest !== undefined && digest !== computeCaseDigest(declared),
    notes: listResolutionNotes(foundRun, storedBaseline),
  };
}

/** A complete run gets the rows of `compare`, because a suite-level rule can decide one case's outcome. */
function buildRows(run: Run, baseline: Run | undefined): readonly Row[] {
  if (baseline && !getRunMetadata(run).partial) return compare(run, baseline).rows;
  return compareSubset(run, baseline);
}

function createCaseNotFoundRefusal({ suite, command }: Project, run: Run, caseId: string): Refusal {
  const reason = `Run ${keyOf(run)} has no case ${quoteText(caseId)}.`;
  if (suite?.cases.some(({ id }) => id === caseId)) {
    const { target } = getRunMetadata(run);
    return new Refusal("not_found", reason, {
      remedy: `Measure it: ${command("run", ...(target ? ["--target", target] : []), "--case", caseId)}`,
    });
  }
  const ids = run.results.map((result) => result.case_id);
  const similarIds = ids.filter((id) => id.toLowerCase().includes(caseId.toLowerCase()));
  return new Refusal("not_found", reason + formatSuggestion(caseId, ids), {
    remedy: `It has: ${quoteList(similarIds.length > 0 ? similarIds : ids, 10) || "none"}.`,
  });
}
