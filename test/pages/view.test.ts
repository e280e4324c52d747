import { rmSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";
import { createExampleProject } from "./example.ts";
import { createLiveProject, INJECTION_TEXT, startViewer } from "./viewer.ts";

const extractRunKeys = ({ page }) => [...page.matchAll(/type="checkbox"[^>]* value="([^"]+)"/g)].map(([, key]) => key);
const extractLink = ({ page }, label) => new RegExp(`href="([^"]+)">${label}`).exec(page)[1].replaceAll("&amp;", "&");

test("the baseline gives a verdict, any other run a neutral diff, and a refused pair 400", async () => {
  const { keys, runs, baseline } = createExampleProject();
  const runWithOtherRules = buildRun({ a: createVerdict(1) });
  const { sendRequest } = await startViewer(makeProject().store({ runs: [...runs, runWithOtherRules], baseline }));
  for (const query of [
    `run=${keys.worse}`,
    `run=${keys.worse}&against=${keys.approved}`,
    `run=${keys.approved}&run=${keys.worse}`,
  ]) {
    expect((await sendRequest(`/compare?${query}`)).text).toContain("Worse: 4 checks regressed.");
  }
  for (const [locale, expectedText] of [
    ["en", "4 of 24 checks differ"],
    ["it", "4 controlli su 24 differiscono"],
  ]) {
    const diff = await sendRequest(`/compare?run=${keys.fine}&against=${keys.worse}&locale=${locale}`);
    expect(diff.text).toContain(expectedText);
    expect(diff.text).not.toMatch(/worse|regress|improve|baseline|reference|\bbefore|→|peggior|miglior|in calo/i);
    expect(diff.page).not.toMatch(/<del|<ins|class="[^"]*\b(?:bad|good)\b/);
  }
  const refusals = [
    [`/compare?run=${keys.worse}&against=${keyOf(runWithOtherRules)}`, 400, "different rules"],
    [`/compare?run=${keys.worse}&against=${keys.worse}`, 400, "itself"],
    [`/compare?run=${keys.approved}`, 400, "itself"],
    ["/compare", 400, "Select one run"],
    ["/compare?run=../baselines/support", 404, "no run"],
    ["/case/nobody", 404, "no case"],
    ["/findings?case=nobody", 404, "Neither the suite nor any of its runs"],
    ["/case/%E0%A4%A", 404, "no case"],
    ["/elsewhere", 404, "no such page"],
  ];
  for (const [path, status, expectedText] of refusals)
    expect(await sendRequest(path)).toMatchObject({ status, text: expect.stringContaining(expectedText) });
});

test("runs are paginated and filtered, and an unreadable one is named", async () => {
  const runs = Array.from({ length: 45 }, (_, index) =>
    buildRun({ a: createVerdict(index % 10 === 5 ? 0.1 : 0.9) }, { environment: `env-${index}` }),
  );
  const project = makeProject({ ".digline/acme/runs/support/2030-01-01-broken.json": "{" }).store({
    runs,
    baseline: runs[0],
  });
  const { sendRequest } = await startViewer(project);
  const first = await sendRequest("/");
  const second = await sendRequest(extractLink(first, "Older runs"));
  const third = await sendRequest(extractLink(second, "Older runs"));
  expect([first, second, third].flatMap(extractRunKeys)).toEqual(runs.map(keyOf).reverse());
  expect(third.text).not.toContain("Older runs");
  expect(first.text).toContain("2030-01-01-broken.json: not valid JSON");
  expect(extractRunKeys(await sendRequest("/?verdict=worse"))).toEqual(
    [35, 25, 15, 5].map((index) => keyOf(runs[index])),
  );
  expect(extractRunKeys(await sendRequest("/?q=ENV-7"))).toEqual([keyOf(runs[7])]);
});

test("a page is never stale, and nothing is written", async () => {
  const [passingRun, failingRun] = [buildRun({ a: createVerdict(0.9) }), buildRun({ a: createVerdict(0.1) })];
  const project = makeProject().store({ runs: [passingRun, failingRun], baseline: passingRun });
  const file = `.digline/acme/runs/support/${keyOf(failingRun)}.json`;
  const { sendRequest } = await startViewer(project);
  const expectPageAfterChange = async (applyChange, expected) => {
    utimesSync(project.path(file), 1, 1);
    // Wait until the file is old enough for `FileCache` to cache it.
    await sleep(80);
    expect((await sendRequest("/")).text).not.toMatch(expected);
    applyChange();
    const snapshotBefore = project.snapshot();
    expect((await sendRequest("/")).text).toMatch(expected);
    expect(project.snapshot()).toEqual(snapshotBefore);
  };
  await expectPageAfterChange(() => {
    project.write({ [file]: project.read(file).replace('"test"', '"prod"') });
    utimesSync(project.path(file), 1, 1);
  }, /prod/);
  await expectPageAfterChange(() => project.store({ baseline: failingRun }), /1 improved/);
  await expectPageAfterChange(() => project.store({ runs: [buildRun({ a: createVerdict(1) })] }), /3 runs/);
  await expectPageAfterChange(() => rmSync(project.path(".digline/acme/baselines/support.json")), /No baseline yet/);
  await expectPageAfterChange(() => rmSync(project.path(file)), /2 runs/);

  // A baseline that is created and deleted before it can be cached, as in a quick branch switch.
  project.store({ baseline: passingRun });
  expect((await sendRequest("/")).text).toContain("✓ no worse");
  rmSync(project.path(".digline/acme/baselines/support.json"));
  expect((await sendRequest("/")).text).not.toContain("✓ no worse");
});

test("a trend marks the current baseline and those in git, even without their runs", async () => {
  const runs = [0.6, 0.7, 0.8, 0.9].map((score) =>
    buildRun({ a: [createVerdict(score), createVerdict(1, { name: "tone" })] }),
  );
  const project = makeProject().store({ runs: runs.toSpliced(1, 1), baseline: runs[1] });
  project.git("init");
  project.git("add", ".digline/acme/baselines");
  project.git("commit", "-m", "Approve");
  project.store({ baseline: runs[3] });
  const { page, text } = await (await startViewer(project)).sendRequest("/trends?check=qual");
  expect([...page.matchAll(/Promoted to baseline: ([\w-]+)/g)].map(([, key]) => key)).toEqual(
    [runs[1], runs[3]].map(keyOf),
  );
  expect(text).toMatch(/quality latest 0\.900.*: 0\.60 .*: 0\.80 .*: 0\.90/);
  expect(text).not.toContain("tone");
});

test("every case id links to its own history page", async () => {
  const specialIds = [INJECTION_TEXT, ".", "..", "a/b", "%", "%2e", "a\\b", "/", "__proto__", " ", "a+b"];
  const ids = [...new Set([...specialIds, ...(await fc.sample(fc.string({ unit: "binary", minLength: 1 }), 20))])];
  const run = buildRun(ids.map((id, index) => buildCase(id, [createVerdict(1, { reason: `reason ${index}.` })])));
  const { sendRequest, url } = await startViewer(makeProject().store({ runs: [run] }));
  const links = [...(await sendRequest("/cases")).page.matchAll(/scope="row"><a href="([^"]+)"/g)];
  expect(links).toHaveLength(ids.length);
  for (const [index, [, href]] of links.entries()) {
    const { pathname, search } = new URL(href.replaceAll("&#39;", "'"), url);
    const { text, page } = await sendRequest(pathname + search);
    expect(text).toContain(`reason ${index}.`);
    expect(page).not.toMatch(/<script|<img/);
  }
});

test("cases, the register and findings are listed and filtered, and suspending only shows a snippet", async () => {
  const project = createLiveProject();
  await project.approve();
  const worse = await project.runWithAnswer("Whenever.");
  await project.digline("register", "--run", worse, "--disposition", "rejected", "--note", "No deadline <given>");
  const snapshotBefore = project.snapshot(".");
  const { sendRequest } = await startViewer(project);
  expect((await sendRequest("/register?q=deadline")).text).toMatch(
    /rejected .* worse .*1 regressed.*No deadline &lt;given&gt;/,
  );
  expect((await sendRequest("/register?disposition=accepted")).text).toContain("Nothing matches");
  expect((await sendRequest("/cases?status=fail")).text).toContain("returns");
  expect((await sendRequest("/cases?status=pass")).text).toContain("Nothing matches");
  expect((await sendRequest("/findings")).text).toContain("Too little evidence");
  expect((await sendRequest("/suspend/returns?reason=see+%22x%22")).text).toContain(
    "suspended: &quot;see \\&quot;x\\&quot;&quot;,",
  );
  expect(project.snapshot(".")).toEqual(snapshotBefore);
});

test("a flake is shown with a link to its case", async () => {
  const runs = [1, 0, 1].map((score) => buildRun({ a: createVerdict(score) }, { git_commit: "a".repeat(40) }));
  const { text, page } = await (await startViewer(makeProject().store({ runs }))).sendRequest("/findings");
  expect(text).toMatch(/Found 1 flake.*a · quality 1 red, 2 green/);
  expect(page).toContain('href="/case/a"');
});

test("a port that is in use or invalid is refused, and SIGINT exits with 0", async () => {
  const project = makeProject().store(createExampleProject());
  const { url, child, done, sendRequest } = await startViewer(project);
  expect(url.hostname).toBe("127.0.0.1");
  expect(await project.digline("view", "--port", url.port)).toMatchObject({
    code: 64,
    stderr: expect.stringContaining("--port 0"),
  });
  expect((await project.digline("view", "--port", "70000")).code).toBe(64);
  await sendRequest("/");
  child.kill("SIGINT");
  expect((await done).code).toBe(0);
});
