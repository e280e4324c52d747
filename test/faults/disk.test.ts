import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createRandom } from "../conformance/random.ts";
import { buildSpyEnv } from "../support/spy.ts";
import { createEchoProject, createFixture, WRITE_COMMANDS } from "./fixtures.ts";
import { runInProcess, runOrThrow } from "./in-process.ts";
import { buildList, recordCount, SEED, selectSize } from "./scale.ts";

const ERROR_PATTERNS = { ENOSPC: /disk is full|Free some disk space/, EROFS: /read-only/ };
const FAULT_NAMES = { ENOSPC: "full disk", EROFS: "read-only store" };

function expectClearRefusal({ code, stderr }, errorCode, label) {
  expect(code, `${label}\n${stderr}`).toBe(64);
  expect(stderr, label).toMatch(ERROR_PATTERNS[errorCode]);
  expect(stderr, label).not.toMatch(/^\s+at /m);
}

describe.each(WRITE_COMMANDS)("%s", (command) => {
  test.each(buildList(selectSize(1, 2)))(
    "on store %i exits 64 and loses nothing, whichever step the disk fails",
    async (storeIndex) => {
      const fixture = await createFixture(command, storeIndex);
      for (const code of Object.keys(ERROR_PATTERNS)) {
        const steps = createRandom(`${SEED} ${command} ${code}`).some(
          [...fixture.steps.entries()],
          selectSize(2, 1000),
        );
        for (const [index, step] of steps) {
          fixture.reset();
          expectClearRefusal(await fixture.start({ failAt: index + 1, code }), code, `${code} at ${step}`);
          await fixture.expectIntact(`${code} at ${step}`);
        }
        recordCount(`${FAULT_NAMES[code]}, injected`, command, steps.length);
      }
    },
  );
});

test("a run that fills the disk prints the command that resumes it", async () => {
  const fixture = await createFixture("run", 0);
  fixture.reset();
  const failAt = fixture.steps.findLastIndex((step) => step.startsWith("writeFile")) + 1;
  expect((await fixture.start({ failAt, code: "ENOSPC" })).stderr).toMatch(/digline run --resume \d{4}-/);
});

test("a disk that is full for one write leaves a journal that resumes", async () => {
  const project = await createEchoProject({ cases: 8 });
  await runOrThrow(project, "run");
  const { code } = await project.start(["run"], buildSpyEnv({ now: Date.now(), failAt: 5, code: "ENOSPC", once: true }))
    .done;
  expect(code).toBe(64);
  expect((await runInProcess(project, "run", "--resume")).stderr).toMatch(/ 7 calls/);
});

/** Mounting needs root on Linux, and is limited to the full run, which is started manually. */
function canMount() {
  if (process.env.FAULTS === undefined) return false;
  const directory = mkdtempSync(join(tmpdir(), "digline-mount-"));
  const mounted = spawnSync("mount", ["-t", "tmpfs", "tmpfs", directory]).status === 0;
  if (mounted) execFileSync("umount", [directory]);
  rmdirSync(directory);
  return mounted;
}

test.runIf(canMount()).each(WRITE_COMMANDS)("%s on a real disk that is read-only, then full", async (command) => {
  const fixture = await createFixture(command, 0);
  const store = fixture.project.path(".digline");
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=2m", "tmpfs", store]);
  onTestFinished(() => void execFileSync("umount", [store]));

  fixture.reset();
  execFileSync("mount", ["-o", "remount,ro", store]);
  expectClearRefusal(await fixture.start({}), "EROFS", "read-only");
  execFileSync("mount", ["-o", "remount,rw", store]);
  await fixture.expectIntact("read-only");
  recordCount("read-only store, real", command, 1);

  // Each iteration leaves one more page free, until the command succeeds.
  const filler = join(store, ".filler");
  for (let pages = 0, code = 64; code !== 0; pages++) {
    fixture.reset();
    writeFileSync(filler, Buffer.alloc(pages * 4096));
    expect(() => writeFileSync(`${filler}-rest`, Buffer.alloc(2 ** 22))).toThrow(/ENOSPC/);
    rmSync(filler);
    const result = await fixture.start({});
    code = result.code;
    if (code !== 0) expectClearRefusal(result, "ENOSPC", `${pages} pages free`);
    rmSync(`${filler}-rest`);
    await fixture.expectIntact(`${pages} pages free`);
    recordCount("full disk, real", command, 1);
  }
});
