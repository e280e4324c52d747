import { type Context, createContext, Script } from "node:vm";

const TIMEOUT_SECONDS = 2;

let sandbox: { readonly script: Script; readonly context: Context } | undefined;

/** Runs `work`, which matches a user's pattern, under a timeout. Only `vm` can interrupt synchronous backtracking. */
export function runWithRegexTimeout<Result>(work: () => Result): Result {
  sandbox ??= { script: new Script("work()"), context: createContext({}) };
  sandbox.context.work = work;
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: TIMEOUT_SECONDS * 1000 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error(`matching took over ${TIMEOUT_SECONDS} s. Look for nested repeats in the pattern, such as (a+)+`);
  }
}

/** At most a few tenths of a second of matching. */
const MAX_SAFE_STEPS = 1e8;

/** The `vm` timeout costs far more than most matches, so it is skipped for text no longer than `maxSafeLength`. */
export function createTimedSearch(pattern: RegExp): (text: string) => boolean {
  const maxSafeLength = computeMaxSafeLength(pattern.source);
  return (text) => {
    // Unlike `test`, `search` ignores `lastIndex`.
    const searchText = (): boolean => text.search(pattern) >= 0;
    return text.length <= maxSafeLength ? searchText() : runWithRegexTimeout(searchText);
  };
}

/**
 * The longest text that `source` matches within `MAX_SAFE_STEPS`, or -1 if it has a repeated group or a back-reference.
 * Each quantifier multiplies the step count by the text length, and each `|` or `?` by 2.
 */
export function computeMaxSafeLength(source: string): number {
  const simplified = source
    .replace(/\\[pP]\{[A-Za-z_=]+\}|\\./gs, (escaped) => (/^\\[1-9k]$/.test(escaped) ? ")*" : "x"))
    .replace(/\[[^\]]*\]/g, "x")
    .replaceAll("(?", "(");
  if (/\)[*+{]/.test(simplified)) return -1;
  const countOperators = (operators: RegExp): number => simplified.match(operators)?.length ?? 0;
  const baseSteps = source.length * 2 ** countOperators(/[|?]/g);
  return Math.floor((MAX_SAFE_STEPS / baseSteps) ** (1 / (1 + countOperators(/[*+{]/g)))) - 1;
}
