import { isDeepStrictEqual } from "node:util";
import type { ImportedRun, ImportReport } from "../../core/history/import-report.ts";
import { keyOf, parseKeyTimestamp } from "../../core/run/key.ts";
import type { Run } from "../../core/run/run.ts";
import { serializeRun } from "../../format/stored/run-document.ts";
import { fitRunToLimit } from "../../format/stored/run-size.ts";
import { readImport } from "../../importers/detect.ts";
import { type RunFile, toShard } from "../../importers/digline/shards.ts";
import type { Results } from "../../importers/results.ts";
import { recordImported } from "../../runner/evidence.ts";
import { buildRunDocument } from "../../runner/run-document.ts";
import { readBaseline } from "../../store/baseline.ts";
import { reserveRun } from "../../store/journal.ts";
import { openStore, type Store } from "../../store/layout.ts";
import { assertBelongsToStore, hasRun, readRun, writeRun } from "../../store/runs.ts";
import { getTimeMicros } from "../../system/clock.ts";
import { describeCommit } from "../../system/git.ts";
import { readText } from "../../system/read-file.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { MAX_MB } from "../../util/limits.ts";
import { buildImportDraft, type ResultsOptions } from "../import/import-results.ts";
import {
  assertDeclared,
  createCommandLine,
  isSuiteFile,
  listSuiteFiles,
  openProject,
  resolveProjectRoot,
} from "../project/project.ts";
import { tryReadBaseline } from "../project/resolve-baseline.ts";
import { type NamedOptions, resolveImportStore } from "../project/resolve-store.ts";

interface ImportRequest extends Omit<ResultsOptions, "environment"> {
  readonly files: readonly string[];
}

interface ResultsFile {
  readonly location: string;
  readonly results: Results;
}

/** Stores external digline runs or other tools' results. Validates every file before the first write. */
export async function importFiles(options: NamedOptions, request: ImportRequest): Promise<ImportReport> {
  const root = resolveProjectRoot(options.root);
  const [runFiles, resultsFiles]: [RunFile[], ResultsFile[]] = [[], []];
  for (const location of request.files) {
    const parsed = await readImport(readText(location, location, MAX_MB.document), location);
    if ("schema_version" in parsed) runFiles.push({ location, run: parsed });
    else resultsFiles.push({ location, results: parsed });
  }
  if (runFiles[0] === undefined) return importResults(root, resultsFiles, options, request);
  if (resultsFiles[0]) {
    throw new Refusal(
      "invalid_argument",
      `${runFiles[0].location} is a digline run, but ${resultsFiles[0].location} holds another tool's results.`,
      { remedy: "Import them with separate commands." },
    );
  }
  if (
    request.rows !== undefined ||
    Object.values(request.limits).some((limitsByCheck) => Object.keys(limitsByCheck).length > 0)
  ) {
    throw new Refusal("invalid_argument", `${runFiles[0].location} is a digline run, which keeps its own rules.`, {
      remedy: "Leave out --threshold, --tolerance, --false-alarm-rate and --rows.",
    });
  }
  return importRuns(root, runFiles, options);
}

async function importResults(
  root: string,
  files: readonly ResultsFile[],
  options: NamedOptions,
  request: ImportRequest,
): Promise<ImportReport> {
  const store = resolveImportStore(root, options);
  const baseline = readBaseline(store);
  const settings = { ...request, environment: options.env };
  const drafts = files.map(({ location, results }) => ({
    location,
    ...buildImportDraft(results, location, store, baseline, settings),
  }));
  const commit = await describeCommit(root);
  const imported: ImportedRun[] = [];
  for (const { location, header, measured, warnings } of drafts) {
    const { createdAt, journal } = reserveRun(store, header.config_hash, getTimeMicros());
    try {
      const run = buildRunDocument({ ...header, created_at: createdAt, git_commit: commit }, measured);
      storeRun(store, run);
      imported.push({ source: location, run, alreadyStored: false, remarks: warnings });
    } finally {
      journal.discard();
    }
  }
  return { imported, baseline, command: createCommandLine(options) };
}

async function importRuns(root: string, files: readonly RunFile[], options: NamedOptions): Promise<ImportReport> {
  const shards = files.flatMap((file) => toShard(file) ?? []);
  const needsSuite =
    options.suite === undefined ? shards.length > 0 && listSuiteFiles(root).length > 0 : isSuiteFile(options.suite);
  const project = needsSuite ? await openProject(options) : undefined;
  const { tenant, suite } = (files[0] as RunFile).run;
  const store = project?.store ?? openStore(root, { tenant: options.tenant ?? tenant, suite: options.suite ?? suite });
  for (const file of files) assertImportable(store, file, options.env);

  const runs = files.filter((file) => toShard(file) === undefined);
  if (shards.length > 0) {
    if (project?.suite === undefined)
      throw new Refusal("invalid_argument", "Joining shards needs the suite's cases and aggregates.", {
        remedy: "Pass its file: --suite FILE",
      });
    const { joinShards } = await import("../import/join-shards.ts");
    runs.push({ location: shards.map(({ location }) => location).join(" + "), run: joinShards(project.suite, shards) });
  }
  const filesByKey = new Map<string, RunFile>();
  const imported = runs.map((file): ImportedRun => {
    const key = keyOf(file.run);
    const existing = hasRun(store, key) ? { location: "the store", run: readRun(store, key) } : filesByKey.get(key);
    filesByKey.set(key, file);
    if (
      existing &&
      !isDeepStrictEqual(
        JSON.parse(serializeRun(existing.run)),
        JSON.parse(serializeRun(fitRunToLimit(file.run, file.location))),
      )
    ) {
      throw new Refusal(
        "conflict",
        `${file.location} and ${existing.location} hold two different runs under the key ${key}.`,
        { remedy: "Omit the conflicting file: a stored run is never replaced." },
      );
    }
    return { source: file.location, run: file.run, alreadyStored: existing !== undefined, remarks: [] };
  });
  for (const { run, alreadyStored } of imported) if (!alreadyStored) storeRun(store, run);
  return { imported, baseline: tryReadBaseline(store), command: createCommandLine(options) };
}

function assertImportable(store: Store, { location, run }: RunFile, environment: string | undefined): void {
  assertBelongsToStore(store, run, location);
  assertDeclared("--env", environment, run.environment);
  if (run.promoted_at)
    throw new Refusal("invalid_input", "expected a run; received a baseline (`promoted_at` is set).", {
      location,
      remedy: "Import the run that it was promoted from.",
    });
  // A new run's timestamp exceeds every stored one. Past the safe integer range, this run would stay `latest` forever.
  if (!Number.isSafeInteger(parseKeyTimestamp(keyOf(run)) + 1))
    throw new Refusal(
      "invalid_input",
      `\`created_at\` ${quoteText(run.created_at)} is not a time in UTC before the year 2255.`,
      { location },
    );
}

function storeRun(store: Store, run: Run): void {
  recordImported(store, run);
  writeRun(store, run);
}
