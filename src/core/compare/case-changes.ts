import { compareCodePoints } from "../../python-compat/text.ts";
import { getOwnProperty } from "../../util/collections.ts";
import { getRunMetadata, type Run } from "../run/run.ts";

/** Lists of case ids. `edited` includes a case only if both runs recorded its digest. */
export interface CaseChanges {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly edited: readonly string[];
}

export function computeCaseChanges(beforeRun: Run, afterRun: Run): CaseChanges {
  const getCaseIds = (run: Run): Set<string> => new Set(run.results.map((result) => result.case_id));
  const [beforeIds, afterIds] = [getCaseIds(beforeRun), getCaseIds(afterRun)];
  const [beforeDigests, afterDigests] = [getRunMetadata(beforeRun).cases, getRunMetadata(afterRun).cases];
  const isEdited = (id: string): boolean => {
    const before = getOwnProperty(beforeDigests, id);
    const after = getOwnProperty(afterDigests, id);
    return before !== undefined && after !== undefined && before !== after;
  };
  return {
    added: [...afterIds.difference(beforeIds)].sort(compareCodePoints),
    removed: [...beforeIds.difference(afterIds)].sort(compareCodePoints),
    edited: [...afterIds].filter(isEdited).sort(compareCodePoints),
  };
}
