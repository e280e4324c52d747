import type { Staleness } from "../../core/compare/staleness.ts";
import type { CompareMessages } from "../messages/compare.ts";
import { abbreviateCommit, formatTruncatedList } from "../text.ts";

const MAX_LISTED_PATHS = 10;

export function describeStaleness(staleness: Staleness, messages: CompareMessages): string {
  if (staleness.kind === "changed_files")
    return messages.changedFiles(formatTruncatedList(staleness.paths, MAX_LISTED_PATHS));
  if (staleness.kind === "changed_cases") return messages.changedCases;
  if (staleness.kind === "old_answers") return messages.oldAnswers(staleness.key);
  if (staleness.kind === "unfinished_run") return messages.unfinishedRun(staleness.key);
  if (staleness.kind === "other_commit")
    return messages.otherCommit(abbreviateCommit(staleness.commit), abbreviateCommit(staleness.head));
  return staleness.kind === "is_baseline" ? messages.isBaseline : messages.oldRules;
}
