import { contains, defineSuite, faithfulness, fromVar, type JudgeFunction } from "digline";
import { answerQuestion, splitSentences } from "./app.js";

/** A simulated judge: each sentence is a claim, supported if the context holds it. */
const judge: JudgeFunction = ({ output, context }) => {
  const claims = splitSentences(output);
  const unsupported = claims.filter((claim) => !context.some((passage) => passage.includes(claim)));
  const reason = unsupported.length > 0 ? `the context does not say "${unsupported[0]}"` : "all are in the context";
  return { supported: claims.length - unsupported.length, total: claims.length, reason };
};

export default defineSuite({
  tenant: "example",
  environment: "local",
  name: "handbook",
  cases: "cases.yaml",
  target: ({ vars, sample }) => ({ input: vars.question, output: answerQuestion(vars.question, sample) }),
  artifacts: ["handbook.md", "settings.json"],
  samples: 5,
  minAgreement: "3/5",
  recordResponses: true,
  assertions: [
    // It must never fail, so it declares no rate.
    contains({ name: "fact", needle: fromVar("fact") }),
    faithfulness({ judge, threshold: 0.6, falseAlarmRate: 0.05 }),
  ],
});
