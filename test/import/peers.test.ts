import { expect, test } from "vitest";
import { createImportProject, getCaseScores, readPeerJson, readPeerText } from "./support.ts";

test.each([
  ["promptfoo-before.json", "promptfoo-after.jsonl", [8, 2, 2], "refund-window [bot-b, plain]"],
  ["evalite0-before.json", "evalite0-after.json", [2, 1, 1], "How long do I have to ask for a refund?"],
  ["evalite1-before.json", "evalite1-after.json", [20, 0, 0], "How long do I have to ask for a refund?"],
  ["vitest-before.json", "vitest-after.json", [2, 1, 1], "support-bot refund-window"],
])(
  "%s against %s has the correct counts and reports the regression",
  async (before, after, [pass, fail, error], regressedCase) => {
    const project = createImportProject();
    const first = await project.baseline(readPeerText(before), "--threshold", "0.7");
    expect(first.cases).toEqual({ pass: pass + fail + error, fail: 0, error: 0 });

    const { code, stdout, cases, key } = await project.gate(readPeerText(after));
    expect(cases).toEqual({ pass, fail, error });
    expect(code).toBe(1);
    expect(stdout).toContain(`${regressedCase} · helpfulness  0.91 → 0.78`);
    expect(stdout).not.toMatch(/missing|added|edited|threshold \d/);
    expect((await project.digline("diff", first.key, key)).code).toBe(0);
  },
);

test("evalite's trials are samples, and its inputs are recorded", async () => {
  const { run } = await createImportProject().import(readPeerText("evalite0-before.json"));
  expect(run.results[0].verdicts[3].samples).toEqual([0.91, 0.91]);
  expect(run.results[0].responses[1]).toMatchObject({ input: "How long do I have to ask for a refund?", kind: "text" });
});

test.each([
  [readPeerText("vitest.junit.xml"), "a JUnit report, which has no scores"],
  [readPeerText("promptfoo-before.json").slice(0, 5000), "results: not valid JSON"],
  [readPeerText("promptfoo-after.jsonl").slice(0, -20), "The file appears to be truncated"],
  ["<<<<<<< HEAD\n{}\n=======\n[]\n>>>>>>> other\n", "merge conflict at line 1"],
  ["", "is empty"],
  [`> vitest run\n\n${readPeerText("vitest-before.json")}`, "other text before its JSON"],
  [{ name: "app", version: "1.0.0" }, "digline imports its own runs"],
  [{ run: { createdAt: "" }, evals: [] }, "holds no results"],
  [{ run: { createdAt: "" }, evals: [{ name: "a", status: "success", results: [{}] }] }, "evals[0].results[0].status"],
  [{ success: true, startTime: 1, testResults: [] }, "a vitest report with no scores"],
])("invalid file %# is refused, and nothing is stored", async (content, reason) => {
  const project = createImportProject();
  expect(await project.attempt(content)).toMatchObject({ code: 64, stderr: expect.stringContaining(reason) });
  expect(project.exists(".digline")).toBe(false);
});

test("evalite: an errored or unfinished row errors each of the common checks", async () => {
  const file = readPeerJson("evalite0-after.json");
  file.evals[0].results[0].status = "running";
  const { run } = await createImportProject().import(file);
  const errored = { keyword: null, "no-disclaimer": null, ticket: null, helpfulness: null };
  expect(getCaseScores(run, "When will my order arrive?")).toEqual(errored);
  expect(getCaseScores(run, "How long do I have to ask for a refund?")).toEqual(errored);
});

const getFirstTest = (file) => file.testResults[0].assertionResults[0];
const createFailureMutation = (message) => (file) =>
  Object.assign(getFirstTest(file), { status: "failed", failureMessages: [message] });

test.each([
  ["a plain expect fails", createFailureMutation("AssertionError: expected 'no' to contain '30 days'\n    at x"), 1],
  ["a judge throws", createFailureMutation("TypeError: fetch failed"), 2],
  ["a test is skipped", (file) => Object.assign(getFirstTest(file), { status: "skipped", meta: {} }), 2],
  ["a test never ends", (file) => Object.assign(getFirstTest(file), { status: "pending" }), 2],
  ["a hook fails", (file) => Object.assign(file.testResults[0], { status: "failed" }), 2],
  [
    "a new file fails to load",
    (file) => file.testResults.push({ name: "/b.eval.ts", status: "failed", message: "oops", assertionResults: [] }),
    2,
  ],
])("vitest-evals: the gate fails regardless of the flags when %s", async (_, mutateFile, code) => {
  const project = createImportProject();
  await project.baseline(readPeerText("vitest-before.json"), "--threshold", "0", "--tolerance", "1");
  const file = readPeerJson("vitest-before.json");
  mutateFile(file);
  expect((await project.gate(file)).code).toBe(code);
});
