import { buildSuiteSource, makeProject } from "./project.ts";

/**
 * Creates a project with one case per entry of `scores`, which the judge returns as its score. A score of "throw" makes
 * the target fail. Every call to the target is logged in calls.log.
 */
export function createScoredProject(scores, fields = "") {
  const project = makeProject({
    "scores.json": scores,
    "prompt.md": "Be brief.\n",
    "suite.ts": buildScoredSource(fields),
  });
  return {
    ...project,
    rescore: (changed) => project.write({ "scores.json": changed }),
    calls: () => (project.exists("calls.log") ? project.read("calls.log").trim().split("\n") : []),
  };
}

export const buildScoredSource = (fields = "") =>
  buildSuiteSource(
    `cases: Object.keys(scores).map((id) => ({ id })),
    artifacts: ["prompt.md"],
    target({ id }) {
      fs.appendFileSync("calls.log", id + "\\n");
      if (scores[id] === "throw") throw new Error("the model is down");
      return String(scores[id]);
    },
    assertions: [d.llmRubric({ name: "helpful", rubric: "Is it helpful?", judge, threshold: 0.7, tolerance: 0.05 })],
    ...{ ${fields} }`,
    `import fs from "node:fs";
    const scores = JSON.parse(fs.readFileSync("scores.json", "utf8"));
    const judge = ({ output }) => ({ score: Number(output), reason: "The answer leaves out the 30-day limit." });`,
  );
