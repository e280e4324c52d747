import { getScores, type Run, type Verdict } from "../core/run/run.ts";
import { aggregateOutputScores, buildVerdict, createErrorScore, getStatus } from "../core/run/sampling.ts";
import { countMatches } from "../util/collections.ts";
import { quoteText, Refusal } from "../util/errors.ts";
import type { RuleResolver } from "./check-limits.ts";
import { createSuffixCounter, type NamedCase } from "./naming.ts";
import type { Attempt, Grade } from "./results.ts";

const MAX_SAMPLES = 10_000;

interface VerdictContext {
  readonly resolveRule: RuleResolver;
  readonly baseline: Run | undefined;
  /** True if the file may be truncated; a check with fewer samples than in `baseline` is then an error. */
  readonly mayBeTruncated: boolean;
}

type GradeRule = Omit<Grade, "score">;

/** Returns a function that builds the verdicts of one of `cases`. */
export function createVerdictBuilder(
  cases: readonly NamedCase[],
  { resolveRule, baseline, mayBeTruncated }: VerdictContext,
): (namedCase: NamedCase) => Verdict[] {
  const baselineVerdicts = new Map(baseline?.results.map((result) => [result.case_id, result.verdicts]));
  let commonChecks: GradeRule[] | undefined;

  /** An errored row lists no checks. Use those of a scored attempt, else the baseline's, else the common checks. */
  const getExpectedChecks = ({ id, attempts }: NamedCase): readonly GradeRule[] => {
    const scoredChecks = attempts.find(isScored)?.grades;
    const baselineChecks = baselineVerdicts
      .get(id)
      ?.map(({ assertion, threshold }) => ({ check: assertion, threshold }));
    commonChecks ??= findCommonChecks(cases);
    const rules = commonChecks;
    return (
      scoredChecks ??
      baselineChecks?.map((check) => rules.find((rule) => rule.check === check.check) ?? check) ??
      commonChecks
    );
  };

  const getGrades = (namedCase: NamedCase, attempt: Attempt): readonly Grade[] =>
    isScored(attempt)
      ? suffixDuplicateNames(attempt.grades)
      : addErrorGrades(attempt, suffixDuplicateNames(getExpectedChecks(namedCase)));

  return (namedCase) => {
    const [firstAttempt, secondAttempt] = namedCase.attempts as [Attempt, Attempt?];
    const byCheck = secondAttempt
      ? Map.groupBy(
          namedCase.attempts.flatMap((attempt) => getGrades(namedCase, attempt)),
          ({ check }) => check,
        ).values()
      : getGrades(namedCase, firstAttempt).map((grade) => [grade]);
    const baselineByCheck = Map.groupBy(
      (mayBeTruncated && baselineVerdicts.get(namedCase.id)) || [],
      ({ assertion }) => assertion,
    );
    return [...byCheck].map((samples) => {
      const baselineVerdict = baselineByCheck.get((samples[0] as Grade).check)?.[0];
      return aggregateGrades(samples, resolveRule, baselineVerdict ? getScores(baselineVerdict).length : 0);
    });
  };
}

function isScored({ failure, grades }: Attempt): boolean {
  return failure === undefined && grades.length > 0;
}

function getCheckNames(checks: readonly GradeRule[]): Set<string> {
  return new Set(checks.map(({ check }) => check));
}

/** The checks that every scored attempt has. */
function findCommonChecks(cases: readonly NamedCase[]): GradeRule[] {
  const scored = cases.flatMap(({ attempts }) => attempts.filter(isScored));
  const checkNameSets = scored.map(({ grades }) => getCheckNames(grades));
  const common = scored[0]?.grades.filter(({ check }) => checkNameSets.every((names) => names.has(check)));
  return common?.length ? common : [{ check: "answer" }];
}

/** Appends a numeric suffix to duplicate names: on one answer they are separate checks, not samples. */
function suffixDuplicateNames<Check extends GradeRule>(checks: readonly Check[]): readonly Check[] {
  if (getCheckNames(checks).size === checks.length) return checks;
  const getSuffix = createSuffixCounter();
  return checks.map((grade) => {
    const suffix = getSuffix(grade.check);
    return suffix ? { ...grade, check: grade.check + suffix } : grade;
  });
}

function addErrorGrades(
  { grades, failure = "it has no scores" }: Attempt,
  expectedChecks: readonly GradeRule[],
): Grade[] {
  const existingGrades = suffixDuplicateNames(grades);
  const present = getCheckNames(existingGrades);
  const missingChecks = expectedChecks.filter(({ check }) => !present.has(check));
  return [...existingGrades, ...missingChecks.map((check) => ({ ...check, score: createErrorScore(failure) }))];
}

function aggregateGrades(samples: readonly Grade[], resolveRule: RuleResolver, baselineSampleCount: number): Verdict {
  const rule = resolveRule(samples[0] as Grade);
  if (samples.length > MAX_SAMPLES) {
    throw new Refusal(
      "limit_exceeded",
      `One case has ${samples.length} samples of check ${quoteText(rule.name)}, over the limit of ${MAX_SAMPLES}.`,
      { remedy: "Rows with the same case name are samples of one case. Give each case a distinct name." },
    );
  }
  const scores = samples.map(({ score }) => score);
  const errors = scores.filter(({ score }) => score === null);
  if (errors[0] && scores.length > 1) {
    return buildVerdict(
      rule,
      createErrorScore(`${errors.length} of ${scores.length} samples errored: ${errors[0].reason}`),
    );
  }
  if (!errors[0] && scores.length < baselineSampleCount) {
    const truncationReason = `the file has ${scores.length} of the baseline's ${baselineSampleCount} samples. If it is whole, import it with --rows`;
    return buildVerdict(rule, createErrorScore(truncationReason));
  }
  const aggregated = aggregateOutputScores(rule, scores, 0);
  // The source tool failed it under a threshold that the file does not record, so it must not become a pass.
  const contradictsSource =
    countMatches(samples, ({ failed }) => failed) * 2 > samples.length &&
    getStatus(aggregated.score, rule.threshold) === "pass";
  return buildVerdict(contradictsSource ? { ...rule, threshold: 1 } : rule, aggregated);
}
