import type { Case } from "../run/case.ts";
import type { CaseResult, Run, StoredResponse } from "../run/run.ts";
import type { Row } from "./row.ts";

/** One case's data in a run or a baseline. */
export interface CaseSide {
  readonly run: Run;
  /** Absent where the document lacks the case. */
  readonly result: CaseResult | undefined;
  /** One response per sample, if responses were recorded. */
  readonly answers: readonly StoredResponse[];
}

/** One case's results in a run and in the baseline, with its current declaration. */
export interface CaseDetails {
  readonly caseId: string;
  readonly after: CaseSide;
  /** Undefined if the suite has no baseline, or if the baseline was promoted from this run. */
  readonly before: CaseSide | undefined;
  readonly isBaseline: boolean;
  readonly rows: readonly Row[];
  /** The case as the suite declares it now. */
  readonly declared: Case | undefined;
  readonly editedSinceBaseline: boolean;
  readonly editedSinceRun: boolean;
  readonly notes: readonly string[];
}
