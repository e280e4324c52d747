import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { createFixture, WRITE_COMMANDS } from "./fixtures.ts";
import { runOrThrow } from "./in-process.ts";
import { buildList, recordCount, selectSize } from "./scale.ts";

const isTempPath = (path) => path.includes("/.tmp-");

/** kill -9 preserves the page cache and a power loss does not, so only the order of `steps` can show durability. */
function expectDurableOrder(steps) {
  const parsed = steps.map((step) => step.split(" "));
  for (const [index, [operation, path, target]] of parsed.entries()) {
    const label = `step ${index + 1} of:\n${steps.join("\n")}\n`;
    const laterSteps = steps.slice(index + 1);
    if (operation === "rename") {
      const fileOperations = parsed
        .slice(0, index)
        .flatMap(([earlierOperation, file]) => (file === path ? earlierOperation : []));
      expect(fileOperations.join(" "), label).toMatch(/^open( writeFile)+ fsync$/);
      expect(laterSteps[0], label).toBe(`fsync ${dirname(target)}`);
    }
    if (operation === "open" && !isTempPath(path)) expect(path, label).toMatch(/\.jsonl$/);
    if (operation === "write") expect(laterSteps[0], label).toBe(`fsync ${path}`);
    const needsDirectorySync =
      operation === "mkdir" ||
      (operation === "open" && !isTempPath(path)) ||
      (/^rm .*\/[^.]+\/[^/]+\.json$/.test(steps[index]) && !path.includes("/.evidence/"));
    if (needsDirectorySync) expect(laterSteps, label).toContain(`fsync ${dirname(path)}`);
    // A journal is removed only after its run is durable, or when the run is deleted too.
    if (operation === "rm" && path.endsWith(".jsonl")) {
      const run = path.replace(/\.pending\/(.*)\.\d+\.jsonl$/, "$1.json");
      expect(
        laterSteps.filter((step) => step.startsWith("rename") && step.endsWith(run)),
        label,
      ).toEqual([]);
    }
  }
}

describe.each(WRITE_COMMANDS)("%s", (command) => {
  test.each(buildList(selectSize(1, 16)))(
    "on store %i flushes in order, and survives kill -9 at every step",
    async (storeIndex) => {
      const fixture = await createFixture(command, storeIndex);
      expectDurableOrder(fixture.steps);
      // A write that the spy did not see would never be interrupted.
      for (const name of fixture.changed) expect(fixture.steps.join("\n")).toContain(`.digline/${name}`);

      for (const [index, step] of fixture.steps.entries()) {
        fixture.reset();
        expect((await fixture.start({ killAt: index + 1 })).signal, step).toBe("SIGKILL");
        await fixture.expectIntact(`killed at ${step}`);
      }
      recordCount("kill -9", command, fixture.steps.length);
    },
  );
});

test("a register whose repair was itself interrupted is repaired again", async () => {
  const { project } = await createFixture("register", 0);
  project.write({ ".digline/acme/register/support.jsonl": '        ne":{"con' });
  await runOrThrow(project, "register", "--run", "latest", "--disposition", "unsure");
  expect(JSON.parse(await runOrThrow(project, "register", "--list", "--json")).register).toHaveLength(1);
});

test("delete also removes the half-written copy of a run that a kill left", async () => {
  const fixture = await createFixture("run", 0);
  const { project, steps } = fixture;
  const index = steps.findLastIndex((step) => step.startsWith("rename"));
  const key = /([^/]+)\.json$/.exec(steps[index])[1];
  fixture.reset();
  await fixture.start({ killAt: index + 1 });
  expect(Object.keys(project.snapshot()).filter(isTempPath)).toHaveLength(1);
  await runOrThrow(project, "delete", "--run", key);
  expect(Object.keys(project.snapshot()).filter(isTempPath)).toEqual([]);
});
