import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { keyOf } from "../../core/run/key.ts";
import type { ProjectStatus, SuiteStatus } from "../../report/terminal/status.ts";
import { formatSuiteName } from "../../report/text.ts";
import { getBaselineLocation, readBaseline } from "../../store/baseline.ts";
import { listUnfinishedKeys } from "../../store/journal-files.ts";
import { listStoredSuites } from "../../store/layout.ts";
import { listRunFiles, readRun } from "../../store/runs.ts";
import { runGit } from "../../system/git.ts";
import { toCwdRelativePath } from "../../system/paths.ts";
import { maskSecrets } from "../../system/secrets.ts";
import { getErrorMessage, isRefusal } from "../../util/errors.ts";
import { findSuiteFiles } from "../project/find-suites.ts";
import {
  createCommandLine,
  listSuiteFiles,
  openProject,
  type Project,
  type ProjectOptions,
  resolveProjectRoot,
} from "../project/project.ts";
import { compareStored } from "./compare.ts";

/** Returns the status of each suite in the root. A suite's refusal is reported as its `problem`, not thrown. */
export async function readProjectStatus(options: ProjectOptions): Promise<ProjectStatus> {
  const root = resolveProjectRoot(options.root);
  const toDisplayPath = (path: string): string => toCwdRelativePath(path) || ".";
  const command = createCommandLine(options);
  if (options.suite !== undefined)
    return { suites: [await readSuiteStatus(await openProject(options))], nestedSuiteFiles: [], command };

  const suites: ProjectStatus["suites"][number][] = [];
  const addSuiteStatus = async (name: string, open: () => Promise<Project>): Promise<void> => {
    try {
      suites.push(await readSuiteStatus(await open()));
    } catch (error) {
      if (!isRefusal(error) && !(error instanceof Error && "syscall" in error)) throw error;
      suites.push({ name, problem: maskSecrets(getErrorMessage(error)) });
    }
  };
  const files = listSuiteFiles(root).map((file) => toDisplayPath(join(root, file)));
  const loadedSuiteNames = new Set<string>();
  for (const file of files) {
    await addSuiteStatus(file, async () => {
      const project = await openProject({ ...options, suite: files.length > 1 ? file : undefined });
      loadedSuiteNames.add(formatSuiteName(project.store));
      return project;
    });
  }
  const stored = listStoredSuites(root).filter(({ tenant }) => (options.tenant ?? tenant) === tenant);
  for (const { tenant, suite } of stored) {
    if (loadedSuiteNames.has(formatSuiteName({ tenant, suite }))) continue;
    const sameNameCount = stored.filter((other) => other.suite === suite).length;
    const selection =
      files.length + stored.length > 1 ? { suite, tenant: sameNameCount > 1 ? tenant : options.tenant } : {};
    await addSuiteStatus(formatSuiteName({ tenant, suite }), () => openProject({ ...options, ...selection }));
  }

  // Suites in subdirectories are listed but not loaded. Outside a project, the search could cover a whole disk.
  const isProject = ["package.json", ".git", ".digline"].some((name) => existsSync(join(root, name)));
  const suiteFiles = isProject ? await findSuiteFiles(root).catch(() => []) : [];
  const ancestorDirectory = suites.length === 0 ? findAncestorRoot(root) : undefined;
  return {
    suites,
    nestedSuiteFiles: suiteFiles.filter((path) => dirname(path) !== root).map(toDisplayPath),
    ancestorDirectory: ancestorDirectory && toDisplayPath(ancestorDirectory),
    command,
  };
}

function findAncestorRoot(directory: string): string | undefined {
  const parent = dirname(directory);
  if (parent === directory) return undefined;
  return existsSync(join(parent, ".digline")) ? parent : findAncestorRoot(parent);
}

async function readSuiteStatus(project: Project): Promise<SuiteStatus> {
  const { store, suite, command } = project;
  const baseline = readBaseline(store);
  const newestKey = listRunFiles(store).keys.at(-1) ?? "";
  const unfinished = listUnfinishedKeys(store).findLast((key) => key > newestKey);
  const comparison = baseline && newestKey > keyOf(baseline) ? await compareStored(project, { baseline }) : undefined;
  const gitStatus = baseline && (await runGit(store.root, ["status", "--porcelain", "--", getBaselineLocation(store)]));
  return {
    name: formatSuiteName(store),
    rules: suite && { ...suite, targets: [...suite.targets.keys()] },
    baseline,
    uncommitted: gitStatus?.length ? toCwdRelativePath(store.directory) : undefined,
    latest: comparison?.run ?? (baseline || newestKey === "" ? undefined : readRun(store, newestKey)),
    comparison,
    unfinished,
    command,
  };
}
