import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const suite = buildSuiteSource(
  `recordResponses: true, cases: [{ id: "a" }], target: () => "hi", assertions: [d.contains({ needle: "hi" })]`,
);

test.each([22, 25])(
  "a document of schema %i is compared, registered and promoted without losing fields",
  async (schema) => {
    const project = makeProject({ "suite.ts": suite });
    const run = { ...project.storedRun(await project.run()), schema_version: schema };
    const [result] = run.results;
    Object.assign(result.verdicts[0], { origin: "builtin", check_type: "contains" });
    Object.assign(result.responses[0], { finish: "stop", tools: [], steps: [{ index: 0, actor: "model" }] });
    run.target_config = { named: [] };
    run.excluded_at_promotion = [{ case_id: "gone", by: "ci", at: run.created_at }];
    project.store({ runs: [run] });

    for (const command of [
      ["promote", "--run", keyOf(run), "--replacing", "none"],
      ["compare", "--run", keyOf(run)],
      ["register", "--run", keyOf(run), "--disposition", "accepted"],
      ["migrate"],
    ]) {
      expect(await project.digline(...command)).toMatchObject({ code: 0 });
    }
    expect(project.storedRun(keyOf(run))).toEqual(run);
    const { content: _content, case_inputs: _caseInputs, ...approvedMetadata } = run.metadata.digline;
    expect(JSON.parse(project.read(".digline/acme/baselines/support.json"))).toEqual({
      ...run,
      metadata: { digline: approvedMetadata },
      results: [{ ...result, responses: undefined }],
      promoted_at: expect.any(String),
    });
  },
);
