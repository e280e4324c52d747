import { type ListedRun, toListedRun } from "../../core/history/run-list.ts";
import { keyOf } from "../../core/run/key.ts";
import { type CaseResult, isErrored, type Run, type Status } from "../../core/run/run.ts";
import { readBaselineAnswers } from "../../store/answers.ts";
import { readRun } from "../../store/runs.ts";
import { tryCatchRefusal } from "../../util/errors.ts";
import type { Project } from "../project/project.ts";
import type { RunBrowser } from "./run-browser.ts";

export interface CaseHistory {
  /** Newest first. Runs that lack the case are left out. */
  readonly results: readonly { readonly run: ListedRun; readonly result: CaseResult }[];
  /** The baseline's result for the case, with its answers if they are readable. */
  readonly approved: { readonly key: string; readonly result: CaseResult } | undefined;
  /** The `before` of the next page, if older runs remain. */
  readonly older: string | undefined;
  readonly unreadable: readonly string[];
}

/** The most severe status among the verdicts of `result`, unless the case is suspended. */
export function getCaseStatus(result: CaseResult): Status | "suspended" {
  if (result.suspended) return "suspended";
  if (isErrored(result)) return "error";
  return result.verdicts.some(({ status }) => status === "fail") ? "fail" : "pass";
}

/** Reads the results of `caseId` in the newest `size` runs that are older than `before`. */
export function readCaseHistory(
  { store }: Project,
  browser: RunBrowser,
  { caseId, before, size }: { caseId: string; before: string | undefined; size: number },
): CaseHistory {
  const findCaseResult = (run: Run): CaseResult | undefined => run.results.find((result) => result.case_id === caseId);
  const keys = browser.listKeys().filter((key) => before === undefined || key < before);
  const readResults = keys
    .slice(-size)
    .reverse()
    .map((key) =>
      tryCatchRefusal(() => {
        const run = readRun(store, key);
        const result = findCaseResult(run);
        return result && { run: toListedRun(run), result };
      }),
    );
  const baseline = browser.getBaseline().result;
  const result = baseline && findCaseResult(baseline);
  const responses = result && tryCatchRefusal(() => readBaselineAnswers(store, baseline).get(caseId)).result;
  return {
    results: readResults.flatMap((outcome) => outcome.result ?? []),
    approved: result && { key: keyOf(baseline), result: { ...result, responses } },
    older: keys.length > size ? keys.at(-size) : undefined,
    unreadable: readResults.flatMap(({ refusalMessage }) => refusalMessage ?? []),
  };
}
