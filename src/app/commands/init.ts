import { lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { InitReport } from "../../report/terminal/init.ts";
import { openStore, prepareStore } from "../../store/layout.ts";
import { runGit } from "../../system/git.ts";
import { toRelativePath } from "../../system/paths.ts";
import { createDirectory, writeNewFile } from "../../system/write-file.ts";
import { quoteText, Refusal } from "../../util/errors.ts";
import { createCommandLine, isSuiteFile, listSuiteFiles, resolveProjectRoot } from "../project/project.ts";
import { DEFAULT_TENANT, type NamedOptions } from "../project/resolve-store.ts";
import { renderStarterSuite, STARTER_CASES } from "../project/starter.ts";
import { listAncestorRoots } from "../project/suite-root.ts";
import { renderWorkflow } from "../project/workflow.ts";

const WORKFLOW_FILE = ".github/workflows/digline.yml";

/** Writes the starter files that are missing. If the root has a suite, another is written only if `options.suite` is set. */
export async function initProject(options: NamedOptions, { ci = false }): Promise<InitReport> {
  const root = resolveProjectRoot(options.root);
  const { suite = "support", tenant = DEFAULT_TENANT } = options;
  if (isSuiteFile(suite))
    throw new Refusal(
      "invalid_argument",
      `\`--suite\` of \`init\` must be a suite name, not a file; received ${quoteText(suite)}.`,
      {
        remedy: "Try: --suite support",
      },
    );
  const [suiteFile, casesFile] = [`${suite}.suite.ts`, `${suite}.cases.json`];
  const store = openStore(root, { tenant, suite });
  const source = renderStarterSuite(store, casesFile);

  const suiteFiles = listSuiteFiles(root);
  const existing = suiteFiles.filter((file) => options.suite === undefined || file.startsWith(`${suite}.suite.`));
  const contentByFile = new Map(
    existing.length > 0 ? [] : [[suiteFile, source] as const, [casesFile, STARTER_CASES] as const],
  );
  const repositoryRoot = ci ? await findRepositoryRoot(root) : undefined;
  if (ci) contentByFile.set(WORKFLOW_FILE, renderWorkflow(root, repositoryRoot));

  const written: string[] = [];
  for (const [file, text] of contentByFile) {
    const path = join(root, file);
    if (lstatSync(path, { throwIfNoEntry: false })) existing.push(file);
    else {
      createDirectory(dirname(path));
      writeNewFile(path, text, 0o666);
      written.push(file);
    }
  }
  // Without a store here, the new suite would use the store and the `.env` of a parent directory.
  if (written.includes(suiteFile) && listAncestorRoots(root).length > 0) prepareStore(store);
  const toDisplayPath = (file: string): string => toRelativePath({ root: process.cwd() }, join(root, file));
  const isInSubdirectory = written.includes(WORKFLOW_FILE) && repositoryRoot !== undefined && repositoryRoot !== root;
  return {
    written: written.map(toDisplayPath),
    existing: existing.map(toDisplayPath),
    suiteFile: written.includes(suiteFile) ? toDisplayPath(suiteFile) : undefined,
    misplacedWorkflow: isInSubdirectory ? toDisplayPath(WORKFLOW_FILE) : undefined,
    command: createCommandLine({
      ...options,
      tenant: undefined,
      suite: suiteFiles.length > 0 && written.includes(suiteFile) ? toDisplayPath(suiteFile) : undefined,
    }),
  };
}

async function findRepositoryRoot(directory: string): Promise<string | undefined> {
  const relativePath = await runGit(directory, ["rev-parse", "--show-cdup"]);
  return relativePath && resolve(directory, relativePath.toString().trim());
}
