import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { redact } from "../../src/core/run/redact.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const buildSampledSuite = (answers, question = "How do I return it?") =>
  buildSuiteSource(
    `cases: [{ id: "returns", vars: { question: ${JSON.stringify(question)} } }, { id: "hours" }],
    samples: 3, minAgreement: "2/3", recordResponses: true,
    target: ({ vars }) => (vars.question ? answers.shift() : "From nine."),
    assertions: [d.custom({ name: "length", threshold: 0.1, score: ({ output }) =>
      ({ score: output.length / 20, reason: output.length + " characters" }) })]`,
    `const answers = ${JSON.stringify(answers)};`,
  );

const runShow = (documents, ...args) =>
  makeProject()
    .store(documents)
    .digline("show", ...args);
const buildRunWithAnswer = (score, output) =>
  buildRun([buildCase("a", [createVerdict(score)], { responses: [{ kind: "text", output }] })]);

test("it shows the input, each sample's score and reason, and the answers before and after", async () => {
  const project = makeProject({ "suite.mjs": buildSampledSuite(Array(3).fill("Within thirty days.")) });
  await project.approve();
  await project.write({ "suite.mjs": buildSampledSuite(["No.", "Ask later.", "No."]) }).run();

  const { code, stdout } = await project.digline("show", "returns");
  expect(code).toBe(0);
  for (const expected of [
    "length  0.95 → 0.266667  regressed, passes",
    "#1 0.15 │ 3 characters\n  #2 0.50 │ 10 characters\n  #3 0.15 │ 3 characters",
    "question: How do I return it?",
    "Answer (baseline)\n  │ Within thirty days.\n",
    "Answer (run)\n  samples 1, 3\n  │ No.\n  sample 2\n  │ Ask later.\n",
  ]) {
    expect(stdout).toContain(expected);
  }
  expect(stdout).not.toContain("edited");
  expect((await project.digline("show", "hours")).stdout).toContain("the same in the baseline and the run");

  project.write({ "suite.mjs": buildSampledSuite([], "Can I swap it?") });
  expect((await project.digline("show", "returns")).stdout).toContain("The case was edited after this run.");
});

test("it shows a partial run, which explain refuses by name", async () => {
  const subset = { ...buildRunWithAnswer(0, "Closed."), metadata: { digline: { partial: {} } } };
  const key = keyOf(subset);
  const project = makeProject({ [`.digline/acme/runs/support/.partial/${key}.json`]: subset });
  project.store({ baseline: buildRun({ a: createVerdict(1), b: createVerdict(1) }) });

  const { stdout } = await project.digline("show", "a", "--run", key);
  expect(stdout).toMatch(/gates nothing.*1.00 → 0.00.*│ Closed..*The baseline's answers are not on this machine/s);
  expect((await project.digline("show", "b", "--run", key)).code).toBe(64);
  const refused = await project.digline("explain", "--run", key);
  expect(refused.code).toBe(64);
  expect(refused.stderr).toContain(`Run ${key} holds only some`);
});

test("a score is never paired with another sample's reason", async () => {
  const reasons = ["good", "timed out", "poor"];
  const buildSampledRun = (metadata) =>
    buildRun({ a: createVerdict([0.9, 0.6], { metadata: { samples: 3, errored_samples: 1, reasons, ...metadata } }) });
  const withErrorIndex = await runShow({ runs: [buildSampledRun({ errored_at_1: true })] }, "a");
  expect(withErrorIndex.stdout).toContain("#1 0.90  │ good\n  #2 error │ timed out\n  #3 0.60  │ poor");
  const withoutErrorIndex = await runShow({ runs: [buildSampledRun({})] }, "a");
  expect(withoutErrorIndex.stdout).toContain("samples 0.90 0.60\n  #1 │ good\n  #2 │ timed out\n  #3 │ poor");
});

test("withheld answers are not reported as equal", async () => {
  const [baseline, run] = [redact(buildRunWithAnswer(1, "one")), redact(buildRunWithAnswer(1, "two"))];
  const { stdout } = await runShow({ runs: [baseline, run], baseline }, "a");
  expect(stdout).toContain("Answer (baseline)\n  (withheld)\n\nAnswer (run)\n  (withheld)");
});

test("answers that differ only in white space are not reported as equal", async () => {
  const [baseline, run] = [buildRunWithAnswer(1, "Paris"), buildRunWithAnswer(0, "Paris\n")];
  const { stdout } = await runShow({ runs: [baseline, run], baseline }, "a");
  expect(stdout).toContain("Answer (baseline)\n  │ Paris\n\nAnswer (run)\n  │ Paris\n  │\n");
});

test("an answer's control characters are escaped and each of its lines is prefixed", async () => {
  const { stdout } = await runShow({ runs: [buildRunWithAnswer(1, "\u001b[2J\r\n::error::x\nAnswer")] }, "a");
  expect(stdout).toContain("Answer\n  │ \\u001b[2J\n  │ ::error::x\n  │ Answer\n");
});

test("a removed case is shown from the baseline, in either locale, and a mistyped one is refused", async () => {
  const documents = {
    baseline: buildRun({ returns: createVerdict(1), hours: createVerdict(1) }),
    runs: [buildRun({ hours: createVerdict(1) })],
  };
  expect((await runShow(documents, "returns")).stdout).toMatch(/does not hold the case.*1.00 → – {2}missing/s);
  expect((await runShow(documents, "returns", "--locale", "it")).stdout).toContain("1.00 → –  mancante");
  const { code, stderr } = await runShow(documents, "huors");
  expect(code).toBe(64);
  expect(stderr).toContain("Did you mean `hours`?");
});
