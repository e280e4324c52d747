import { readFileSync } from "node:fs";
import { contains, defineSuite, fromVar, functionTarget, length, type Target } from "digline";

/** A simulated model: told to use one sentence, it keeps the first. A real one is `modelTarget({ model, promptFile })`. */
function createSummaryTarget(promptFile: string): Target {
  const prompt = readFileSync(new URL(promptFile, import.meta.url), "utf8");
  return functionTarget({
    artifacts: [promptFile],
    answer: ({ vars }) => ({
      input: prompt + vars.ticket,
      output: prompt.includes("one sentence") ? vars.ticket.replace(/\. .*/, ".") : vars.ticket,
    }),
  });
}

export default defineSuite({
  tenant: "example",
  environment: "local",
  name: "summaries",
  cases: "cases.jsonl",
  targets: { full: createSummaryTarget("full.md"), brief: createSummaryTarget("brief.md") },
  recordResponses: true,
  assertions: [
    contains({ name: "order_number", needle: fromVar("order") }),
    length({ name: "short", maximum: 12, unit: "words" }),
  ],
});
