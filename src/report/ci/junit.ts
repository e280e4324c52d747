import { countMatches } from "../../util/collections.ts";
import type { SuiteResult } from "../suite-result.ts";
import { escapeControlCharacters, toSingleLine } from "../text.ts";
import {
  createTestNamer,
  findGateProblem,
  findRowProblems,
  getPositionKey,
  type Problem,
  WHOLE_GATE,
} from "./gate-tests.ts";

interface TestCase {
  readonly name: string;
  readonly problem?: Problem;
  readonly skipped?: boolean;
  /** The `<system-out>` of a test that passes. */
  readonly output?: string;
}

/** Severity `worse` becomes a `<failure>`, and `unjudged` an `<error>`. */
export function renderJunit(results: readonly SuiteResult[]): string {
  const suites = results.map((result) => ({
    name: escapeXml(toSingleLine(result.name)),
    tests: buildTestCases(result),
  }));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="digline" ${renderCountAttributes(suites.flatMap(({ tests }) => tests))}>`,
    ...suites.flatMap(({ name, tests }) => [
      `  <testsuite name="${name}" ${renderCountAttributes(tests)} skipped="${countMatches(tests, ({ skipped }) => skipped)}">`,
      tests.map((test) => renderTestCase(name, test)).join("\n"),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}

function buildTestCases(result: SuiteResult): TestCase[] {
  if (!result.summary) return [{ name: WHOLE_GATE, problem: { severity: "unjudged", message: result.failure } }];
  const problems = findRowProblems(result.summary);
  const getTestName = createTestNamer();
  return [
    { name: WHOLE_GATE, problem: findGateProblem(result.summary), output: result.summary.headline },
    ...result.summary.comparison.rows.map((row) => {
      const problem = problems.get(getPositionKey(row));
      return { name: getTestName(row.caseId, row.check), problem, skipped: !problem && row.after?.score == null };
    }),
  ];
}

function renderCountAttributes(tests: readonly TestCase[]): string {
  const countProblems = (severity: Problem["severity"]): number =>
    countMatches(tests, ({ problem }) => problem?.severity === severity);
  return `tests="${tests.length}" failures="${countProblems("worse")}" errors="${countProblems("unjudged")}"`;
}

function renderTestCase(suiteName: string, { name, problem, skipped, output }: TestCase): string {
  const openingTag = `    <testcase classname="${suiteName}" name="${escapeXml(name)}"`;
  if (!problem && output) return `${openingTag}><system-out>${escapeXml(output)}</system-out></testcase>`;
  if (!problem) return skipped ? `${openingTag}><skipped/></testcase>` : `${openingTag}/>`;
  const tag = problem.severity === "worse" ? "failure" : "error";
  const text = escapeXml(escapeControlCharacters(problem.message));
  return `${openingTag}><${tag} message="${text.split("\n")[0]}">${text}</${tag}></testcase>`;
}

/** Control characters in `text` must be escaped already. XML cannot encode a lone surrogate, U+FFFE or U+FFFF. */
function escapeXml(text: string): string {
  return text
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, "\ufffd");
}
