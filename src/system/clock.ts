import { formatTimestamp } from "../core/run/key.ts";

/** Microseconds since the Unix epoch. The sub-millisecond digits come from `hrtime`, only to make collisions rarer. */
export function getTimeMicros(): number {
  return Date.now() * 1000 + Number((process.hrtime.bigint() / 1000n) % 1000n);
}

export function getTimestamp(): string {
  return formatTimestamp(getTimeMicros());
}
