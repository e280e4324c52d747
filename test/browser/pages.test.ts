import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { keyOf } from "../../src/core/run/key.ts";
import { createExampleProject } from "../pages/example.ts";
import { createLiveProject, INJECTION_TEXT, startViewer } from "../pages/viewer.ts";
import { buildCase, buildRun, createVerdict } from "../support/documents.ts";
import { makeProject } from "../support/project.ts";
import { findAccessibilityViolations, hasHorizontalOverflow, launchChromium } from "./chromium.ts";

const openPage = launchChromium();

async function writeReport(project) {
  await project.digline("report", "--out", "report.html");
  return pathToFileURL(project.path("report.html")).href;
}

test("a reviewer finds a regression, opens its case and diffs two runs, without JavaScript", async () => {
  const { keys, ...documents } = createExampleProject();
  const { url } = await startViewer(makeProject().store(documents));
  const { page, consoleMessages } = await openPage({ javaScriptEnabled: false });
  await page.goto(url.href);
  await page.getByLabel("Against the baseline").selectOption("worse");
  await page.getByRole("button", { name: "Filter" }).click();
  await page.getByRole("row", { name: "4 regressed" }).getByRole("link").click();
  expect(await page.locator("h1").innerText()).toBe("Worse: 4 checks regressed.");

  await page.getByRole("article").getByRole("link", { name: "return-window" }).click();
  expect(await page.locator("h1").innerText()).toBe("return-window");
  expect(await page.locator("ins:visible").allInnerTexts()).toContain("any time");

  await page.getByRole("link", { name: "Runs", exact: true }).click();
  for (const key of [keys.worse, keys.fine]) await page.getByLabel(`Pick ${key}`).check();
  await page.getByRole("button", { name: "Diff the two ticked runs" }).click();
  expect(await page.locator("h1").innerText()).toContain("4 of 24 checks differ");
  // A stylesheet blocked by the CSP would log a console message.
  expect(consoleMessages).toEqual([]);
});

test("one tab promotes, and a tab rendered before that is refused with both keys", async () => {
  const project = createLiveProject();
  const [first, second, third] = [await project.approve(), await project.run(), await project.run()];
  const { url } = await startViewer(project, "--allow-promote");
  const { page, context } = await openPage();
  await page.goto(url.href);
  const stalePage = await context.newPage();
  await stalePage.goto(`${url.origin}/compare?run=${third}`);

  await page.getByRole("button", { name: `Promote ${second}` }).click();
  expect(await page.getByRole("status").innerText()).toContain(`The baseline is now ${second}`);
  await stalePage.getByRole("button", { name: "Make this run the baseline" }).click();
  expect(await stalePage.getByRole("status").innerText()).toMatch(new RegExp(`not promoted.*${first}.*${second}`));
  expect(keyOf(JSON.parse(project.read(".digline/acme/baselines/support.json")))).toBe(second);
  expect(await findAccessibilityViolations(stalePage)).toEqual([]);
});

test.each([
  ["light", 1200],
  ["dark", 360],
])("no page has a serious accessibility violation or horizontal overflow: %s, %i px", async (colorScheme, width) => {
  const { keys, ...documents } = createExampleProject();
  const project = makeProject().store(documents);
  await project.digline("register", "--run", keys.worse, "--disposition", "rejected", "--note", "Drops the fees.");
  const { url } = await startViewer(project, "--allow-promote");
  const paths = [
    "/",
    `/compare?run=${keys.worse}&locale=it`,
    `/compare?run=${keys.worse}&against=${keys.fine}`,
    ...[
      "/run",
      "/trends",
      "/cases",
      "/case/return-window",
      "/suspend/warranty?reason=x",
      "/findings",
      "/register",
      "/nowhere",
    ],
  ];
  const { page } = await openPage({ colorScheme, viewport: { width, height: 800 } });
  for (const pageUrl of [await writeReport(project), ...paths.map((path) => url.origin + path)]) {
    await page.goto(pageUrl);
    expect(await findAccessibilityViolations(page), pageUrl).toEqual([]);
    expect(await hasHorizontalOverflow(page), pageUrl).toBe(false);
  }
});

test("the report escapes injected markup, requests no resource, and prints its collapsed sections", async () => {
  const buildDocument = (score, output) =>
    buildRun([
      buildCase(INJECTION_TEXT, [createVerdict(score, { reason: INJECTION_TEXT })], { responses: [{ output }] }),
      buildCase("w".repeat(300), [createVerdict(0.1)]),
    ]);
  const [baseline, run] = [buildDocument(1, "calm"), buildDocument(0, INJECTION_TEXT)];
  const pageUrl = await writeReport(makeProject().store({ baseline, runs: [baseline, run] }));
  const { page, consoleMessages } = await openPage({ viewport: { width: 360, height: 800 } });
  const requestedUrls = [];
  page.on("request", (request) => requestedUrls.push(request.url()));
  await page.goto(pageUrl);
  const escapedText = INJECTION_TEXT.replace("\u001b", "\\u001b").replace("\u202e", "\\u202e");
  expect(await page.locator(".reply").last().textContent()).toBe(escapedText);
  expect(await page.locator("script, img").count()).toBe(0);
  expect([requestedUrls, consoleMessages]).toEqual([[pageUrl], []]);

  expect(await page.locator("main").innerText()).not.toContain("www");
  await page.emulateMedia({ media: "print" });
  expect(await page.locator("main").innerText()).toContain("www");
  expect(await hasHorizontalOverflow(page)).toBe(false);
});
