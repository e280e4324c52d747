export type RefusalCode =
  /** A flag, a library option or a tool input is invalid, or contradicts another. */
  | "invalid_argument"
  /** The content of a suite, a case file, a stored document or an imported file is invalid. */
  | "invalid_input"
  /** A document has a format version that this release cannot read. */
  | "unsupported_version"
  /** A file holds git's conflict markers. */
  | "merge_conflict"
  /** An input is over a documented limit of size, count or depth. */
  | "limit_exceeded"
  /** A file, suite, run, baseline, case or target does not exist. */
  | "not_found"
  /** A name matches several suites, runs or targets. */
  | "ambiguous"
  /** A run cannot be compared with, joined to or continued under the other run or the suite. */
  | "incompatible"
  /** The run cannot become the baseline. */
  | "not_promotable"
  /** The baseline or the store is not in the state that the caller expected. */
  | "conflict"
  /** A package or an environment variable is missing, or has an unusable version or value. */
  | "missing_dependency"
  /** A declared address does not respond. */
  | "unreachable"
  /** A file system call failed. */
  | "io_error";

interface RefusalDetails {
  /** The file, line or field at fault. It prefixes the message. */
  readonly location?: string;
  /** The command or edit that fixes the cause, one entry per line. */
  readonly remedy?: string | readonly string[];
}

/** Invalid input or a rejected operation: exit 64, reported with its cause and remedy and without a stack trace. */
export class Refusal extends Error {
  override readonly name: string = "Refusal";
  readonly code: RefusalCode;
  /** The cause alone, without `location` and `remedy`. */
  readonly reason: string;
  readonly location: string | undefined;
  readonly remedy: readonly string[];

  constructor(code: RefusalCode, reason: string, { location, remedy = [] }: RefusalDetails = {}) {
    const remedyLines = [remedy].flat();
    super([location === undefined ? reason : `${location}: ${reason}`, ...remedyLines].join("\n"));
    this.code = code;
    this.reason = reason;
    this.location = location;
    this.remedy = remedyLines;
  }
}

/** Tests `name`, because a suite may throw from another copy of this module. */
export function isRefusal(error: unknown): error is Refusal {
  return Error.isError(error) && error.name === "Refusal";
}

/** Runs `operation`, and prefixes `location` to the location of any refusal that it throws. */
export function withErrorContext<Result>(location: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    throw isRefusal(error) ? prefixLocation(location, error) : error;
  }
}

export function prefixLocation(prefix: string, { code, reason, location, remedy }: Refusal): Refusal {
  return new Refusal(code, reason, { location: location === undefined ? prefix : `${prefix}: ${location}`, remedy });
}

/** Gives `remedy` to a refusal that has none. Any other error is returned unchanged. */
export function withDefaultRemedy(error: unknown, remedy: string | readonly string[]): unknown {
  if (!isRefusal(error) || error.remedy.length > 0) return error;
  return new Refusal(error.code, error.reason, { location: error.location, remedy });
}

export function getErrorMessage(error: unknown): string {
  if (typeof error !== "object" || error === null) return String(error);
  const { message, code } = error as { message?: unknown; code?: unknown };
  return [message, code].find((text): text is string => typeof text === "string" && text !== "") ?? "no message";
}

/** Quotes user-supplied `text` for a message, escaping line breaks. */
export function quoteText(text: string): string {
  return JSON.stringify(text);
}

/** The first `maxShown` of `names`, quoted, followed by the count of the rest. */
export function quoteList(names: readonly string[], maxShown = 5): string {
  const rest = names.length > maxShown ? ` and ${names.length - maxShown} more` : "";
  return names.slice(0, maxShown).map(quoteText).join(", ") + rest;
}

export type RefusalResult<Result> =
  { result: Result; refusalMessage?: undefined } | { result?: undefined; refusalMessage: string };

/** Runs `operation` and returns its result or its refusal's message. Any other error propagates. */
export function tryCatchRefusal<Result>(operation: () => Result): RefusalResult<Result> {
  try {
    return { result: operation() };
  } catch (error) {
    if (isRefusal(error)) return { refusalMessage: error.message };
    throw error;
  }
}
