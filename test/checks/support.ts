import { aggregateSampleScores } from "../../src/checks/aggregate-samples.ts";
import { applyCheck } from "../../src/checks/apply.ts";

const signal = new AbortController().signal;
const context = { callJudge: async (judge, request) => judge(request), runUserCode: async (work) => work(signal) };

/** Computes the verdict of `check` on one case. A string in `answers` is shorthand for `{ output }`. */
export async function computeVerdict(check, answers, fields = {}, minAgreement = 1) {
  const testCase = { id: "one", vars: {}, context: [], metadata: {}, ...fields };
  const scores = [];
  for (const answer of [answers].flat()) {
    scores.push(await applyCheck(check, typeof answer === "string" ? { output: answer } : answer, testCase, context));
  }
  return aggregateSampleScores({ ...check, id: "id" }, scores, minAgreement);
}

export const computeStatus = async (check, answer, fields = {}) => (await computeVerdict(check, answer, fields)).status;

/** Creates a judge that returns `scores` in order, and abstains for each null. */
export function createScriptedJudge(...scores) {
  return () => {
    const score = scores.shift();
    return score === null ? { abstain: true, reason: "unsure" } : { score, reason: `gave ${score}` };
  };
}
