import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";

const EXECUTABLE_NAMES = ["chromium", "chromium-browser", "google-chrome"];
// Disables Chromium's background network requests.
const CHROMIUM_ARGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium() {
  const candidatePaths = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) => EXECUTABLE_NAMES.map((name) => join(directory, name)));
  const executablePath = process.env.CHROMIUM ?? candidatePaths.find((path) => existsSync(path));
  if (executablePath === undefined)
    throw new Error("Chromium was not found. Add it to PATH, or set CHROMIUM to its path.");
  return executablePath;
}

/**
 * Launches one browser per test file. The returned function opens a page for one test and collects its console
 * messages.
 */
export function launchChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_ARGS });
  });
  afterAll(() => browser?.close());
  return async (options = {}) => {
    const context = await browser.newContext(options);
    onTestFinished(() => context.close());
    const consoleMessages = [];
    context.on("console", (message) => consoleMessages.push(message.text()));
    return { context, page: await context.newPage(), consoleMessages };
  };
}

/** Expands every `<details>` element, then returns axe's serious and critical violations. */
export async function findAccessibilityViolations(page) {
  await page.evaluate(`for (const details of document.querySelectorAll("details")) details.open = true; ${axe.source}`);
  const { violations } = await page.evaluate("axe.run()");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

export const hasHorizontalOverflow = (page) => page.evaluate("document.documentElement.scrollWidth > innerWidth");
