import { appendFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { EXIT } from "../core/compare/exit-code.ts";
import { renderAnnotations } from "../report/ci/github.ts";
import { renderJunit } from "../report/ci/junit.ts";
import { type RunArtifact, renderMarkdown } from "../report/markdown/verdict.ts";
import { CI_MESSAGES } from "../report/messages/ci.ts";
import type { SuiteResult } from "../report/suite-result.ts";
import { toSingleLine } from "../report/text.ts";
import { toRelativePath } from "../system/paths.ts";
import { getErrorMessage, quoteText, Refusal, tryCatchRefusal } from "../util/errors.ts";
import type { LocaleFlag } from "./options.ts";
import { printStderr } from "./output.ts";
import { clearOutputFile, createOutputDirectory, writeOutputFile, writeRunFile } from "./output-file.ts";

export interface CiFlags extends LocaleFlag {
  readonly markdown?: string;
  readonly junit?: string;
  readonly artifact?: string;
}

type PublishResults = (results: readonly SuiteResult[], notes?: readonly string[]) => void;

/**
 * Clears the output files and returns the function that writes the results to them. An unwritable path is thus refused
 * before any paid call, and a process that exits early leaves neither a stale nor a passing result.
 */
export function prepareCiOutput({ markdown, junit, artifact, locale }: CiFlags): PublishResults {
  // Copied before a suite or its .env can modify it.
  const env = process.env.GITHUB_ACTIONS === "true" ? { ...process.env } : undefined;
  const workspace = { root: env?.GITHUB_WORKSPACE ?? process.cwd() };
  const messages = CI_MESSAGES[locale];
  const context = {
    messages,
    artifact: describeRunArtifact(artifact, env, toRelativePath(workspace, process.cwd())),
  };

  const writeResults: PublishResults = (results, notes) => {
    const text = renderMarkdown(results, { ...context, notes });
    try {
      if (junit !== undefined) writeOutputFile(junit, renderJunit(results));
    } finally {
      if (markdown !== undefined) writeOutputFile(markdown, text);
    }
    if (env === undefined) return;
    // The Actions runner reads workflow commands from both streams, and stdout may hold JSON.
    process.stderr.write(renderAnnotations(results, (file) => toRelativePath(workspace, file)));
    if (env.GITHUB_STEP_SUMMARY && env.GITHUB_STEP_SUMMARY !== markdown)
      appendStepSummary(env.GITHUB_STEP_SUMMARY, text);
  };
  const publishUnfinished = (exitCode: number): void =>
    void tryCatchRefusal(() =>
      writeResults([{ name: "digline", exitCode: exitCode || EXIT.refused, failure: messages.unfinished }]),
    );
  process.prependListener("exit", publishUnfinished);

  if (markdown !== undefined && junit !== undefined && resolve(markdown) === resolve(junit)) {
    throw new Refusal(
      "invalid_argument",
      `--markdown and --junit must be different files; both are ${quoteText(junit)}.`,
      { remedy: "Change one of the two paths." },
    );
  }
  for (const path of [markdown, junit]) if (path !== undefined) clearOutputFile(path);
  if (artifact !== undefined) createOutputDirectory(artifact);

  return (results, notes) => {
    for (const { summary } of results) {
      if (artifact === undefined || summary === undefined) continue;
      writeRunFile(join(artifact, `${summary.comparison.runKey}.json`), summary.comparison.run);
    }
    writeResults(results, notes);
    process.off("exit", publishUnfinished);
  };
}

function describeRunArtifact(
  artifactDirectory: string | undefined,
  env: NodeJS.ProcessEnv = {},
  directory = "",
): RunArtifact | undefined {
  const { GITHUB_RUN_ID: workflowRun, GITHUB_REPOSITORY: repository } = env;
  return artifactDirectory && workflowRun && repository
    ? { workflowRun, repository, name: basename(artifactDirectory), directory }
    : undefined;
}

/** The step summary is implicit, so a write error must not change the exit code. */
function appendStepSummary(path: string, text: string): void {
  try {
    appendFileSync(path, `${text}\n`);
  } catch (error) {
    printStderr(`The step summary was not written: ${toSingleLine(getErrorMessage(error))}`);
  }
}
