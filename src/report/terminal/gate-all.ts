import { EXIT } from "../../core/compare/exit-code.ts";
import type { CiMessages } from "../messages/ci.ts";
import { getResultHeadline, type SuiteResults, sortBySeverity } from "../suite-result.ts";
import { toSingleLine } from "../text.ts";
import { type Colors, joinBlocks } from "./layout.ts";

/** The number of suites that passed, a line for each of the others, and the notes. */
export function renderSuiteOverview({ results, notes }: SuiteResults, messages: CiMessages, colors: Colors): string {
  const failing = sortBySeverity(results).filter(({ exitCode }) => exitCode !== EXIT.fine);
  const headline = messages.suitesPassed(results.length - failing.length, results.length);
  return joinBlocks([
    colors.bold(failing.length > 0 ? colors.red(`✗ ${headline}`) : colors.green(`✓ ${headline}`)),
    ...failing.map((result) => `  ${toSingleLine(`${result.name}: ${getResultHeadline(result)}`, 300)}`),
    ...notes.map((note) => `  ${colors.yellow(toSingleLine(note))}`),
  ]);
}
