import { compareCodePoints } from "../../python-compat/text.ts";
import type { CaseResult, Run, Verdict } from "../run/run.ts";

export type Scope = "case" | "run";

/** A verdict's position in a run. Aggregates have scope `run` and an empty `caseId`. */
export interface Position {
  readonly scope: Scope;
  readonly caseId: string;
  readonly checkId: string;
  /** Zero-based index among the case's verdicts with this `checkId`. */
  readonly occurrence: number;
}

/** The verdicts of two runs at one position. At least one of `left` and `right` is defined. */
export interface Pair extends Position {
  readonly left: Verdict | undefined;
  readonly right: Verdict | undefined;
  readonly leftCase: CaseResult | undefined;
  readonly rightCase: CaseResult | undefined;
  /** For an aggregate that was recomputed over the cases that both runs counted: their number. */
  readonly commonCases?: number;
}

/** Pairs two runs' verdicts, sorted by scope, case id, check id and occurrence. */
export function pairRuns(left: Run, right: Run): Pair[] {
  const pairs: Pair[] = [];
  const sortVerdicts = createVerdictSorter();
  const [leftCases, rightCases] = [indexCasesById(left), indexCasesById(right)];
  const caseIds = [...leftCases.keys()];
  for (const caseId of rightCases.keys()) if (!leftCases.has(caseId)) caseIds.push(caseId);
  for (const caseId of caseIds.sort(compareCodePoints)) {
    const leftCase = leftCases.get(caseId);
    const rightCase = rightCases.get(caseId);
    appendPairs(
      pairs,
      sortVerdicts,
      "case",
      caseId,
      leftCase?.verdicts ?? [],
      rightCase?.verdicts ?? [],
      leftCase,
      rightCase,
    );
  }
  appendPairs(pairs, sortVerdicts, "run", "", left.aggregate, right.aggregate);
  return pairs;
}

function indexCasesById({ results }: Run): Map<string, CaseResult> {
  const cases = new Map<string, CaseResult>();
  for (const result of results) cases.set(result.case_id, result);
  return cases;
}

function compareCheckIds(left: Verdict, right: Verdict): number {
  return compareCodePoints(left.assertion_id, right.assertion_id);
}

type VerdictSorter = (verdicts: readonly Verdict[]) => Verdict[];

/** Sorts by check id. Nearly all cases list the same checks in the same order, so the last permutation is reused. */
function createVerdictSorter(): VerdictSorter {
  let [template, order]: [readonly Verdict[], number[]] = [[], []];
  return (verdicts) => {
    const isSameOrder =
      verdicts.length === template.length &&
      verdicts.every(({ assertion_id: id }, index) => id === template[index]?.assertion_id);
    if (!isSameOrder) {
      template = verdicts;
      order = [...verdicts.keys()].sort((a, b) => compareCheckIds(verdicts[a] as Verdict, verdicts[b] as Verdict));
    }
    return order.map((index) => verdicts[index] as Verdict);
  };
}

function appendPairs(
  pairs: Pair[],
  sortVerdicts: VerdictSorter,
  scope: Scope,
  caseId: string,
  leftVerdicts: readonly Verdict[],
  rightVerdicts: readonly Verdict[],
  leftCase?: CaseResult,
  rightCase?: CaseResult,
): void {
  const sortedLeft = sortVerdicts(leftVerdicts);
  const sortedRight = sortVerdicts(rightVerdicts);
  let previousId: string | undefined;
  for (
    let leftIndex = 0, rightIndex = 0, occurrence = 0;
    leftIndex < sortedLeft.length || rightIndex < sortedRight.length;
  ) {
    const nextLeft = sortedLeft[leftIndex];
    const nextRight = sortedRight[rightIndex];
    const order = nextLeft === undefined ? 1 : nextRight === undefined ? -1 : compareCheckIds(nextLeft, nextRight);
    const left = order <= 0 ? sortedLeft[leftIndex++] : undefined;
    const right = order >= 0 ? sortedRight[rightIndex++] : undefined;
    const checkId = ((left ?? right) as Verdict).assertion_id;
    occurrence = checkId === previousId ? occurrence + 1 : 0;
    previousId = checkId;
    pairs.push({ scope, caseId, checkId, occurrence, left, right, leftCase, rightCase });
  }
}
