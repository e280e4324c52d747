// For each kind of file, its path and a command that reads it.
import { join } from "node:path";
import { keyOf } from "../../src/core/run/key.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { makeProject, REPO } from "../support/project.ts";

export const [BASELINE, RUN] = [buildRun({ a: createVerdict(0.9) }), buildRun({ a: createVerdict(0.6) })];
const RUNS = ".digline/acme/runs/support";

// Nothing here calls the target: each file is read, or refused, before that.
export const buildSuiteToml = (cases = "cases.json", extraToml = "") => `[suite]
tenant = "acme"
environment = "test"
name = "support"
cases = "${cases}"
artifacts = ["prompt.md"]
[target]
type = "http"
url = { env = "NO_SUCH_URL" }
output_path = "reply"
body = { id = "case.id" }
[[assertions]]
type = "is_json"
${extraToml}`;

const READERS = {
  run: [`${RUNS}/${keyOf(RUN)}.json`, "compare", "--suite", "support"],
  explained: [`${RUNS}/${keyOf(RUN)}.json`, "explain", "--suite", "support"],
  reported: [`${RUNS}/${keyOf(RUN)}.json`, "report", "--suite", "support"],
  baseline: [".digline/acme/baselines/support.json", "compare", "--suite", "support"],
  register: [".digline/acme/register/support.jsonl", "register", "--list"],
  import: ["results", "import", "results", "--suite", "other"],
  toml: ["suite.toml", "list"],
  env: [".env", "list"],
  artifact: ["prompt.md", "run"],
  ...Object.fromEntries(
    ["json", "jsonl", "yaml", "csv"].map((format) => [format, [`cases.${format}`, "register", "--list"]]),
  ),
};

/**
 * Creates a project with `content` as its file of kind `reader`. `read` runs the command and returns its resource usage
 * too.
 */
export function createReaderProject(reader, content) {
  const [file, ...args] = READERS[reader];
  const project = makeProject({
    "suite.toml": buildSuiteToml(file.startsWith("cases.") ? file : undefined),
    "cases.json": [{ id: "a" }],
    "prompt.md": "Hi",
  });
  project.store({ baseline: BASELINE, runs: [RUN] }).write({ [file]: content });
  const read = async (heapMegabytes) => {
    const preload = JSON.stringify(join(REPO, "test/faults/usage.cjs"));
    const env = {
      NODE_OPTIONS: `--max-old-space-size=${heapMegabytes} --require ${preload}`,
      USAGE: project.path("usage"),
    };
    const result = await project.start(args, env).done;
    return { ...result, usage: project.exists("usage") && JSON.parse(project.read("usage")) };
  };
  return { path: project.path(file), read };
}
