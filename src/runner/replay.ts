import type { Answer } from "../core/run/case.ts";
import { keyOf } from "../core/run/key.ts";
import type { CaseResult, CheckScore, Run, StoredResponse } from "../core/run/run.ts";
import { getRunMetadata } from "../core/run/run.ts";
import { callsTarget } from "../core/run/run-plan.ts";
import { createErrorScore } from "../core/run/sampling.ts";
import type { SampleLine } from "../format/stored/journal-lines.ts";
import type { Suite, SuiteCheck } from "../suite/suite.ts";
import { getErrorMessage, quoteText, Refusal } from "../util/errors.ts";
import { canReplay, getAlteration, replayAnswer, withReplayMetadata } from "./responses.ts";

/**
 * The samples that `rejudge` starts from: the recorded answers of `source`, unscored. A check that cannot replay an
 * answer keeps its earlier score. Refuses unless every case has all its answers.
 */
export function loadReplaySamples(source: Run, suite: Suite): SampleLine[] {
  const resultsById = new Map(source.results.map((result) => [result.case_id, result]));
  const hasMetadata = getRunMetadata(source).records_answer_metadata;
  return suite.cases.filter(callsTarget).flatMap(({ id }) => {
    const result = resultsById.get(id);
    const responses = result?.responses ?? [];
    try {
      assertReplayable(responses, suite);
    } catch (error) {
      throw new Refusal(
        "incompatible",
        `Cannot rejudge run ${keyOf(source)}: case ${quoteText(id)} ${getErrorMessage(error)}.`,
        {
          remedy: "Make a new run of these cases with `recordResponses` (`record_responses` in TOML).",
        },
      );
    }
    return responses.map((stored, index): SampleLine => {
      const response = hasMetadata
        ? stored
        : withReplayMetadata(stored, { altered: getAlteration(stored), metadata_unknown: true });
      const kept = suite.checks
        .filter((check) => !canReplay(response, check))
        .map((check) => [check.id, getKeptScore(result as CaseResult, index, check)]);
      return {
        kind: "sample",
        case_id: id,
        index,
        response,
        scores: kept.length > 0 ? Object.fromEntries(kept) : undefined,
      };
    });
  });
}

function assertReplayable(responses: readonly StoredResponse[], { samples, checks }: Suite): void {
  if (responses.length === 0) throw new Error("has no recorded answer");
  if (responses.length !== samples) throw new Error(`has ${responses.length} answers, and the suite takes ${samples}`);
  if (responses.some(({ withheld }) => withheld)) throw new Error("has its answers withheld");
  const toolCheck = checks.find(({ reads }) => reads === "tools");
  for (const response of responses.filter(({ oversize }) => !oversize)) {
    if (response.output === undefined) throw new Error("has a response without `output`");
    const { tools, modelSteps } = parseResponse(response);
    if (toolCheck && tools === undefined && modelSteps === undefined)
      throw new Error(`has no recorded tool calls, which ${quoteText(toolCheck.name)} reads`);
  }
}

function parseResponse(response: StoredResponse): Answer {
  try {
    return replayAnswer(response);
  } catch (error) {
    throw new Error(`has a corrupt response (${getErrorMessage(error)})`);
  }
}

function getKeptScore({ responses = [], verdicts }: CaseResult, index: number, check: SuiteCheck): CheckScore {
  const stored = responses[index]?.metadata?.scores?.[check.id];
  if (stored) return { ...stored, judge_samples: undefined, retry: undefined };
  // Without stored scores, the verdict has them only if it lists one for each answer.
  const verdict = verdicts.find(({ assertion_id: id }) => id === check.id);
  const scores = responses.length === 1 ? [verdict?.score] : verdict?.samples;
  const isListed = scores?.length === responses.length && verdict?.metadata.at_least === undefined && !check.atLeast;
  const score = isListed ? scores[index] : undefined;
  if (score != null) return { score, reason: `kept from the source run: ${verdict?.reason}` };
  return createErrorScore("the recorded answer was masked or truncated, and has no earlier score from this check");
}
