import { parse as parseCsv } from "csv-parse/sync";
import { expect, test, vi } from "vitest";
import { parse as parseYaml } from "yaml";
import { readPeerText, toJsonLines } from "../import/support.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { buildSpyEnv } from "../support/spy.ts";
import { assertCondition, CAMPAIGN_TIMEOUT_MS, runCampaign, storeAndCompare } from "./campaign.ts";
import { runInProcess, runOrThrow } from "./in-process.ts";

// Spawning git would take longer than the command itself.
vi.mock("../../src/system/git.ts", () => import("./git-mock.ts"));

const CAMPAIGN_OPTIONS = { timeout: CAMPAIGN_TIMEOUT_MS };

const CASES = [
  { id: "a", vars: { q: "Where, please?", word: "days" }, expected: "30 days", label: "positive", group: "g" },
  { id: "b", vars: { q: "When?", word: "30" }, expected: "30 days", label: "negative", context: ["Policy"] },
  { id: "c", vars: { q: "Why?", word: "0" }, expected: "30 days", label: "positive", suspended: "later" },
];

const CASE_FILES = {
  json: [JSON.stringify(CASES, null, 1), JSON.parse],
  jsonl: [toJsonLines(CASES), (text) => text.split(/[\r\n]/).filter((line) => line.trim())],
  yaml: [
    `- &a\n  id: a\n  vars: &v {q: "Where, please?", word: days}\n  expected: 30 days\n  label: positive
- <<: *a\n  id: b\n  label: negative\n  context:\n    - |\n      Policy\n  metadata: {n: 1.0, m: [1, 2]}
- {id: c, vars: *v, expected: 30 days, label: positive, suspended: later}\n`,
    (text) => parseYaml(text, { merge: true, logLevel: "silent" }),
  ],
  csv: [
    `id,q,word,expected,label,context,suspended,metadata\na,"Where, please?",days,30 days,positive,,no,
b,When?,30,30 days,negative,"[""Policy""]",,"{""n"":1}"\nc,Why?,0,30 days,positive,,later,\n`,
    (text) => {
      const rows = parseCsv(text.replace(/\r\n?/g, "\n"), { relax_column_count: true, relax_quotes: true, bom: true });
      return rows
        .slice(rows.findIndex((row) => row.some((cell) => /^\s*id\s*$/i.test(cell))) + 1)
        .filter((row) => row.join("").trim());
    },
  ],
};

// The URL is in an environment variable, so that no mutant can contain another one.
const buildSuiteToml = (cases) => `[suite]
tenant = "acme"
environment = "test"
name = "support"
cases = "${cases}"
record_responses = true
artifacts = ["prompt.md"]
pinned = ["prompt.md"]
samples = 1
retries = 0

[target]
type = "http"
url = { env = "ECHO" }
output_path = "reply"
cost_path = "usd"
headers = { Accept = "json" }
body = { question = "case.vars.q", n = 1.0 }

[[assertions]]
type = "contains"
needle = { var = "word" }

[[assertions]]
type = "levenshtein"
threshold = 0.9
tolerance = 0.01

[[assertions]]
type = "regex"
name = "digits"
pattern = "^[0-9]+ "

[[assertions]]
type = "accuracy"
over = "digits"
threshold = 0.5
tolerance = 0.0
`;

const MORE_CHECKS = `
[[assertions]]
type = "json_schema"
schema = { type = "object", required = ["a"], properties = { a = { type = "string", pattern = "x" } } }

[[assertions]]
type = "llm_rubric"
rubric = "Kind?"
judge = "openai/mini"
threshold = 0.7
tolerance = 0.05
false_alarm_rate = 0.05

[[assertions]]
type = "tool_called_with"
tool = "find"
arguments = { id = { var = "q" }, n = 1 }

[[assertions]]
type = "length"
minimum = 1
maximum = 80
unit = "words"

[[assertions]]
type = "cost_budget"
max_usd = 0.01
tolerance = 0.1

[targets.model]
type = "provider"
provider = "openai/mini"
prompt_file = "prompt.md"
max_tokens = 300
temperature = 0.2
`;

/** Creates a suite with a baseline, whose target now fails every check. */
async function createRegressedProject(format = "json") {
  let reply = "30 days";
  vi.stubEnv("ECHO", (await startServer(() => ({ reply, usd: 0.001 }))).url);
  const cases = `cases.${format}`;
  const project = makeProject({
    [cases]: CASE_FILES[format][0],
    "suite.toml": buildSuiteToml(cases),
    "prompt.md": "Hi\n",
  });
  await runOrThrow(project, "promote", "--run", await runOrThrow(project, "run"), "--replacing", "none");
  reply = "no";
  expect((await runInProcess(project, "gate")).code).toBe(1);
  return project;
}

test.each(Object.keys(CASE_FILES))("mutated cases in %s", CAMPAIGN_OPTIONS, async (format) => {
  const project = await createRegressedProject(format);
  const subject = { subject: "case files", share: 0.04, project, file: `cases.${format}` };
  await runCampaign(subject, async ({ digline, random, text, isOneEdit }) => {
    if ((await digline("show", "a")).code === 64) return false;
    const stored = random.chance(0.3) ? await storeAndCompare(digline, project, "run") : undefined;
    if (stored === undefined) return true;
    assertCondition(stored.code !== 0 || !isOneEdit, "false green: two cases got worse");
    const cases = CASE_FILES[format][1](text.replace(/^\ufeff/, "")).length;
    assertCondition(stored.run.results.length === cases, `${stored.run.results.length} cases ran, of ${cases}`);
    return true;
  });
});

test("a mutated TOML suite", CAMPAIGN_OPTIONS, async () => {
  const project = await createRegressedProject();
  const subject = { subject: "TOML suites", share: 0.06, project, file: "suite.toml" };
  await runCampaign(subject, async ({ digline, random, isOneEdit }) => {
    const { code } = await digline("compare");
    assertCondition(code !== 0, "false green: the stored run is worse");
    if (code === 64 || random.chance(0.5)) return code !== 64;
    const stored = await storeAndCompare(digline, project, "run");
    assertCondition(stored?.code !== 0 || !isOneEdit, "false green: three checks got worse");
    return true;
  });
  // This one names a model, so it is only ever loaded.
  project.write({
    "suite.toml":
      buildSuiteToml("cases.json").replace("samples = 1", 'samples = 3\nmin_agreement = "2/3"') + MORE_CHECKS,
  });
  await runOrThrow(project, "list");
  await runCampaign(subject, async ({ digline }) => (await digline("show", "a")).code === 0);
});

test("a mutated journal", CAMPAIGN_OPTIONS, async () => {
  const project = await createRegressedProject();
  const plan = { log: project.path("steps.log") };
  const start = (spyOptions) =>
    project.start(["run"], { ECHO: process.env.ECHO, ...buildSpyEnv({ now: Date.now(), ...spyOptions }) }).done;
  await start(plan);
  await start({
    killAt:
      project
        .read("steps.log")
        .split("\n")
        .findLastIndex((step) => step.startsWith("rename")) + 1,
  });
  const file = `.digline/${Object.keys(project.snapshot()).find((name) => name.endsWith(".jsonl"))}`;
  const original = project.read(file);
  for (const corrupted of [
    original.replace('"git_commit":null', '"git_commit":[]'),
    original.replace('"reason":', '"x":'),
  ])
    expect((await runInProcess(project.write({ [file]: corrupted }), "run", "--resume")).stderr).toMatch(
      /jsonl, line \d: /,
    );
  project.write({ [file]: original });
  await runCampaign({ subject: "journals", share: 0.05, project, file }, async ({ digline, isOneEdit }) => {
    const stored = await storeAndCompare(digline, project, "run", "--resume");
    if (stored === undefined) return false;
    assertCondition(stored.code !== 0 || !isOneEdit, "false green: two cases got worse");
    assertCondition(stored.run.results.map((result) => result.case_id).join() === "a,b,c", "the run has other cases");
    return true;
  });
});

const ROWS = [
  { case: "a", check: "tone", score: 0.8, threshold: 0.7, reason: "Fine", input: "Why?", output: "So." },
  { case: "a", check: "tone", score: 0.6, threshold: 0.7, reason: "Terse", input: "Why?", output: "No." },
  { case: "b", check: "tone", score: 0.5, threshold: 0.7, reason: "Rude", input: "How?", output: "Go." },
  { case: "c", check: "fact", score: "fail", threshold: 1, reason: "Wrong", input: "Who?", output: "Me." },
];
const IMPORTS = [
  ["csv", 0.04, () => [Object.keys(ROWS[0]), ...ROWS.map(Object.values)].map((row) => `${row}\n`).join("")],
  ["jsonl", 0.03, () => toJsonLines(ROWS)],
  ["json", 0.02, () => JSON.stringify(ROWS)],
  ["json", 0.02, () => readPeerText("promptfoo-before.json")],
  ["jsonl", 0.02, () => readPeerText("promptfoo-after.jsonl")],
  ["json", 0.02, () => readPeerText("evalite0-after.json")],
  ["json", 0.02, () => readPeerText("evalite1-after.json")],
  ["json", 0.02, () => readPeerText("vitest-after.json")],
];

const toPerfectVerdict = ({ samples, sample_min, sample_max, ...verdict }) => ({
  ...verdict,
  score: 1,
  status: "pass",
  metadata: {},
});

test.each(IMPORTS)("a mutated import %#, in %s", CAMPAIGN_OPTIONS, async (format, share, getContent) => {
  const project = makeProject({ results: getContent() });
  const importArgs = ["import", project.path("results"), "--suite", "support", "--tenant", "acme"];
  const run = project.storedRun((await runInProcess(project, ...importArgs)).stdout.trim());
  // Against a perfect baseline several cases regress, and no single edit of the file can hide them all.
  const results = run.results.map((result) => ({ ...result, verdicts: result.verdicts.map(toPerfectVerdict) }));
  project.store({ baseline: { ...run, results } });
  expect(run.results.filter(({ verdicts }) => verdicts.some(({ score }) => score < 1)).length).toBeGreaterThan(1);

  await runCampaign(
    { subject: "imports", share, project, file: "results", format },
    async ({ digline, random, isOneEdit }) => {
      const stored = await storeAndCompare(digline, project, ...importArgs);
      assertCondition(stored?.code !== 0 || !isOneEdit, "false green: several cases got worse");
      if (stored && random.chance(0.1)) await digline("report", "--run", stored.key);
      return stored;
    },
  );
});

test("a mutated imported run is readable, and never hides the next run", CAMPAIGN_OPTIONS, async () => {
  const project = await createRegressedProject();
  const key = await runOrThrow(project, "run", "--out", project.path("run.json"));
  await runOrThrow(project, "delete", "--run", key);
  for (const created_at of ["9999-01-01T00:00:00+00:00", "2099-01-01T00:00:00+09:00", "2099-13-45"]) {
    project.write({ "late.json": { ...JSON.parse(project.read("run.json")), created_at } });
    expect((await runInProcess(project, "import", project.path("late.json"))).stderr).toContain("is not a time");
  }
  await runCampaign({ subject: "imports", share: 0.02, project, file: "run.json" }, async ({ digline }) => {
    const stored = await storeAndCompare(digline, project, "import", project.path("run.json"));
    if (stored === undefined || stored.key === key) return stored;
    const next = (await digline("run")).stdout.trim();
    const latest = (await digline("compare", "--json")).json().run_key;
    assertCondition(latest === next, `latest is still ${latest}`);
    return true;
  });
});
