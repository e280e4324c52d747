import { expect, test } from "vitest";
import { makeProject } from "../support/project.ts";
import { createImportProject, getCaseScores, listCaseIds, toJsonLines } from "./support.ts";

const buildTable = (...rows) => `case,check,score\n${rows.join("\n")}\n`;

test.each([
  buildTable("0042,tone,0.91", "0042,safe,1"),
  '\ufeffsep=;\r\n Case ;CHECK;Score;notes\r\n0042;tone;0,91;x\r\n;;;\r\n"0042";safe;TRUE;\r\n',
  "score\tcase\tcheck\n91%\t0042\ttone\npass\t0042\tsafe",
  toJsonLines([
    { case: "0042", check: "tone", score: 0.91 },
    { case: "0042", check: "safe", score: true },
  ]),
  [
    { case: "0042", check: "tone", score: 0.91 },
    { case: "0042", check: "safe", score: 1 },
  ],
])("format variant %# gives the same scores", async (content) => {
  expect(getCaseScores((await createImportProject().import(content)).run, "0042")).toEqual({ tone: 0.91, safe: 1 });
});

test("an error or an empty score is an error, never 0, even in one sample of several", async () => {
  const { run } = await createImportProject().import(
    "case,check,score,error\n__proto__,a,0,timed out\n__proto__,b,,\n__proto__,c,1,\n__proto__,c,,503\n__proto__,d,0,\n",
  );
  expect(getCaseScores(run, "__proto__")).toEqual({ a: null, b: null, c: null, d: 0 });
});

test.each([
  [buildTable("a,tone,4"), 'line 2: the score "4" is not a number from 0 to 1'],
  [buildTable("a,tone,1", ",tone,1"), "line 3: `case` is empty"],
  ["case_id,check,score\na,b,1", 'Rename "case_id"'],
  ["case,check,score,Score\na,b,1,0", "two columns are named `score`"],
  [buildTable(), "holds no results"],
])("invalid table %# is refused with its location", async (content, reason) => {
  expect(await createImportProject().attempt(content)).toMatchObject({
    code: 64,
    stderr: expect.stringContaining(reason),
  });
});

test("repeats are samples, and missing samples are an error unless --rows confirms the row count", async () => {
  const project = createImportProject();
  const { run } = await project.baseline(buildTable("a,tone,0.8", "b,tone,1", "a,tone,0.4", "b,tone,1"));
  expect(run.results[0].verdicts[0]).toMatchObject({ score: 0.6, samples: [0.8, 0.4] });
  const shorter = buildTable("a,tone,0.8", "b,tone,1");
  expect(await project.gate(shorter)).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("1 of the baseline's 2"),
  });
  // The run has no error and can be promoted. Until then it has fewer samples than the baseline.
  expect(await project.gate(shorter, "--rows", "2")).toMatchObject({ code: 2, cases: { error: 0 } });
});

test("limits come from the file, then the flags, then the baseline", async () => {
  const project = createImportProject();
  const file = "case,check,score,threshold\na,own,1,0.9\na,tone,1,\na,safe,1,\n";
  const getLimits = ({ run }) =>
    run.results[0].verdicts.map((v) => [v.threshold, v.tolerance, v.metadata.false_alarm_rate]);
  const flags = ["--threshold", "0.6", "--threshold", "safe=1", "--false-alarm-rate", "tone=0.05"];
  const first = await project.baseline(file, ...flags);
  expect(getLimits(first)).toEqual([
    [0.9, 0, undefined],
    [0.6, 0, 0.05],
    [1, 0, undefined],
  ]);
  const second = await project.import(file);
  expect([getLimits(second), second.run.config_hash]).toEqual([getLimits(first), first.run.config_hash]);
  const third = await project.import(file, "--tolerance", "0.1", "--false-alarm-rate", "tone=0");
  expect(getLimits(third)[1]).toEqual([0.6, 0.1, undefined]);
  expect((await project.attempt(file, "--threshold", "tones=1")).stderr).toContain("Did you mean `tone`?");
  expect((await project.attempt(file, "--threshold", "70")).code).toBe(64);
});

test("each file is a run, the last is latest, and an invalid one aborts the whole import", async () => {
  const project = makeProject({ a: buildTable("a,tone,1"), b: buildTable("b,tone,1"), bad: buildTable("c,tone,x") });
  expect((await project.digline("import", "a")).stderr).toContain("--suite support");
  expect((await project.digline("import", "a", "bad", "--suite", "s")).code).toBe(64);
  expect(project.exists(".digline")).toBe(false);
  await project.digline("import", "a", "b", "--suite", "s", "--tenant", "acme");
  await project.digline("promote", "--run", "latest", "--replacing", "none");
  expect(listCaseIds(JSON.parse(project.read(".digline/acme/baselines/s.json")))).toEqual(["b"]);
  expect((await project.digline("import", "a")).stderr).toContain("is now in acme/s");
});

test("under a false-alarm rate, noise passes and a broad drop does not", async () => {
  const project = createImportProject();
  const buildScoresTable = (...samples) =>
    buildTable(...[..."abcdef"].flatMap((id) => samples.map((score) => `${id},tone,${score}`)));
  await project.baseline(buildScoresTable(0.9, 0.6, 0.8), "--false-alarm-rate", "0.05");
  expect((await project.gate(buildScoresTable(0.6, 0.9, 0.75))).code).toBe(0);
  expect((await project.gate(buildScoresTable(0.55, 0.6, 0.5))).code).toBe(1);
});
