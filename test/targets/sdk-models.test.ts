import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { buildSuiteSource, makeProject, REPO } from "../support/project.ts";

const getModuleUrl = (path) => JSON.stringify(pathToFileURL(join(REPO, "node_modules/ai/dist", path)).href);

/** A suite of cases a and b, which the model `$MODEL_<id>` answers, by default `small`. */
function createSdkProject() {
  const project = makeProject({
    "suite.mjs": buildSuiteSource(
      `cases: [{ id: "a" }, { id: "b" }], assertions: [d.contains({ needle: "ok" })],
      target: async ({ id }) =>
        d.priced(await generateText({ model: createModel(id), prompt: "?" }), { inputPerMtok: 1, outputPerMtok: 4 })`,
      `import { generateText } from ${getModuleUrl("index.js")};
      const createModel = (id) => ({
        specificationVersion: "v3",
        provider: "mock",
        modelId: process.env["MODEL_" + id] ?? "small",
        supportedUrls: {},
        doGenerate: async () => ({
          content: [{ type: "text", text: "ok" }],
          finishReason: { unified: "stop" },
          usage: { inputTokens: { total: 5 }, outputTokens: { total: 1 } },
          warnings: [],
        }),
      });`,
    ),
  });
  return { ...project, runWithEnv: (env, ...args) => project.start(args, env).done };
}

test("a model swap behind priced() is shown, and a model for each case is no error", async () => {
  const project = createSdkProject();
  await project.approve();
  expect(await project.runWithEnv({ MODEL_a: "large", MODEL_b: "large" }, "gate")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("model small → large"),
  });
  expect(await project.runWithEnv({ MODEL_b: "large" }, "gate")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("model small → large, small"),
  });
});

test("shards that used different models join into one run", async () => {
  const project = createSdkProject();
  const files = ["1.json", "2.json"];
  for (const [index, file] of files.entries()) {
    const { code, stderr } = await project.runWithEnv(
      { MODEL_b: "large" },
      "run",
      "--shard",
      `${index + 1}/2`,
      "--out",
      file,
    );
    expect(code, stderr).toBe(0);
  }
  const { code, stdout, stderr } = await project.digline("import", ...files);
  expect(code, stderr).toBe(0);
  expect(project.storedRun(stdout.trim()).target_config.values.model).toBe("large, small");
});
