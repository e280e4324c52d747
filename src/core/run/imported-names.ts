import { computeDigest } from "../../python-compat/json.ts";
import { getRunMetadata, type Run } from "./run.ts";

/** Replaces the names that an import derived from case data, and returns any other name unchanged. */
export interface NameRedactor {
  readonly redactCaseId: (caseId: string) => string;
  readonly redactCheckName: (name: string) => string;
}

const PSEUDONYM_PATTERN = /^case-[\da-f]{16}$/;

/**
 * The result depends only on the name and on the formats of `runs`, so runs that were redacted separately still pair,
 * whichever release imported them.
 */
export function createNameRedactor(...runs: readonly Run[]): NameRedactor {
  const formats = runs.flatMap((run) => getRunMetadata(run).imported_from ?? []);
  return {
    redactCaseId: (caseId) =>
      formats.some((format) => mayContainInput(format, caseId)) && !PSEUDONYM_PATTERN.test(caseId)
        ? `case-${computeDigest(["case", caseId]).slice(0, 16)}`
        : caseId,
    // promptfoo assertions that share a name are imported as `type: value`.
    redactCheckName: (name) =>
      formats.includes("promptfoo") ? name.replace(/: .*/s, () => ` #${computeDigest(name).slice(0, 8)}`) : name,
  };
}

/** evalite has no case names, and vitest titles are often built from the input. */
function mayContainInput(format: string, caseId: string): boolean {
  // A promptfoo test with no description is named `var=value`, truncated with an ellipsis.
  return format === "promptfoo" ? /[=…]/.test(caseId) : format !== "plain";
}
