import { quoteText, Refusal } from "../../util/errors.ts";

/** Inclusive bounds. Each is a prefix of a stored timestamp: a date, or a UTC time to the second. */
export interface TimeWindow {
  readonly since: string | null;
  readonly until: string | null;
}

const DATE_OR_INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d(?::?\d\d)?))?$/;

export function parseTimeWindow(since: string | undefined, until: string | undefined): TimeWindow {
  return { since: since ? parseBound(since, "--since") : null, until: until ? parseBound(until, "--until") : null };
}

export function isInWindow({ since, until }: TimeWindow, time: string): boolean {
  return (since === null || time >= since) && (until === null || time.slice(0, until.length) <= until);
}

function parseBound(text: string, flag: string): string {
  const [, date = "", time, zone = ""] = DATE_OR_INSTANT.exec(text) ?? [];
  // JavaScript reads 30 February as a day in March.
  const isValidDate = new Date(date).toJSON()?.startsWith(date);
  const instant = time && new Date(`${date}T${time}${zone.length === 3 ? `${zone}:00` : zone}`).toJSON()?.slice(0, 19);
  if (isValidDate && (time === undefined || instant)) return instant ?? date;
  throw new Refusal("invalid_argument", `${quoteText(text)} is neither a date nor a time with its zone.`, {
    location: flag,
    remedy: "Use ISO 8601, such as 2026-09-14 or 2026-09-14T08:00+02:00.",
  });
}
