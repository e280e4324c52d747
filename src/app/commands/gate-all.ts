import { existsSync } from "node:fs";
import { EXIT } from "../../core/compare/exit-code.ts";
import { CI_MESSAGES, type CiMessages } from "../../report/messages/ci.ts";
import type { FailedSuite, SuiteResult, SuiteResults } from "../../report/suite-result.ts";
import { formatSuiteName, toSingleLine } from "../../report/text.ts";
import type { Store } from "../../store/layout.ts";
import { toCwdRelativePath } from "../../system/paths.ts";
import type { WorkerConfig } from "../../system/worker-process.ts";
import { formatShellCommand } from "../../util/command-line.ts";
import { quoteList, Refusal } from "../../util/errors.ts";
import { findDeletedBaselines, readInventory } from "../gate-all/inventory.ts";
import { runSuiteStep, type SuiteState } from "../gate-all/suite-process.ts";
import type { GateAllRequest } from "../gate-all/suite-worker.ts";
import { type ProjectOptions, resolveProjectRoot } from "../project/project.ts";
import { getSuiteIdentity, RENAME_REMEDY } from "../project/suite-identity.ts";
import { toFailedSuite } from "../suite-verdict.ts";

/**
 * Gates every suite under the root in turn, each in its own process, which `worker` starts. All are checked first, so
 * that a refusal shows before any paid call. `onResult` gets each result as soon as it is known.
 */
export async function gateAllSuites(
  options: ProjectOptions,
  request: GateAllRequest,
  worker: WorkerConfig,
  onResult: (result: SuiteResult) => void,
): Promise<SuiteResults> {
  const topDirectory = resolveProjectRoot(options.root);
  const inventory = await readInventory(topDirectory, options.root === undefined ? undefined : topDirectory);
  const context = { worker, options, locale: request.locale, signal: request.signal };
  const messages = CI_MESSAGES[request.locale];

  let suites: SuiteState[] = [...inventory.suites];
  // The `gate` step makes the same checks before its first call, which is enough for a single suite.
  if (suites.length > 1) {
    for (const [index, suite] of suites.entries()) suites[index] = await runSuiteStep("preflight", suite, context);
    suites = refuseDuplicates(suites);
  }
  for (const { result } of suites) if (result) onResult(result);
  for (const [index, suite] of suites.entries()) {
    if (suite.result) continue;
    suites[index] = await runSuiteStep("gate", suite, context);
    onResult(suites[index].result as SuiteResult);
  }

  const gatedFiles = new Set(suites.map(({ store }) => store?.baselineFile));
  const isUngated = ({ baselineFile }: Pick<Store, "baselineFile">): boolean => !gatedFiles.has(baselineFile);
  const notes = await describeDeletedSuites(topDirectory, request, isUngated);
  const failures = suites.length === 0 ? [toNoSuiteFailure(topDirectory)] : [];
  // The baseline of a file that failed to load cannot be told from an orphaned one.
  const orphans = gatedFiles.has(undefined) ? [] : inventory.baselines.filter(({ store }) => isUngated(store));
  for (const { store, file } of orphans) {
    if (file === undefined || existsSync(file)) notes.push(messages.notGated(formatSuiteName(store)));
    else failures.push(toLostSuite(store, file, messages));
  }
  for (const failure of failures) onResult(failure);
  return { results: [...suites.map(({ result }) => result as SuiteResult), ...failures], notes };
}

/** Fails every suite that shares its store, tenant and name with another. */
function refuseDuplicates(suites: readonly SuiteState[]): SuiteState[] {
  const suitesByIdentity = Map.groupBy(suites, ({ store }) => store && getSuiteIdentity(store));
  return suites.map((suite) => {
    const { store, file } = suite;
    const duplicates = (store && suitesByIdentity.get(getSuiteIdentity(store))) ?? [];
    if (store === undefined || duplicates.length === 1) return suite;
    const otherFiles = duplicates.filter((other) => other !== suite).map((other) => toCwdRelativePath(other.file));
    const refusal = new Refusal("conflict", `has the same tenant and name as ${quoteList(otherFiles)}.`, {
      location: toCwdRelativePath(file),
      remedy: RENAME_REMEDY,
    });
    return { ...suite, result: { ...toFailedSuite(refusal, formatSuiteName(store)), file } };
  });
}

async function describeDeletedSuites(
  topDirectory: string,
  { acceptedSince, baselineRef, locale }: GateAllRequest,
  isUngated: (baseline: Pick<Store, "baselineFile">) => boolean,
): Promise<string[]> {
  const ref = acceptedSince ?? baselineRef;
  if (ref === undefined) return [];
  return (await findDeletedBaselines(topDirectory, ref))
    .filter(isUngated)
    .map((baseline) =>
      CI_MESSAGES[locale].deletedSuite(formatSuiteName(baseline), toCwdRelativePath(baseline.baselineFile)),
    );
}

function toNoSuiteFailure(topDirectory: string): FailedSuite {
  const reason = `There is no suite under ${topDirectory}: no suite.EXT or NAME.suite.EXT (ts, mts, js, mjs, toml).`;
  return toFailedSuite(new Refusal("not_found", reason, { remedy: "Write one with: digline init" }), "digline");
}

function toLostSuite(store: Store, file: string, messages: CiMessages): FailedSuite {
  const removeCommand = formatShellCommand(["git", "rm", toCwdRelativePath(store.baselineFile)]);
  const failure = messages.lostSuite(toSingleLine(toCwdRelativePath(file)), removeCommand);
  return { name: formatSuiteName(store), file, exitCode: EXIT.unjudged, failure };
}
