// The benchmark's command line.
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { smoke: { type: "boolean" } } });

export const REQUESTED_SECTIONS = positionals;

/** `--smoke` runs each command once on a small input and prints no timings, to check that the benchmark works. */
export const IS_SMOKE_TEST = values.smoke ?? false;

/** Returns `count`, or at most 40 in a smoke test. */
export const limitSize = (count) => (IS_SMOKE_TEST ? Math.min(count, 40) : count);
