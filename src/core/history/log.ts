import { mergeSorted } from "../../python-compat/text.ts";
import { keyOf } from "../run/key.ts";
import type { Run } from "../run/run.ts";
import type { LoggedRun } from "./logged-run.ts";
import { buildTimeline, getModelIdentity, type ModelChange, type ModelIdentity, type Span } from "./model-identity.ts";
import type { Register, RegisterEntry } from "./register.ts";
import { computeSpreads, type Spreads } from "./spread.ts";
import { isInWindow, type TimeWindow } from "./time-window.ts";

/** The model timeline and the recorded decisions. The keys are those of `log --json`, hence snake_case. */
interface History extends Spreads {
  readonly window: TimeWindow;
  readonly runs: number;
  readonly first: string | null;
  readonly last: string | null;
  readonly spans: Span[];
  readonly rolls: ModelChange[];
  readonly replays: { readonly key: string; readonly created_at: string; readonly source: string }[];
  /** `created_at` of the runs that the baseline or the register references, and that were not loaded. */
  readonly on_record_not_read: string[];
  readonly reference: {
    readonly key: string;
    readonly created_at: string;
    readonly promoted_at: string | null;
    readonly target: ModelIdentity;
    readonly judge: ModelIdentity;
  } | null;
  readonly register: RegisterEntry[];
  readonly register_torn: boolean;
}

/** A file in the runs directory that could not be loaded. */
export interface UnreadFile {
  readonly refusalMessage: string;
  /** A number is an unsupported `schema_version`. */
  readonly fault: "not_json" | "misfiled" | "invalid" | number;
}

export interface Log extends History {
  readonly tenant: string;
  readonly suite: string;
  readonly unreadFiles: readonly UnreadFile[];
  /** Why the register could not be read. */
  readonly registerError: string | undefined;
}

/** `runs` are those inside `window`, oldest first. */
export function buildHistory(
  runs: readonly LoggedRun[],
  baseline: Run | undefined,
  register: Register,
  window: TimeWindow,
): History {
  const loadedTimes = new Set(runs.map((run) => run.createdAt));
  const referencedRuns = [...(baseline ? [baseline] : []), ...register.entries.map((entry) => entry.run)];
  const unreadTimes = mergeSorted(referencedRuns.map((run) => run.created_at)).filter(
    (time) => !loadedTimes.has(time) && isInWindow(window, time),
  );
  // A rejudged run called the judge, but not the target.
  const measured = runs.filter((run) => run.rejudgedFrom === undefined);
  const timelines = [buildTimeline(measured, "target", unreadTimes), buildTimeline(runs, "judge", unreadTimes)];
  return {
    window,
    runs: runs.length,
    first: runs[0]?.createdAt ?? null,
    last: runs.at(-1)?.createdAt ?? null,
    spans: timelines.flatMap((timeline) => timeline.spans),
    rolls: timelines.flatMap((timeline) => timeline.rolls),
    ...computeSpreads(runs, baseline),
    replays: runs.flatMap(({ key, createdAt, rejudgedFrom: source }) =>
      source ? { key, created_at: createdAt, source } : [],
    ),
    on_record_not_read: unreadTimes,
    reference: baseline
      ? {
          key: keyOf(baseline),
          created_at: baseline.created_at,
          promoted_at: baseline.promoted_at || null,
          target: getModelIdentity(baseline, "target"),
          judge: getModelIdentity(baseline, "judge"),
        }
      : null,
    register: register.entries.filter((entry) => isInWindow(window, entry.recorded_at)),
    register_torn: register.torn,
  };
}
