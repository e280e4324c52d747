import { formatFirstPromotion } from "../../core/compare/promotion.ts";
import type { Run } from "../../core/run/run.ts";
import { getBaselineLocation, readBaseline } from "../../store/baseline.ts";
import type { Store } from "../../store/layout.ts";
import { listRunFiles } from "../../store/runs.ts";
import { Refusal, tryCatchRefusal } from "../../util/errors.ts";
import type { DeclaredProject } from "./project.ts";

/** Undefined if the baseline is missing or unreadable, for a command that works without it. */
export function tryReadBaseline(store: Store): Run | undefined {
  return tryCatchRefusal(() => readBaseline(store)).result;
}

/** Refuses with the commands that approve a first baseline, if there is none. */
export function requireBaseline({ store, command }: DeclaredProject): Run {
  const baseline = readBaseline(store);
  if (baseline !== undefined) return baseline;
  const newestKey = listRunFiles(store).keys.at(-1);
  throw new Refusal(
    "not_found",
    `Suite ${store.suite} has no baseline: ${getBaselineLocation(store)} does not exist.`,
    {
      remedy: [
        "Approve a run, then commit that file:",
        ...(newestKey === undefined ? [`  ${command("run")}`] : []),
        `  ${formatFirstPromotion(command, newestKey ?? "latest")}`,
      ],
    },
  );
}
