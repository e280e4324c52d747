import { type RunList, toListedRun } from "../../core/history/run-list.ts";
import { keyOf } from "../../core/run/key.ts";
import { readBaseline } from "../../store/baseline.ts";
import { listUnfinishedKeys } from "../../store/journal-files.ts";
import { describeUnrecognizedFile, listRunFiles, readRun } from "../../store/runs.ts";
import { tryCatchRefusal } from "../../util/errors.ts";
import type { DeclaredProject } from "../project/project.ts";

/** An unreadable file is reported in `unreadable`, and the other runs are still listed. */
export function listRuns({ store }: DeclaredProject): RunList {
  const { keys, unrecognizedFiles } = listRunFiles(store);
  const unreadable = unrecognizedFiles.map(describeUnrecognizedFile);
  const tryRead = <Result>(read: () => Result): Result | undefined => {
    const { result, refusalMessage } = tryCatchRefusal(read);
    if (refusalMessage !== undefined) unreadable.push(refusalMessage);
    return result;
  };
  const baseline = tryRead(() => readBaseline(store));
  return {
    tenant: store.tenant,
    suite: store.suite,
    baselineKey: baseline && keyOf(baseline),
    runs: keys.toReversed().flatMap((key) => tryRead(() => toListedRun(readRun(store, key, keys.length))) ?? []),
    unfinished: listUnfinishedKeys(store),
    unreadable,
  };
}
