import { closeSync, openSync, readSync } from "node:fs";

/** More than a whole Markdown report, and than the head of an HTML one. */
const MAX_READ_BYTES = 256 * 1024;

const REPORT_PATTERNS = [
  /^<!doctype html>\n.*\n<header class="row spread"><p><b>digline<\/b>/s,
  /^<\?xml .*\n<testsuites name="digline" /,
  // In Markdown: a verdict and a diff, which cite a run's key, and a failure.
  /^#{2,3} .*\n<sub>[^\n]*\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d/s,
  /^### .*\n\n- \*\*.*\*\*: \d{4}-\d\d-\d\dT\d\d-\d\d-\d\d/,
  /^### \S+ \S+ · .*\n\n`{3,}text\n/,
  // A run document, whose keys are sorted.
  /^\{\n {2}"aggregate": \[.*\n {2}"artifacts": \{/s,
];

/** Whether digline wrote `path`, for `--out`, `--markdown`, `--junit`, `--html` or `--artifact`, on any machine. */
export function isGeneratedReport(path: string): boolean {
  const buffer = Buffer.allocUnsafe(MAX_READ_BYTES);
  try {
    const descriptor = openSync(path, "r");
    using _closer = { [Symbol.dispose]: () => closeSync(descriptor) };
    const text = buffer.toString("utf8", 0, readSync(descriptor, buffer));
    return REPORT_PATTERNS.some((pattern) => pattern.test(text));
  } catch {
    return false;
  }
}
