// Generates projects from `SEED`, and fills their stores with real runs against a loopback server.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { formatTimestamp, keyOf } from "../../src/core/run/key.ts";
import { createSeededRandom } from "../../src/core/statistics/random.ts";
import { buildDiglineCommand, captureOutput, WORK_DIRECTORY, writeFiles } from "./harness.ts";
import { limitSize } from "./options.ts";

export const SEED = Number(process.env.SEED ?? Math.floor(Math.random() * 1e9));
export const random = createSeededRandom(SEED);
export const BASELINE_FILE = ".digline/bench/baselines/suite.json";
export const RUNS_DIRECTORY = ".digline/bench/runs/suite";

const generateWord = () => Math.floor(random() * 36 ** (3 + random() * 5)).toString(36);
export const generateWords = (count) => Array.from({ length: count }, generateWord).join(" ");

/** The server omits the greeting for about `regressionLevel` in 36 questions. */
let regressionLevel = 0;
/** Responds with a greeting and the question less its first 0 to 2 characters. `/slow` responds after 50 ms. */
const server = createServer(async (request, response) => {
  const { question = "" } = JSON.parse((await text(request)) || "{}");
  const greeting = question.charCodeAt(0) % 36 < regressionLevel ? "" : "Hello. ";
  const sendResponse = () =>
    response.end(JSON.stringify({ text: `${greeting}${question.slice(Math.floor(random() * 3))}` }));
  if (request.url === "/slow" && request.method === "POST") setTimeout(sendResponse, 50);
  else sendResponse();
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");

const buildChecks = (checkOptions) =>
  [
    { type: "contains", needle: "Hello" },
    { type: "regex", pattern: "[a-z0-9]+ [a-z0-9]+" },
    { type: "length", minimum: 5, maximum: 400 },
    { type: "levenshtein", threshold: 0.5, tolerance: 0.1 },
  ].map((check) => ({ ...check, ...checkOptions }));

const formatTomlFields = (fields) =>
  Object.entries(fields)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("");

let projectCount = 0;

/** Writes a project with a TOML suite of four checks and its TypeScript equivalent. Returns the project root. */
export function createProject({ cases, samples = 1, checkOptions = {}, path = "/", settings = {} }) {
  const url = `http://127.0.0.1:${server.address().port}${path}`;
  const suite = { tenant: "bench", environment: "test", name: "suite", cases: "cases.json", artifacts: ["prompt.md"] };
  const sampling = samples > 1 ? { samples, min_agreement: `${Math.ceil(samples / 2)}/${samples}` } : {};
  return writeFiles(join(WORK_DIRECTORY, `project-${projectCount++}`), {
    "prompt.md": `${generateWords(12)}\n`.repeat(20),
    "cases.json": Array.from({ length: limitSize(cases) }, (_, index) => {
      const question = generateWords(8);
      return { id: `${generateWord()}-${index}`, vars: { question }, expected: `Hello. ${question}` };
    }),
    "suite.toml": `[suite]\n${formatTomlFields({ ...suite, ...sampling, ...settings })}
      [target]\n${formatTomlFields({ type: "http", url, output_path: "text" })}body = { question = "case.vars.question" }
      ${buildChecks(checkOptions)
        .map((check) => `[[assertions]]\n${formatTomlFields(check)}`)
        .join("\n")}`,
    "equivalent.ts": `import * as d from "digline";
      export default d.defineSuite({ ...${JSON.stringify(suite)},
        target: d.httpTarget({ url: "${url}", outputPath: "text", body: { question: "case.vars.question" } }),
        assertions: [${buildChecks(checkOptions).map(({ type, ...options }) => `d.${type}(${JSON.stringify(options)})`)}] });`,
  });
}

/** Creates a project with a baseline and a later run in which about 5% of cases regressed, or 50% below 100 cases. */
export async function createGatedProject(options, prepare = async (_root) => {}) {
  const root = createProject(options);
  await prepare(root);
  const executeRun = () => captureOutput(root, buildDiglineCommand("run", "--concurrency", "32"));
  const firstKey = await executeRun();
  await captureOutput(root, buildDiglineCommand("promote", "--run", firstKey, "--replacing", "none"));
  fs.appendFileSync(join(root, "prompt.md"), "Skip the greeting.\n");
  regressionLevel = limitSize(options.cases) < 100 ? 18 : 2;
  const secondKey = await executeRun();
  regressionLevel = 0;
  fs.copyFileSync(join(root, BASELINE_FILE), join(root, "baseline.json"));
  return { root, firstKey, secondKey, files: [`${RUNS_DIRECTORY}/${secondKey}.json`, BASELINE_FILE] };
}

/** Adds backdated copies of both runs and their evidence files until the store has `runCount` runs. */
export function fillHistory({ root, firstKey, secondKey }, runCount) {
  const readRunFile = (name) => fs.readFileSync(join(root, RUNS_DIRECTORY, name), "utf8");
  const sources = [firstKey, secondKey].map((key) => ({
    key,
    run: readRunFile(`${key}.json`),
    evidence: readRunFile(`.evidence/${key}.json`),
  }));
  const { config_hash } = JSON.parse(sources[0].run);
  for (let index = 2; index < limitSize(runCount); index++) {
    const { key, run, evidence } = sources[index % 2];
    const created_at = formatTimestamp(1.7e15 + index * 3_600_000_001);
    const copyKey = keyOf({ created_at, config_hash });
    writeFiles(join(root, RUNS_DIRECTORY), {
      [`${copyKey}.json`]: run.replace(/"created_at": "[^"]+"/, `"created_at": "${created_at}"`),
      [`.evidence/${copyKey}.json`]: evidence.replaceAll(key, copyKey),
    });
  }
}

export async function commitAll(root) {
  for (const args of [
    ["init"],
    ["add", "."],
    ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "bench"],
  ]) {
    await captureOutput(root, ["git", ...args]);
  }
}
