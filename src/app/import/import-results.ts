import * as z from "zod/mini";
import type { RunHeader } from "../../core/run/fingerprint.ts";
import { type CaseResult, getRunMetadata, type Run, withRunMetadata } from "../../core/run/run.ts";
import type { MeasuredCase } from "../../core/run/sample.ts";
import {
  type CheckLimits,
  checkLimitsSchema,
  createRuleResolver,
  hashCheckLimits,
  resolveCheckLimits,
} from "../../importers/check-limits.ts";
import { type NamedCase, type Naming, nameCases } from "../../importers/naming.ts";
import { createMissingAttempt, type Results } from "../../importers/results.ts";
import { createVerdictBuilder } from "../../importers/verdicts.ts";
import { computeDigest } from "../../python-compat/json.ts";
import { buildCaseResult } from "../../runner/case-result.ts";
import { recordAnswer } from "../../runner/responses.ts";
import { getBaselineLocation } from "../../store/baseline.ts";
import type { Store } from "../../store/layout.ts";
import { maskSecrets } from "../../system/secrets.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { computeSha256 } from "../../util/hash.ts";
import { assertShape } from "../../util/validation.ts";
import { VERSION } from "../../util/version.ts";

export interface ResultsOptions {
  readonly limits: Partial<CheckLimits>;
  /** The expected row count. If it matches, the file is not treated as possibly truncated. */
  readonly rows?: number;
  readonly environment?: string;
}

/** The fields of `metadata.digline` that later imports read from the baseline. */
interface ImportMetadata extends Naming {
  readonly imported_from?: string;
  readonly import_bars?: CheckLimits;
  readonly source_id?: string;
}

/** The arguments of `buildRunDocument`, except for the time and the commit. */
interface RunDraft {
  readonly header: Omit<RunHeader, "git_commit">;
  readonly measured: readonly MeasuredCase[];
  readonly warnings: readonly string[];
}

/** Converts another tool's results to a run draft, with the baseline's case naming and limits. Writes nothing. */
export function buildImportDraft(
  results: Results,
  location: string,
  store: Store,
  baseline: Run | undefined,
  options: ResultsOptions,
): RunDraft {
  if (results.attempts.length === 0) throw new Refusal("invalid_input", "the file holds no results.", { location });
  if (options.rows !== undefined && options.rows !== results.rows) {
    throw new Refusal("invalid_input", `--rows is ${options.rows}, but ${location} holds ${results.rows}.`, {
      remedy: "If the evaluation was interrupted, run it again.",
    });
  }
  const baselineMetadata = baseline ? readImportMetadata(baseline, store) : {};
  const shortfall = options.rows === undefined ? results.shortfall : undefined;
  const shortfallMessage =
    shortfall && `${shortfall}. If a filter left the rest out, import it with --rows ${results.rows}.`;
  const attempts = shortfallMessage
    ? [...results.attempts, createMissingAttempt("(missing tests)", shortfallMessage)]
    : results.attempts;
  const { cases, unnamed } = nameCases(attempts, baselineMetadata);
  const checks = new Set<string>();
  for (const { grades } of results.attempts) for (const { check } of grades) checks.add(check);
  const limits = resolveCheckLimits(options.limits, baselineMetadata.import_bars, checks);
  const truncationWarning = options.rows === undefined ? results.truncationWarning : undefined;
  const buildVerdicts = createVerdictBuilder(cases, {
    resolveRule: createRuleResolver(limits),
    baseline,
    mayBeTruncated: (truncationWarning ?? shortfall) !== undefined,
  });

  const buildResult = (namedCase: NamedCase): CaseResult => {
    const responses = namedCase.attempts.flatMap(({ answer }) => (answer ? recordAnswer(answer) : []));
    const allRaised = namedCase.attempts.every(({ failure, answer }) => failure && !answer);
    return buildCaseResult({ id: namedCase.id, vars: {}, context: [], metadata: {} }, buildVerdicts(namedCase), {
      responses: responses.length > 0 ? responses : undefined,
      error_kind: allRaised ? "raised" : undefined,
    });
  };
  const importMetadata: ImportMetadata = {
    cases: Object.fromEntries(cases.map((namedCase) => [namedCase.id, namedCase.digest])),
    import_bars: limits,
    imported_from: results.format,
    source_id: results.sourceId && computeDigest(results.sourceId),
    unnamed,
  };
  const artifacts = [...(results.prompts ?? [])].map(([name, text]) => [
    `prompts/${name.replace(/[/\\]|^\./g, "_")}`,
    { sha: computeSha256(text), text: maskSecrets(text) },
  ]);
  const header = {
    digline_version: VERSION,
    tenant: store.tenant,
    environment: options.environment || (baseline?.environment ?? "default"),
    suite: store.suite,
    config_hash: hashCheckLimits(limits),
    metadata: withRunMetadata({}, importMetadata),
    artifacts: Object.fromEntries(artifacts),
    target_config: results.model ? { values: { provider: results.format, model: maskSecrets(results.model) } } : {},
    judge_config: {},
  };
  const warnings = [
    ...(results.warnings ?? []),
    ...(shortfallMessage ? [shortfallMessage] : []),
    // With a baseline, truncated cases are reported as missing.
    ...(truncationWarning && !baseline
      ? [`${truncationWarning}: check that all its cases are here before you promote it.`]
      : []),
    ...(importMetadata.source_id && importMetadata.source_id === baselineMetadata.source_id
      ? ["These are the very results that the baseline came from, so they cannot pass. Did the tool write a new file?"]
      : []),
  ];
  return { header, measured: cases.map((namedCase) => ({ case: buildResult(namedCase) })), warnings };
}

function readImportMetadata(baseline: Run, store: Store): ImportMetadata {
  const importMetadata: ImportMetadata = getRunMetadata(baseline);
  if (importMetadata.imported_from === undefined) {
    throw new Refusal(
      "incompatible",
      `The baseline of suite ${quoteText(store.suite)} was measured by digline, so another tool's results cannot be compared with it.`,
      { remedy: "Import them under another name: --suite NAME" },
    );
  }
  const schema = z.looseObject({
    import_bars: z.optional(checkLimitsSchema),
    unnamed: z.optional(z.array(z.nullable(z.string()))),
  });
  assertShape(schema, importMetadata as unknown, `${getBaselineLocation(store)}, metadata.digline`);
  return importMetadata;
}
