import { custom, defineSuite, modelTarget } from "digline";

/** The highest word count that still scores 1. */
const MAX_WORD_COUNT = 6;

export default defineSuite({
  tenant: "example",
  environment: "local",
  name: "capitals",
  cases: "cases.json",
  target: modelTarget({
    model: `openai/${process.env.MODEL_NAME ?? "local"}`,
    baseUrl: process.env.MODEL_URL ?? "http://127.0.0.1:8080/v1",
    promptFile: "prompt.md",
    temperature: 0.7,
    maxTokens: 24,
  }),
  samples: 5,
  minAgreement: "3/5",
  recordResponses: true,
  assertions: [
    custom({
      name: "right_and_brief",
      accepts: ["text"],
      threshold: 0.5,
      falseAlarmRate: 0.05,
      score({ output, expected }) {
        const quoted = JSON.stringify(output.trim());
        if (!output.includes(String(expected))) return { score: 0, reason: `${quoted} does not name ${expected}` };
        const wordCount = output.trim().split(/\s+/).length;
        return { score: Math.min(1, MAX_WORD_COUNT / wordCount), reason: `${quoted} takes ${wordCount} words` };
      },
    }),
  ],
});
