import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";
import { createExampleProject } from "./example.ts";
import { createLiveProject, extractText, INJECTION_TEXT } from "./viewer.ts";

const createProjectWithBaseline = (baseline, run) => makeProject().store({ baseline, runs: [baseline, run] });
const buildResponses = (...outputs) => ({ responses: outputs.map((output) => ({ output, kind: "text" })) });
const buildCases = (count, getScore) =>
  Array.from({ length: count }, (_, index) => buildCase(`c${index}`, [createVerdict(getScore(index))]));

describe("report", () => {
  test("shows the verdict and both keys, then the changes, then the worst cases", async () => {
    const { keys, ...documents } = createExampleProject();
    const { code, stdout } = await makeProject().store(documents).digline("report");
    const text = extractText(stdout);
    const offsets = [
      "Worse: 4 checks regressed.",
      keys.approved,
      keys.worse,
      "model acme-chat-2 → acme-chat-2-mini",
      "− Always state the exact deadline",
      "+ Keep every answer short",
      "8/8 → 6/8",
      "leaves out the €4.90 fee",
      `digline promote --run ${keys.worse} --replacing ${keys.approved}`,
    ].map((part) => text.indexOf(part));
    expect(code).toBe(1);
    expect(offsets).not.toContain(-1);
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
    expect(stdout).toMatch(/<del[^>]*>within 30 days of delivery<\/del>/);
    expect(stdout).toMatch(/<ins[^>]*>any time<\/ins>/);
    expect(stdout).toContain(
      'aria-label="0.88 (Sample range 0.83–0.93); 0.40 (Sample range 0.30–0.45); Threshold 0.70"',
    );
    expect(stdout).not.toMatch(/<script|<link|\bsrc=|url\(|https?:/);
  });

  test("writes Italian to a file in a new directory", async () => {
    const project = makeProject().store(createExampleProject());
    const { code, stdout } = await project.digline("report", "--locale", "it", "--out", "out/r.html");
    expect([code, stdout]).toEqual([1, ""]);
    expect(project.read("out/r.html")).toContain('<html lang="it">');
    expect(extractText(project.read("out/r.html"))).toMatch(
      /Peggiorato: 4 controlli in calo.*Che cosa è cambiato.*Casi peggiori/,
    );
  });

  test.each([
    [0, { a: createVerdict(0.9) }, "No worse"],
    [2, { a: createVerdict(null, { reason: "timed out" }) }, "timed out"],
    [2, { b: createVerdict(0.9) }, "1 approved check is missing"],
  ])("exits %i as compare does", async (expected, cases, expectedText) => {
    const project = createProjectWithBaseline(buildRun({ a: createVerdict(0.9) }), buildRun(cases));
    const { code, stdout } = await project.digline("report");
    expect(code).toBe(expected);
    expect(extractText(stdout)).toContain(expectedText);
  });

  test("with no baseline, a failure is 0 and an error is 2", async () => {
    const [failing, errored] = [
      buildRun({ a: createVerdict(0.1), b: createVerdict(0.9) }),
      buildRun({ a: createVerdict(null), b: createVerdict(1) }),
    ];
    const project = makeProject().store({ runs: [failing, errored] });
    const first = await project.digline("report", "--run", keyOf(failing));
    const second = await project.digline("report");
    expect([first.code, second.code]).toEqual([0, 2]);
    expect(extractText(first.stdout)).toMatch(/1 check passes, 1 fails\..*no baseline yet.*scored 0\.1/);
    expect(extractText(second.stdout)).toContain("Could not judge: 1 case errored.");
  });

  test("lists the largest drops when a check's mean drops without a regressed row", async () => {
    const verdictOptions = { threshold: 0.1, metadata: { false_alarm_rate: 0.05 } };
    const buildCasesWithMean = (mean) =>
      Array.from({ length: 30 }, (_, index) =>
        buildCase(`c${index}`, [createVerdict([mean - 0.1, mean, mean + 0.1], verdictOptions)]),
      );
    const { code, stdout } = await createProjectWithBaseline(
      buildRun(buildCasesWithMean(0.8)),
      buildRun(buildCasesWithMean(0.72)),
    ).digline("report");
    expect(code).toBe(1);
    expect(extractText(stdout)).toMatch(/fell across the cases.*Where: c0 .*fell overall.*Largest drops c0/);
  });

  test("shows the lowest-scored sample, and a change at the end of a long answer", async () => {
    const longPrefix = "word ".repeat(5000);
    const baseline = buildRun([
      buildCase("a", [createVerdict([1, 1])], buildResponses(`${longPrefix}right`, `${longPrefix}right`)),
    ]);
    const run = buildRun([
      buildCase("a", [createVerdict([0.6, 0.1])], buildResponses(`${longPrefix}passable`, `${longPrefix}wrong`)),
    ]);
    const { stdout } = await createProjectWithBaseline(baseline, run).digline("report");
    expect(stdout).toMatch(/sample 2 of 2.*<ins[^>]*>wrong<\/ins>/);
    expect(stdout.length).toBeLessThan(20_000);
  });

  test("renders the worst cases of a large suite, and counts the rest", async () => {
    const [baseline, run] = [
      buildRun(buildCases(1000, () => 0.9)),
      buildRun(buildCases(1000, (index) => (index === 777 ? 0 : 0.6))),
    ];
    const { stdout } = await createProjectWithBaseline(baseline, run).digline("report");
    expect(stdout.match(/<article/g)).toHaveLength(20);
    expect(extractText(stdout)).toMatch(/Worst cases c777 .*The others, in brief \(980\).*780 more not shown/);
    expect(stdout.length).toBeLessThan(250_000);
  });

  test("escapes markup, control characters and workflow commands in user text", async () => {
    const buildDocument = (score, answer) =>
      buildRun(
        [
          buildCase(
            INJECTION_TEXT,
            [createVerdict(score, { name: INJECTION_TEXT, reason: INJECTION_TEXT })],
            buildResponses(answer),
          ),
        ],
        {
          environment: INJECTION_TEXT,
          artifacts: { [INJECTION_TEXT]: { sha: `${score}`, text: answer } },
        },
      );
    const { code, stdout } = await createProjectWithBaseline(
      buildDocument(1, "calm"),
      buildDocument(0, INJECTION_TEXT),
    ).digline("report");
    expect(code).toBe(1);
    expect(stdout).toContain("&lt;script&gt;");
    expect(stdout).not.toMatch(/<script|<img|]]>|\u202e|^\s*::|##\[/m);
    expect(stdout).not.toContain("\u001b");
  });
});

describe("report --redacted", () => {
  const buildRunWithSecret = (score, secret, overrides = {}) =>
    buildRun(
      [
        buildCase("a", [createVerdict(score, { reason: secret, metadata: { note: secret } })], {
          responses: [{ input: secret, output: secret, tool_calls: [{ tool: secret, arguments: secret }] }],
        }),
        buildCase("b", [], { suspended: true, suspended_reason: secret }),
      ],
      {
        metadata: { ticket: secret },
        aggregate: [createVerdict(score, { name: "accuracy", reason: secret })],
        artifacts: { "prompt.md": { sha: secret, text: secret } },
        target_config: { values: { provider: "p", model: "m", base_url: secret, resolved_model: secret } },
        ...overrides,
      },
    );

  test("leaks no text and no path, with a baseline or without", async () => {
    const run = buildRunWithSecret(0.1, "SECRET-new");
    for (const project of [
      createProjectWithBaseline(
        buildRunWithSecret(0.9, "SECRET-old", { created_at: "2025-01-01T00:00:00+00:00" }),
        run,
      ),
      makeProject().store({ runs: [run] }),
    ]) {
      const unredacted = await project.digline("report", "--root", project.root);
      const redacted = await project.digline("report", "--root", project.root, "--redacted");
      expect(unredacted.stdout).toContain("SECRET-new");
      expect(redacted.code).toBe(unredacted.code);
      expect(redacted.stdout).not.toMatch(/SECRET|digline-test-|prompt\.md/);
      expect(extractText(redacted.stdout)).toMatch(/Redacted.*accuracy.*0\.10/);
    }
  });

  test("keeps the verdict on a pinned file that it withholds", async () => {
    const pinned = { pinned: ["prompt.md"] };
    const project = createProjectWithBaseline(
      buildRunWithSecret(0.9, "SECRET-old", pinned),
      buildRunWithSecret(0.9, "SECRET-new", pinned),
    );
    const { code, stdout } = await project.digline("report", "--redacted");
    expect(code).toBe(2);
    expect(extractText(stdout)).toMatch(
      /1 pinned file changed.*prompt\.md changed \(pinned\) 2 files or settings are withheld/,
    );
    expect(stdout).not.toContain("SECRET");
  });
});

test("diff --html writes the neutral page, with each run's answer", async () => {
  const { keys, ...documents } = createExampleProject();
  const project = makeProject().store(documents);
  expect((await project.digline("diff", keys.fine, keys.worse, "--html", "diff.html")).code).toBe(0);
  expect(extractText(project.read("diff.html"))).toMatch(
    /4 of 24 checks differ.*acme-chat-2-mini Keep every answer short/,
  );
  expect(project.read("diff.html")).toMatch(
    /<mark class="left">within 30 days of delivery.*<mark class="right">any time/s,
  );
});

test("committed answers are used when the baseline's run is missing, and only if their key matches", async () => {
  const file = ".digline/acme/answers/support.json";
  const project = createLiveProject("commitAnswers: true,");
  const approved = await project.approve();
  rmSync(project.path(`.digline/acme/runs/support/${approved}.json`));
  const worse = await project.runWithAnswer("Return it any time.");
  expect((await project.digline("report")).stdout).toMatch(/<del[^>]*>within 30 days<\/del>/);

  project.write({ [file]: project.read(file).replace(approved, "another-key") });
  const mismatched = await project.digline("report");
  expect(extractText(mismatched.stdout)).toContain("answers are not on this machine");

  project.write({ [file]: "<<<<<<< HEAD\n" });
  const conflicted = await project.digline("report");
  expect(conflicted.code).toBe(1);
  expect(conflicted.stderr).toContain(`${file}: unresolved merge conflict`);

  project.write({ "suite.mjs": project.read("suite.mjs").replace("commitAnswers: true,", "") });
  await project.digline("promote", "--run", worse, "--replacing", approved);
  expect(project.exists(file)).toBe(false);
});
