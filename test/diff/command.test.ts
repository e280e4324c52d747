import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { diffFullSchema, diffSchema } from "../../src/format/output/diff-schema.ts";
import { buildRun, createVerdict } from "../support/documents.ts";
import { buildSuiteSource, makeProject } from "../support/project.ts";

const createProjectWithRuns = (...runs) => makeProject().store({ runs });

test("an A/B of two named targets needs no edit, and starts with the changed lines of the prompt", async () => {
  const project = makeProject({
    "prompt.md": "You are support.\nBe brief.\n",
    "suite.mjs": buildSuiteSource(`
      cases: [{ id: "returns" }], artifacts: ["prompt.md"], assertions: [d.contains({ needle: "30 days" })],
      targets: { a: () => "Soon.", b: () => "Within 30 days.", c: () => "" }`),
  });
  const keyA = await project.run("--target", "a");
  const keyB = await project.write({ "prompt.md": "You are support.\nBe thorough.\n" }).run("--target", "b");
  const snapshotBefore = project.snapshot();

  const { code, stdout } = await project.digline("diff", "a", "b", "--markdown", "out/d.md", "--html", "out/d.html");
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`^a +${keyA}\nb +${keyB}\n`));
  expect(stdout).toMatch(/a │ Be brief.\n +b │ Be thorough..*1 of 1 check differs: 0 favour a, 1 favours b/s);
  expect(stdout).toMatch(/returns · contains +0.00 fail +1.00 pass +b/);
  for (const file of ["out/d.md", "out/d.html"]) expect(project.read(file)).toContain("thorough");
  const redacted = await project.digline("diff", "a", "b", "--redacted", "--html", "out/d.html");
  expect(redacted.stdout).toContain("Withheld, so not compared: prompt.md.");
  expect(redacted.stdout + project.read("out/d.html")).not.toMatch(/thorough|30 days/);
  expect(project.snapshot()).toEqual(snapshotBefore);

  const targetWithoutRun = await project.digline("diff", "a", "c");
  expect(targetWithoutRun.code).toBe(64);
  expect(targetWithoutRun.stderr).toContain("digline run --target c");
});

test("--json has the documented shape, and no verdict or exit code", async () => {
  const buildTargetConfig = (name) => ({
    target_config: { values: { provider: "p", model: name, base_url: "private.example" } },
  });
  const left = buildRun(
    { a: createVerdict([0.6, 0.7]), b: createVerdict(1), c: createVerdict(null), d: createVerdict(1) },
    buildTargetConfig("m1"),
  );
  const right = buildRun(
    { a: createVerdict([0.8, 0.9]), b: createVerdict(0), c: createVerdict(1), e: createVerdict(1) },
    buildTargetConfig("m2"),
  );
  const project = createProjectWithRuns(left, right);
  const [counts, full] = await Promise.all(
    ["counts", "full"].map((detailLevel) => project.digline("diff", keyOf(left), "latest", "--json", detailLevel)),
  );
  expect([counts.code, full.code]).toEqual([0, 0]);
  expect(diffSchema.parse(counts.json())).toMatchObject({
    systems_differ: true,
    artifacts_differ: false,
    runs: { left: { key: keyOf(left), label: left.created_at.slice(0, 16).replace("T", " ") } },
    counts: {
      total: 5,
      differing: 5,
      favours_left: 1,
      favours_right: 1,
      within_tolerance: 0,
      only_left: 1,
      only_right: 1,
      errored: 1,
      interval_pairs: 1,
      left_exceeds: 0,
      right_exceeds: 1,
    },
  });
  expect(diffFullSchema.parse(full.json()).checks[0]).toMatchObject({
    delta: 0.2,
    favours: "right",
    intervals_disjoint: true,
    left_interval: { min: 0.6, max: 0.7, samples: 2 },
  });
  expect(full.stdout).not.toMatch(/worse|exit_code|private\.example/);
});

test.each([
  ["itself", { created_at: "2026-01-01T00:00:00+00:00" }, "same run"],
  ["other rules", { config_hash: "feedface" }, "different rules"],
  ["another judge", { judge_config: { identities: ["p/two"] } }, "different judges"],
  ["a shard", { metadata: { digline: { partial: { shard: 1, of: 2 } } } }, "holds only some"],
  ["no judge", { judge_config: {} }, "recorded no judge"],
])("against %s it exits 64", async (_, overrides, expectedMessage) => {
  const left = buildRun({}, { created_at: "2026-01-01T00:00:00+00:00", judge_config: { identities: ["p/one"] } });
  const right = { ...left, created_at: "2026-01-02T00:00:00+00:00", ...overrides };
  const { code, stdout, stderr } = await createProjectWithRuns(left, right).digline("diff", keyOf(left), keyOf(right));
  expect({ code, stdout }).toEqual({ code: 64, stdout: "" });
  expect(stderr).toContain(expectedMessage);
});

test("a long report is truncated, shows the command that prints the rest, and escapes control characters", async () => {
  const ids = [...Array.from({ length: 40 }, (_, index) => `case-${index}`), "\u001b[2Jwipe\nline"];
  const [left, right] = [0, 1].map((score) =>
    buildRun(Object.fromEntries(ids.map((id) => [id, createVerdict(score)]))),
  );
  const project = createProjectWithRuns(left, right);
  const { stdout } = await project.digline("diff", keyOf(left), keyOf(right));
  expect(stdout).toContain("… and 11 more");
  expect(stdout).toContain("\\u001b[2Jwipe line");
  const [, command] = /See all: digline (.*)/.exec(stdout);
  expect((await project.digline(...command.split(" "))).stdout.match(/ · quality/g)).toHaveLength(41);
});
