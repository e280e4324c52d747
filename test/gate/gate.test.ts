import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { compareFullSchema, compareSchema } from "../../src/format/output/compare-schema.ts";
import { listJsonSchema, runJsonSchema } from "../../src/format/output/run-schema.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";
import { buildScoredSource, createScoredProject } from "../support/scored-suite.ts";

test("a score that falls from 0.91 to 0.78 above its threshold exits 1, in 50 words, with the command that accepts it", async () => {
  const project = createScoredProject({ refund: 0.91, hours: 0.9 });
  const baselineKey = await project.approve();
  expect(await project.digline("gate")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("No worse: 2 checks held."),
  });

  project.rescore({ refund: 0.78, hours: 0.9 }).write({ "prompt.md": "Be brief.\nNever cite policy.\n" });
  const { code, stdout } = await project.digline("gate");
  const key = /run +(\S+)/.exec(stdout)[1];
  expect(code).toBe(1);
  expect(stdout).toBe(`✗ Worse: 1 check regressed.
  run              ${key}
  against baseline ${baselineKey}

▼ refund · helpful  0.91 → 0.78
  The answer leaves out the 30-day limit.

Changed: prompt.md +1 −0

To accept it: digline promote --run ${key} --replacing ${baselineKey}
`);
  expect(stdout.trim().split(/\s+/).length).toBeLessThanOrEqual(50);
  expect((await project.digline("compare")).stdout).toBe(stdout);
  expect((await project.digline("compare", "--locale", "it")).stdout).toContain("Peggiorato: 1 controllo in calo.");

  const promoted = await project.digline(...stdout.trim().split("digline ").at(-1).split(" "));
  expect(promoted.stdout).toContain("1 regression");
  expect((await project.digline("gate")).code).toBe(0);
});

test("every --json form keeps its contract, alone on stdout", async () => {
  const project = createScoredProject({ a: 0.9 }, "target: () => { console.log('noise'); return '0.9'; }");
  const key = await project.approve();
  const run = await project.digline("run", "--json", "--meta", "ticket=a=b");
  expect(run.stderr).toContain("noise");
  z.parse(runJsonSchema, run.json());
  expect(project.storedRun(run.json().key).metadata.ticket).toBe("a=b");
  expect(z.parse(compareSchema, (await project.digline("compare", "--json")).json())).toMatchObject({
    baseline_key: key,
    run_key: run.json().key,
    exit_code: 0,
  });
  expect(z.parse(compareFullSchema, (await project.digline("gate", "--json", "full")).json()).deltas).toMatchObject([
    { case_id: "a", outcome: "unchanged" },
  ]);
  expect(
    z.parse(listJsonSchema, (await project.digline("list", "--json")).json()).runs.map((listed) => listed.baseline),
  ).toEqual([false, false, true]);
});

test("the worst rows come first, and the headline counts the cases that were added, removed and edited", async () => {
  const project = createScoredProject({ slight: 0.9, deep: 0.99, flipped: 0.72, gone: 0.9, better: 0.75 });
  await project.approve();
  const cases = "cases: Object.keys(scores).map((id) => ({ id, vars: id === 'deep' ? { edited: true } : {} }))";
  project
    .rescore({ slight: 0.8, deep: 0.75, flipped: 0.69, added: 0.9, better: 0.95 })
    .write({ "suite.ts": buildScoredSource(cases) });
  const { stdout } = await project.digline("gate");
  expect(stdout).toContain("Cases: 1 added, 1 removed, 1 edited.");
  expect(stdout.match(/^[▼−▲] \w+/gm)).toEqual(["▼ flipped", "▼ deep", "▼ slight", "− gone", "▲ better"]);
});

describe("never a false green, and never a false red", () => {
  const buildJudgedFields = (reply) =>
    `assertions: [d.llmRubric({ name: "helpful", rubric: "Is it helpful?", judge: () => (${reply}), threshold: 0.7, tolerance: 0.05 })]`;

  test.each([
    ["no cases", "cases: []", 64, "no cases found"],
    ["a cases function that fails", "cases: async () => { throw new Error('no database'); }", 64, "no database"],
    ["a suite that throws on load", "name: undefined.name", 64, "suite.ts:"],
    ["a suite that does not parse", "name: (", 64, "failed to load"],
    ["a mistyped suite key", "sampels: 3", 64, "Did you mean `samples`?"],
    ["a suite that waits for ever", "cases: () => new Promise(() => {})", 64, "nothing will ever settle"],
    ["every case suspended", "cases: [{ id: 'a', suspended: 'later' }]", 2, "none of the suite's cases was judged"],
    ["a NaN score", buildJudgedFields("{ score: NaN, reason: 'r' }"), 2, "errored"],
    ["a score above 1", buildJudgedFields("{ score: 1.5, reason: 'r' }"), 2, "errored"],
    ["a judge with no verdict", buildJudgedFields("undefined"), 2, "errored"],
    ["a target that never settles", "target: () => new Promise(() => {})", 2, "nothing will ever settle"],
    [
      "a target that hangs on a timer",
      "timeout: 0.05, target: () => new Promise(() => setInterval(() => {}, 10))",
      2,
      "timeout of 0.05 s",
    ],
    ["a target that returns nothing", "target: () => {}", 2, "the target failed"],
    ["a target that throws no error", "target: () => { throw null; }", 2, "the target failed"],
    ["process.exit(0) in a target", "target: () => process.exit(0)", 64, "process.exit(0)"],
    ["process.exit(1) in a target", "target: () => process.exit(1)", 64, "process.exit(1)"],
    ["process.exit(0) on load", "name: process.exit(0)", 64, "process.exit(0)"],
    [
      "an error thrown from a timer",
      "target: () => new Promise(() => setTimeout(() => { throw new Error('stray'); }))",
      64,
      "stray",
    ],
    [
      "a rejection that nobody handles",
      "target: async () => { Promise.reject(new Error('stray')); return '0.9'; }",
      64,
      "stray",
    ],
    ["an approved case deleted", "cases: [{ id: 'a' }]", 2, "1 approved check is missing"],
    ["a check edited so that it fails", "assertions: [d.contains({ needle: 'absent' })]", 2, "2 new checks fail"],
  ])("%s", async (_, fields, code, message) => {
    const project = createScoredProject({ a: 0.9, b: 0.9 });
    await project.approve();
    const result = await project.write({ "suite.ts": buildScoredSource(fields) }).digline("gate");
    expect(result.stdout + result.stderr).toContain(message);
    expect(result.stderr).not.toMatch(/^\s+at /m);
    expect(result.code).toBe(code);
  });

  test.each(["process.exitCode = 0", "process.exit(0)"])(
    "an exit handler that runs %s cannot change exit 1 to 0",
    async (statement) => {
      const project = createScoredProject(
        { a: 0.9 },
        `environment: (process.on("exit", () => { ${statement}; }), "test")`,
      );
      await project.approve();
      expect((await project.rescore({ a: 0.75 }).digline("gate")).code).toBe(1);
    },
  );

  test("a closed stdout keeps the verdict's code", async () => {
    const project = createScoredProject({ a: 0.9 });
    await project.approve();
    const { child, done } = project.rescore({ a: "throw" }).start(["gate"]);
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 2, stderr: expect.not.stringContaining("EPIPE") });
  });
});

describe("gate refuses before the first call", () => {
  const BASELINE = ".digline/acme/baselines/support.json";

  test.each([
    ["a missing baseline", undefined, [], /has no baseline[\s\S]*--replacing none/],
    [
      "a truncated baseline",
      '{"schema_version": 21,\n"tenant"',
      [],
      /support\.json: not valid JSON[\s\S]*git checkout HEAD --/,
    ],
    [
      "a conflicted baseline",
      '{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> other\n}',
      [],
      /merge conflict at line 2[\s\S]*git checkout --theirs[\s\S]*git add/,
    ],
    [
      "a baseline with a newer schema",
      buildRun({}, { schema_version: 99 }),
      [],
      /`schema_version` is 99[\s\S]*Upgrade/,
    ],
    ["another suite's baseline", buildRun({}, { suite: "other" }), [], /suite "other"/],
    ["a mistyped flag", buildRun({}), ["--concurency", "2"], /Did you mean --concurrency/],
    ["a filter, which gate has none of", buildRun({}), ["--case", "nothing"], /unknown option '--case'/],
    ["a flag given two values", buildRun({}), ["--locale", "en", "--locale", "it"], /--locale was given twice/],
    ["no concurrency", buildRun({}), ["--concurrency", "0"], /concurrency/],
    ["another tenant", buildRun({}), ["--tenant", "other"], /the suite's is "acme"/],
    ["another environment", buildRun({}), ["--env", "production"], /the suite's is "test"/],
    ["a suite's name in place of its file", buildRun({}), ["--suite", "support"], /needs the rules/],
    ["a Python suite", buildRun({}), ["--suite", "suite.py"], /--suite NAME/],
    ["an unknown target", buildRun({}), ["--target", "b"], /no target "b"/],
  ])("%s", async (_, baseline, flags, message) => {
    const project = createScoredProject({ a: 0.9 });
    if (baseline) project.write({ [BASELINE]: baseline });
    const before = project.snapshot();
    expect(await project.digline("gate", ...flags)).toMatchObject({
      code: 64,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
    expect([project.calls(), project.snapshot()]).toEqual([[], before]);
  });

  test("run refuses a baseline with an unsupported schema, unless that schema is accepted", async () => {
    const project = createScoredProject({ a: 0.9 }).write({ [BASELINE]: buildRun({}, { schema_version: 99 }) });
    const flagSets = [[], ["--accepting-baseline-schema", "98"], ["--accepting-baseline-schema", "99"]];
    expect(await Promise.all(flagSets.map(async (flags) => (await project.digline("run", ...flags)).code))).toEqual([
      64, 64, 0,
    ]);
  });
});

describe("a stale latest run", () => {
  const readStaleness = async (project) => {
    const defaultResult = await project.digline("compare");
    const typedResult = await project.digline("compare", "--run", "latest", "--json");
    const explicitResult = await project.digline("compare", "--run", typedResult.json().run_key, "--json");
    return {
      first: defaultResult.stdout.split("\n")[0],
      codes: [defaultResult.code, typedResult.code, explicitResult.code],
      stale: explicitResult.json().stale,
    };
  };

  test("is the baseline itself", async () => {
    const project = createScoredProject({ a: 0.9 });
    await project.approve();
    expect(await readStaleness(project)).toEqual({
      first: "! This run is the baseline itself.",
      codes: [2, 0, 0],
      stale: ["is_baseline"],
    });
  });

  test("predates the rules", async () => {
    const project = createScoredProject({ a: 0.9 });
    await project.approve();
    await project.run();
    project.write({ "suite.ts": buildScoredSource("samples: 2, minAgreement: 1") });
    expect(await readStaleness(project)).toMatchObject({
      codes: [2, 2, 0],
      stale: expect.arrayContaining(["old_rules"]),
    });
  });

  test("is older than an unfinished run", async () => {
    const project = createScoredProject(
      { a: 0.9 },
      "target: () => (process.env.DIE ? process.kill(process.pid, 'SIGKILL') : '0.9')",
    );
    await project.approve();
    await project.run();
    await project.start(["run"], { DIE: "1" }).done;
    expect(await readStaleness(project)).toMatchObject({ codes: [2, 2, 0], stale: ["unfinished_run"] });
    await project.run();
    expect((await project.digline("compare")).code).toBe(0);
  });

  test("is from another commit only if it has no content record, and a regression still exits 1", async () => {
    const project = createScoredProject({ a: 0.9 });
    project.git("init");
    project.git("add", ".");
    project.git("commit", "-m", "one");
    expect(project.storedRun(await project.approve()).git_commit).toBe(project.git("rev-parse", "HEAD"));
    const run = project.storedRun(await project.run());
    expect(run.git_commit).toBe(`${project.git("rev-parse", "HEAD")}-dirty`);
    project.git("commit", "--allow-empty", "-m", "two");
    expect((await project.digline("compare")).code).toBe(0);
    delete run.metadata.digline.content;
    project.store({ runs: [run] });
    expect(await readStaleness(project)).toMatchObject({ codes: [2, 2, 0], stale: ["other_commit"] });
    await project.rescore({ a: 0.75 }).run();
    project.write({ "prompt.md": "Be thorough.\n" });
    expect((await readStaleness(project)).codes).toEqual([1, 1, 1]);
  });
});

describe("finding the suite", () => {
  const source = buildSuiteSource(
    'cases: [{ id: "a" }], target: () => reply, assertions: [d.contains({ needle: "yes" })]',
    'import { reply } from "@app/reply";',
  );
  const tsconfig = '{ /* comments too */ "compilerOptions": { "baseUrl": ".", "paths": { "@app/*": ["src/*"] } } }';

  test.each([
    ["module", "support.suite.ts"],
    ["commonjs", "suite.ts"],
    ["commonjs", "suite.mts"],
  ])("in a %s package, %s loads with the project's tsconfig paths", async (type, file) => {
    const project = makeProject({
      "package.json": { type },
      "tsconfig.json": tsconfig,
      [file]: source,
      "src/reply.ts": 'enum A { Yes = "yes" }\nexport const reply: string = A.Yes;',
    });
    expect(project.storedRun(await project.run()).results[0].verdicts[0].status).toBe("pass");
  });

  test.each([
    ["suite.js", 'const d = require("digline"); module.exports = d.defineSuite(FIELDS);'],
    ["suite.mjs", 'import * as d from "digline"; await 1; export default d.defineSuite(FIELDS);'],
  ])("%s loads", async (file, text) => {
    const fields =
      '{ tenant: "acme", environment: "test", name: "support", cases: [{ id: "a" }], target: () => "yes", assertions: [d.contains({ needle: "yes" })] }';
    expect((await makeProject({ [file]: text.replace("FIELDS", fields) }).digline("run")).code).toBe(0);
  });

  test("two suite files, or one name under two tenants, are ambiguous", async () => {
    const project = makeProject({ "a.suite.ts": "", "b.suite.toml": "" });
    expect(await project.digline("list")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("a.suite.ts, b.suite.toml"),
    });
    project.store({ runs: [buildRun({}), buildRun({}, { tenant: "other" })] });
    expect((await project.digline("list", "--suite", "support")).stderr).toContain("--suite support --tenant other");
    expect((await project.digline("list", "--suite", "support", "--tenant", "other")).code).toBe(0);
    expect((await project.digline("list", "--suite", "suport")).stderr).toContain("Did you mean `support`?");
  });

  test("a pasted command repeats the user's --suite and --root", async () => {
    const project = makeProject().write({
      "my app/.digline/acme/baselines/support.json": buildRun({ a: createVerdict(1) }),
    });
    expect((await project.digline("compare", "--root", "my app", "--suite", "support")).stderr).toContain(
      "digline run --suite support --root 'my app'",
    );
  });
});

test("user-supplied text is escaped in the terminal and in JSON", async () => {
  const id = "::error::\x1b[2J\u202e##[group]\nnext";
  const [baseline, run] = [1, 0.6].map((score) =>
    buildRun({ [id]: createVerdict(score, { reason: `::add-mask::${id}` }) }),
  );
  const project = makeProject().store({ baseline, runs: [run] });
  for (const flags of [[], ["--json", "full"]]) {
    const { code, stdout } = await project.digline("compare", ...flags);
    expect(code).toBe(1);
    expect(["\x1b", "\u202e", "##["].filter((text) => stdout.includes(text))).toEqual([]);
    expect(stdout).not.toMatch(/^\s*(::|next)/m);
  }
});
