import { EXIT } from "../../core/compare/exit-code.ts";
import { getResultHeadline, type SuiteResult, sortBySeverity } from "../suite-result.ts";
import { filterProblems } from "../summary/items.ts";
import { escapeWorkflowCommands, toSingleLine } from "../text.ts";
import { toProblem } from "./gate-tests.ts";

/** GitHub shows at most this many error annotations per step. */
const MAX_ERRORS = 10;

/**
 * `::error` workflow commands: the headline of each failing suite, then the most severe rows. `toRepositoryPath`
 * converts a suite file's path to one relative to the repository root.
 */
export function renderAnnotations(results: readonly SuiteResult[], toRepositoryPath: (file: string) => string): string {
  const failingResults = sortBySeverity(results).filter(({ exitCode }) => exitCode !== EXIT.fine);
  const renderAnnotation = ({ name, file }: SuiteResult, message: string): string => {
    const properties = [
      `title=${escapeProperty(name)}`,
      ...(file ? [`file=${escapeProperty(toRepositoryPath(file))}`] : []),
    ];
    return `::error ${properties.join(",")}::${escapeData(message)}\n`;
  };
  const rowAnnotations = failingResults.flatMap((result) => {
    const { summary } = result;
    if (!summary) return [];
    const problems = filterProblems(summary.items).slice(0, MAX_ERRORS);
    return problems.map((item) => renderAnnotation(result, toProblem(item, summary).message));
  });
  return [...failingResults.map((result) => renderAnnotation(result, getResultHeadline(result))), ...rowAnnotations]
    .slice(0, MAX_ERRORS)
    .join("");
}

function escapeData(text: string): string {
  return escapeWorkflowCommands(toSingleLine(text, 1000)).replaceAll("%", "%25");
}

function escapeProperty(text: string): string {
  return escapeData(text).replaceAll(":", "%3A").replaceAll(",", "%2C");
}
