import { mergeSorted } from "../../python-compat/text.ts";
import { countMatches } from "../../util/collections.ts";
import { redactConfig } from "../run/config.ts";
import type { Run } from "../run/run.ts";

export const SIDES = ["target", "judge"] as const;
export type Side = (typeof SIDES)[number];

/** Why a run does not show which model answered. */
export const ABSENCES = [
  "declared_nothing",
  "several_judges",
  "projected",
  "withheld",
  "not_reported",
  "not_recorded",
  "echoed",
] as const;
type Absence = (typeof ABSENCES)[number];

// These types are `log --json` itself, hence snake_case.

/** The requested model, and either the resolved model (`answered`) or the reason why it is unknown (`absence`). */
export interface ModelIdentity {
  readonly provider: string;
  readonly sent: string[];
  readonly answered: string | null;
  readonly absence: Absence | null;
}

/** Consecutive runs with the same `ModelIdentity`. */
export interface Span extends ModelIdentity {
  readonly side: Side;
  readonly first_seen: string;
  readonly last_seen: string;
  readonly runs: number;
  readonly environments: string[];
  /** The number of runs in this span that the baseline or the register references, and that are not in this store. */
  readonly unread_on_record: number;
}

/** The same requested model name resolved to a different model. */
export interface ModelChange {
  readonly side: Side;
  readonly provider: string;
  readonly sent: string;
  readonly before: string;
  readonly after: string;
  readonly last_before: string;
  readonly first_after: string;
  /** The number of runs between `last_before` and `first_after` whose resolved model is unknown. */
  readonly silent_between: number;
  readonly unread_on_record: number;
}

export interface IdentifiedRun extends Readonly<Record<Side, ModelIdentity>> {
  readonly createdAt: string;
  readonly environment: string;
}

/** Derived from the redacted configuration, so the result contains no private field. */
export function getModelIdentity(run: Run, side: Side): ModelIdentity {
  const { values = {}, identities = [], withheld = [] } = redactConfig(run[`${side}_config`]);
  const createUnknownIdentity = (absence: Absence, sent: string[] = []): ModelIdentity => ({
    provider: "",
    sent,
    answered: null,
    absence,
  });
  if (new Set(identities).size > 1) return createUnknownIdentity("several_judges", mergeSorted(identities));
  if (Object.keys(values).length === 0) return createUnknownIdentity("declared_nothing");
  if (run.projected) return createUnknownIdentity("projected");

  const requested = { provider: String(values.provider ?? ""), sent: [String(values.model ?? "")] };
  const answered = values.resolved_model == null ? null : String(values.resolved_model);
  if (answered !== null && answered !== requested.sent[0]) return { ...requested, answered, absence: null };
  // Releases that did not write `digline_version` did not record `resolved_model` either.
  const defaultAbsence = run.digline_version ? "not_reported" : "not_recorded";
  const absence = answered !== null ? "echoed" : withheld.includes("resolved_model") ? "withheld" : defaultAbsence;
  return { ...requested, answered: null, absence };
}

/** Groups `runs`, which are oldest first, into consecutive sequences with an equal `ModelIdentity` on `side`. */
export function groupConsecutiveRuns<Item extends IdentifiedRun>(runs: readonly Item[], side: Side): Item[][] {
  const groups: Item[][] = [];
  let previousIdentity = "";
  for (const run of runs) {
    const identity = JSON.stringify(run[side]);
    if (identity !== previousIdentity) groups.push([]);
    groups.at(-1)?.push(run);
    previousIdentity = identity;
  }
  return groups;
}

/** `unreadTimes` has the `created_at` of the runs that are referenced but were not loaded. */
export function buildTimeline(
  runs: readonly IdentifiedRun[],
  side: Side,
  unreadTimes: readonly string[],
): { spans: Span[]; rolls: ModelChange[] } {
  const countUnreadBetween = (from: string, to: string): number =>
    countMatches(unreadTimes, (time) => from < time && time < to);
  const spans = groupConsecutiveRuns(runs, side).map((group): Span => {
    const [first, last] = [group[0], group.at(-1)] as [IdentifiedRun, IdentifiedRun];
    return {
      ...first[side],
      side,
      first_seen: first.createdAt,
      last_seen: last.createdAt,
      runs: group.length,
      environments: mergeSorted(group.map((run) => run.environment)),
      unread_on_record: countUnreadBetween(first.createdAt, last.createdAt),
    };
  });

  const changes: ModelChange[] = [];
  const lastResolved = new Map<string, { model: string; time: string; silentRuns: number }>();
  let unidentifiedRunCount = 0;
  for (const { provider, sent, answered, ...span } of spans) {
    if (answered === null) {
      unidentifiedRunCount += span.runs;
      continue;
    }
    const requestKey = JSON.stringify([provider, sent]);
    const previous = lastResolved.get(requestKey);
    lastResolved.set(requestKey, { model: answered, time: span.last_seen, silentRuns: unidentifiedRunCount });
    if (previous === undefined || previous.model === answered) continue;
    changes.push({
      side,
      provider,
      sent: sent[0] as string,
      before: previous.model,
      after: answered,
      last_before: previous.time,
      first_after: span.first_seen,
      silent_between: unidentifiedRunCount - previous.silentRuns,
      unread_on_record: countUnreadBetween(previous.time, span.first_seen),
    });
  }
  return { spans, rolls: changes };
}
