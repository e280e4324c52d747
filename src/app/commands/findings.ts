import { type Findings, type FindingsFilter, runDetectors, truncateFindings } from "../../core/findings/detectors.ts";
import { History } from "../../core/findings/history.ts";
import { parseEvidence } from "../../format/stored/evidence-document.ts";
import { readEvidence } from "../../store/evidence.ts";
import { getPartialStore, type Store } from "../../store/layout.ts";
import { listRunFiles, readRun } from "../../store/runs.ts";
import { quoteText, Refusal, tryCatchRefusal } from "../../util/errors.ts";
import { formatSuggestion } from "../../util/suggest.ts";
import type { Project } from "../project/project.ts";

export interface FindingsRequest extends FindingsFilter {
  /** Includes runs that have no evidence file and were made on a dirty worktree. */
  readonly dirtyLegacy?: boolean;
  /** Returns every finding, not only the first 20 per detector. */
  readonly all?: boolean;
}

/** Runs the detectors over every stored run of the suite, including subsets and shards. */
export function detectFindings({ store, suite }: Project, request: FindingsRequest = {}): Findings {
  const history = new History(request.dirtyLegacy);
  for (const runStore of [store, getPartialStore(store)])
    for (const key of listRunFiles(runStore).keys) addStoredRun(history, runStore, key);

  if (history.plans.cases.size > 0 || suite !== undefined) {
    const checks = [...history.checks, ...(suite?.checks.map(({ id, name }) => [id, name]) ?? [])];
    assertKnown("case", request.case, [...history.plans.cases, ...(suite?.cases.map(({ id }) => id) ?? [])]);
    assertKnown("check", request.check, checks.flat());
  }
  const findings = runDetectors(history, request);
  return request.all ? findings : truncateFindings(findings);
}

/** Adds the run `key` to `history`, or counts it in `history.excluded` if it is unreadable. */
export function addStoredRun(history: History, store: Store, key: string): void {
  const { refusalMessage } = tryCatchRefusal(() => {
    const evidence = readEvidence(store, key);
    history.add(
      readRun(store, key, history.observed.length + 1),
      evidence === undefined ? undefined : parseEvidence(evidence),
    );
  });
  if (refusalMessage !== undefined) history.excluded.push("unreadable-run");
}

function assertKnown(kind: string, name: string | undefined, knownNames: readonly string[]): void {
  if (name === undefined || knownNames.includes(name)) return;
  throw new Refusal(
    "not_found",
    `Neither the suite nor any of its runs has a ${kind} ${quoteText(name)}.${formatSuggestion(name, knownNames)}`,
  );
}
